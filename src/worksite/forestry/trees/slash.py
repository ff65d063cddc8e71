"""Branches and tops are bodies until they settle. Then they are slash: a row in a list, which costs nothing."""

import math
from collections.abc import Iterable

import numpy as np

from worksite.dynamics.engine import Engine
from worksite.geometry.vectors import Array, Vec3, norm
from worksite.kernel import Row, Table
from worksite.units import FLOAT_BYTES

_SETTLED_SPEED = 0.08  # m/s, at its furthest point
_SETTLED_LOOKS = 2  # in a row


class SlashRow(Row):
    position: Vec3  # m, of its centre of mass
    heading: float  # rad
    length: float  # m
    mass: float  # kg


class Slash:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._looks: dict[int, int] = {}  # falling body: how many looks in a row have found it still
        self._rows: Table[SlashRow] = Table(SlashRow)

    def watch(self, bodies: Iterable[int]) -> None:
        self._looks.update(dict.fromkeys(bodies, 0))

    def ignore(self, body: int) -> None:
        self._looks.pop(body, None)

    @property
    def falling(self) -> int:
        return len(self._looks)

    def gather(self) -> list[int]:
        """Look at the falling pieces, and take away the bodies of those that have settled. Returns these."""
        if not self._looks:
            return []
        watched = list(self._looks)
        bodies, reach = self._engine.bodies.array, self._engine.space.colliders.array["reach"][watched]
        speeds = (
            np.linalg.norm(bodies["velocity"][watched], axis=1)
            + np.linalg.norm(bodies["spin"][watched], axis=1) * reach
        )
        for body, still in zip(watched, (speeds < _SETTLED_SPEED).tolist(), strict=True):
            self._looks[body] = self._looks[body] + 1 if still else 0
        settled = [body for body in watched if self._looks[body] >= _SETTLED_LOOKS]
        for body in settled:
            self._lay_down(body)
        return settled

    def _lay_down(self, index: int) -> None:
        space, body = self._engine.space, self._engine.bodies[index]
        span = space.volumes[space.colliders[index].first].span
        self._rows.add().set(
            position=body.centre, heading=math.atan2(span.y, span.x), length=norm(span), mass=body.mass
        )
        self._engine.remove(index)
        del self._looks[index]

    def table(self) -> Array:
        """A row for each piece: x, y, z, heading, length and mass."""
        return self._rows.array.view(np.float64).reshape(-1, SlashRow.DTYPE.itemsize // FLOAT_BYTES).copy()
