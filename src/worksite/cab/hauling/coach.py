"""The next thing for a newcomer in a forwarder to do. It names the step, and the page words it."""

from typing import Any, NamedTuple

import numpy as np

from worksite.cab.hauling.aims import Aim, Aims, evened, main_product
from worksite.cab.hauling.driving import Course
from worksite.cab.hauling.moves import GENTLY, RAISES, REACHES, SLEWS, TURNS, Advice, Moves, underside
from worksite.cab.hauling.stalls import Stalls
from worksite.cab.reaction import Reaction
from worksite.forest.plane import flat
from worksite.forest.tally import Logs
from worksite.machines.part import Controls
from worksite.model.machine import STANDARD_GRAVITY
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.placing import is_full
from worksite.operators.forwarding.routes import Destination
from worksite.site.seat import BareSeat
from worksite.site.site import BareSite
from worksite.site.timber_places import FOREST, LANDING

_STEPS_PER_LOOK = 10
_SHUT, _LEFT = 0.25, 0.8  # m of gap: at which logs are safe, and at which they have been left
_WIDER, _TOO_WIDE = 0.15, 0.6  # m more than a bundle needs, at least and at most
_CROSSED, _LOOSE = -0.1, 0.55  # m of gap, beyond which so small a share of the grapple's area is only pinched
_CLEAR = 0.9  # of the logs' weight on the grapple, at which they are off their pile
_RESTING = 0.2  # m that a stowed grapple may be among the load
_LIFTED = 1.2  # m from an aim, at which a grab is over
_PRESSING, _JAMMED = 6000.0, 15_000.0  # N: on the grapple when it has landed, and when its tongs dig in
_BORNE = 0.4  # of the logs' weight on the grapple, below which they lie
_HANGING = 30.0  # kg on the scale
_CAUGHT = 1.3  # times their weight, at which something holds them down
_LOPSIDED = 1.3  # m from the grapple to a log's middle
_TILTED, _DANGLING = 0.45, 0.7  # sines of its rise
_MOST_FAILURES = 3  # in a row, after which a bundle is carried though it could spill
_HEAVY, _DRAWN_IN = 0.8, 0.55  # of the lifting moment; and of the reach, to which such a load is pulled in first
_STILL = 0.1  # m/s
_MOVED = 0.5  # m of driving, after which a grab is chosen afresh
_LONG_WAY = 14.0  # m, for which the seat is turned
_RISING = {"open": "open_rising", "let_go": "open_rising", "close": "close_rising"}
_DRIVES = {
    (0, 0): "no_way",
    (1, 0): "drive",
    (1, 1): "steer_left",
    (1, -1): "steer_right",
    (-1, 0): "reverse",
    (-1, 1): "reverse_left",
    (-1, -1): "reverse_right",
}


class Timber(NamedTuple):
    held: Logs
    load: Logs
    stacked: Logs
    left: Logs


class HaulCoach:
    def __init__(self, site: BareSite[Any], seat: BareSeat, reaction: Reaction) -> None:
        self._site, self._machine, self._grapple = site, seat.machine, seat.machine.grapple.row
        self._aims, self._stalls = Aims(site, seat.machine), Stalls(seat.machine)
        self._moves, self.course = Moves(seat.machine, reaction), Course(site, seat, reaction)
        self._advice, self._looked_at, self._faces_bunk = Advice(""), -1, False
        self._grab: Aim | None = None  # what is to be taken, or has been
        self._chosen_at = 0j  # where the machine stood then
        self._goal: Aim | None = None  # what it drives to
        self._place: Aim | None = None  # where the logs in the grapple go, unless that is the bunk
        self._held: list[int] = []
        self._lane: float | None = None
        self._is_unloading = self._is_carrying = self._is_squeezed = False

    def advise(self, controls: Controls, faces_bunk: bool) -> Advice:
        """It thinks again ten times a second."""
        if (moment := self._site.engine.steps // _STEPS_PER_LOOK) != self._looked_at:
            self._looked_at, self._faces_bunk, last = moment, faces_bunk, self._advice.step
            self._stalls.look(controls, last)
            if self._stalls.is_crane_held:
                self._moves.block(last)
            if self._stalls.is_carrier_held:
                self.course.shun(controls["drive"])
            self._advice = self._next(self._timber(), last)
        is_wedged = self._stalls.is_wide_open and self._advice.step == "let_go"
        if self._advice.step in _RISING and (self._grapple.force.z > _JAMMED or is_wedged):
            return self._advice._replace(step=_RISING[self._advice.step], gently=True)
        return self._advice

    def _timber(self) -> Timber:
        """Logs that hang by the points are still carried, though they no longer lie through the tongs."""
        found, grapple = self._site.whereabouts(), self._grapple
        is_pinching = self._is_carrying and grapple.gap < _LEFT and grapple.weight > _HANGING
        self._held = self._machine.grapple.held or (self._held if is_pinching else [])
        held = np.isin(found.logs.numbers, self._held)
        places = found.carriers == self._machine.number, found.places == LANDING, (found.places == FOREST) & ~found.held
        return Timber(found.logs.only(held), *(found.logs.only(place & ~held) for place in places))

    def _next(self, timber: Timber, last: str) -> Advice:
        held = timber.held
        if last == "halt" and abs(self._machine.speed) > _STILL:
            return self._advice
        if last in ("let_go", "stuck") and self._grapple.gap < _LEFT:
            return self._advice
        if last in ("close", "close_rising") and (closing := self._close(held)):
            return closing
        if not len(held.numbers):
            if self._is_carrying or last in ("close", "close_rising"):
                self._begin_cycle()
            return self._fetch(timber, last)
        if not (self._stalls.is_tight or self._is_carrying or self._share_borne(held) > _BORNE):
            return Advice("close", self._grab)
        if not self._is_carrying:
            self._is_carrying = True
            self._moves.clear()
        if not self._is_squeezed and (last == "squeeze" or (last == "lift" and self._is_off_pile(held))):
            self._stalls.is_tight = self._is_squeezed = self._stalls.is_tight and last == "squeeze"
            if not self._is_squeezed:
                return Advice("squeeze", self._advice.aim)
        return self._deliver(timber, last)

    def _is_off_pile(self, held: Logs) -> bool:
        return self._grapple.weight > _CLEAR * held.masses.sum() and bool(
            self._grab and held.middles[:, 2].min() > self._grab.top
        )

    def _begin_cycle(self) -> None:
        if self._grab and self._grab.grab:
            self._aims.tries[self._grab.grab.seed] += 1
        if self._is_carrying:
            self._aims.failures = self._aims.failures + 1 if self._place and self._place.what == "aside" else 0
        self._is_carrying = self._is_squeezed = False
        self._grab = self._place = self._lane = None
        self._moves.clear()

    def _close(self, held: Logs) -> Advice | None:
        """Tongs that have gone round too much shed the rest as they rise. None once they have logs, or have missed."""
        aim, at = self._grab, self._machine.tool_body.position
        if aim is None or abs(flat(at) - aim.place) > _LIFTED or at.z > aim.top + _LIFTED:
            return None
        if not self._stalls.is_tight:
            return self._advice
        return (
            Advice("close_rising", aim, gently=True)
            if self._grapple.gap > _SHUT and not self._stalls.is_crane_held
            else None
        )

    def _share_borne(self, held: Logs) -> float:
        return self._grapple.force.z / (STANDARD_GRAVITY.z * float(held.masses.sum()))

    @property
    def _here(self) -> complex:
        return flat(self._machine.pillar.position)

    def _fetch(self, timber: Timber, last: str) -> Advice:
        """With an empty grapple."""
        if self._stalls.is_driving and (travel := self._travel(timber, last)):
            return travel
        if self._grab is None or abs(self._here - self._chosen_at) > _MOVED or not self._is_still_there(timber):
            self._chosen_at, self._grab = self._here, self._choose(timber)
        if self._grab:
            self.course.set(None)
            return self._take(self._grab, timber, last)
        if travel := self._travel(timber, last):
            return travel
        if self._is_unloading:
            return Advice("open" if self._grapple.gap < _LEFT else "untangle")
        return Advice("await_logs" if self._site.has_felling_left else "done")

    def _is_still_there(self, timber: Timber) -> bool:
        aim = self._grab
        return bool(aim and aim.grab and aim.grab.seed in (timber.load if aim.what == "bunk" else timber.left).numbers)

    def _choose(self, timber: Timber) -> Aim | None:
        """A grab from here, or else a course to one. A load is of one product, unless the work ends in the bunk."""
        load, left, stays = timber.load, timber.left, self._site.tract.layout.stays_loaded
        is_loaded, wanted = len(load.numbers) > 0, np.ones(len(left.kinds), bool)
        if is_loaded and ((alike := left.kinds == main_product(load)).any() or not stays):
            wanted = alike
        has_room = stays or not (is_loaded and is_full(self._machine, load))
        is_at_landing = bool(self._site.landing.contains(self._here))
        self._is_unloading = False
        if has_room and (pile := self._aims.pile(left, wanted, load)):
            return pile
        if is_loaded and not stays and (is_at_landing or not (has_room and wanted.any())):
            self._is_unloading, why = True, "lot" if is_at_landing else "last" if has_room else "full"
            uppermost = int(load.kinds[BunkView(self._machine).local_points(load.middles)[:, 2].argmax()])
            product = uppermost if is_at_landing else main_product(load)
            lot, stand = self._aims.lot(product, float(load.lengths.max()), timber.stacked)
            if stand is None:
                return self._aims.from_bunk(load, product, lot.place)
            self._set_off(lot._replace(what=why), stand)
        elif not wanted.any():
            self.course.set(None)
        elif self.course.destination is None or self._goal is None or self._goal.what != "pile":
            self._set_off(*self._aims.next_pile(left.only(wanted)))
        return None

    def _set_off(self, goal: Aim, destination: Destination) -> None:
        self._goal = goal
        if self.course.destination is None or abs(self.course.destination.place - destination.place) > _LIFTED:
            self.course.set(destination)

    def _take(self, aim: Aim, timber: Timber, last: str) -> Advice:
        assert aim.grab is not None
        spare = self._grapple.gap - aim.grab.gap
        if not self._faces_bunk:
            return Advice("seat_bunk", aim)
        if spare < _WIDER * (last == "open") and not self._stalls.is_wide_open and last != "lower":
            return Advice("open", aim, spare > -GENTLY)
        if move := self._moves.towards(aim, timber.held, timber.load, last):
            return move
        if spare > _TOO_WIDE - _WIDER * (last == "narrow") and last != "lower":
            return Advice("narrow", aim, gently=True)
        points = self._machine.tool_body.position.z - self._grapple.depth - self._moves.sinking
        is_down = points < aim.grab.level or self._grapple.force.z > _PRESSING or self._stalls.is_crane_held
        return Advice("close", aim) if is_down else Advice("lower", aim, points - aim.top < GENTLY)

    def _deliver(self, timber: Timber, last: str) -> Advice:
        held, load, machine = timber.held, timber.load, self._machine
        is_stacking = self._is_unloading and self._site.landing.contains(self._here)
        if (self._place and self._place.what == "aside") or self._is_badly_held(held):
            self._place = self._aims.underneath(timber.left, load)
        elif is_stacking and (self._place is None or self._stalls.is_driving):
            self._place, stand = self._aims.lot(main_product(held), float(held.lengths.max()), timber.stacked)
            if stand:
                self._set_off(self._place, stand)
                self._place = None
            if travel := self._travel(timber, last):
                return travel
        if (aim := self._place) is None:
            self._lane = self._aims.lowest_lane(load) if self._lane is None else self._lane
            beyond = np.abs(held.places - flat(machine.tool_body.position)) + held.lengths / 2
            aim = self._aims.bunk(load, self._lane, float(beyond.max()))
        elif aim.what == "lot":
            aim = evened(aim, held, machine)
        if not self._faces_bunk:
            return Advice("seat_bunk", aim)
        if last in (*RAISES, "heavy") and self._stalls.is_crane_held and self._share_borne(held) > _CAUGHT:
            return Advice("stuck", aim)
        if aim.what == "bunk" and self._is_too_heavy(last):
            return Advice("heavy", aim)
        if aim.what != "aside" and (move := self._moves.towards(aim, held, load, last)):
            return move
        over = float((held.middles[:, 2] - held.radii).min()) - aim.top
        lies = (self._share_borne(held) < _BORNE and over < GENTLY) or self._stalls.is_crane_held
        step = "regrip" if aim.what == "aside" else "put_down"
        return (
            Advice("let_go", aim) if lies and last == step else Advice(step, aim, over - self._moves.sinking < GENTLY)
        )

    def _is_badly_held(self, held: Logs) -> bool:
        """Where they were taken, at the first try; or on the way to the bunk, if one hangs by its end."""
        aim, at, rise = self._grab, flat(self._machine.tool_body.position), np.abs(held.axes[:, 2]).max()
        if self._share_borne(held) < _BORNE or not self._is_squeezed:
            return False
        if aim and abs(at - aim.place) < _LIFTED and self._could_spill(held):
            return True
        if aim and aim.grab and abs(at - aim.place) < _LIFTED and self._aims.is_fresh(aim.grab.seed):
            is_small = np.pi * (held.radii**2).sum() < _LOOSE * self._machine.grapple.figures.area
            is_lopsided = aim.what == "pile" and (np.abs(held.places - at).max() > _LOPSIDED or rise > _TILTED)
            return bool(is_lopsided or (is_small and self._grapple.gap > _CROSSED))
        return bool(rise > _DANGLING and not (self._is_over_bunk or self._is_unloading))

    def _could_spill(self, held: Logs) -> bool:
        """Tongs that cannot close round a bundle let logs fall on the way. After some tries it has to do."""
        is_gaping = self._grapple.gap > max(_SHUT, 2 * float(held.radii.min()))
        return is_gaping and self._aims.failures < _MOST_FAILURES

    @property
    def _is_over_bunk(self) -> bool:
        view = BunkView(self._machine)
        return bool(view.room(view.local(flat(self._machine.tool_body.position))) < _LIFTED)

    def _is_too_heavy(self, last: str) -> bool:
        machine = self._machine
        is_out = abs(flat(machine.tip.position) - self._here) > _DRAWN_IN * machine.dimensions.full_reach
        return is_out and (machine.crane_load > _HEAVY or last == "heavy") and not self._stalls.is_crane_held

    def _travel(self, timber: Timber, last: str) -> Advice | None:
        """With the grapple over the bunk. None if there is nowhere to go."""
        if self.course.destination is None or (goal := self._goal) is None:
            return None
        if not self._stalls.is_driving and (stowing := self._stow(timber, last)):
            return stowing if self._faces_bunk else Advice("seat_bunk", stowing.aim)
        if (levers := self.course.steer(last.endswith(("left", "right")))) is None:
            return Advice("halt", goal)
        if self.course.is_searching:
            return Advice("look", goal)
        drive, turn = levers
        if self._faces_bunk and drive > 0 and abs(goal.place - self._here) > _LONG_WAY:
            return Advice("seat_forward", goal)
        return Advice(_DRIVES[(-drive, -turn) if self._faces_bunk else levers], goal)

    def _stow(self, timber: Timber, last: str) -> Advice | None:
        view, home = BunkView(self._machine), self._aims.bunk(timber.load)
        inside = -float(view.room(view.local(flat(self._machine.tip.position))))
        if inside < view.figures.width / (3 if last in SLEWS + REACHES else 6):
            move = self._moves.towards(home, timber.held, timber.load, last)
            if move and move.step not in TURNS:
                return move
        is_low = underside(self._machine, timber.held) < home.top - _RESTING * (last != "raise")
        return Advice("raise", home) if is_low and RAISES not in self._moves.blocked else None
