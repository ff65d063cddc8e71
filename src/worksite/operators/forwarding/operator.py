"""The forwarder operator's day: load by load, with what to do when something goes wrong."""

import math
from collections import Counter
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, flat
from worksite.forest.tally import Logs
from worksite.machines.part import Controls
from worksite.operators.crew import Crew
from worksite.operators.errands import drive_through
from worksite.operators.forwarding import placing
from worksite.operators.forwarding.cycles import MOST_TRIES, Cycles
from worksite.operators.forwarding.driving import Driving
from worksite.operators.forwarding.passes import Pass, beside, passes_by_promise
from worksite.operators.forwarding.routes import Destination
from worksite.operators.hands import Hands, Task, wait
from worksite.operators.skill import Skill
from worksite.site.endings import ACCIDENTS
from worksite.site.landing import FACE, Lot
from worksite.site.seat import AUTOMATIC, BareSeat
from worksite.site.site import BareSite
from worksite.site.timber_places import FOREST, LANDING, missorted, stacks_of

_SHORTEST = 2.0  # m: a shorter log falls between the bolsters
_MOST_VISITS = 4  # to one log
_COMPARED = 3  # passes, whose routes are worked out
_SOLID = 0.6  # of a bunk's space
_SETTLING, _WAITING = 1.0, 5.0  # s
_WORTH_A_TRIP = 0.5  # of a load, while the harvester is still at work
_HEAD_START = 8.0  # m beyond the safe distance, from which it takes logs
_SQUARE = 0.12  # rad to the landing's lane
_ALARM, _EASE = 0.08, 0.3  # the tipping margin at which the crane comes in, and of full lever
_LANDING_TRIES = 3


class HaulMemory(NamedTuple):
    """All that it knows, but for where it is within a task. From this it takes over from itself."""

    most_loads: int | None
    skill: Skill
    chances: int
    activity: str
    work: tuple[int, int | None, Pass | None, bool, str | None]
    records: tuple[Counter[int], Counter[int], dict[int, str], tuple[complex, ...]]

    def driver_for(self, seat: Any) -> "ForwarderOperator":
        return ForwarderOperator(seat.site, seat, self.most_loads, self.skill, self)


class ForwarderOperator:
    kind = AUTOMATIC
    road = tree = None  # It fells nothing, as the crew must know.
    left_standing: frozenset[int] = frozenset()

    def __init__(
        self,
        site: BareSite[Any],
        seat: BareSeat,
        most_loads: int | None,
        skill: Skill,
        memory: HaulMemory | None = None,
    ) -> None:
        self._site, self._seat, self._machine, self._most_loads = site, seat, seat.machine, most_loads
        self._hands = Hands(dict(seat.machine.neutral), skill, (site.seed, seat.machine.number))
        self._crew, self.is_giving_way = Crew(site, seat), False
        self._loads, self.product, self._pass, self._is_unloading, self.ended = memory.work if memory else _FRESH
        tries, visits, left, bad_ground = memory.records if memory else (Counter(), Counter(), {}, ())
        self._tries, self._visits, self.left = tries.copy(), visits.copy(), dict(left)  # by stem: why it was left
        self._cycles = Cycles(site, seat.machine, self._hands, self._tries)
        self._driving = Driving(site, seat, self._hands, self._crew)
        self._driving.bad_ground, self._driving.shunned = list(bad_ground), self._danger_zones
        if memory:
            self._hands.chances, self._hands.activity = memory.chances, memory.activity
        self._day = self._work()

    def memory(self) -> HaulMemory:
        hands, work = self._hands, (self._loads, self.product, self._pass, self._is_unloading, self.ended)
        records = self._tries.copy(), self._visits.copy(), dict(self.left), tuple(self._driving.bad_ground)
        return HaulMemory(self._most_loads, hands.skill, hands.chances, hands.activity, work, records)

    @property
    def activity(self) -> str:
        if self.ended is None and self._site.is_anyone_in_danger(self._machine):
            return "waiting for the danger zone to clear"
        return self._hands.activity

    def controls(self) -> Controls:
        machine, neutral = self._machine, self._machine.neutral
        if machine.has_tipped and self.ended is None:
            self.give_up("tipped", ACCIDENTS["tipped"].lower())
        if self.ended is not None or self._site.is_anyone_in_danger(machine):
            return {**neutral, "brake": self.ended is None}
        next(self._day, None)
        if machine.tipping_margin < _ALARM and self._hands.controls["drive"] == 0 and machine.crane_load > 0.5:
            return {**self._hands.controls, "reach": -2 * _EASE, "lift": -_EASE}
        return self._hands.controls if self.ended is None else neutral

    def give_up(self, ended: str, cause: str) -> None:
        found, self.ended = self._site.whereabouts(), ended
        for number in found.logs.numbers[found.places != LANDING].tolist():
            self.left.setdefault(number, f"not brought, because {cause}")

    def _work(self) -> Task[None]:
        yield from wait(_SETTLING)
        if self._machine.grapple.held:
            yield from self._cycles.put_in_bunk()
        if self._seat.waypoints.row.gates_left:
            yield from self._set_off()
            yield from drive_through(self._seat.waypoints, self._machine, self._hands, self._keep_stowed)
        while self._most_loads is None or self._loads < self._most_loads:
            if not self._is_unloading:
                yield from self._fill()
            if len(self._unloadable().numbers) and not self._site.tract.layout.stays_loaded:
                self._is_unloading = True
                if not (yield from self._empty()):
                    self.give_up("stuck", "the machine could not drive to the landing")
                    return
                self._loads, self.product, self._pass = self._loads + 1, None, None
            elif self._is_felling_on():
                yield from self._stand_by()
            elif not self._is_unloading:
                break
            self._is_unloading = False
        self._hands.activity = "finishing"
        yield from self._cycles.stow()
        yield from wait(3 * _SETTLING)
        self.ended = "finished"

    # In the forest

    def _fill(self) -> Task[None]:
        while not placing.is_full(self._machine, self._aboard()) and not self._is_in_danger():
            if self.product is None or not (len(self._unloadable().numbers) or len(self._wanted().numbers)):
                self.product, self._pass = self._choose_product(), None
            if not len((wanted := self._wanted()).numbers):
                return
            if (yield from self._load_here(wanted)):
                continue
            yield from self._give_way()
            yield from self._move_on(wanted)

    def _load_here(self, wanted: Logs) -> Task[bool]:
        """Along a road it leaves what lies well ahead for the next stop."""
        self._hands.activity = "loading"
        is_due = (
            self._pass.road.local(wanted.places).real < self._pass.limit(self._machine) if self._pass else slice(None)
        )
        return self._cycles.load(wanted.numbers[is_due], wanted.numbers)

    def _move_on(self, wanted: Logs) -> Task[None]:
        roads, machine = self._seat.roads.roads, self._machine
        fresh = wanted.only(np.array([self._visits[number] == 0 for number in wanted.numbers.tolist()]))
        ahead = self._pass.ahead(fresh, roads, machine) if self._pass else None
        if not (ahead and len(ahead.numbers)):
            self._pass = self._choose_pass(fresh)
            ahead = self._pass.ahead(fresh, roads, machine) if self._pass else None
        yield from self._set_off()
        if self._pass and ahead:
            first = complex(ahead.places[0])
            stop = partial(self._pass.stop, first, machine)
            has_come = yield from self._driving.drive(self._pass.destination(first), self._keep_stowed, stop)
            limit = max(
                self._pass.limit(machine) if has_come else -math.inf, float(self._pass.road.local(first).real) + 1
            )
            seen = ahead.numbers[self._pass.road.local(ahead.places).real < limit].tolist()
        else:
            log = int(np.abs(wanted.places - flat(machine.pillar.position)).argmin())
            to = beside(complex(wanted.places[log]), machine, self._visits[int(wanted.numbers[log])])
            has_come = yield from self._driving.drive(to, self._keep_stowed)
            seen = wanted.numbers[np.abs(wanted.places - wanted.places[log]) < 1].tolist()
        self._visits.update(seen)
        yield from wait(self._hands.skill.sizing_up * has_come)

    def _choose_pass(self, logs: Logs) -> Pass | None:
        figures, roads = self._machine.bunk.figures, self._seat.roads.roads
        room = _SOLID * figures.width * figures.height * figures.length - float(self._aboard().volumes.sum())
        options = islice(passes_by_promise(roads, logs, self._machine, self._site.landing.place, room), _COMPARED)
        costs = [
            (route.cost + rest, each)
            for each, first, rest in options
            if (route := self._driving.route(each.destination(first)))
        ]
        return min(costs, key=lambda option: option[0])[1] if costs else None

    def _choose_product(self) -> int | None:
        """That of its load, or else the one of which most lies ready and that no colleague is loading."""
        if len((load := self._unloadable()).numbers):
            return int(np.bincount(load.kinds, load.volumes).argmax())
        logs, figures = self._ready(), self._machine.bunk.figures
        volumes = np.bincount(logs.kinds, logs.volumes, 1)
        for other in (seat.driver for seat in self._crew.others):
            if isinstance(other, ForwarderOperator) and other.product is not None and other.product < len(volumes):
                volumes[other.product] /= 100
        least = _WORTH_A_TRIP * _SOLID * figures.width * figures.height * figures.length * self._is_felling_on()
        return int(volumes.argmax()) if volumes.max() > least else None

    def _wanted(self) -> Logs:
        logs = self._ready()
        return logs.only(logs.kinds == self.product)

    def _ready(self) -> Logs:
        """The logs that are still to be fetched, and that it has not given up."""
        found = self._site.whereabouts()
        logs = found.logs.only((found.places == FOREST) & ~found.held)
        for number, length in zip(logs.numbers.tolist(), logs.lengths.tolist(), strict=True):
            if length < _SHORTEST:
                self.left[number] = f"at {length:.1f} m, too short to lie on the bolsters"
            elif self._tries[number] >= MOST_TRIES:
                self.left[number] = f"the grapple could not take it in {MOST_TRIES} tries"
            elif self._visits[number] > _MOST_VISITS:
                self.left[number] = "the machine found no place from which the crane could safely lift it"
        for number in self.left.keys() & set(found.logs.numbers[found.places == LANDING].tolist()):
            del self.left[number]
        return logs.only(~np.isin(logs.numbers, list(self.left)) & self._is_safe(logs.places, _HEAD_START))

    # At the landing

    def _empty(self) -> Task[bool]:
        """Returns False if it cannot get to a stack. The product of which it has most comes first."""
        while len((load := self._unloadable()).numbers):
            top = int(load.middles[:, 2].argmax())
            if not (yield from self._unload(int(np.bincount(load.kinds, load.volumes).argmax()))):
                if not (yield from self._go_to_stack(self._lot(int(load.kinds[top])))):
                    return False
                if not (yield from self._unload(int(load.kinds[top]))):
                    self._tries[int(load.numbers[top])] += MOST_TRIES
        yield from self._tidy()
        for number in self._aboard().numbers.tolist():
            self.left[number] = "the grapple could not take it out of the bunk"
        return True

    def _unloadable(self) -> Logs:
        load = self._aboard()
        return load.only(np.array([self._tries[number] < 2 * MOST_TRIES for number in load.numbers.tolist()], bool))

    def _unload(self, kind: int) -> Task[bool]:
        if not (yield from self._go_to_stack(lot := self._lot(kind))):
            return False
        self._hands.activity = "unloading"
        return (yield from self._cycles.unload(kind, lot))

    def _tidy(self) -> Task[None]:
        """What has fallen beside a stack, or lies on the wrong one, as far as the crane reaches both from here."""
        for _ in range(MOST_TRIES):
            found = self._site.whereabouts()
            strays = found.logs.only(missorted(found, stacks_of(found)))
            for kind in np.unique(strays.kinds).tolist():
                own = strays.numbers[strays.kinds == kind]
                if self._is_at(lot := self._lot(kind)) and (yield from self._cycles.restack(own, lot)):
                    break
            else:
                return

    def _lot(self, kind: int) -> Lot:
        landing = self._site.landing
        spare = Lot("", landing.ends[1] - 4, landing.ends[1], 1)
        return landing.lot_of(self._site.forest.tally.assortments[kind].label) or spare

    def _is_at(self, lot: Lot) -> bool:
        landing = self._site.landing
        along = placing.stack_heights(landing, lot, self._cycles.look()[0], self._site.forest.terrain)[0]
        spots = landing.in_lot(lot, along, FACE)
        is_on_lane = abs(float(landing.local(self._cycles.loader.base).imag)) < FACE / 2
        return is_on_lane and bool(placing.is_near_enough(self._machine, spots).sum() >= min(len(spots), 3))

    def _go_to_stack(self, lot: Lot) -> Task[bool]:
        landing = self._site.landing
        for _ in range(_LANDING_TRIES):
            if self._is_at(lot):
                return True
            place = placing.place_to_stack(landing, lot, self._cycles.look()[0], self._site.forest.terrain)
            yield from self._set_off()
            to = Destination(place, -1.0, 0.8, (0.0, 0.5), landing.direction, _SQUARE, True)
            while not (yield from self._driving.drive(to, self._keep_stowed)) and self._is_anyone_else_working():
                yield from self._wait("giving way to another machine", 6 * _WAITING)
        return self._is_at(lot)

    # On the move, and among other machines

    def _set_off(self) -> Task[None]:
        """A load is driven no faster than gives it the empty machine's kinetic energy."""
        load, mass = self._aboard(), self._machine.dimensions.mass
        yield from self._cycles.stow()
        self._hands.care = math.sqrt(mass / (mass + float(load.masses.sum())))
        self._hands.activity = "driving loaded" if len(load.numbers) else "driving empty"

    def _keep_stowed(self) -> bool:
        return self._cycles.loader.keep_stowed(self._cycles.stowed_height)

    def _aboard(self) -> Logs:
        return self._cycles.look()[1]

    def _fellers(self) -> list[BareSeat]:
        """The harvesters that have not finished."""
        others = (seat for seat in self._crew.others if not seat.machine.spec.is_forwarder)
        return [
            seat for seat in others if (not seat.driver.ended if seat.driver else seat.machine in self._crew.at_work())
        ]

    def _is_felling_on(self) -> bool:
        return bool(self._fellers())

    def _is_anyone_else_working(self) -> bool:
        return any(seat.driver and not seat.driver.ended for seat in self._crew.others)

    def _danger_zones(self) -> list[tuple[complex, float]]:
        """Round each harvester at work: as far as a tree that it fells could reach."""
        tallest = float(self._site.forest.stand.height.max())
        machines = (seat.machine for seat in self._fellers())
        return [(flat(machine.pillar.position), machine.dimensions.full_reach + tallest) for machine in machines]

    def _is_safe(self, places: Points, beyond: float = 0.0) -> NDArray[np.bool_]:
        is_safe = np.ones(len(places), bool)
        for place, radius in self._danger_zones():
            is_safe &= np.abs(places - place) > radius + beyond
        return is_safe

    def _is_in_danger(self) -> bool:
        return not self._is_safe(np.array([self._cycles.loader.base]))[0]

    def _give_way(self) -> Task[None]:
        while self._crew.is_crowded() and not self._is_in_danger():
            yield from self._wait("giving way to another machine", _WAITING)

    def _stand_by(self) -> Task[None]:
        """At the landing, until there is a load that it can safely fetch."""
        landing, self.product = self._site.landing, None
        if not landing.contains(self._cycles.loader.base):
            yield from self._set_off()
            yield from self._driving.drive(Destination(landing.place, 0.0, 3.0, (0.0, 1.0)), self._keep_stowed)
        yield from self._wait("waiting for the harvester", _WAITING)

    def _wait(self, activity: str, seconds: float) -> Task[None]:
        yield from self._cycles.stow()
        self._hands.activity, self.is_giving_way = activity, True
        yield from wait(seconds)
        self.is_giving_way = False


_FRESH: tuple[int, int | None, Pass | None, bool, str | None] = (0, None, None, False, None)
