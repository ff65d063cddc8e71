"""Filling the bunk product by product: along the strip roads stop by stop, and then wherever logs are left."""

from functools import partial
from typing import Any

import numpy as np

from worksite.forest.plane import Values, flat
from worksite.forest.tally import Logs
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.burden import bearable_load
from worksite.operators.forwarding.company import Company
from worksite.operators.forwarding.cycles import MOST_TRIES, Cycles
from worksite.operators.forwarding.driving import Driving
from worksite.operators.forwarding.notes import MOST_VISITS, Notes
from worksite.operators.forwarding.passes import Pass, distances_to_roads, passes_by_promise
from worksite.operators.forwarding.placing import is_full
from worksite.operators.forwarding.reach import is_within_reach
from worksite.operators.forwarding.routes import cheapest
from worksite.operators.forwarding.strays import beside, stances_on
from worksite.operators.forwarding.ways import is_thinning
from worksite.operators.hands import Hands, Task, wait
from worksite.site.seat import BareSeat
from worksite.site.site import BareSite
from worksite.site.timber_places import FOREST, LANDING

_SHORTEST = 2.0  # m: a shorter log falls between the bolsters
_COMPARED = 3  # passes, whose routes are worked out
_SOLID = 0.58  # of a bunk's space
_WORTH_A_TRIP = 0.4  # of a load, while a harvester is still at work
_WORTH_A_RETRY = 0.04  # m³ in a log
_WORTH_A_DRIVE, _TRIFLES = 1000.0, 0.01  # m of road for each m³; and the share of all wood that may be left for that
_HEAD_START = 8.0  # m beyond a harvester's danger zone, from which it takes logs
_REST = 0.12  # of a load, which is heaped on rather than left for another trip
_TOGETHER = 1.0  # m between logs for which one stop is made


class Loading:
    def __init__(
        self, site: BareSite[Any], seat: BareSeat, hands: Hands, notes: Notes, cycles: Cycles, driving: Driving
    ) -> None:
        self._site, self._seat, self._machine, self._hands, self._notes = site, seat, seat.machine, hands, notes
        self._cycles, self._driving, self._company = cycles, driving, Company(site, seat)
        figures = seat.machine.bunk.figures
        self._capacity = _SOLID * figures.width * figures.height * figures.length  # m³
        self._network = stances_on(site.tract.layout.network)
        places = self._network.pillars if site.tract.layout.network else site.forest.places
        self._bearable = bearable_load(seat.machine, places)  # kg
        self._capacity *= self._bearable / figures.payload

    def fill(self) -> Task[None]:
        """Until the bunk is full, there is nothing more to add, or a harvester comes near."""
        notes = self._notes
        while self._has_room() and not self._company.is_in_danger():
            if not len((wanted := self._wanted()).numbers):
                if not self._try_again():
                    yield from self._cycles.empty_grapple()
                    notes.product, notes.road = self._choose_product(), None
                if not len((wanted := self._wanted()).numbers):
                    return
            yield  # Choosing a grab is work enough for one tick.
            yield from self._driving.give_way()
            if not (yield from self._load_here(wanted)):
                yield from self._move_on(wanted)
        left = self._wanted()
        for number in left.numbers[is_within_reach(self._machine, left.places)].tolist():
            notes.visits[number] -= notes.visits[number] > 0  # It was only for want of room.

    def _try_again(self) -> bool:
        """Once, for what it has given up of its product. Others' logs may have lain in the way, and be gone by now."""
        notes, lying = self._notes, self._cycles.look()[0]
        stout = lying.numbers[(lying.kinds == notes.product) & (lying.volumes > _WORTH_A_RETRY)].tolist()
        for number in (notes.left.keys() - notes.retried).intersection(stout):
            notes.tries[number], notes.visits[number] = MOST_TRIES // 2, MOST_VISITS // 2
            notes.retried.add(number)
            del notes.left[number]
        return len(self._wanted().numbers) > 0

    def _has_room(self) -> bool:
        is_rest = self._wanted().volumes.sum() < _REST * self._capacity
        load = self._cycles.look()[1]
        return not is_full(self._machine, load, heaped=bool(is_rest), most=self._bearable)

    def _load_here(self, wanted: Logs) -> Task[bool]:
        """Along a road it leaves what lies well ahead for the next stop."""
        self._hands.activity, along = "loading", self._notes.road
        due = wanted.only(along.road.local(wanted.places).real < along.limit(self._machine)) if along else wanted
        return self._cycles.load(due.numbers, wanted.numbers)

    def _move_on(self, wanted: Logs) -> Task[None]:
        notes, machine, roads = self._notes, self._machine, self._seat.roads.roads
        fresh = wanted.only(np.array([notes.visits[number] == 0 for number in wanted.numbers.tolist()]))
        yield  # It has just looked for a grab, which is work enough for one tick.
        nearest = yield from distances_to_roads(roads, fresh)
        if not (notes.road and len(notes.road.ahead(fresh, nearest, machine).numbers)):
            notes.road = yield from self._choose_pass(fresh, nearest)
        if along := notes.road:
            yield
            has_come = yield from self._drive_along(along, along.ahead(fresh, nearest, machine))
        else:
            has_come = yield from self._drive_to_stray(wanted)
        yield from wait(self._hands.skill.sizing_up * has_come)

    def _drive_along(self, along: Pass, logs: Logs) -> Task[bool]:
        """To the next stop. Having gone too far, it backs up at once, rather than come all the way again."""
        machine, before = self._machine, along.limit(self._machine)
        if back := along.way_back(logs, machine):
            has_come = yield from self._driving.drive(back)
        else:
            to = along.destination(complex(logs.places[0]), machine, self._site.forest)
            has_come = yield from self._driving.drive(to, partial(along.stop, logs, machine))
        at = along.road.local(logs.places).real
        is_seen = has_come & (at < along.limit(machine)) & is_within_reach(machine, logs.places)
        if back or not has_come or not (is_seen.any() or abs(along.limit(machine) - before) > _TOGETHER):
            is_seen |= np.abs(logs.places - logs.places[0]) < _TOGETHER
        self._notes.visits.update(logs.numbers[is_seen].tolist())
        return has_come

    def _drive_to_stray(self, logs: Logs) -> Task[bool]:
        notes, machine = self._notes, self._machine
        log = int(np.abs(logs.places - flat(machine.pillar.position)).argmin())
        place, tries = complex(logs.places[log]), notes.visits[int(logs.numbers[log])]
        ways = list(beside(place, float(logs.masses[log]), machine, tries, self._network))
        to, cost = yield from cheapest(((way, way, 0.0) for way in ways), self._driving.route)
        seen = (heap := logs.only(np.abs(logs.places - place) < _TOGETHER)).numbers.tolist()
        if self._is_trifle(float(heap.volumes.sum()), cost):
            notes.left.update(dict.fromkeys(seen, "it is too small to be worth another drive between the trees"))
            notes.retried.update(seen)
            return False
        has_come = yield from self._driving.drive(to or ways[0])
        # Each new stop makes the next grab bolder. The last try is kept for the grapple, lest it be blamed untried.
        notes.tries.update(k for k in seen if notes.visits[k] > 1 and notes.tries[k] < MOST_TRIES - 1)
        notes.visits.update(seen)
        return has_come

    def _is_trifle(self, volume: float, cost: float) -> bool:
        """In a thinning, where every drive may skin a tree, a little is left rather than fetched from afar."""
        logs = self._cycles.whereabouts().logs
        lost = volume + logs.volumes[np.isin(logs.numbers, list(self._notes.left))].sum()
        return is_thinning(self._site) and cost > _WORTH_A_DRIVE * volume and lost < _TRIFLES * logs.volumes.sum()

    def _choose_pass(self, logs: Logs, nearest: Values) -> Task[Pass | None]:
        room = self._capacity - float(self._cycles.look()[1].volumes.sum())
        roads, forest, landing = self._seat.roads.roads, self._site.forest, self._site.landing.place
        compared = (yield from passes_by_promise(roads, logs, nearest, self._machine, landing, room))[:_COMPARED]
        aims = ((each, each.destination(first, self._machine, forest), rest) for each, first, rest in compared)
        return (yield from cheapest(aims, self._driving.route))[0]

    def _choose_product(self) -> int | None:
        """That of its load. Else the one with the stoutest logs, and if it can one that nobody else is loading."""
        logs, load = self._ready(), self._cycles.unloadable()
        if len(load.numbers):
            return int(np.bincount(load.kinds, load.volumes).argmax())
        volumes, counts = np.bincount(logs.kinds, logs.volumes), np.maximum(np.bincount(logs.kinds), 1)
        least = _WORTH_A_TRIP * self._capacity * bool(self._company.fellers())
        worth = [kind for kind in np.argsort(-volumes / counts, kind="stable").tolist() if volumes[kind] > least]
        return min(worth, key=self._company.products_taken().count, default=None)

    def _wanted(self) -> Logs:
        logs = self._ready()
        return logs.only(logs.kinds == self._notes.product)

    def _ready(self) -> Logs:
        """The logs that are still to be fetched, and that it has not given up."""
        found, notes = self._cycles.whereabouts(), self._notes
        logs = found.logs.only((found.places == FOREST) & ~found.held)
        for number in notes.left.keys() & set(found.logs.numbers[found.places == LANDING].tolist()):
            del notes.left[number]
        for number in logs.numbers[logs.lengths < _SHORTEST].tolist():
            notes.left[number] = f"at {self._site.forest.stem(number).length:.1f} m, too short to lie on the bolsters"
        long_enough = set(logs.numbers[logs.lengths >= _SHORTEST].tolist())
        for number in sorted(long_enough & (notes.visits.keys() | notes.tries.keys())):
            if notes.visits[number] > MOST_VISITS:
                notes.left[number] = "the machine found no place from which the crane could safely lift it"
            elif notes.tries[number] >= MOST_TRIES:
                notes.left[number] = "the grapple could not take it, after many tries"
        is_ready = ~np.isin(logs.numbers, list(notes.left)) & ~BunkView(self._machine).has_caught(logs)
        return logs.only(is_ready & self._company.is_safe(logs.places, _HEAD_START))
