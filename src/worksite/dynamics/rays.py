"""Rays through a world: what they meet, and what that is taken for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.dynamics.body import Body
from worksite.dynamics.engine import Engine
from worksite.dynamics.handles import Handles
from worksite.dynamics.plugin import Plugin
from worksite.errors import LONGEST_QUOTE, InputError
from worksite.geometry import checks
from worksite.geometry.shapes import HeightField, Plane
from worksite.geometry.vectors import IDENTITY, Array, Vec3
from worksite.kernel import announce
from worksite.model.parts import Colour, Part, flattened
from worksite.rays.looks import Label, LookSource
from worksite.rays.scene import Tracer
from worksite.rays.tables import Rays

LONGEST_RAY = 1e4  # m
MOST_RAYS = 1 << 24  # at once
COLOURS: dict[Label, Colour] = {
    Label.NOTHING: (0.7, 0.8, 0.92, 1.0),
    Label.GROUND: (0.45, 0.42, 0.3, 1.0),
    Label.STEM: (0.5, 0.38, 0.27, 1.0),
    Label.CROWN: (0.25, 0.42, 0.22, 1.0),
    Label.LOG: (0.72, 0.53, 0.32, 1.0),
    Label.STUMP: (0.56, 0.45, 0.33, 1.0),
    Label.STONE: (0.5, 0.5, 0.48, 1.0),
    Label.BRANCH: (0.33, 0.36, 0.2, 1.0),
    Label.PERSON: (0.95, 0.45, 0.1, 1.0),
    Label.MACHINE: (0.6, 0.62, 0.66, 1.0),
    Label.OTHER: (0.75, 0.75, 0.75, 1.0),
}
"""Of what has none of its own."""

_LABEL_COLOURS = np.array(list(COLOURS.values()), np.float32)[:, :3]
_APPEARANCE = np.dtype([("generation", np.int64), ("label", np.uint8), ("colour", np.float32, 3)])


@dataclass(frozen=True)
class Hit:
    """What a ray met."""

    body: Body
    distance: float
    position: Array
    normal: Array


@dataclass(frozen=True)
class Hits:
    """What many rays met. A miss has an infinite distance, a normal of zeros, and the body −1."""

    distance: Array
    normal: Array
    body: NDArray[np.int64]  # as `Body.index`


class RayCaster:
    """It is worked out afresh from its world, so it is neither saved nor copied with that."""

    def __init__(self, engine: Engine, handles: Handles) -> None:
        self._engine, self._handles, self.era = engine, handles, handles.era
        self._tracer, self._rays = Tracer(engine.space, announce), Rays(rotation=IDENTITY)
        self._sources: dict[Plugin, LookSource | None] = {}
        self._appearances = np.zeros(0, _APPEARANCE)  # by body

    def trace(self, rays: Rays) -> None:
        if self._engine.plugins != tuple(self._sources):
            self._sources = {each: self._sources.get(each) or each.look_source() for each in self._engine.plugins}
        self._tracer.trace(rays, [looks for source in self._sources.values() if source for looks in source()])

    def cast(self, origins: ArrayLike, directions: ArrayLike, max_distance: float) -> Hits:
        starts, ways = _vectors("origins", origins), unit_vectors("directions", directions)
        if starts.size and np.abs(starts).max() > checks.FURTHEST:
            raise InputError(f"origins must be within {checks.FURTHEST:g} m of the origin")
        try:
            shape = np.broadcast_shapes(starts.shape, ways.shape)
        except ValueError:
            raise InputError(f"origins of shape {starts.shape} do not go with directions of {ways.shape}") from None
        if np.prod(shape[:-1], dtype=float) > MOST_RAYS:
            raise InputError(f"At most {MOST_RAYS:,} rays are cast at once, not {shape[:-1]}")
        rays, starts = self._rays, starts if starts.ndim == 1 else np.broadcast_to(starts, shape)
        rays.origins.fill((starts - self._engine.origin).reshape(-1, 3))
        rays.directions.fill(np.broadcast_to(ways, shape).reshape(-1, 3))
        rays.limit = ray_length(max_distance)
        self.trace(rays)
        distance, normal, body = (each.array.copy() for each in (rays.distances, rays.normals, rays.bodies))
        return Hits(distance.reshape(shape[:-1]), normal.reshape(shape), body.reshape(shape[:-1]))

    def first_hit(self, origin: Vec3, direction: Vec3, max_distance: float) -> Hit | None:
        rays = self._rays.set(limit=ray_length(max_distance))
        rays.origins.fill([origin - self._engine.origin])
        rays.directions.fill([direction])
        self.trace(rays)
        if (distance := rays.distances[0]) == np.inf:
            return None
        position = np.array(origin + direction * distance)
        return Hit(self._handles.of(rays.bodies[0]), distance, position, np.array(rays.normals[0]))

    def labels(self, rays: Rays) -> NDArray[np.uint8]:
        """Of rays that have just been traced."""
        own = rays.labels.array.astype(np.uint8)
        return np.where(own, own, self._appearances_in(rays)["label"].take(rays.bodies.array))

    def colours(self, rays: Rays) -> NDArray[np.float32]:
        """Likewise, unshaded, from 0 to 1."""
        by_body, own = self._appearances_in(rays)["colour"], rays.labels.array
        rows = np.where(own, own, rays.bodies.array % len(by_body) + len(_LABEL_COLOURS))
        return np.concatenate([_LABEL_COLOURS, by_body]).take(rows, axis=0)

    def _appearances_in(self, rays: Rays) -> NDArray[np.void]:
        """By body, and then for a miss. Only those that the rays met are brought up to date."""
        generations = self._engine.bodies.array["generation"]
        if len(self._appearances) <= len(generations):
            self._appearances = np.zeros(2 * len(generations) + 1, _APPEARANCE)
            self._appearances["colour"][-1] = _LABEL_COLOURS[Label.NOTHING]
        is_met = np.zeros(len(self._appearances), bool)
        is_met[np.where(rays.labels.array, -1, rays.bodies.array)] = True
        is_new = self._appearances["generation"][: len(generations)] != generations
        for body in np.flatnonzero(is_new & is_met[: len(generations)]).tolist():
            label, parts = self._identify(body)
            colour = next((part.colour for part in flattened(parts) if part.colour), COLOURS[label])
            self._appearances[body] = generations[body], label, colour[:3]
        return self._appearances

    def _identify(self, index: int) -> tuple[Label, tuple[Part, ...]]:
        """And the parts that give it its colour."""
        added, plugins = self._handles.bodies.get(index), self._engine.plugins
        if label := next(filter(None, (plugin.label_of(index) for plugin in plugins)), None):
            return label, ()
        if added:
            return Label.GROUND if isinstance(added.parts[0].shape, Plane | HeightField) else Label.OTHER, added.parts
        for robot in self._handles.robots:
            for link in robot.machine.links:
                if robot.link(link.name).index == index:
                    return Label.MACHINE, link.looks
        return Label.OTHER, ()


def ray_length(max_distance: Any) -> float:
    if (limit := checks.positive("max_distance", max_distance)) > LONGEST_RAY:
        raise InputError(f"max_distance may be {LONGEST_RAY:g} m at most, not {max_distance!r}")
    return limit


def unit_vectors(name: str, given: ArrayLike) -> Array:
    vectors = _vectors(name, given)
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    if not ((lengths > 0) & (lengths < np.inf)).all():
        raise InputError(f"None of the {name} may have a length of 0, or one too great to be worked out")
    return np.asarray(vectors / lengths[..., None])


def _vectors(name: str, given: ArrayLike) -> Array:
    try:
        vectors = np.asarray(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        vectors = np.array(np.nan)
    if vectors.size > 3 * MOST_RAYS:
        raise InputError(f"At most {MOST_RAYS:,} rays are cast at once, and {name} has the shape {vectors.shape}")
    if vectors.shape[-1:] != (3,) or not np.isfinite(vectors).all():
        raise InputError(
            f"{name} must be finite numbers, with x, y and z along a last axis: {given!r:.{LONGEST_QUOTE}}"
        )
    return vectors
