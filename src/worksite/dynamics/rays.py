"""Rays through a world. They meet bodies that are still to be built too, and build nothing in it."""

from worksite.collision.raycast import cast_ray
from worksite.collision.store import Store
from worksite.collision.tables import STATIC, Space
from worksite.dynamics.engine import Engine
from worksite.geometry.vectors import Vec3
from worksite.model.tables import NONE


def first_hit(engine: Engine, origin: Vec3, direction: Vec3, limit: float) -> tuple[int, float, Vec3]:
    """The body that is hit within `limit` (or NONE), the distance, and the surface's normal."""
    body, distance, normal = cast_ray(engine.space, origin, direction, limit)
    for unbuilt in list(engine.space.requests):
        met, nearer, facing = cast_ray(_built_apart(engine, unbuilt), origin, direction, distance)
        if met != NONE:
            body, distance, normal = unbuilt, nearer, facing
    return body, distance, normal


def _built_apart(engine: Engine, index: int) -> Space:
    owner = next(plugin for plugin in engine.plugins if plugin.name_of(index) is not None)
    space = Space()
    space.bodies.append(engine.bodies[index])
    space.colliders.resize(1)
    Store(space).add(0, STATIC, owner.unbuilt_volumes(index))
    return space
