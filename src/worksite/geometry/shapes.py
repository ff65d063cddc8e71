"""The primitives. Round ones lie along their own z axis, and those given by sizes are centred on their origin."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.mass import MassProperties, diagonal
from worksite.geometry.mesh import Mesh as Mesh
from worksite.geometry.profiles import Profile, checked_points, checked_profile
from worksite.geometry.solid_mass import extruded_mass, mesh_mass, revolved_mass
from worksite.geometry.vectors import ZERO, Array
from worksite.kernel import Immutable

MAX_HEIGHTS = 25_000_000
MIN_CELL = 0.001  # m
MAX_CELLS_ACROSS = 300  # that one moving shape may span


@dataclass(frozen=True)
class Sphere:
    radius: float

    def __post_init__(self) -> None:
        _check_sizes(self, "radius")


@dataclass(frozen=True)
class Capsule:
    """A cylinder of the given length, with half a sphere added at each end."""

    radius: float
    length: float

    def __post_init__(self) -> None:
        _check_sizes(self, "radius", "length")


@dataclass(frozen=True)
class Cylinder:
    """A cylinder with flat ends."""

    radius: float
    length: float

    def __post_init__(self) -> None:
        _check_sizes(self, "radius", "length")


@dataclass(frozen=True)
class Box:
    """`size` is the whole length of its sides along x, y and z."""

    size: tuple[float, float, float]

    def __post_init__(self) -> None:
        sides = tuple(checks.size("each Box size", side) for side in checks.vector("Box size", self.size))
        object.__setattr__(self, "size", sides)


@dataclass(frozen=True)
class Cone:
    """`radius` is that of its end at −z. With a `top_radius` it is cut off flat at +z."""

    radius: float
    length: float
    top_radius: float = 0.0

    def __post_init__(self) -> None:
        _check_sizes(self, "radius", "length")
        top = checks.not_negative("Cone top_radius", self.top_radius)
        object.__setattr__(self, "top_radius", checks.size("Cone top_radius", top) if top else 0.0)


@dataclass(frozen=True)
class Extrusion:
    """A polygon of (x, y) points, which may be concave, drawn out along z to `length` / 2 each way."""

    profile: Profile
    length: float

    def __post_init__(self) -> None:
        _check_sizes(self, "length")
        name = "Extrusion profile"
        object.__setattr__(self, "profile", checked_profile(name, checked_points(name, self.profile)))


@dataclass(frozen=True)
class Revolution:
    """A polygon of (radius, z) points, which may be concave, turned about z. For a solid core it includes the axis."""

    profile: Profile

    def __post_init__(self) -> None:
        name = "Revolution profile"
        if ((points := checked_points(name, self.profile))[:, 0] < 0).any():
            raise InputError(f"{name} must be (radius, z) points with no radius below 0")
        object.__setattr__(self, "profile", checked_profile(name, points))


@dataclass(frozen=True)
class Plane:
    """Everything below z = 0. It must be static."""


class HeightField(Immutable):
    """Everything below a grid of heights. It must be static, and cannot be turned.

    `heights[j][i]` is the height at x = i·cell, y = j·cell. Each cell is two planar patches, split
    from corner (i, j) to corner (i + 1, j + 1). Past the grid, the heights of its edge carry on.
    """

    def __init__(self, heights: ArrayLike, cell: float) -> None:
        try:
            grid = np.array(heights, dtype=np.float64, order="C")
        except (TypeError, ValueError, OverflowError):
            raise InputError("HeightField heights must be rows of numbers, all of one length") from None
        if grid.ndim != 2 or min(grid.shape) < 2 or grid.size > MAX_HEIGHTS:
            raise InputError(
                f"HeightField heights must be a grid of at least 2 × 2 and at most {MAX_HEIGHTS:,} values, "
                f"not of shape {grid.shape}"
            )
        if not (np.abs(grid) <= checks.FURTHEST).all():
            raise InputError(f"HeightField heights must all be finite, and within {checks.FURTHEST:g} m")
        if checks.size("HeightField cell", cell) < MIN_CELL:
            raise InputError(f"HeightField cell must be at least {MIN_CELL} m, not {cell!r}")
        grid.flags.writeable = False
        self._heights, self._cell = grid, float(cell)

    @property
    def heights(self) -> Array:
        return self._heights.view()

    @property
    def cell(self) -> float:
        return self._cell


Solid = Sphere | Capsule | Cylinder | Box | Cone | Extrusion | Revolution | Mesh
Shape = Solid | Plane | HeightField


def _check_sizes(shape: Solid, *names: str) -> None:
    for name in names:
        object.__setattr__(shape, name, checks.size(f"{type(shape).__name__} {name}", getattr(shape, name)))


def profile_of(shape: Cone | Revolution) -> Array:
    """The polygon of (radius, z) points that gives it when turned about z."""
    if isinstance(shape, Revolution):
        return np.array(shape.profile)
    half = shape.length / 2
    top = [(shape.top_radius, half)] if shape.top_radius else []
    return np.array([(0.0, -half), (shape.radius, -half), *top, (0.0, half)])


def width_of(shape: Shape) -> float:
    """At least the greatest distance across a solid, m; 0 for the ground."""
    match shape:
        case Sphere(radius):
            return 2 * radius
        case Capsule(radius, length) | Cylinder(radius, length):
            return 2 * radius + length
        case Box(size):
            return math.hypot(*size)
        case Cone() | Revolution():
            radii, heights = profile_of(shape).T
            return math.hypot(2 * radii.max(), np.ptp(heights))
        case Extrusion(profile, length):
            return math.hypot(*np.ptp(profile, axis=0), length)
        case Mesh():
            return math.hypot(*np.ptp(shape.vertices, axis=0))
    return 0.0


def unit_density_mass(shape: Solid) -> MassProperties:
    """Mass properties at 1 kg/m³."""
    match shape:
        case Sphere(radius):
            return _round_mass(4 / 3 * math.pi * radius**3, 0.4 * radius**2, 0.4 * radius**2)
        case Cylinder(radius, length):
            return _round_mass(math.pi * radius**2 * length, radius**2 / 4 + length**2 / 12, radius**2 / 2)
        case Capsule(radius, length):
            ends_across = 0.4 * radius**2 + length**2 / 4 + 3 / 8 * radius * length
            ends = _round_mass(4 / 3 * math.pi * radius**3, ends_across, 0.4 * radius**2)
            return unit_density_mass(Cylinder(radius, length)) + ends
        case Box((x, y, z)):
            volume = x * y * z
            return MassProperties(
                volume, ZERO, diagonal(y * y + z * z, x * x + z * z, x * x + y * y) * (1 / 12) * volume
            )
        case Cone() | Revolution():
            return revolved_mass(profile_of(shape))
        case Extrusion(profile, length):
            return extruded_mass(np.array(profile), length)
        case Mesh():
            return mesh_mass(shape)
    raise AssertionError(shape)


def _round_mass(volume: float, across: float, along: float) -> MassProperties:
    """From the squared radii of gyration across and along the z axis."""
    return MassProperties(volume, ZERO, diagonal(across, across, along) * volume)
