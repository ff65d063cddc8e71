"""A person's levers and buttons, turned into a machine's controls.

What latches (the jaws, the arms, the tilt and the boom mode) is kept here and not in the page. So a dropped
link centres the levers without dropping the tree, and a reloaded page finds the head as it was.
"""

from typing import Annotated, Literal

from pydantic import Field

from worksite.forest.lengths import OVERRUN
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.model.toml_tables import Section

_FEED_PACE = 0.8  # of full speed, on the way to a length
_ALLOWANCE = OVERRUN / 2  # m over the length, so that a log is never short
_ARRIVED = 0.002  # m
_STOPPED = 0.05  # m/s

Lever = Annotated[float, Field(strict=True, ge=-1, le=1)]
Press = Literal["grip", "tilt", "gather", "next_length", "other_length", "mode", "operator", "let_go"]


class Positions(Section):
    drive: Lever = 0.0
    steer: Lever = 0.0
    slew: Lever = 0.0
    lift: Lever = 0.0
    reach: Lever = 0.0
    telescope: Lever = 0.0
    rotator: Lever = 0.0
    feed: Lever = 0.0
    saw: Lever = 0.0


class Request(Section):
    levers: Positions | None = None
    press: Press | None = None


class Levers:
    def __init__(self, machine: Vehicle, found: Controls) -> None:
        self._head = machine.head
        self._levers = Positions()
        self._grip, self._tilt_down = bool(found["grip"]), bool(found["tilt_down"])
        self._tip_mode, self._gather = bool(found["tip_mode"]), bool(found["gather"])
        self._choice, self._cuts = 0, 0  # among the lengths, until the next cut
        self.feeding = False  # to a length

    @property
    def length(self) -> float:
        """m: the log that is to be cut next, or 0 if there is none."""
        lengths = self._head.lengths()
        return lengths[self._choice % len(lengths)] if lengths else 0.0

    def take(self, request: Request) -> None:
        self._levers = request.levers or self._levers
        match request.press:
            case "grip":
                self._grip = not self._grip
            case "tilt":
                self._tilt_down = not self._tilt_down
            case "gather":
                self._gather = not self._gather
            case "mode":
                self._tip_mode = not self._tip_mode
            case "next_length":
                self.feeding = not self.feeding
            case "other_length":
                self._choice += 1
            case "let_go":
                self.release()

    def release(self) -> None:
        self._levers, self.feeding = Positions(), False

    def take_over(self, controls: Controls) -> None:
        """Leave the head as the last driver had it."""
        self._grip, self._tilt_down, self.feeding = bool(controls["grip"]), bool(controls["tilt_down"]), False
        self._gather = bool(controls["gather"])

    def controls(self) -> Controls:
        levers, head = self._levers, self._head
        if head.row.cuts != self._cuts:
            self._choice, self._cuts = 0, head.row.cuts
        aim = self.length + _ALLOWANCE if self.feeding else 0.0
        arrived = abs(aim - head.row.fed_length) < _ARRIVED and abs(head.row.feed_speed) < _STOPPED
        self.feeding = aim > _ALLOWANCE and not (arrived or levers.feed or levers.saw)
        return {
            "drive": levers.drive,
            "steer": levers.steer,
            "tip_mode": self._tip_mode,
            "slew": levers.slew,
            "lift": levers.lift,
            "reach": levers.reach,
            "telescope": levers.telescope,
            "brake": False,
            "rotator": levers.rotator,
            "grip": self._grip,
            "tilt_down": self._tilt_down,
            "gather": self._gather,
            "feed": _FEED_PACE if self.feeding else levers.feed,
            "length": aim if self.feeding else 0.0,
            "saw": levers.saw > 0,
        }
