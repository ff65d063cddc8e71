"""Hints for an exercise's gates and crane targets, for any kind of machine."""

import cmath
import math

from worksite.cab.crane_moves import next_move
from worksite.forest.plane import direction_of, facing, flat
from worksite.recording.frames import Json
from worksite.site.seat import BareSeat

_LOOK_AHEAD = 5.0  # m
_SLACK, _STEERED = 0.1, 0.04  # rad that the steering may be off, and to which it is then brought
_MISSED = 1.2  # rad to the side, beyond which a gate cannot be steered into
_LINED_UP = 0.6  # rad, to which the machine then backs
_WELL_INSIDE, _INSIDE = 0.55, 0.9  # of a target's radius: where the hint to hold comes, and where it goes
_GENTLY = 0.8  # m from the end of a move


class WaypointCoach:
    def __init__(self, seat: BareSeat) -> None:
        self._machine, self._waypoints, self._last = seat.machine, seat.waypoints, ""

    def advise(self, faces_bunk: bool = False) -> dict[str, Json]:
        """The status's keys, while a gate or a target is left."""
        if self._waypoints.row.gates_left:
            self._last = "seat_forward" if faces_bunk else self._to_gate()
            return {"advice": self._last, "place": "gate"}
        waypoints, tool = self._waypoints, self._machine.tool_body.position
        x, y, z = target = waypoints.targets[waypoints.targets_hit]
        if math.dist(tool, target) < waypoints.layout.target_radius * (
            _INSIDE if self._last == "hold" else _WELL_INSIDE
        ):
            self._last, left = "hold", math.inf
        else:
            self._last, left = next_move(self._machine, complex(x, y), z - tool.z, self._last)
        return {"advice": self._last, "place": "target", "gently": bool(left < _GENTLY)}

    def _to_gate(self) -> str:
        """It steers for a point ahead on the line through the gates."""
        machine, gates = self._machine, self._waypoints.layout.gates[self._waypoints.gates_passed :]
        here, heading = flat(machine.front.position), direction_of(facing(machine.front) + facing(machine.rear))
        if abs(cmath.phase((gates[0] - here) / heading)) > (_LINED_UP if self._last == "reverse" else _MISSED):
            return "reverse"
        onward = direction_of((gates[1] - gates[0]) if len(gates) > 1 else (gates[0] - here))
        sight = gates[0] + onward * max(_LOOK_AHEAD - abs(gates[0] - here), 0.0) - here
        bend = 2 * math.sin(cmath.phase(sight / heading)) / min(abs(sight), 2 * _LOOK_AHEAD)  # 1/m
        wanted, steering = 2 * math.atan(machine.dimensions.half_wheelbase * bend), machine.steering
        error = min(max(wanted, steering.lower), steering.upper) - steering.q
        if abs(error) < (_STEERED if self._last.startswith("steer") else _SLACK):
            return "drive"
        return "steer_left" if error > 0 else "steer_right"
