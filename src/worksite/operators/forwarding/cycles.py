"""Crane cycles from where the machine stands: loading one product, clearing another out of its way, and unloading."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import distance_to_segment
from worksite.forest.tally import Logs
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding import placing
from worksite.operators.forwarding.bundle import bundle_of, held_logs
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.flight import ON_PILE, OUT_OF_BUNK, ROUGHLY, Target
from worksite.operators.forwarding.grabs import Plan, grab_from_bunk, grab_from_ground, liftable
from worksite.operators.forwarding.loader import Loader
from worksite.operators.forwarding.reach import is_within_reach
from worksite.operators.forwarding.swings import trees_near
from worksite.operators.hands import Hands, Task, wait
from worksite.site.landing import FACE, Lot
from worksite.site.site import BareSite
from worksite.site.timber_places import BUNK, Whereabouts

MOST_TRIES = 8  # at one log

_POOR = -0.15  # m³: a grab that is worth less is better after clearing
_IN_THE_WAY = 0.7  # m from a log's middle to another's axis
_LOPSIDED, _SPLAYED = 1.5, 1.05  # m from the grapple to a log's middle; and m to its end, sideways
_PUTTING_UP = 5  # tries, after which it loads a bundle as it comes
_TILTED, _TOLERATED = 0.5, 0.04  # sine of a log's rise; and the share of a bundle that may be of another product
_STILL, _GLANCE, _GLANCES = 0.15, 0.25, 8  # m/s of a log, and s
_SMALL, _NEXT_PILE, _SWEPT = 0.42, 8.0, 1.5  # share of the grapple's area; m; and m from the way there to a tree
_STICKING_OUT, _RELAYINGS = 0.35, 3  # m beyond the stakes; and tries to mend that
_STOWED = 0.9  # m over the load or the stakes


class Cycles:
    def __init__(self, site: BareSite[Any], machine: Vehicle, hands: Hands, tries: Counter[int]) -> None:
        self._site, self._machine, self._hands, self._tries = site, machine, hands, tries
        self.loader, self._terrain = Loader(machine, hands), site.forest.terrain
        self._stowed_height = machine.bunk.figures.floor + machine.bunk.figures.height + _STOWED
        self._seen: tuple[int, Whereabouts] | None = None
        self._relaid = Counter[int]()
        self._misses = 0  # grabs from the bunk, one after another, that have come up empty

    def whereabouts(self) -> Whereabouts:
        """It looks once in a tick, however much it then has to decide."""
        if self._seen is None or self._seen[0] != self._site.engine.steps:
            self._seen = self._site.engine.steps, self._site.whereabouts()
        return self._seen[1]

    def look(self) -> tuple[Logs, Logs]:
        """The logs that lie about, and its own load."""
        found = self.whereabouts()
        lying, aboard = (found.places != BUNK) & ~found.held, (found.carriers == self._machine.number) & ~found.held
        return found.logs.only(lying), found.logs.only(aboard)

    def unloadable(self) -> Logs:
        """Its load, but for any logs that it has given up taking out."""
        load = self.look()[1]
        return load.only(self._tries_at(load) < 2 * MOST_TRIES)

    def keep_stowed(self) -> bool:
        return self.loader.keep_stowed(self._stowed_height)

    def stow(self) -> Task[None]:
        """For driving, when the frames roll freely against each other."""
        view = BunkView(self._machine)
        if view.room(view.local(self.loader.head)) > -view.figures.width / 4:
            x, y, z = view.world_point(view.figures.middle, 0.0, self._stowed_height).tolist()
            yield from self.loader.fly(Target(complex(x, y), z, view.heading, z - 2 * _STOWED, ROUGHLY, 0.0))
        self._hands.rest_crane()

    def load(self, due: NDArray[np.intp], wanted: NDArray[np.intp]) -> Task[bool]:
        """One cycle towards loading the stems that are due, of those wanted. Returns whether there was any to do."""
        lying, load = self.look()
        seeds = np.isin(lying.numbers, due)
        if not (plan := self._plan(lying, seeds, load)):
            return False
        if not plan.is_clean or plan.worth < _POOR:
            yield  # One search is enough for a tick.
            clearing = self._plan(lying, self._in_the_way(lying, seeds, plan), load)
            if clearing and clearing.is_clean and clearing.worth > plan.worth:
                self._tries[plan.seed] += 1
                return (yield from self._clear(clearing, lying))
        held = yield from self._take(plan, lying)
        while len(held.numbers) and self._is_fit(held, plan.kind) and (more := self._next_pile(held, wanted)):
            self._tries[more.seed] += 1
            count, lying = len(held.numbers), self.look()[0]
            top = placing.top_near(lying, self._terrain, more.place, more.gap / 2)
            over = max(top, placing.top_near(lying, self._terrain, (more.place + self.loader.head) / 2, 1.5))
            if len((held := (yield from self.loader.take_more(more, top, over))).numbers) <= count:
                break
        if not len(held.numbers):
            yield from self._let_settle()
        elif self._is_fit(held, plan.kind) or (self._tries[plan.seed] > _PUTTING_UP and plan.kind in held.kinds):
            yield from self.put_in_bunk()
            yield from self._straighten_load()
        else:
            yield from self._put_aside(held)
        return True

    def empty_grapple(self) -> Task[None]:
        """Of a log that has stayed in the tongs. It goes where it was going: onto a stack, or else into the bunk."""
        if len((held := held_logs(self._machine)).numbers):
            label, view = self._site.forest.tally.assortments[held.kinds[0]].label, BunkView(self._machine)
            lot = self._site.landing.lot_of(label) if view.room(view.local(self.loader.head)) > 0 else None
            yield from self.put_on_stack(lot) if lot else self.put_in_bunk()
            yield from self._let_settle()

    def put_in_bunk(self) -> Task[None]:
        yield from self._put(placing.in_bunk(self._machine, self.look()[1]))

    def plan_unloading(self, kind: int, lot: Lot) -> Plan | None:
        """A bundle of one product, from the top of the load."""
        machine, load = self._machine, self.look()[1]
        spot, tries = self.loader.base + self._site.landing.direction * 2j * lot.side * FACE, self._tries_at(load)
        most = float(liftable(machine, np.array([spot]), float(load.masses.sum()))[0])
        return grab_from_bunk(machine, load, (load.kinds == kind) & (tries < 2 * MOST_TRIES), tries, most, self._misses)

    def unload(self, plan: Plan, lot: Lot) -> Task[None]:
        """A bundle that comes up mixed is strewn on the load again, so that it can be picked apart."""
        view = BunkView(self._machine)
        held = yield from self._take_from_bunk(plan)
        self._misses = 0 if len(held.numbers) else self._misses + 1
        if _is_sorted(held, plan.kind) or (plan.kind in held.kinds and self._tries[plan.seed] > _PUTTING_UP):
            yield from self.put_on_stack(lot)
            return
        self._tries.update({plan.seed, *held.numbers.tolist()})
        if len(held.numbers):
            yield from self.loader.strew(view.heading * 1j * -np.sign(float(view.local(self.loader.head).imag) or 1.0))
        yield from self._let_settle()

    def restack(self, strays: NDArray[np.intp], lot: Lot) -> Task[bool]:
        """Logs that lie beside their stack, or on another's. Returns False if it can take none."""
        lying, load = self.look()
        if not (plan := self._plan(lying, np.isin(lying.numbers, strays), load)) or not plan.is_clean:
            return False
        if len((yield from self._take(plan, lying)).numbers):
            yield from self.put_on_stack(lot)
        return True

    def put_on_stack(self, lot: Lot) -> Task[None]:
        target = placing.on_stack(self._machine, self._site.landing, lot, self.look()[0])
        yield from self._put(target) if target else self.put_in_bunk()

    def _straighten_load(self) -> Task[None]:
        """Among trees, a log that sticks out would skin them. It is laid again before it is buried."""
        machine = self._machine
        for _ in range(_RELAYINGS if len(trees_near(machine, 0.0)) else 0):
            if not (BunkView(machine).overhangs(self.look()[1]) > _STICKING_OUT).any():
                return
            yield from self._let_settle()
            load = self.look()[1]
            tries = np.array([self._relaid[number] for number in load.numbers.tolist()], float)
            askew = (BunkView(machine).overhangs(load) > _STICKING_OUT) & (tries < _RELAYINGS)
            if not (askew.any() and (plan := grab_from_bunk(machine, load, askew, tries, np.inf))):
                return
            self._relaid[plan.seed] += 1
            if len((yield from self._take_from_bunk(plan)).numbers):
                yield from self.put_in_bunk()

    def _take_from_bunk(self, plan: Plan) -> Task[Logs]:
        load, view = self.look()[1], BunkView(self._machine)
        top = float(view.surface(load, np.zeros(1), view.figures.width)[0])
        return self.loader.take(plan, float(view.world_point(view.figures.middle, 0.0, top)[2]), OUT_OF_BUNK)

    def _plan(self, lying: Logs, seeds: NDArray[np.bool_], load: Logs, held: Logs | None = None) -> Plan | None:
        tries = self._tries_at(lying)
        seeds = seeds & (tries < MOST_TRIES) & ~self.loader.is_barred(lying.places)
        return grab_from_ground(self._machine, lying, seeds, tries, float(load.masses.sum()), held)

    def _tries_at(self, logs: Logs) -> NDArray[np.float64]:
        return np.array([self._tries.get(number, 0) for number in logs.numbers.tolist()], float)

    def _in_the_way(self, lying: Logs, seeds: NDArray[np.bool_], plan: Plan) -> NDArray[np.bool_]:
        halves, own = lying.headings * lying.lengths / 2, seeds & is_within_reach(self._machine, lying.places)
        apart = distance_to_segment(lying.places[own][:, None], lying.places - halves, lying.places + halves)
        return np.asarray((apart < _IN_THE_WAY).any(axis=0) & (lying.kinds != plan.kind))

    def _take(self, plan: Plan, lying: Logs) -> Task[Logs]:
        self._tries[plan.seed] += 1
        return self.loader.take(plan, placing.top_near(lying, self._terrain, plan.place, 1.2), ON_PILE)

    def _clear(self, plan: Plan, lying: Logs) -> Task[bool]:
        if len((held := (yield from self._take(plan, lying))).numbers):
            self._tries[plan.seed] -= self._tries[plan.seed] == 1
            yield from self._put_aside(held)
        return True

    def _put_aside(self, held: Logs) -> Task[None]:
        kind = int(held.kinds[0]) if (held.kinds == held.kinds[0]).all() else None
        target = placing.aside(self._machine, self.look()[0], kind)
        yield from self._carry(target)
        if kind is None:
            yield from self.loader.strew(placing.roomier_side(self._machine, target, self.look()[0]))
        else:
            yield from self.loader.let_go()
        yield from self._let_settle()

    def _let_settle(self) -> Task[None]:
        def is_still() -> bool:
            return bool(self._site.forest.tally.logs().speeds.max(initial=0.0) < _STILL)

        for _ in range(_GLANCES):
            if is_still():
                break
            yield from wait(_GLANCE)

    def _is_fit(self, held: Logs, kind: int) -> bool:
        """For the bunk: it is of one product, and no log is held by its end or sticks out sideways."""
        is_centred = np.abs(held.places - self.loader.head).max() < _LOPSIDED
        is_level, is_neat = np.abs(held.axes[:, 2]).max() < _TILTED, bundle_of(self._machine).half_width < _SPLAYED
        return bool(_is_sorted(held, kind) and is_centred and is_level and is_neat)

    def _next_pile(self, held: Logs, wanted: NDArray[np.intp]) -> Plan | None:
        """A few logs are laid on a pile close by, and taken along with that."""
        machine, (lying, load), view = self._machine, self.look(), BunkView(self._machine)
        area, section = machine.grapple.figures.area, float(np.pi * (held.radii**2).sum())
        trees = distance_to_segment(trees_near(machine, _SWEPT)[:, None], self.loader.head, lying.places)
        is_near = (np.abs(lying.places - self.loader.head) < _NEXT_PILE) & (trees > _SWEPT).all(axis=0)
        seeds = (
            np.isin(lying.numbers, wanted)
            & is_near
            & (view.local(lying.places).imag * view.local(self.loader.head).imag > 0)
        )
        plan = self._plan(lying, seeds, load, held) if section < _SMALL * area else None
        return plan if plan and plan.is_clean and plan.worth > _POOR else None

    def _put(self, target: Target) -> Task[None]:
        yield from self._carry(target)
        yield from self.loader.let_go()

    def _carry(self, target: Target) -> Task[None]:
        """A bundle that does not get there at the second try, or not down, is lowered where it is."""
        has_come = (yield from self.loader.fly(target)) or (yield from self.loader.fly(target))
        if not has_come or self.loader.height > target.height + 2 * target.leeway.above:
            yield from self.loader.lower()


def _is_sorted(held: Logs, kind: int) -> bool:
    return bool(held.volumes[held.kinds != kind].sum() < _TOLERATED * held.volumes.sum())
