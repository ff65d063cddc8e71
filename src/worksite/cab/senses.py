"""The cab for a program: what it sees as arrays, and its levers as one. docs/learning.md lists the numbers.

Places are from the crane's pillar, with x ahead of the front frame, y to its left and z straight up.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.cab.grasp_senses import LOG_NUMBERS, MACHINE_NUMBERS, GraspSenses
from worksite.errors import LONGEST_LIST, InputError
from worksite.forest.plane import flat
from worksite.geometry.rotations import to_rpy
from worksite.geometry.vectors import X_AXIS, Vec3
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle

SWITCHES = ("saw", "grip", "tilt_down")
ACTIONS = ("drive", "steer", "slew", "lift", "reach", "telescope", "rotator", "feed", *SWITCHES)
FORWARDER_ACTIONS = (*ACTIONS[: ACTIONS.index("feed")], "grapple")
TREES_SEEN = LOGS_SEEN = 8
SHAPES = {"machine": (6,), "crane": (10,), "head": (8,), "stem": (8,), "trees": (TREES_SEEN, 5)}
FORWARDER_SHAPES = {name: shape for name, shape in SHAPES.items() if name != "stem"}
FORWARDER_SHAPES |= {"grapple": (4,), "bunk": (3,), "logs": (LOGS_SEEN, 9), "grasp": (MACHINE_NUMBERS + LOG_NUMBERS,)}

Numbers = NDArray[np.float32]
Observation = dict[str, Numbers]


class Senses:
    def __init__(self, machine: Vehicle) -> None:
        self._machine, self._forest, crane = machine, machine.forest, machine.spec.crane
        names = (crane.slew, crane.boom, crane.outer_boom, crane.telescope, crane.rotator)
        self._joints = [machine.joint(name) if name else None for name in names]

    @cached_property
    def _grasp(self) -> GraspSenses:
        return GraspSenses(self._machine, 1)

    def observe(self) -> Observation:
        readings = {"machine": self._carrier(), "crane": self.crane(), "head": self.head()}
        readings |= self._haul() if self._machine.spec.is_forwarder else {"stem": self._stem()}
        return {name: np.array(values, np.float32) for name, values in (readings | {"trees": self._trees()}).items()}

    def turned(self, direction: Vec3) -> Vec3:
        ahead = self._machine.front.rotation @ X_AXIS
        level = complex(direction.x, direction.y) / complex(ahead.x, ahead.y) * math.hypot(ahead.x, ahead.y)
        return Vec3(level.real, level.imag, direction.z)

    def place(self, point: Vec3) -> Vec3:
        return self.turned(point - self._machine.pillar.position)

    def crane(self) -> list[float]:
        return [getattr(joint, name) if joint else 0.0 for name in ("q", "qd") for joint in self._joints]

    def head(self) -> list[float]:
        head, facing = self._machine.tool_body, self.turned(self._machine.hanger.rotation @ X_AXIS)
        return [*self.place(head.position), *self.turned(head.velocity), facing.x, facing.y]

    def _carrier(self) -> list[float]:
        machine, front = self._machine, self._machine.front
        roll, pitch, _ = to_rpy(front.rotation)
        return [machine.speed, roll, pitch, machine.steering.q, machine.tipping_margin, machine.crane_load]

    def _stem(self) -> list[float]:
        head, row = self._machine.head, self._machine.head.row
        held = [row.diameter, row.fed_length, sum(head.lengths()[:1])]
        return [row.opening, head.tilt, row.is_gripped, head.carrying, row.through, *held]

    def _haul(self) -> dict[str, Any]:
        """The grapple and the load; and the logs nearest to the grapple, wherever they lie."""
        machine, grapple, logs = self._machine, self._machine.grapple, self._forest.tally.logs()
        load = logs.only(np.isin(logs.numbers, machine.bunk.load()) & ~np.isin(logs.numbers, grapple.held))
        distances = np.linalg.norm(logs.middles - np.array(machine.tool_body.position), axis=1)
        rows = np.zeros(FORWARDER_SHAPES["logs"])
        for row, k in zip(rows, np.argsort(distances, kind="stable"), strict=False):
            middle, axis = self.place(Vec3(*logs.middles[k])), self.turned(Vec3(*logs.axes[k]))
            row[:] = (*middle, *axis, logs.lengths[k], 2 * logs.radii[k], logs.kinds[k])
        return {
            "grapple": [grapple.opening, grapple.row.gap, len(grapple.held), grapple.row.weight],
            "bunk": [len(load.numbers), load.volumes.sum(), load.masses.sum()],
            "logs": rows,
            "grasp": self._grasp.observe(),
        }

    def _trees(self) -> Any:
        forest, rows = self._forest, np.zeros(SHAPES["trees"])
        standing = np.flatnonzero(forest.standing & forest.is_timber)
        distances = np.abs(forest.places[standing] - flat(self._machine.pillar.position))
        for row, index in zip(rows, standing[np.argsort(distances, kind="stable")[:TREES_SEEN]], strict=False):
            row[:] = (*self.place(forest.trees[index].base), forest.stand.dbh[index], forest.wanted[index])
        return rows


def controls_of(action: Any, names: tuple[str, ...]) -> Controls:
    """A switch is on above 0."""
    return dict(zip(names, _checked(action, names, ()).tolist(), strict=True))


def controls_of_each(actions: Any, names: tuple[str, ...], count: int) -> list[Controls]:
    return [dict(zip(names, values, strict=True)) for values in _checked(actions, names, (count,)).tolist()]


def _checked(given: Any, names: tuple[str, ...], rows: tuple[int, ...]) -> NDArray[np.float64]:
    try:
        values = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.shape != (*rows, len(names)) or not np.isfinite(values).all():
        what, found = f"Each of {rows[0]} actions" if rows else "An action", f"{given!r:.{LONGEST_LIST}}"
        raise InputError(f"{what} is {len(names)} finite numbers, for {', '.join(names)}; found {found}")
    return np.where([name in SWITCHES for name in names], values > 0, np.minimum(np.maximum(values, -1.0), 1.0))
