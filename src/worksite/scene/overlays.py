"""What the physics sees, as rows of numbers in the world's frame for a viewer to draw."""

import numpy as np

from worksite.collision.tables import FIELD, PLANE, UNUSED
from worksite.dynamics.engine import Engine
from worksite.dynamics.world import World
from worksite.recording.frames import Json

MAX_ROWS = 2000
_DECIMALS = 4


def contacts(world: World) -> Json:
    """Position, normal and force."""
    origin = world.engine.origin
    rows = [
        [*(each.position - origin), *each.normal, np.linalg.norm(each.force)] for each in world.contacts()[:MAX_ROWS]
    ]
    return {"contacts": np.round(rows, _DECIMALS).tolist()}


def levels_of(engine: Engine, body: int) -> int:
    """The box round it, and then the depth of its hierarchy."""
    return 1 + max(_depths(engine, body), default=0)


def volumes(engine: Engine, level: int) -> Json:
    """Level 0 is the broad phase's boxes, as two corners. The others are capsules: a start, a span and a radius."""
    colliders, rows = engine.space.colliders.array, list[list[float]]()
    for body in np.flatnonzero((colliders["state"] != UNUSED) & (colliders["count"] > 0)).tolist():
        nodes, row = engine.store.volumes(body), engine.bodies[body]
        if len(rows) >= MAX_ROWS or np.isin(nodes["kind"], (PLANE, FIELD)).any():
            continue
        if level == 0:
            rows.append([*colliders["lower"][body], *colliders["upper"][body]])
        else:
            nodes, turn = nodes[np.equal(_depths(engine, body), level)], np.array(row.rotation).T
            starts, spans = nodes["own_start"] @ turn + row.position, nodes["own_span"] @ turn
            rows += np.c_[starts, spans, nodes["bound_radius"]].tolist()
    return {"capsules" if level else "boxes": np.round(rows[:MAX_ROWS], _DECIMALS).tolist()}


def _depths(engine: Engine, body: int) -> list[int]:
    """Of each of its volumes, from 1."""
    depths, ends = [], list[int]()
    for index, size in enumerate(engine.store.volumes(body)["size"].tolist()):
        ends = [*(end for end in ends if end > index), index + size]
        depths.append(len(ends))
    return depths
