"""How far a driver has got through a layout's gates and crane targets."""

import math
from typing import Any

from worksite.dynamics.plugin import Plugin
from worksite.forest.layout import Layout
from worksite.forest.plane import flat, ground_at
from worksite.ground.terrain import Terrain
from worksite.kernel import Row
from worksite.machines.vehicle import Vehicle

_STEPS_PER_LOOK = 10
_DWELL = 0.5  # s that the head must stay on a target


class Progress(Row):
    gates_left: int
    targets_left: int


class Waypoints(Plugin):
    def __init__(self, layout: Layout, terrain: Terrain, machine: Vehicle) -> None:
        self.layout, self._machine = layout, machine
        self.targets = [(at.real, at.imag, float(ground_at(terrain, at)) + height) for at, height in layout.targets]
        self.row, self._dwelt = Progress(), 0.0  # s on the next target
        self.restore((len(layout.gates), len(self.targets), 0.0))

    @property
    def gates_passed(self) -> int:
        return len(self.layout.gates) - self.row.gates_left

    @property
    def targets_hit(self) -> int:
        return len(self.targets) - self.row.targets_left

    @property
    def is_done(self) -> bool:
        return not self.period

    def update(self) -> None:
        layout, machine, row = self.layout, self._machine, self.row
        if row.gates_left and abs(flat(machine.front.position) - layout.gates[self.gates_passed]) < layout.gate_radius:
            row.gates_left -= 1
        if row.targets_left:
            on_it = math.dist(machine.tool_body.position, self.targets[self.targets_hit]) < layout.target_radius
            self._dwelt = self._dwelt + _STEPS_PER_LOOK * machine.assembly.engine.dt if on_it else 0.0
            if self._dwelt >= _DWELL:
                row.targets_left, self._dwelt = row.targets_left - 1, 0.0
        self.period = _STEPS_PER_LOOK if row.gates_left or row.targets_left else 0

    def save(self) -> Any:
        return self.row.gates_left, self.row.targets_left, self._dwelt

    def restore(self, saved: Any) -> None:
        self.row.gates_left, self.row.targets_left, self._dwelt = saved
        self.period = _STEPS_PER_LOOK if self.row.gates_left or self.row.targets_left else 0
