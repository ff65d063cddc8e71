"""How far a driver has got through a layout's gates and crane targets."""

import math

from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.layout import Layout
from worksite.forestry.operator.plane import flat, ground_at
from worksite.ground.terrain import Terrain

_DWELL = 0.5  # s that the head must stay on a target


class Waypoints:
    def __init__(self, layout: Layout, terrain: Terrain, harvester: Harvester) -> None:
        self.layout, self._machine = layout, harvester
        self.targets = [(at.real, at.imag, float(ground_at(terrain, at)) + height) for at, height in layout.targets]
        self.gates_passed = self.targets_hit = 0
        self._dwelt = 0.0

    @property
    def gates_left(self) -> int:
        return len(self.layout.gates) - self.gates_passed

    @property
    def targets_left(self) -> int:
        return len(self.targets) - self.targets_hit

    def look(self, dt: float) -> None:
        layout, machine = self.layout, self._machine
        if self.gates_left and abs(flat(machine.front.position) - layout.gates[self.gates_passed]) < layout.gate_radius:
            self.gates_passed += 1
        if self.targets_left:
            on_it = math.dist(machine.head_body.position, self.targets[self.targets_hit]) < layout.target_radius
            self._dwelt = self._dwelt + dt if on_it else 0.0
            if self._dwelt >= _DWELL:
                self.targets_hit, self._dwelt = self.targets_hit + 1, 0.0
