"""Emptying the bunk at the landing, each product onto its own stack."""

from typing import Any

import numpy as np

from worksite.forest.tally import Logs
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding import placing
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.cycles import MOST_TRIES, Cycles
from worksite.operators.forwarding.driving import Driving
from worksite.operators.forwarding.notes import MOST_VISITS, Notes
from worksite.operators.forwarding.routes import Destination
from worksite.operators.hands import Hands, Task
from worksite.site.landing import FACE, Lot
from worksite.site.site import BareSite
from worksite.site.timber_places import LANDING, missorted, stacks_of

_SQUARE = 0.12  # rad to the landing's lane
_AT_HAND = 0.8  # m³ of a grab's worth
_APPROACHES, _RUN_UP = 4, 15.0  # to a stack; and m
_IN_REACH = 3  # places on a stack, for it to be unloaded onto from here
_MOST_STRAYS, _BEHIND = 8, 7.5  # that it drives to after a load; and m from the pillar to one on the lane
_CARRIED = 3.0  # m that a stray has moved meanwhile, if it rides on the machine
_NEGLIGIBLE = 0.002  # of the volume at the landing
_SPARE = 4.0  # m at the landing's end, for a product that has no lot


class Unloading:
    def __init__(
        self, site: BareSite[Any], machine: Vehicle, hands: Hands, notes: Notes, cycles: Cycles, driving: Driving
    ) -> None:
        self._site, self._machine, self._hands, self._notes = site, machine, hands, notes
        self._cycles, self._driving = cycles, driving

    def empty(self) -> Task[bool]:
        """Returns False if it cannot get to a stack."""
        for number in self._cycles.look()[1].numbers.tolist():
            self._notes.tries.pop(number, None)
        for _ in range(_MOST_STRAYS):
            if not (yield from self._unload()):
                return False
            if not (yield from self.fetch_stray()):
                break
        for number in self._cycles.look()[1].numbers.tolist():
            self._notes.left[number] = "the grapple could not take it out of the bunk"
        return True

    def _unload(self) -> Task[bool]:
        while len((load := self._cycles.unloadable()).numbers):
            if (kind := self._next_product(load)) is None:
                self._notes.tries[int(load.numbers[load.middles[:, 2].argmax()])] += MOST_TRIES
                continue
            if not (yield from self._go_to_stack(lot := self._lot(kind))):
                return False
            yield from self._driving.give_way()
            self._hands.activity = "unloading"
            if plan := self._cycles.plan_unloading(kind, lot):
                yield from self._cycles.unload(plan, lot)
                yield from self._tidy()
            else:
                self._notes.tries.update(load.numbers[load.kinds == kind].tolist())
        return True

    def fetch_stray(self) -> Task[bool]:
        """Drive along the lane until a log that has fallen on it is behind the bunk. Returns False if there is none."""
        found, landing, visits = self._cycles.whereabouts(), self._site.landing, self._notes.visits
        strays = found.logs.only(missorted(found, stacks_of(found)) & ~BunkView(self._machine).has_caught(found.logs))
        strays = strays.only(np.array([visits[number] <= MOST_VISITS for number in strays.numbers.tolist()], bool))
        if (
            not len(strays.numbers)
            or strays.volumes.sum() < _NEGLIGIBLE * found.logs.volumes[found.places == LANDING].sum()
        ):
            return False
        stray = int(strays.volumes.argmax())
        visits[number := int(strays.numbers[stray])] += MOST_VISITS // 2
        at = complex(landing.local(strays.places[stray]))
        ahead = -_BEHIND if abs(at.imag) < FACE else -1.0
        to = Destination(
            complex(landing.world(complex(at.real))), ahead, 0.8, (0.0, 0.8), landing.direction, 2 * _SQUARE, True
        )
        yield from self._driving.drive(to)
        if abs(self._site.forest.tally.logs([number]).places[0] - strays.places[stray]) > _CARRIED:
            visits[number] = 0  # It has come along on the machine, so where it falls is a new place to try.
        self._hands.activity = "unloading"
        yield from self._tidy()
        return True

    def _next_product(self, load: Logs) -> int | None:
        """The one of which it can take the best bundle. A stack that it stands at already counts for something."""
        kinds = np.unique(load.kinds).tolist()
        if len(kinds) == 1:
            return int(kinds[0])
        plans = filter(None, (self._cycles.plan_unloading(kind, self._lot(kind)) for kind in kinds))
        worths = {
            plan.kind: plan.worth + _AT_HAND * (plan.is_clean and self._is_at(self._lot(plan.kind))) for plan in plans
        }
        return max(worths, key=worths.__getitem__, default=None)

    def _tidy(self) -> Task[None]:
        """What has come onto the wrong stack, before it is buried; and at the end what has fallen beside its own."""
        is_empty = not len(self._cycles.unloadable().numbers)
        for _ in range(MOST_TRIES):
            found = self._cycles.whereabouts()
            stacks = stacks_of(found)
            is_stray = missorted(found, stacks)
            for stack in (stack for stack in stacks if not is_empty and not stack.is_own):
                is_stray[stack.members] = False
            strays = found.logs.only(is_stray)
            for kind in np.unique(strays.kinds).tolist():
                lot = self._lot(kind)
                if (yield from self._cycles.restack(strays.numbers[strays.kinds == kind], lot)):
                    break
            else:
                return

    def _lot(self, kind: int) -> Lot:
        landing = self._site.landing
        spare = Lot("", landing.ends[1] - _SPARE, landing.ends[1], 1)
        return landing.lot_of(self._site.forest.tally.assortments[kind].label) or spare

    def _is_at(self, lot: Lot, places: int = _IN_REACH) -> bool:
        """On the lane or its far side, with so many places on the stack in reach."""
        landing = self._site.landing
        along = placing.stack_heights(landing, lot, self._cycles.look()[0], self._site.forest.terrain)[0]
        in_reach = placing.is_near_enough(self._machine, landing.in_lot(lot, along, FACE)).sum()
        nearness = float(landing.local(self._cycles.loader.base).imag) * lot.side
        return -FACE < nearness < FACE / 3 and bool(in_reach >= min(len(along), places))

    def _go_to_stack(self, lot: Lot) -> Task[bool]:
        """A short shunt hardly moves it sideways, so after a miss it draws off along the lane and comes again."""
        landing = self._site.landing
        for approach in range(_APPROACHES):
            if self._is_at(lot, 1 if approach else _IN_REACH):
                return True
            place = placing.place_to_stack(landing, lot, self._cycles.look()[0], self._site.forest.terrain)
            if approach:
                away = place + landing.direction * _RUN_UP * (-1) ** approach
                yield from self._driving.drive(Destination(away, 0.0, 3.0, (0.0, 1.0), landing.direction, 0.3, True))
            yield from self._driving.drive_patiently(
                Destination(place, -1.0, 0.8, (0.0, 0.5), landing.direction, _SQUARE, True)
            )
        return self._is_at(lot, 1)
