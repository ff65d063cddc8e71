"""Crane cycles from where the machine stands: loading one product, clearing another out of its way, and unloading."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import distance_to_segment
from worksite.forest.tally import Logs
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding import placing
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.grabs import Plan, grab_from_bunk, grab_from_ground, is_within_reach, liftable
from worksite.operators.forwarding.loader import ON_PILE, OUT_OF_BUNK, ROUGHLY, Loader, Target
from worksite.operators.hands import Hands, Task
from worksite.site.landing import FACE, Lot
from worksite.site.site import BareSite
from worksite.site.timber_places import BUNK

MOST_TRIES = 6  # at one log

_FAILED = -0.08  # m³ of a grab's worth, for each earlier try
_NEARNESS = -0.02  # m³ for each metre from the grapple
_IN_THE_WAY = 0.7  # m from a log's middle to another's axis
_LOPSIDED, _SPLAYED = 1.5, 1.05  # m from the grapple to a log's middle; and m to its end, sideways
_PUTTING_UP = 3  # tries, after which it loads a bundle as it comes
_SMALL, _GATHERED, _NEXT_PILE = 0.3, 0.62, 5.0  # shares of the grapple's area, and m
_STOWED = 0.9  # m over the load or the stakes


class Cycles:
    def __init__(self, site: BareSite[Any], machine: Vehicle, hands: Hands, tries: Counter[int]) -> None:
        self._site, self._machine, self._hands, self._tries = site, machine, hands, tries
        self.loader, self._terrain = Loader(machine, hands), site.forest.terrain
        self.stowed_height = machine.bunk.figures.floor + machine.bunk.figures.height + _STOWED

    def look(self) -> tuple[Logs, Logs]:
        """The logs that lie about, and its own load."""
        found = self._site.whereabouts()
        lying, aboard = (found.places != BUNK) & ~found.held, (found.carriers == self._machine.number) & ~found.held
        return found.logs.only(lying), found.logs.only(aboard)

    def stow(self) -> Task[None]:
        """For driving, when the frames roll freely against each other."""
        view = BunkView(self._machine)
        if view.room(view.local(self.loader.head)) > -view.figures.width / 4:
            x, y, z = view.world_point(view.figures.middle, 0.0, self.stowed_height).tolist()
            yield from self.loader.fly(Target(complex(x, y), z, view.heading, z - 2 * _STOWED, ROUGHLY, 0.0))
        self._hands.rest_crane()

    def load(self, wanted: NDArray[np.intp]) -> Task[bool]:
        """One cycle towards loading these stems, which are of one product. Returns False if it can do nothing here."""
        lying, load = self.look()
        seeds = np.isin(lying.numbers, wanted)
        if not (plan := self._plan(lying, seeds, load)):
            return False
        if not plan.is_clean or plan.worth < 0:
            clearing = self._plan(lying, self._in_the_way(lying, seeds, plan), load)
            if clearing and clearing.is_clean and clearing.worth > plan.worth:
                self._tries[plan.seed] += 0.5  # type: ignore[assignment]
                return (yield from self._clear(clearing, lying))
        held = yield from self._take(plan, lying)
        if not len(held.numbers):
            return True
        if self._is_unfit(held, plan.kind) and self._tries[plan.seed] <= _PUTTING_UP:
            yield from self._put(placing.aside(self._machine, self.loader, self.look()[0], None))
        elif onto := self._next_pile(held, wanted):
            yield from self._put(onto)
        else:
            yield from self.put_in_bunk()
        return True

    def put_in_bunk(self) -> Task[None]:
        yield from self._put(placing.in_bunk(self._machine, self.loader, self.look()[1]))

    def unload(self, kind: int, lot: Lot) -> Task[bool]:
        """One bundle of a product, onto its stack. Returns False if there is none on top of the load."""
        machine, load, view = self._machine, self.look()[1], BunkView(self._machine)
        spot = self._site.landing.world(self._site.landing.local(self.loader.base).real + 2j * lot.side * FACE)
        most = float(liftable(machine, np.array([spot]), float(load.masses.sum()))[0])
        if not (
            plan := grab_from_bunk(
                machine, load, (load.kinds == kind) & self._is_hopeful(load), self._biases(load), most
            )
        ):
            return False
        over = float(view.world_point(view.figures.middle, 0.0, float(view.surface(load, np.zeros(1), 9.0)[0]))[2])
        held = yield from self.loader.take(plan, over, OUT_OF_BUNK)
        self._tries[plan.seed] += not len(held.numbers)
        if len(held.numbers):
            yield from self.put_on_stack(lot)
        return True

    def restack(self, strays: NDArray[np.intp], lot: Lot) -> Task[bool]:
        """Logs that lie beside their stack, or on another's. Returns False if it can take none."""
        lying, load = self.look()
        if not (plan := self._plan(lying, np.isin(lying.numbers, strays), load)) or not plan.is_clean:
            return False
        if len((yield from self._take(plan, lying)).numbers):
            yield from self.put_on_stack(lot)
        return True

    def put_on_stack(self, lot: Lot) -> Task[None]:
        target = placing.on_stack(self._machine, self.loader, self._site.landing, lot, self.look()[0])
        yield from self._put(target) if target else self.put_in_bunk()

    def _plan(self, lying: Logs, seeds: NDArray[np.bool_], load: Logs) -> Plan | None:
        biases = self._biases(lying) + _NEARNESS * np.abs(lying.places - self.loader.head)
        plan = grab_from_ground(self._machine, lying, seeds & self._is_hopeful(lying), biases, float(load.masses.sum()))
        return plan and plan._replace(worth=plan.worth - float(biases[lying.numbers == plan.seed][0]))

    def _biases(self, logs: Logs) -> NDArray[np.float64]:
        return _FAILED * np.array([self._tries[number] for number in logs.numbers.tolist()], float)

    def _is_hopeful(self, logs: Logs) -> NDArray[np.bool_]:
        return np.array([self._tries[number] < MOST_TRIES for number in logs.numbers.tolist()], bool)

    def _in_the_way(self, lying: Logs, seeds: NDArray[np.bool_], plan: Plan) -> NDArray[np.bool_]:
        halves, own = lying.headings * lying.lengths / 2, seeds & is_within_reach(self._machine, lying.places)
        apart = distance_to_segment(lying.places[own][:, None], lying.places - halves, lying.places + halves)
        return np.asarray((apart < _IN_THE_WAY).any(axis=0) & (lying.kinds != plan.kind))

    def _take(self, plan: Plan, lying: Logs) -> Task[Logs]:
        self._tries[plan.seed] += 1
        return self.loader.take(plan, placing.top_near(lying, self._terrain, plan.place, 1.2), ON_PILE)

    def _clear(self, plan: Plan, lying: Logs) -> Task[bool]:
        if len((held := (yield from self._take(plan, lying))).numbers):
            self._tries[plan.seed] -= 0.5  # type: ignore[assignment]
            kind = plan.kind if (held.kinds == plan.kind).all() else None
            yield from self._put(placing.aside(self._machine, self.loader, self.look()[0], kind))
        return True

    def _is_unfit(self, held: Logs, kind: int) -> bool:
        """For the bunk: it has another product, or a log that is held by its end or sticks out sideways."""
        is_lopsided = np.abs(held.places - self.loader.head).max() > _LOPSIDED
        return bool((held.kinds != kind).any() or is_lopsided or self.loader.bundle().half_width > _SPLAYED)

    def _next_pile(self, held: Logs, wanted: NDArray[np.intp]) -> Target | None:
        """A few logs are laid on a pile close by, and taken along with that."""
        area, section = self._machine.grapple.figures.area, float(np.pi * (held.radii**2).sum())
        lying, load = self.look()
        seeds = np.isin(lying.numbers, wanted) & (np.abs(lying.places - self.loader.head) < _NEXT_PILE)
        plan = self._plan(lying, seeds, load) if section < _SMALL * area else None
        if not (plan and plan.is_clean and plan.worth > 0 and section + plan.section < _GATHERED * area):
            return None
        others = lying.only(lying.kinds != plan.kind)
        halves = others.headings * others.lengths / 2
        if (distance_to_segment(plan.place, others.places - halves, others.places + halves) < _IN_THE_WAY).any():
            return None
        for number in held.numbers.tolist():
            self._tries[number] = min(self._tries[number], _PUTTING_UP - 2)
        top = placing.top_near(lying, self._terrain, plan.place, 0.3)
        over = max(top, placing.top_near(lying, self._terrain, (plan.place + self.loader.head) / 2, 1.5))
        return Target(
            plan.place, top + self.loader.bundle().depth, plan.heading, over, ROUGHLY._replace(aside=0.2, above=0.15)
        )

    def _put(self, target: Target) -> Task[None]:
        yield from self.loader.fly(target)
        yield from self.loader.let_go()
