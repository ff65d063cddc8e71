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
from worksite.operators.hands import Hands, Task, wait
from worksite.site.landing import FACE, Lot
from worksite.site.site import BareSite
from worksite.site.timber_places import BUNK

MOST_TRIES = 6  # at one log

_POOR = -0.15  # m³: a grab that is worth less is better after clearing
_IN_THE_WAY = 0.7  # m from a log's middle to another's axis
_LOPSIDED, _SPLAYED = 1.5, 1.05  # m from the grapple to a log's middle; and m to its end, sideways
_PUTTING_UP = 3  # tries, after which it loads a bundle as it comes
_TILTED, _TOLERATED = 0.5, 0.012  # sine of a log's rise; and the share of a load that may be of another product
_STILL, _GLANCE, _GLANCES = 0.15, 0.25, 8  # m/s of a log, and s
_SMALL, _NEXT_PILE = 0.42, 8.0  # share of the grapple's area, and m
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

    def load(self, due: NDArray[np.intp], wanted: NDArray[np.intp]) -> Task[bool]:
        """One cycle towards loading the stems that are due, of those wanted. Returns False if it can do nothing here."""
        lying, load = self.look()
        seeds = np.isin(lying.numbers, due)
        if not (plan := self._plan(lying, seeds, load)):
            return False
        if not plan.is_clean or plan.worth < _POOR:
            clearing = self._plan(lying, self._in_the_way(lying, seeds, plan), load)
            if clearing and clearing.is_clean and clearing.worth > plan.worth:
                self._tries[plan.seed] += 0.5  # type: ignore[assignment]
                return (yield from self._clear(clearing, lying))
        held = yield from self._take(plan, lying)
        while len(held.numbers) and self._is_fit(held, plan.kind, load) and (more := self._next_pile(held, wanted)):
            self._tries[more.seed] += 1
            count, lying = len(held.numbers), self.look()[0]
            top = placing.top_near(lying, self._terrain, more.place, more.gap / 2)
            over = max(top, placing.top_near(lying, self._terrain, (more.place + self.loader.head) / 2, 1.5))
            if len((held := (yield from self.loader.take_more(more, top, over))).numbers) <= count:
                break
        if not len(held.numbers):
            yield from self._let_settle()
        elif self._is_fit(held, plan.kind, load) or (self._tries[plan.seed] > _PUTTING_UP and plan.kind in held.kinds):
            yield from self.put_in_bunk()
        else:
            yield from self._put_aside(held)
        return True

    def put_in_bunk(self) -> Task[None]:
        yield from self._put(placing.in_bunk(self._machine, self.loader, self.look()[1]))

    def unload(self, kind: int, lot: Lot) -> Task[bool]:
        """One bundle of a product, onto its stack. Returns False if there is none on top of the load."""
        machine, load, view = self._machine, self.look()[1], BunkView(self._machine)
        spot = self.loader.base + self._site.landing.direction * 2j * lot.side * FACE
        tries = self._tries_at(load)
        most = float(liftable(machine, np.array([spot]), float(load.masses.sum()))[0])
        if not (plan := grab_from_bunk(machine, load, (load.kinds == kind) & (tries < 2 * MOST_TRIES), tries, most)):
            return False
        over = float(view.world_point(view.figures.middle, 0.0, float(view.surface(load, np.zeros(1), 9.0)[0]))[2])
        held = yield from self.loader.take(plan, over, OUT_OF_BUNK)
        self._tries[plan.seed] += not len(held.numbers)
        if len(held.numbers):
            yield from self.put_on_stack(lot)
        else:
            yield from self._let_settle()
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

    def _plan(self, lying: Logs, seeds: NDArray[np.bool_], load: Logs, held: Logs | None = None) -> Plan | None:
        tries = self._tries_at(lying)
        return grab_from_ground(
            self._machine, lying, seeds & (tries < MOST_TRIES), tries, float(load.masses.sum()), held
        )

    def _tries_at(self, logs: Logs) -> NDArray[np.float64]:
        return np.array([self._tries[number] for number in logs.numbers.tolist()], float)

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
            yield from self._put_aside(held)
        return True

    def _put_aside(self, held: Logs) -> Task[None]:
        kind = int(held.kinds[0]) if (held.kinds == held.kinds[0]).all() else None
        target = placing.aside(self._machine, self.loader, self.look()[0], kind)
        yield from self.loader.fly(target)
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

    def _is_fit(self, held: Logs, kind: int, load: Logs) -> bool:
        """For the bunk: no log is held by its end or sticks out sideways, and hardly any of the load is wrong."""
        is_lopsided = (
            np.abs(held.places - self.loader.head).max() > _LOPSIDED or np.abs(held.axes[:, 2]).max() > _TILTED
        )
        wrong = held.volumes[held.kinds != kind].sum()
        is_tolerable = wrong + load.volumes[load.kinds != kind].sum() < _TOLERATED * (
            load.volumes.sum() + held.volumes.sum()
        )
        return bool((is_tolerable or not wrong) and not is_lopsided and self.loader.bundle().half_width < _SPLAYED)

    def _next_pile(self, held: Logs, wanted: NDArray[np.intp]) -> Plan | None:
        """A few logs are laid on a pile close by, and taken along with that."""
        machine, (lying, load), view = self._machine, self.look(), BunkView(self._machine)
        area, section = machine.grapple.figures.area, float(np.pi * (held.radii**2).sum())
        is_near = np.abs(lying.places - self.loader.head) < _NEXT_PILE
        seeds = (
            np.isin(lying.numbers, wanted)
            & is_near
            & (view.local(lying.places).imag * view.local(self.loader.head).imag > 0)
        )
        plan = self._plan(lying, seeds, load, held) if section < _SMALL * area else None
        return plan if plan and plan.is_clean and plan.worth > 0 else None

    def _put(self, target: Target) -> Task[None]:
        yield from self.loader.fly(target)
        yield from self.loader.let_go()
