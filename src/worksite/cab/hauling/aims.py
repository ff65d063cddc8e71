"""Where a newcomer should take the grapple next: to a pile, to the bunk or to a lot."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, direction_of, facing, flat
from worksite.forest.tally import Logs
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.grabs import Plan, grab_from_bunk, grab_from_ground, liftable
from worksite.operators.forwarding.placing import stack_heights, top_near
from worksite.operators.forwarding.reach import BESIDE
from worksite.operators.forwarding.routes import Destination
from worksite.site.landing import FACE, Lot
from worksite.site.site import BareSite

_TRIES = 3  # at a log from one place
_HANDFUL = 4  # logs
_COMFORTABLE = 0.8  # of the crane's reach
_TURNING_COST, _TRY_COST = 4.0, 6.0  # m: for each radian that a pile lies off the way ahead, and for each try at it
_ABREAST, _ASIDE = (-2.5, -4.0, 0.0), (4.2, 6.0)  # m ahead of the pillar, try by try, and to its side
_ON_LANE, _ASKEW = 0.8, 0.3  # m and rad
_LANES = (-0.27, -0.13, 0.0, 0.13, 0.27)  # of the bunk's width
_HEAP = 0.35  # m round a place, within which logs make its height
_FROM_HEADBOARD, _LEEWAY = 0.4, 0.3  # m: to the logs' ends, and that the grapple may be off the stakes' middle
_STACKING = 3.5  # m along the lane to each side, within which it stacks from one place


class Aim(NamedTuple):
    what: str  # "pile", "bunk" or "lot"; "aside" for a poor hold; or for the landing why: "full" or "last"
    place: complex
    top: float  # m: the height of what lies there
    direction: complex  # of the logs
    product: int | None = None
    grab: Plan | None = None  # if logs are to be taken there


def main_product(logs: Logs) -> int:
    return int(np.bincount(logs.kinds, logs.volumes).argmax())


def holds(held: Logs, machine: Vehicle) -> Points:
    """From the grapple to the logs' middles as they will lie, however they tilt and swing now."""
    along = ((held.middles - machine.tool_body.position) * held.axes).sum(axis=1)
    return np.asarray(along * np.exp(1j * np.angle(held.headings)))


def evened(aim: Aim, held: Logs, machine: Vehicle) -> Aim:
    """Once logs are turned along an aim, it is for their middles rather than for the grapple."""
    is_along = abs((facing(machine.hanger) / aim.direction).imag) < _ASKEW
    beyond = (holds(held, machine).mean() / aim.direction).real
    return aim._replace(place=aim.place - is_along * aim.direction * beyond)


class Aims:
    def __init__(self, site: BareSite[Any], machine: Vehicle) -> None:
        self._site, self._machine, self._terrain = site, machine, site.forest.terrain
        self.tries: Counter[int] = Counter()  # by log
        self.failures = 0  # bundles in a row that were put back. After each it aims at a smaller one in the bunk.

    def is_fresh(self, number: int) -> bool:
        """Whether a log has not been tried from where the machine stands."""
        return self.tries[number] % (_TRIES + 1) == 0

    def pile(self, lying: Logs, wanted: NDArray[np.bool_], load: Logs) -> Aim | None:
        """The best grab from where it stands."""
        machine, tries = self._machine, self._tries_at(lying)
        is_near = np.abs(lying.places - flat(machine.pillar.position)) < _COMFORTABLE * machine.dimensions.full_reach
        seeds = wanted & is_near & ((tries + 1) % (_TRIES + 1) > 0)
        tries, grab = tries % (_TRIES + 1), None
        if (riding := seeds & self._is_riding(lying)).any():
            riders = lying.only(riding)
            grab = grab_from_bunk(machine, riders, seeds[riding], tries[riding], float(riders.masses.max()))
        grab = grab or grab_from_ground(machine, lying, seeds, tries, float(load.masses.sum()))
        return grab and self._aim_of("pile", grab, lying)

    def _is_riding(self, logs: Logs) -> NDArray[np.bool_]:
        """A log that has slid half out of the bunk goes along with the machine, so no driving brings it nearer."""
        view = BunkView(self._machine)
        is_up = view.local_points(logs.middles)[:, 2] > view.figures.floor / 2
        return np.asarray(is_up & (view.room(view.local(logs.places)) < BESIDE))

    def next_pile(self, logs: Logs) -> tuple[Aim, Destination]:
        """The handiest to drive to, and where to stand."""
        offsets, tries = (
            (logs.places - flat(self._machine.pillar.position)) / facing(self._machine.front),
            self._tries_at(logs),
        )
        k = int(np.argmin(np.abs(offsets) + _TURNING_COST * np.abs(np.angle(offsets)) + _TRY_COST * tries))
        place, stops = complex(logs.places[k]), int(tries[k]) // (_TRIES + 1)
        self.tries[int(logs.numbers[k])] = (stops + 1) * (_TRIES + 1)
        aim = Aim("pile", place, logs.middles[k, 2], direction_of(complex(logs.headings[k])), int(logs.kinds[k]))
        return aim, Destination(place, _ABREAST[stops % len(_ABREAST)], 1.0, _ASIDE)

    def from_bunk(self, load: Logs, product: int, stack: complex) -> Aim | None:
        """A log that sticks up out of the load is left until it has come down."""
        machine, top_first = self._machine, np.argsort(-BunkView(self._machine).local_points(load.middles)[:, 2])
        most = float(liftable(machine, np.array([stack]), float(load.masses.sum()))[0])
        if self.failures:
            most = min(most, _HANDFUL * float(load.masses.mean()) / self.failures)
        most = max(most, load.masses.max())
        for logs in (load.only(top_first[skipped:]) for skipped in range(min(_TRIES + 1, len(top_first)))):
            for seeds in (logs.kinds == product, logs.kinds != product):
                if grab := grab_from_bunk(machine, logs, seeds, self._tries_at(logs) % (_TRIES + 1), most):
                    return self._aim_of("bunk", grab, logs)
        return None

    def underneath(self, lying: Logs, load: Logs) -> Aim:
        view, place = BunkView(self._machine), flat(self._machine.tool_body.position)
        at = view.local(place)
        top = self.bunk(load, float(at.imag)).top if view.room(at) < 0 else top_near(lying, self._terrain, place, _HEAP)
        return Aim("aside", place, top, facing(self._machine.hanger))

    def lowest_lane(self, load: Logs) -> float:
        """m to the left of the bunk's middle."""
        view = BunkView(self._machine)
        lanes = np.array(_LANES) * view.figures.width
        return float(lanes[view.surface(load, lanes, _HEAP).argmin()])

    def bunk(self, load: Logs, lane: float = 0.0, overhang: float = 0.0) -> Aim:
        """`overhang` is how far logs stand out of the grapple."""
        view, bunk = BunkView(self._machine), self._machine.bunk.figures
        along = max(min(bunk.middle, bunk.headboard - _FROM_HEADBOARD - overhang), bunk.middle - _LEEWAY)
        x, y, z = view.world_point(along, lane, float(view.surface(load, np.array([lane]), _HEAP)[0])).tolist()
        return Aim("bunk", complex(x, y), z, view.heading)

    def lot(self, product: int, length: float, stacked: Logs) -> tuple[Aim, Destination | None]:
        """Where its stack wants logs most, with their ends at the lot's face; and where to stand, unless it does."""
        landing, pillar = self._site.landing, flat(self._machine.pillar.position)
        label, end = self._site.forest.tally.assortments[product].label, landing.ends[1]
        lot = landing.lot_of(label) or Lot(label, end - _STACKING, end, 1)
        along, tops, excess = stack_heights(landing, lot, stacked, self._terrain)
        places = landing.world(np.asarray(along + 1j * lot.side * (FACE + length / 2)))
        at, view = landing.local(pillar), BunkView(self._machine)
        is_near = (np.abs(view.local(places).real - view.pillar - _ABREAST[0] / 2) < _STACKING) & (
            abs(at.imag) < FACE / 2
        )
        is_near &= np.abs(places - pillar) < _COMFORTABLE * self._machine.dimensions.full_reach
        k = int(np.where(is_near | ~is_near.any(), excess, np.inf).argmin())
        aim = Aim("lot", complex(places[k]), float(tops[k]), 1j * landing.direction, product)
        lane = complex(landing.world(complex(along[k])))
        stand = Destination(lane, _ABREAST[0] / 2, 1.0, (0.0, _ON_LANE), landing.direction, _ASKEW, either_way=True)
        return aim, None if is_near.any() else stand

    def _aim_of(self, what: str, grab: Plan, logs: Logs) -> Aim:
        return Aim(
            what, grab.place, top_near(logs, self._terrain, grab.place, grab.gap / 2), grab.heading, grab.kind, grab
        )

    def _tries_at(self, logs: Logs) -> NDArray[np.float64]:
        return np.array([self.tries[number] for number in logs.numbers.tolist()], float)
