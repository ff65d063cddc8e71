"""The forwarder operator's day, load by load."""

from typing import Any, NamedTuple

import numpy as np

from worksite.machines.part import Controls
from worksite.operators.errands import drive_through
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.company import Company
from worksite.operators.forwarding.cycles import Cycles
from worksite.operators.forwarding.driving import Driving
from worksite.operators.forwarding.easing import Easing
from worksite.operators.forwarding.loading import Loading
from worksite.operators.forwarding.notes import Notes
from worksite.operators.forwarding.routes import Destination
from worksite.operators.forwarding.steadying import steadied
from worksite.operators.forwarding.unloading import Unloading
from worksite.operators.hands import Hands, Task, wait
from worksite.operators.skill import Skill
from worksite.site.endings import ACCIDENTS
from worksite.site.landing import FACE
from worksite.site.seat import AUTOMATIC, BareSeat
from worksite.site.site import BareSite
from worksite.site.timber_places import LANDING

_SETTLING = 1.0  # s
_MOST_SHAKES = 3


class HaulMemory(NamedTuple):
    """All that it knows, but for where it is within a task. From this it takes over from itself."""

    most_loads: int | None
    skill: Skill
    chances: int
    activity: str
    notes: Notes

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
        self._hands = hands = Hands(dict(seat.machine.neutral), skill, (site.seed, seat.machine.number))
        self._notes = notes = memory.notes.copy() if memory else Notes()
        if memory:
            hands.chances, hands.activity = memory.chances, memory.activity
        self._cycles, self._company = Cycles(site, seat.machine, hands, notes.tries), Company(site, seat)
        self._driving = Driving(site, seat, hands, self._cycles, notes.bad_ground)
        self._loading = Loading(site, seat, hands, notes, self._cycles, self._driving)
        self._unloading = Unloading(site, seat.machine, hands, notes, self._cycles, self._driving)
        self._easing = Easing(seat.machine, skill.reaction_time)
        self._day = self._work()

    def memory(self) -> HaulMemory:
        hands = self._hands
        return HaulMemory(self._most_loads, hands.skill, hands.chances, hands.activity, self._notes.copy())

    @property
    def ended(self) -> str | None:
        return self._notes.ended

    @property
    def left(self) -> dict[int, str]:
        """By stem: why it has given a log up."""
        return self._notes.left

    @property
    def product(self) -> int | None:
        return self._notes.product

    @property
    def is_giving_way(self) -> bool:
        return self._driving.is_giving_way

    @property
    def activity(self) -> str:
        if self.ended is None and self._site.is_anyone_in_danger(self._machine):
            return "waiting for the danger zone to clear"
        return self._hands.activity

    def controls(self) -> Controls:
        """While it waits for someone to pass, its task is not advanced, so it goes on where it left off."""
        machine, neutral, hands = self._machine, self._machine.neutral, self._hands
        if machine.has_tipped and self.ended is None:
            self.give_up("tipped", ACCIDENTS["tipped"].lower())
        if self.ended is not None or self._site.is_anyone_in_danger(machine):
            return {**neutral, "brake": self.ended is None}
        next(self._day, None)
        if self.ended is not None:
            return neutral
        return self._easing.eased(steadied(machine, hands.controls))

    def give_up(self, ended: str, cause: str) -> None:
        found, self._notes.ended = self._site.whereabouts(), ended
        for number in found.logs.numbers[found.places != LANDING].tolist():
            self.left.setdefault(number, f"not brought, because {cause}")

    def _work(self) -> Task[None]:
        notes = self._notes
        yield from self._take_over()
        while self._most_loads is None or notes.loads < self._most_loads:
            if not notes.is_unloading:
                yield from self._loading.fill()
            if len(self._cycles.unloadable().numbers) and not self._site.tract.layout.stays_loaded:
                notes.is_unloading = True
                if not (yield from self._unloading.empty()):
                    self.give_up("stuck", "the machine could not drive to the landing")
                    return
                notes.loads, notes.product, notes.road = notes.loads + 1, None, None
            elif self._company.fellers():
                yield from self._stand_by()
            elif not notes.is_unloading and (yield from self._is_all_done()):
                break
            notes.is_unloading = False
        if self._company.is_anyone_busy():
            yield from self._clear_landing()
        self._hands.activity = "finishing"
        yield from self._cycles.stow()
        yield from wait(_SETTLING)
        notes.ended = "finished"
        for number in BunkView(self._machine).has_caught(lying := self._cycles.look()[0]).nonzero()[0].tolist():
            self.left[int(lying.numbers[number])] = "it has fallen under the bunk, and is caught in the machine"

    def _is_all_done(self) -> Task[bool]:
        """A log that was caught in the tongs unseen may yet fall into the bunk, and one under that may shake off."""
        self._hands.activity = "finishing"
        yield from self._cycles.empty_grapple()
        if BunkView(self._machine).has_caught(self._cycles.look()[0]).any() and self._notes.shakes < _MOST_SHAKES:
            self._notes.shakes += 1
            yield from self._driving.shake()
            yield from self._unloading.fetch_stray()
            return False
        yield from self._cycles.stow()
        yield from wait(2 * _SETTLING)
        return self._site.tract.layout.stays_loaded or not len(self._cycles.unloadable().numbers)

    def _take_over(self) -> Task[None]:
        yield from wait(_SETTLING)
        yield from self._cycles.empty_grapple()
        is_at_landing = self._site.landing.contains(self._cycles.loader.base)
        self._notes.is_unloading |= bool(is_at_landing and len(self._cycles.unloadable().numbers))
        if self._seat.waypoints.row.gates_left:
            yield from self._driving.set_off()
            yield from drive_through(self._seat.waypoints, self._machine, self._hands, self._cycles.keep_stowed)

    def _stand_by(self) -> Task[None]:
        """At the landing, or behind it if it is there already, until there is a load that it can safely fetch."""
        landing, self._notes.product = self._site.landing, None
        here, stand = landing.local(np.array([self._cycles.loader.base, self._site.forest.places.mean()]))
        is_behind = here.real * stand.real < 0 or not self._company.is_safe(np.array([landing.place]))[0]
        if not ((is_behind and abs(here.imag) < FACE) or landing.contains(self._cycles.loader.base)):
            yield from self._driving.drive(Destination(landing.place, 0.0, 3.0, (0.0, 1.0)))
        yield from self._driving.stand("waiting for the harvester")

    def _clear_landing(self) -> Task[None]:
        """For the forwarders that are still at work."""
        landing, reach = self._site.landing, self._machine.dimensions.full_reach
        if any(seat.machine.spec.is_forwarder for seat in self._company.others):
            ends, aside = np.add(landing.ends, (-reach, reach)), 1j * (2 + self._machine.number) * reach
            corners = landing.world(np.r_[ends + aside, ends - aside])
            place = complex(corners[np.abs(corners[:, None] - self._site.forest.places).min(axis=1).argmax()])
            yield from self._driving.drive(Destination(place, 0.0, 3.0, (0.0, 3.0)))
