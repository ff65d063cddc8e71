"""Branches and tops are bodies until they settle. Then they are slash: a row in a list, and a mat on the soil."""

import math
from collections.abc import Callable
from typing import Any

from worksite.dynamics.engine import Engine
from worksite.forest.history import History
from worksite.forest.lengths import LEAST_SNAG
from worksite.forest.soil import Soil, spread_slash
from worksite.geometry.vectors import Array, norm

SLASH_COLUMNS = ("x", "y", "z", "heading", "length", "mass")  # m, rad and kg; the place is of its centre of mass


class Slash:
    def __init__(self, engine: Engine, soil: Soil) -> None:
        self._engine, self._soil = engine, soil
        self.falling: dict[int, tuple[int, int]] = {}  # by body: its tree, and its number among the tree's branches
        self.tops: dict[int, tuple[int, int]] = {}  # the same for the sections of broken tops, and for snags
        self.pieces = History(len(SLASH_COLUMNS))

    def drop(self, body: int, tree: int, branch: int) -> None:
        self.falling[body] = tree, branch
        self._engine.report_rest(body)

    def drop_section(self, body: int, tree: int, section: int) -> None:
        self.tops[body] = tree, section
        self._engine.report_rest(body)

    def lies_low(self, index: int, ground_height: Callable[[float, float], float]) -> bool:
        """One that stands, hangs in a tree or lies on a machine has further to fall."""
        space, body = self._engine.space, self._engine.bodies[index]
        bounds = space.volumes[space.colliders[index].first]
        ends = (body.position + body.rotation @ end for end in (bounds.own_start, bounds.own_start + bounds.own_span))
        return all(end.z - ground_height(end.x, end.y) < LEAST_SNAG for end in ends)

    def gather(self, index: int) -> None:
        """Note where a body lies. The caller takes it away."""
        space, body = self._engine.space, self._engine.bodies[index]
        span = body.rotation @ space.volumes[space.colliders[index].first].own_span
        self.lay(*body.centre, math.atan2(span.y, span.x), norm(span), body.mass)
        self.falling.pop(index, None)
        self.tops.pop(index, None)

    def lay(self, x: float, y: float, z: float, heading: float, length: float, mass: float) -> None:
        self.pieces.extend((x, y, z, heading, length, mass))
        spread_slash(self._soil.row, x, y, heading, length, mass)

    def table(self) -> Array:
        """A row for each piece, with SLASH_COLUMNS."""
        return self.pieces.table()

    def save(self) -> Any:
        return dict(self.falling), self.pieces.save(), dict(self.tops)

    def restore(self, saved: Any) -> None:
        self.falling, self.tops = dict(saved[0]), dict(saved[2])
        self.pieces.restore(saved[1])
