"""Watches one forwarder, and divides its work into crane cycles, drives and loads by what it is seen to do."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from worksite.dynamics.plugin import Plugin
from worksite.forest.history import History
from worksite.geometry.rotations import to_rpy
from worksite.geometry.vectors import Array, norm
from worksite.kernel import Hook, copy_of, put_back
from worksite.scoring.catalogue import HAULING_ELEMENTS, TRACE_COLUMNS
from worksite.scoring.danger import DangerWatch
from worksite.scoring.effort import DRIVING, OTHERS, STEPS_PER_LOOK, TIP_MOVING, damaged_by, effort_of, read_effort
from worksite.site.seat import BareSeat
from worksite.site.site import BareSite
from worksite.site.timber_places import BUNK, LANDING, Whereabouts

_LOOKS_PER_COUNT = 50  # between counts of all the logs, while nothing is being put down
_FALLING_TIME = 1.5  # s after a log has left the grapple, at which it is seen where it has come to
_FIRST_LOOK = 0.5  # s on the clock of the work
_DROP = 1.2  # m of fall, beyond which a log was not put down
_STILL = 0.1  # m/s


@dataclass
class Load:
    """One round, from the end of the last unloading to the end of this one."""

    logs: set[int] = field(default_factory=set)  # stems that it has left at the landing
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(HAULING_ELEMENTS, 0.0))
    loading_cycles: int = 0
    unloading_cycles: int = 0
    loaded: float = 0.0  # m³ that those cycles put in the bunk
    empty_distance: float = 0.0  # m driven: empty,
    loading_distance: float = 0.0  # between piles and between stacks,
    loaded_distance: float = 0.0  # and to the landing
    fuel: float = 0.0  # l
    unloaded_at: float = 0.0  # s on the site's world, at its last unloading cycle

    @property
    def distance(self) -> float:
        return self.empty_distance + self.loading_distance + self.loaded_distance


@dataclass
class Haul:
    """All that the scorer has seen."""

    loads: list[Load] = field(default_factory=lambda: [Load()])  # The last is the one in hand.
    time: float = 0.0  # s on the clock of the work
    automatic_time: float = 0.0
    standby: float = 0.0  # s of that for which it stood empty while a harvester worked,
    standby_fuel: float = 0.0  # and the litres that it burnt then
    least_margin: float = 1.0
    work: float = 0.0  # J
    tip_path: float = 0.0  # m
    fuel_meter: float = 0.0  # l on the engine's, at the last look
    driving: float = 0.0  # s since the last crane cycle, which the next will explain;
    distance: float = 0.0  # m, likewise;
    craning: float = 0.0  # s, likewise;
    craning_away: float = 0.0  # and of those, away from the landing, so that they were no unloading
    held: frozenset[int] = frozenset()
    falling: dict[int, tuple[float, float]] = field(default_factory=dict)  # by stem: when and how high it was let go
    aboard: frozenset[int] = frozenset()  # the stems that have come to lie in its bunk, until they lie elsewhere
    found_there: frozenset[int] = frozenset()  # the stems that lay at the landing when it came
    dropped: set[int] = field(default_factory=set)
    most_logs: int = 0  # loaded in one cycle
    is_done: bool = False
    is_closed: bool = False


class HaulScorer(Plugin):
    period = STEPS_PER_LOOK

    def __init__(self, site: BareSite[Any], seat: BareSeat) -> None:
        self.site, self.forest, self.seat, self._machine = site, site.forest, seat, seat.machine
        self.effort, self.haul = effort_of(seat.machine), Haul()
        self._trace = History(len(TRACE_COLUMNS))
        self.danger = DangerWatch(site.workers, seat, site.engine.dt) if site.workers else None
        for plugin in filter(None, (self, self.danger)):
            site.engine.plug_in(plugin)

    def start_trace(self) -> None:
        """Once the machine stands where it starts."""
        self.haul.fuel_meter, self.haul.aboard = self._fuel_meter, frozenset(self._machine.bunk.load())
        found = self.site.whereabouts()
        self.haul.found_there = frozenset(found.logs.numbers[found.places == LANDING].tolist())
        self._trace = History(len(TRACE_COLUMNS))
        self._trace.extend(self._trace_row())

    @property
    def time(self) -> float:
        """s on the clock of the work. It stands still until a control is touched, and once the work is done."""
        return self.haul.time

    @property
    def is_done(self) -> bool:
        """No gate, target or marked tree is left, and every log lies still where the work ends."""
        return self.haul.is_done

    @property
    def loads(self) -> list[Load]:
        """Those of which it has left anything at the landing."""
        return [load for load in self.haul.loads if load.logs]

    @property
    def loads_done(self) -> int:
        return len(self.loads) - bool(self.haul.loads[-1].logs)

    def close(self) -> None:
        """Stop the clock for good."""
        self.haul.is_closed = True

    def damaged(self) -> list[int]:
        """Timber trees that it broke or uprooted, or bruised and left standing."""
        return damaged_by(self.effort, self.forest)

    def trace(self) -> Array:
        """A row every 0.1 s, with TRACE_COLUMNS."""
        return self._trace.table()

    def seconds(self) -> dict[str, float]:
        """By element. What no cycle has explained yet counts as driving, and as other time."""
        haul = self.haul
        spent = {name: sum(load.seconds[name] for load in haul.loads) for name in HAULING_ELEMENTS}
        spent["driving_loaded_s" if haul.aboard else "driving_empty_s"] += haul.driving
        return spent | {"other_s": spent["other_s"] + haul.craning}

    def sensors(self) -> Iterable[Hook]:
        return [read_effort.hook(self.effort)]

    def update(self) -> None:
        haul, seat, steps = self.haul, self.seat, self.site.engine.steps
        if steps == 0:
            return
        now, held = self.site.world.time, frozenset(self._machine.grapple.held)
        if held != haul.held:
            haul.falling = {number: when for number, when in haul.falling.items() if number not in held}
            for log in (log for log in map(self.forest.stem, haul.held - held) if log.is_log):
                haul.falling[log.number] = now, log.body.centre.z
            haul.held = held
            haul.found_there -= held if haul.time < _FIRST_LOOK else frozenset()  # They were left hanging.
        is_due = haul.falling and now > max(haul.falling.values())[0] + _FALLING_TIME
        if is_due or (not haul.falling and steps % (STEPS_PER_LOOK * _LOOKS_PER_COUNT) == 0):
            self._count(self.site.whereabouts(), now)
        haul.least_margin = min(haul.least_margin, self._machine.tipping_margin)
        if seat.row.has_begun and not (seat.row.has_ended or haul.is_done or haul.is_closed):
            self._spend(STEPS_PER_LOOK * self.site.engine.dt)
        self.effort.work = self.effort.tip_path = 0.0
        haul.fuel_meter = self._fuel_meter
        self._trace.extend(self._trace_row())

    @property
    def _fuel_meter(self) -> float:
        return self._machine.hydraulics.row.diesel.fuel

    @property
    def _is_at_landing(self) -> bool:
        return bool(self.site.landing.contains(complex(*self._machine.rear.position[:2])))

    def _trace_row(self) -> tuple[float, ...]:
        machine = self._machine
        pose = (*machine.rear.position, *to_rpy(machine.rear.rotation))
        return self.site.world.time, *pose, *machine.tool_body.position, machine.tool.held_mass

    def _spend(self, dt: float) -> None:
        haul, effort, speed = self.haul, self.effort, norm(self._machine.front.velocity)
        haul.time, haul.automatic_time = haul.time + dt, haul.automatic_time + dt * self.seat.row.is_automatic
        haul.loads[-1].fuel += self._fuel_meter - haul.fuel_meter
        haul.work, haul.tip_path = haul.work + effort.work, haul.tip_path + effort.tip_path
        if speed > DRIVING and self._machine.carrier.row.driving:
            haul.driving, haul.distance = haul.driving + dt, haul.distance + speed * dt
        elif effort.tip_path > TIP_MOVING * dt or haul.held or self.seat.is_working:
            haul.craning += dt
            haul.craning_away += dt * (not self._is_at_landing)
        else:
            haul.loads[-1].seconds["other_s"] += dt
            harvesters = (seat.row for seat in self.site.seats if not seat.machine.spec.is_forwarder)
            if not haul.aboard and any(row.has_begun and not row.has_ended for row in harvesters):
                haul.standby += dt
                haul.standby_fuel += self._fuel_meter - haul.fuel_meter

    def _count(self, found: Whereabouts, now: float) -> None:
        """See where the logs have come to that were let go, or that have left the bunk by themselves."""
        haul, logs = self.haul, found.logs
        let_go, was_aboard = np.isin(logs.numbers, list(haul.falling)), np.isin(logs.numbers, list(haul.aboard))
        is_aboard = np.where(found.held, was_aboard, found.carriers == self._machine.number)
        fallen = [k for k, (_, height) in haul.falling.items() if height - self.forest.stem(k).body.centre.z > _DROP]
        haul.dropped |= {*fallen, *logs.numbers[was_aboard & ~is_aboard & ~let_go].tolist()}
        if (loaded := is_aboard & ~was_aboard).any():
            self._note_loading(int(loaded.sum()), float(logs.volumes[loaded].sum()))
        haul.aboard, haul.falling = frozenset(logs.numbers[is_aboard].tolist()), {}
        at_landing = set(logs.numbers[found.places == LANDING].tolist())
        for load in haul.loads:
            load.logs &= at_landing | haul.held
        is_own = self.forest.woods.stems.array["lifted_by"][logs.numbers] == self._machine.number
        brought = at_landing.intersection(logs.numbers[was_aboard | is_own].tolist())
        scorers = (plugin for plugin in self.site.engine.plugins if isinstance(plugin, HaulScorer))
        brought = brought.difference(haul.found_there, *(load.logs for k in scorers for load in k.haul.loads))
        if not brought.isdisjoint(logs.numbers[was_aboard].tolist()):
            self._note_unloading(brought, now)
        elif brought:  # They never rode in the bunk, or fell off on the way, so they make no load of their own.
            haul.loads[-1 if len(haul.loads) == 1 or haul.loads[-1].unloading_cycles else -2].logs |= brought
        if haul.loads[-1].unloading_cycles and not haul.aboard:
            haul.loads.append(Load())
        haul.is_done = self._is_all_done(found)

    def _note_loading(self, count: int, volume: float) -> None:
        haul, is_first = self.haul, not self.haul.aboard
        if haul.loads[-1].unloading_cycles and not self._is_at_landing:
            haul.loads.append(Load())  # It has left the landing without emptying its bunk.
        load, haul.most_logs = haul.loads[-1], max(haul.most_logs, count)
        load.loading_cycles, load.loaded = load.loading_cycles + 1, load.loaded + volume
        load.empty_distance += haul.distance * is_first
        load.loading_distance += haul.distance * (not is_first)
        self._explain("driving_empty_s" if is_first else "driving_while_loading_s", "loading_s")

    def _note_unloading(self, logs: set[int], now: float) -> None:
        haul = self.haul
        load, is_first = haul.loads[-1], not haul.loads[-1].unloading_cycles
        load.logs, load.unloading_cycles, load.unloaded_at = load.logs | logs, load.unloading_cycles + 1, now
        load.loaded_distance += haul.distance * is_first
        load.loading_distance += haul.distance * (not is_first)
        self._explain("driving_loaded_s" if is_first else "unloading_s", "unloading_s")

    def _explain(self, driving: str, craning: str) -> None:
        haul = self.haul
        haul.loads[-1].seconds[driving] += haul.driving
        haul.loads[-1].seconds[craning] += haul.craning - haul.craning_away
        haul.loads[-1].seconds["loading_s"] += haul.craning_away
        haul.driving = haul.distance = haul.craning = haul.craning_away = 0.0

    def _is_all_done(self, found: Whereabouts) -> bool:
        has_work = len(found.places) > 0 and self.seat.row.has_begun
        is_left = found.places != (BUNK if self.site.tract.layout.stays_loaded else LANDING)
        is_rolling = (found.logs.speeds > _STILL) & (found.places != BUNK)
        is_cleared = not ((is_left | found.held | is_rolling).any() or self.site.has_felling_left)
        return has_work and is_cleared and self.seat.waypoints.is_done

    def save(self) -> Any:
        return copy_of(self.effort, OTHERS), copy.deepcopy(self.haul), self._trace.save()

    def restore(self, saved: Any) -> None:
        put_back(self.effort, saved[0])
        self.haul = copy.deepcopy(saved[1])
        self._trace.restore(saved[2])
