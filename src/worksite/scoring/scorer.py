"""Watches one machine, and keeps what its scores are worked out from."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from worksite.dynamics.plugin import Notice, Plugin
from worksite.forest.history import History
from worksite.geometry.vectors import Array
from worksite.kernel import NONE, Hook, copy_of, put_back
from worksite.scoring.catalogue import TRACE_COLUMNS
from worksite.scoring.danger import DangerWatch
from worksite.scoring.effort import OTHERS, damaged_by, effort_of
from worksite.scoring.meters import Meters, TreeWork
from worksite.scoring.time_study import CLEARED, add_to_trace, note_fellings, sense_work
from worksite.scoring.yields import Yield, yield_of
from worksite.site.seat import BareSeat
from worksite.site.site import BareSite

_OTHERS = {"state", "woods", "crane", "head", "seat", "progress", "effort"}  # what the meters refer to, and others save


class Scorer(Plugin):
    def __init__(self, site: BareSite[Any], seat: BareSeat) -> None:
        self.forest, self.seat, machine, way = (
            site.forest,
            seat,
            seat.machine,
            site.tract.layout.felling_direction or 0j,
        )
        self.site, self._head, woods = site, machine.head, site.forest.woods
        self.meters = meters = Meters(
            state=site.engine.state,
            woods=woods,
            crane=machine.crane.row,
            head=machine.head.row,
            seat=seat.row,
            progress=seat.waypoints.row,
            effort=effort_of(machine),
        )
        meters.set(direction=(way.real, way.imag, 0.0), least_margin=1.0)
        meters.set(stems_when_cleared=NONE, has_work=bool(woods.trees_left or not seat.waypoints.is_done))
        self._trace = History(len(TRACE_COLUMNS))
        self._yields: dict[int, Yield] = {}
        self._volume = (0, 0.0)  # the number of stems in the forest, and this machine's m³ then
        self.danger = DangerWatch(site.workers, seat, site.engine.dt) if site.workers else None
        for plugin in filter(None, (self, self.danger)):
            site.engine.plug_in(plugin)

    def start_trace(self) -> None:
        """Once the machine stands where it starts."""
        self.meters.fuel = self.seat.machine.hydraulics.row.diesel.fuel
        self.meters.trace.resize(0)
        add_to_trace(self.meters)

    @property
    def time(self) -> float:
        """s on the clock of the work. It stands still until a control is touched, and once the work is done."""
        return self.meters.time

    @property
    def is_cleared(self) -> bool:
        """No gate, target or standing tree is left, and the head is empty."""
        return self.meters.stems_when_cleared != NONE

    @property
    def is_done(self) -> bool:
        """Nor is any log left in a tree that it has felled or taken up."""
        return self.meters.is_done

    @property
    def works(self) -> list[TreeWork]:
        """On timber trees, in the order in which it felled them or took them up."""
        note_fellings(self.meters)
        return list(self.meters.works)

    @property
    def finish_times(self) -> list[float]:
        """s, one for each tree that it has felled and put down."""
        works = self.meters.works.array
        return sorted(works["dropped_at"][(works["dropped_at"] > 0) & (works["felled_it"] != 0)].tolist())

    @property
    def stems_left(self) -> int:
        """Felled trees, held or lying, from which the head would still cut a log."""
        return sum(not self.yield_of(work.tree).is_processed for work in self.works)

    @property
    def volume(self) -> float:
        """m³ of its logs."""
        if self._volume[0] != len(self.forest.woods.stems):
            self._volume = len(self.forest.woods.stems), sum(self.yield_of(work.tree).volume for work in self.works)
        return self._volume[1]

    def close(self) -> None:
        """Stop the clock for good."""
        self.meters.is_closed = True

    def damaged(self) -> list[int]:
        """Timber trees that it broke or uprooted, or bruised and left standing, apart from one that it is felling."""
        held = self._head.stem
        return damaged_by(
            self.meters.effort, self.forest, held.tree if held and self.forest.wanted[held.tree] else None
        )

    def yield_of(self, index: int) -> Yield:
        tree = self.forest.trees[index]
        if index not in self._yields or self._yields[index][:2] != (tree.row.pieces, tree.row.top):
            self._yields[index] = yield_of(tree, self.forest, self._head)
        return self._yields[index]

    def trace(self) -> Array:
        """A row every 0.1 s, with TRACE_COLUMNS."""
        return np.concatenate([self._trace.table(), self.meters.trace.array.reshape(-1, len(TRACE_COLUMNS))])

    def actuators(self) -> Iterable[Hook]:
        return [note_fellings.hook(self.meters)]

    def sensors(self) -> Iterable[Hook]:
        self.meters.plugin = self.number
        return [sense_work.hook(self.meters)]

    def handle(self, event: Notice) -> None:
        if event.source == NONE:
            return
        if event.kind == CLEARED:
            self.meters.is_done = not self.stems_left
        else:
            self._trace.extend(self.meters.trace.array.tolist())
            self.meters.trace.resize(0)

    def save(self) -> Any:
        return copy_of(self.meters, _OTHERS), self._trace.save(), copy_of(self.meters.effort, OTHERS)

    def restore(self, saved: Any) -> None:
        put_back(self.meters, saved[0])
        self._trace.restore(saved[1])
        put_back(self.meters.effort, saved[2])
        self._yields, self._volume = {}, (0, 0.0)
