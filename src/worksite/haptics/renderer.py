"""A stylus and what it can touch. It knows bodies only by their looks and poses."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.collision.forms import field_of
from worksite.collision.tables import BOX, CAPSULE, CONE, FIELD, MESH, PLANE
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.shapes import Box, Capsule, Cone, Cylinder, HeightField, Plane, Shape, Sphere
from worksite.geometry.vectors import Array, Vec3
from worksite.haptics import carrying, casting, effects, probing, rendering, sliding, supports
from worksite.haptics.surfaces import prepare_surface, surface_of
from worksite.haptics.tables import Geom, Stylus
from worksite.kernel import NONE, announce, compile_ahead
from worksite.kernel.entries import Kernels
from worksite.model.figures import Figure
from worksite.model.parts import flattened

STIFFNESS = 1000.0  # N/m, unless another is asked for
GRAB_STIFFNESS = 400.0  # N/m at most: a held body lags by a step of the world, which is felt as drag

Effect = Callable[[Vec3, Vec3, Vec3, float, float], Any]


@dataclass(frozen=True)
class Feel:
    """In the scene's units."""

    radius: float = 0.0
    stiffness: float = STIFFNESS
    static_friction: float = 0.0
    dynamic_friction: float = 0.0
    mass: float = 0.0
    damping: float = 0.0
    shaded: bool = True
    penalty: bool = False
    effects: dict[str, float] = field(default_factory=dict)  # fields of `Effects`

    def __post_init__(self) -> None:
        checks.amount("stiffness", self.stiffness)
        for name in ("radius", "static_friction", "dynamic_friction", "mass", "damping"):
            if checks.not_negative(name.replace("_", " "), getattr(self, name)) > checks.LARGEST:
                raise InputError(f"{name.replace('_', ' ')} must be {checks.LARGEST:g} at most")
        if self.dynamic_friction > self.static_friction:
            raise InputError("the dynamic friction cannot be more than the static")


def compile_renderer() -> None:
    here: Kernels = [rendering.render, sliding.slide, supports.allowed_point, carrying.carry, carrying.move_bodies]
    beside: Kernels = [casting.cast, probing.from_geom, probing.is_within, rendering.penalty_force, rendering.try_grab]
    compile_ahead(here, [*beside, effects.magnet_force, prepare_surface], announce)


class Renderer:
    def __init__(self, feel: Feel) -> None:
        compile_renderer()
        numbers = {name: value for name, value in vars(feel).items() if name != "effects"}
        self.stylus = Stylus(**numbers, grab_stiffness=min(feel.stiffness, GRAB_STIFFNESS), held=NONE)
        self.stylus.effects.set(**feel.effects)
        self._render = rendering.render.bound_to(self.stylus)
        self.extras: list[Effect] = []
        self._figures: Sequence[Figure] = ()  # The geoms' surfaces live as long as their shapes do.

    def show(self, figures: Sequence[Figure], poses: Array) -> None:
        """Replace everything. There is a carrier for each figure, at its (3, 4) pose."""
        stylus, self._figures = self.stylus, figures
        for table in (stylus.carriers, stylus.geoms, stylus.supports, stylus.loads):
            table.resize(0)
        for index, figure in enumerate(figures):
            stylus.carriers.add().loose = not figure.static
            for part in flattened(figure.parts):
                geom = stylus.geoms.add().set(carrier=index, own_position=part.position, own_rotation=part.rotation)
                self._describe(geom, part.shape)
        stylus.set(hit_geom=NONE, held=NONE)
        self.move(poses, 1.0)
        for _ in range(2):  # The second time, their last poses become these too.
            carrying.move_bodies(stylus, 1.0, 0.0)

    def move(self, poses: Array, seconds: float) -> None:
        """The carriers glide to these poses in this time. One without a rotation has gone, and is felt no more."""
        rows, is_there = self.stylus.carriers.array, np.abs(poses[:, 0, :3]).sum(axis=1) > 0
        rows["goal_position"], rows["goal_rotation"] = poses[:, :, 3], poses[:, :, :3]
        moves = (rows["position"] != poses[:, :, 3]).any(axis=1) | (rows["rotation"] != poses[:, :, :3]).any(
            axis=(1, 2)
        )
        rows["left"] = (moves & is_there) * seconds
        if not is_there.all():
            self._take_away(~is_there)

    def _take_away(self, is_gone: NDArray[np.bool_]) -> None:
        """At once, since a glide would sweep through whatever lies on the way."""
        stylus, geoms = self.stylus, self.stylus.geoms.array
        going = is_gone[geoms["carrier"]] & (geoms["reach"] > -math.inf)
        geoms["reach"][going] = -math.inf
        stylus.supports.fill(stylus.supports.array[~going[stylus.supports.array["geom"]]])
        if stylus.held != NONE and is_gone[stylus.held]:
            stylus.held = NONE

    def update(self, x: float, y: float, z: float, dt: float, grabbing: bool = False) -> tuple[float, float, float]:
        stylus = self.stylus
        force: tuple[float, float, float] = self._render(x, y, z, dt, grabbing)
        for effect in self.extras:
            more = effect(stylus.hand, stylus.velocity, stylus.normal, stylus.depth, stylus.time)
            force = Vec3(*force) + Vec3(*more)
        return force

    def review(self) -> None:
        """After `show`, let the proxy pass out of anything new that it is in."""
        for geom in self.stylus.geoms:
            geom.ignored = probing.is_within(geom, self.stylus.place, self.stylus.radius)

    def bounds(self) -> tuple[Vec3, Vec3] | None:
        """A box round everything but endless ground, if there is anything else."""
        rows = self.stylus.geoms.array[np.isfinite(self.stylus.geoms.array["reach"])]
        if not len(rows):
            return None
        middles = rows["position"] + np.einsum("nij,nj->ni", rows["rotation"], rows["middle"])
        round_ = np.where(rows["kind"] == MESH, 0, np.maximum(rows["radius"], rows["top_radius"]))[:, None]
        half = rows["half"] + round_ * np.where(rows["kind"][:, None] == CONE, (1, 1, 0), 1)
        half = np.einsum("nij,nj->ni", np.abs(rows["rotation"]), half)
        return Vec3(*(middles - half).min(axis=0).tolist()), Vec3(*(middles + half).max(axis=0).tolist())

    def loads(self) -> list[list[float]]:
        return [[load.carrier, *load.anchor, *load.point, *load.push, *load.force] for load in self.stylus.loads]

    def _describe(self, geom: Geom, shape: Shape) -> None:
        match shape:
            case Sphere(radius):
                geom.set(kind=CAPSULE, radius=radius, reach=radius)
            case Capsule(radius, length):
                geom.set(kind=CAPSULE, radius=radius, half=(0, 0, length / 2), reach=radius + length / 2)
            case Cylinder(radius, length) | Cone(radius, length):
                top = shape.top_radius if isinstance(shape, Cone) else radius
                geom.set(kind=CONE, radius=radius, top_radius=top, half=(0, 0, length / 2))
                geom.reach = math.hypot(max(radius, top), length / 2)
            case Box(size):
                geom.set(kind=BOX, half=np.divide(size, 2), reach=math.hypot(*size) / 2)
            case Plane():
                geom.set(kind=PLANE, reach=math.inf)
            case HeightField():
                geom.set(kind=FIELD, field=field_of(shape), reach=math.inf)
            case _:
                surface = surface_of(shape)
                lower, upper = surface.tree.nodes[0].lower, surface.tree.nodes[0].upper
                geom.set(kind=MESH, surface=surface, middle=(lower + upper) * 0.5, reach=math.dist(lower, upper) / 2)
                geom.half = (upper - lower) * 0.5
