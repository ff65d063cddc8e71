"""A link or a body is a tree of primitives, each placed relative to its parent."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from worksite.geometry.mass import MassProperties
from worksite.geometry.shapes import HeightField, Plane, Shape, unit_density_mass
from worksite.geometry.vectors import IDENTITY, ZERO, Mat3, Vec3, compose
from worksite.model.material import Material

EVERYTHING = -1  # all bits of a layer or a mask

Colour = tuple[float, float, float, float]  # red, green and blue in sRGB, and opacity, from 0 to 1


@dataclass(frozen=True)
class Part:
    """Two parts collide if each one's `layer` shares a bit with the other's `mask`."""

    shape: Shape
    material: Material
    position: Vec3 = ZERO
    rotation: Mat3 = IDENTITY
    children: tuple["Part", ...] = ()
    name: str = ""
    layer: int = 1
    mask: int = EVERYTHING
    colour: Colour | None = None
    priority: int = 0  # Where both parts have one, the pair takes the friction of the higher, or else the larger.
    is_slick: bool = False  # Such a pair has none if this is so of the higher, or else of both.

    @property
    def size(self) -> int:
        """The number of primitives in its tree."""
        return 1 + sum(child.size for child in self.children)


def flattened(parts: Iterable[Part], position: Vec3 = ZERO, rotation: Mat3 = IDENTITY) -> Iterator[Part]:
    """Every primitive, parents first, placed in the frame of the link or body."""
    for part in parts:
        placed = replace(part, position=position + rotation @ part.position, rotation=compose(rotation, part.rotation))
        yield placed
        yield from flattened(part.children, placed.position, placed.rotation)


def mass_of(parts: Iterable[Part]) -> MassProperties:
    """From the materials' densities. Where primitives overlap, both count."""
    total = MassProperties()
    for part in flattened(parts):
        if not isinstance(part.shape, Plane | HeightField):
            total += (unit_density_mass(part.shape) * part.material.density).placed(part.position, part.rotation)
    return total
