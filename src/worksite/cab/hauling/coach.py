"""The next thing for a newcomer in a forwarder to do. It names the step, and the page words it."""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np

from worksite.cab.hauling.aims import Aim, Aims, main_product
from worksite.cab.hauling.driving import along_lane, is_in_reach, past, steer
from worksite.forest.plane import facing, flat
from worksite.forest.tally import Logs
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.model.machine import STANDARD_GRAVITY
from worksite.site.site import BareSite
from worksite.site.timber_places import FOREST, LANDING

_STEPS_PER_LOOK = 10
_STALLED, _STALL_TIME = 0.015, 0.4  # m of the tongs' gap, and s in which they have closed no further
_LEFT = 0.8  # m of gap, at which logs have been left
_ON_TARGET, _NEAR_ENOUGH = 0.1, 0.3  # m: to which a move is made, and beyond which it is made again
_ALONG, _NEARLY_ALONG = 0.05, 0.14  # rad, likewise
_GENTLY, _GENTLE_TURN = 0.8, 0.35  # m and rad from the end of a move
_OVER, _HIGHER = 0.2, 0.3  # m that a load clears things by, and more while it is being raised
_CLOSE_BY = 0.8  # m from an aim, within which only what lies there is in the way
_SWEEP = 0.8  # of a tong's length: the frame's height over the underside of what is to be taken
_PRESSING = 1500.0  # N
_BORNE = 0.4  # of the logs' weight on the grapple, below which they lie
_LONG_WAY = 14.0  # m, for which the seat is turned
_SLEWS, _REACHES, _TURNS = ("slew_left", "slew_right"), ("reach", "pull_in"), ("turn_left", "turn_right")
_DRIVES = {
    (1, 0): "drive",
    (1, 1): "steer_left",
    (1, -1): "steer_right",
    (-1, 0): "reverse",
    (-1, 1): "reverse_left",
    (-1, -1): "reverse_right",
}


class Advice(NamedTuple):
    step: str
    aim: Aim | None = None
    gently: bool = False


class Timber(NamedTuple):
    held: Logs
    load: Logs
    stacked: Logs
    left: Logs


class HaulCoach:
    def __init__(self, site: BareSite[Any], machine: Vehicle) -> None:
        self._site, self._machine, self._aims, self._grapple = site, machine, Aims(site, machine), machine.grapple.row
        self._tong = math.hypot(*machine.grapple.figures.point)  # m
        self._advice, self._looked_at, self._faces_bunk = Advice(""), -1, False
        self._moved, self._is_tight = (0.0, 0), False  # the gap and the step when the tongs last did; they have stalled
        self._first: int | None = None  # the log that is to be taken
        self._missed: set[int] = set()  # logs that the grapple has closed on in vain, since it last took any
        self._lane: float | None = None
        self._stack: Aim | None = None
        self._is_unloading = self._was_carrying = False

    def advise(self, controls: Controls, faces_bunk: bool) -> Advice:
        """It thinks again ten times a second."""
        if (moment := self._site.engine.steps // _STEPS_PER_LOOK) != self._looked_at:
            self._looked_at, self._faces_bunk = moment, faces_bunk
            self._feel(controls["grapple"])
            self._advice = self._next(self._timber())
        return self._advice

    def _feel(self, lever: float) -> None:
        gap, engine = self._grapple.gap, self._site.engine
        if lever >= 0 or abs(gap - self._moved[0]) > _STALLED:
            self._moved = gap, engine.steps
        self._is_tight = lever <= 0 and (self._is_tight or (engine.steps - self._moved[1]) * engine.dt >= _STALL_TIME)

    def _timber(self) -> Timber:
        found = self._site.whereabouts()
        aboard, loose = found.carriers == self._machine.number, ~found.held
        places = np.isin(found.logs.numbers, self._machine.grapple.held), aboard & loose, found.places == LANDING
        return Timber(*map(found.logs.only, (*places, (found.places == FOREST) & loose)))

    def _next(self, timber: Timber) -> Advice:
        step, held = self._advice.step, timber.held
        if step == "let_go" and self._grapple.gap < _LEFT:
            return self._advice
        if step == "close" and not self._is_tight and self._is_near(self._advice.aim):
            return self._advice
        if step == "close" and self._is_tight and not len(held.numbers) and self._first is not None:
            self._missed, self._first = self._missed | {self._first}, None
        if len(held.numbers):
            if not (self._is_tight or self._was_carrying or self._share_borne(held) > _BORNE):
                return Advice("close", self._advice.aim)
            self._was_carrying, self._first, self._missed = True, None, set()
            return self._deliver(timber)
        if self._was_carrying:
            self._was_carrying, self._lane, self._stack = False, None, None
        return self._fetch(timber)

    def _is_near(self, aim: Aim | None) -> bool:
        return aim is not None and abs(flat(self._machine.tool_body.position) - aim.place) < _CLOSE_BY

    def _share_borne(self, held: Logs) -> float:
        return -self._grapple.force.z / (abs(STANDARD_GRAVITY.z) * float(held.masses.sum()))

    @property
    def _is_at_landing(self) -> bool:
        return bool(self._site.landing.contains(flat(self._machine.pillar.position)))

    def _fetch(self, timber: Timber) -> Advice:
        """With an empty grapple. A load is of one product, unless the work ends in the bunk."""
        load, left, stays = timber.load, timber.left, self._site.tract.layout.stays_loaded
        if len(load.numbers):
            alike = left.only(left.kinds == main_product(load))
            left = left if stays and not len(alike.numbers) else alike
        near = is_in_reach(self._machine, left.places)
        is_full = self._aims.is_full(load)
        is_due = is_full or not len(left.numbers) or (self._is_at_landing and not near.any())
        self._is_unloading = len(load.numbers) > 0 and is_due and not stays
        source = load if self._is_unloading else left
        if not len(source.numbers):
            return Advice("await_logs" if self._site.has_felling_left else "done")
        if self._first not in source.numbers:
            is_untried = ~np.isin(source.numbers, list(self._missed))
            which = is_untried if is_untried.any() else ~is_untried
            logs = source.only(which)
            self._first = self._aims.uppermost(logs) if self._is_unloading else self._aims.handiest(logs, near[which])
        assert self._first is not None
        aim = self._aims.bundle("bunk" if self._is_unloading else "pile", source, self._first)
        goal = self._aims.lot(load.only(load.kinds == aim.product), timber.stacked) if self._is_unloading else aim
        if not self._is_in_reach(goal):
            is_away = self._is_unloading and not self._is_at_landing
            return self._travel(goal._replace(what="full" if is_full else "last") if is_away else goal, timber)
        return self._take(aim, timber)

    def _take(self, aim: Aim, timber: Timber) -> Advice:
        if not self._faces_bunk:
            return Advice("seat_bunk", aim)
        if self._grapple.gap < aim.gap - _ON_TARGET * (self._advice.step != "open"):
            return Advice("open", aim)
        if advice := self._bring(aim, timber, "raise"):
            return advice
        over = self._machine.tool_body.position.z - aim.bottom - _SWEEP * self._tong
        return (
            Advice("lower", aim, over < _GENTLY)
            if over > 0 and self._grapple.force.z < _PRESSING
            else Advice("close", aim)
        )

    def _deliver(self, timber: Timber) -> Advice:
        held, load = timber.held, timber.load
        if self._is_unloading and self._is_at_landing:
            aim = self._stack = self._stack or self._aims.lot(held, timber.stacked)
            if not self._is_in_reach(aim):
                return self._travel(aim, timber)
        else:
            self._lane = self._aims.lowest_lane(load) if self._lane is None else self._lane
            beyond = np.abs(held.places - flat(self._machine.tool_body.position)) + held.lengths / 2
            aim = self._aims.bunk(load, self._lane, float(beyond.max()))
        if not self._faces_bunk:
            return Advice("seat_bunk", aim)
        if advice := self._bring(aim, timber, "lift"):
            return advice
        over = self._underside(held) - aim.top
        lies = self._share_borne(held) < _BORNE and self._advice.step == "put_down"
        return Advice("let_go", aim) if lies and over < _GENTLY else Advice("put_down", aim, over < _GENTLY)

    def _is_in_reach(self, aim: Aim) -> bool:
        return bool(is_in_reach(self._machine, aim.place, self._advice.step in _DRIVES.values()))

    def _travel(self, aim: Aim, timber: Timber) -> Advice:
        """With the grapple over the bunk."""
        machine, home = self._machine, self._aims.bunk(timber.load)
        if not self._is_over_bunk(_ON_TARGET if self._advice.step in _SLEWS + _REACHES else _CLOSE_BY):
            parking = self._bring(home, timber, "raise")
            if parking and parking.step not in _TURNS:
                return parking if self._faces_bunk else Advice("seat_bunk", home)
        if self._grapple.force.z > _PRESSING or self._underside(timber.held) < home.top - self._tong / 2:
            return Advice("raise", home)
        distance = abs(aim.place - flat(machine.pillar.position))
        point = past(machine, aim.place) if aim.what == "pile" else along_lane(machine, self._site.landing, aim.place)
        drive, turn = steer(machine, point, distance, self._advice.step.endswith(("left", "right")))
        if self._faces_bunk and distance > _LONG_WAY:
            return Advice("seat_forward", aim)
        return Advice(_DRIVES[(-drive, -turn) if self._faces_bunk else (drive, turn)], aim)

    def _is_over_bunk(self, margin: float) -> bool:
        bunk, (x, y, _) = self._machine.bunk.figures, self._aims.in_bunk(np.array(self._machine.tip.position))
        return bool(abs(y) < bunk.width / 4 + margin and bunk.headboard - bunk.length < x < bunk.headboard)

    def _underside(self, held: Logs) -> float:
        """m: the height of the lowest that hangs from the crane."""
        ends = held.middles[:, 2] - np.abs(held.axes[:, 2]) * held.lengths / 2 - held.radii
        return float(ends.min(initial=self._machine.tool_body.position.z - self._grapple.depth))

    def _bring(self, aim: Aim, timber: Timber, raising: str) -> Advice | None:
        """The move that brings the grapple over an aim and along its logs, or None once it is."""
        machine, last = self._machine, self._advice.step
        base, back = flat(machine.pillar.position), -facing(machine.rear)
        arm, wanted = (flat(machine.tip.position) - base) / back, (aim.place - base) / back
        aside, short = (cmath.phase(wanted) - cmath.phase(arm)) * abs(arm), abs(wanted) - abs(arm)
        twist = math.remainder(cmath.phase(aim.direction / facing(machine.hanger)), math.pi)
        is_lowering = last in ("lower", "put_down")
        moves = [
            (_SLEWS, aside, _ON_TARGET, _NEAR_ENOUGH, _GENTLY),
            (_REACHES, short, _ON_TARGET, _NEAR_ENOUGH, _GENTLY),
            (_TURNS, twist, _ALONG, _NEARLY_ALONG, _GENTLE_TURN),
        ]
        for steps, error, tight, loose, gentle in sorted(moves, key=lambda move: last not in move[0]):
            if abs(error) > (tight if last in steps else loose * (1 + is_lowering)):
                is_close = abs(wanted - arm) < _CLOSE_BY and (aim.what != "bunk" or abs(twist) < _GENTLE_TURN)
                clear = aim.top if is_close else max(aim.top, self._highest_on_the_way(arm, wanted, timber))
                if self._underside(timber.held) < clear + (_OVER + _HIGHER) * (last == raising) + _OVER * (
                    not is_close
                ):
                    return Advice(raising, aim)
                return Advice(steps[error < 0], aim, abs(error) < gentle)
        return None

    def _highest_on_the_way(self, arm: complex, wanted: complex, timber: Timber) -> float:
        """Both are from the pillar, with x straight back."""
        room = self._machine.bunk.figures.width / 2 + (timber.held.lengths.max(initial=0.0) / 2 or self._tong)
        is_in_bunk = not len(timber.held.numbers) and max(abs(arm.imag), abs(wanted.imag)) < room - self._tong
        tops = timber.load.middles[:, 2] + timber.load.radii
        if is_in_bunk:
            return float(tops.max(initial=-math.inf))
        if arm.imag * wanted.imag > 0 and min(abs(arm.imag), abs(wanted.imag)) > room:
            return -math.inf
        return float(tops.max(initial=self._aims.stakes_top()))
