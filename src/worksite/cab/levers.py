"""A person's levers and buttons, turned into a machine's controls.

What latches (the jaws, the arms, the tilt, the seat and the boom mode) is kept here and not in the page. So a dropped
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
_STALLED, _STALL_TIME = 0.02, 0.5  # m of the tongs' gap, and s in which they have moved no further
_HALF_OPEN = 0.75  # of the tongs' travel

Lever = Annotated[float, Field(strict=True, ge=-1, le=1)]
Press = Literal["grip", "tilt", "gather", "next_length", "other_length", "mode", "seat", "operator", "let_go"]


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
    grapple: Lever = 0.0


class Request(Section):
    levers: Positions | None = None
    press: Press | None = None


class Levers:
    """Those of the carrier and the crane."""

    def __init__(self, found: Controls) -> None:
        self._levers, self._tip_mode = Positions(), bool(found["tip_mode"])

    def take(self, request: Request) -> None:
        self._levers = request.levers or self._levers
        if request.press == "mode":
            self._tip_mode = not self._tip_mode
        elif request.press == "let_go":
            self.release()

    def release(self) -> None:
        self._levers = Positions()

    def take_over(self, controls: Controls) -> None:
        """Leave the tool as the last driver had it."""

    def controls(self) -> Controls:
        levers = self._levers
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
        }


class HarvesterLevers(Levers):
    def __init__(self, machine: Vehicle, found: Controls) -> None:
        super().__init__(found)
        self._head = machine.head
        self._grip, self._tilt_down, self._gather = (bool(found[name]) for name in ("grip", "tilt_down", "gather"))
        self._choice, self._cuts = 0, 0  # among the lengths, until the next cut
        self.feeding = False  # to a length

    @property
    def length(self) -> float:
        """m: the log that is to be cut next, or 0 if there is none."""
        lengths = self._head.lengths()
        return lengths[self._choice % len(lengths)] if lengths else 0.0

    def take(self, request: Request) -> None:
        super().take(request)
        match request.press:
            case "grip":
                self._grip = not self._grip
            case "tilt":
                self._tilt_down = not self._tilt_down
            case "gather":
                self._gather = not self._gather
            case "next_length":
                self.feeding = not self.feeding
            case "other_length":
                self._choice += 1

    def release(self) -> None:
        super().release()
        self.feeding = False

    def take_over(self, controls: Controls) -> None:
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
            **super().controls(),
            "grip": self._grip,
            "tilt_down": self._tilt_down,
            "gather": self._gather,
            "feed": _FEED_PACE if self.feeding else levers.feed,
            "length": aim if self.feeding else 0.0,
            "saw": levers.saw > 0,
        }


class ForwarderLevers(Levers):
    """With the seat turned to the bunk, forward and left are the driver's own, as in a real cab."""

    def __init__(self, machine: Vehicle, found: Controls) -> None:
        super().__init__(found)
        self._grapple, self._engine = machine.grapple, machine.assembly.engine
        self.faces_bunk = False
        self._stroke = 0.0  # the lever, while a press of `grip` runs the tongs as far as they go
        self._moved = (0.0, 0)  # their gap and the step, when they last did

    def take(self, request: Request) -> None:
        super().take(request)
        if request.press == "seat":
            self.faces_bunk = not self.faces_bunk
        elif request.press == "grip":
            self._stroke = -self._stroke or (-1.0 if self._grapple.opening > _HALF_OPEN else 1.0)
            self._moved = self._grapple.row.gap, self._engine.steps

    def release(self) -> None:
        super().release()
        self._stroke = 0.0

    def take_over(self, controls: Controls) -> None:
        self._stroke = 0.0

    def controls(self) -> Controls:
        levers, gap, steps = self._levers, self._grapple.row.gap, self._engine.steps
        if abs(gap - self._moved[0]) > _STALLED:
            self._moved = gap, steps
        if levers.grapple or (steps - self._moved[1]) * self._engine.dt > _STALL_TIME:
            self._stroke = 0.0
        turned = {"drive": 0.0 - levers.drive, "steer": 0.0 - levers.steer} if self.faces_bunk else {}
        return {**super().controls(), **turned, "grapple": levers.grapple or self._stroke}


def levers_of(machine: Vehicle, found: Controls) -> Levers:
    return (ForwarderLevers if machine.spec.is_forwarder else HarvesterLevers)(machine, found)
