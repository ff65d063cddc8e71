"""A person's levers and buttons, turned into `Controls`.

What latches (the jaws, the tilt and the boom mode) is kept here and not in the page. So a dropped
link centres the levers without dropping the tree, and a reloaded page finds the head as it was.
"""

from typing import Annotated, Literal

from pydantic import Field

from worksite.forestry.harvester.controls import Controls
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.lengths import OVERRUN
from worksite.forestry.operator.automatic import levelling
from worksite.model.toml_tables import Section

_FEED_PACE = 0.8  # of full speed, on the way to a length
_ALLOWANCE = OVERRUN / 2  # m over the length, so that a log is never short
_ARRIVED = 0.002  # m
_STOPPED = 0.05  # m/s
_LEVEL_STEPS = 50  # The levelling lever moves in steps, so that a still machine gives no new input.

Lever = Annotated[float, Field(strict=True, ge=-1, le=1)]
Press = Literal["grip", "tilt", "next_length", "other_length", "mode", "operator", "let_go"]


class Levers(Section):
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
    levers: Levers | None = None
    press: Press | None = None


class Seat:
    def __init__(self, harvester: Harvester) -> None:
        self._machine, self._head = harvester, harvester.head
        self._levers = Levers()
        self._grip = self._tilt_down = False
        self._tip_mode = True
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
            case "mode":
                self._tip_mode = not self._tip_mode
            case "next_length":
                self.feeding = not self.feeding
            case "other_length":
                self._choice += 1
            case "let_go":
                self.release()

    def release(self) -> None:
        self._levers, self.feeding = Levers(), False

    def take_over(self, controls: Controls) -> None:
        """Leave the head as the last driver had it."""
        self._grip, self._tilt_down, self.feeding = controls.grip, controls.tilt_down, False

    def controls(self) -> Controls:
        levers, head = self._levers, self._head
        if head.cuts != self._cuts:
            self._choice, self._cuts = 0, head.cuts
        aim = self.length + _ALLOWANCE if self.feeding else 0.0
        arrived = abs(aim - head.fed_length) < _ARRIVED and abs(head.feed_speed) < _STOPPED
        self.feeding = aim > _ALLOWANCE and not (arrived or levers.feed or levers.saw)
        return Controls(
            drive=levers.drive,
            steer=levers.steer,
            tip_mode=self._tip_mode,
            slew=levers.slew,
            lift=levers.lift,
            reach=levers.reach,
            telescope=levers.telescope,
            level=round(levelling(self._machine) * _LEVEL_STEPS) / _LEVEL_STEPS,
            rotator=levers.rotator,
            grip=self._grip,
            tilt_down=self._tilt_down,
            feed=_FEED_PACE if self.feeding else levers.feed,
            length=aim if self.feeding else 0.0,
            saw=levers.saw > 0,
        )
