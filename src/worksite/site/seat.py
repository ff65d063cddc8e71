"""A machine's seat: its controls, and whoever is at them."""

from functools import cached_property
from typing import Any, Protocol

from worksite.dynamics.plugin import Plugin
from worksite.kernel import Row
from worksite.machines.part import Controls
from worksite.machines.source import VehicleSource
from worksite.machines.vehicle import Vehicle
from worksite.site.roads import RoadPlan
from worksite.site.waypoints import Waypoints

STEPS_PER_ACTION = 5  # A program is asked for its controls this often.
LATCHED = ("grip", "tilt_down", "gather", "tip_mode")  # the switches that stay as they are when a driver leaves
PERSON, AUTOMATIC, PROGRAM = DRIVERS = "person", "automatic", "program"


class Driver(Protocol):
    """A program in the seat."""

    kind: str  # AUTOMATIC or PROGRAM

    @property
    def activity(self) -> str:
        """A few words to show."""

    @property
    def ended(self) -> str | None:
        """ "finished" or "stuck", once it has no more to do."""

    def controls(self) -> Controls:
        """Those that it leaves out stay as they are."""

    def memory(self) -> "Memory": ...


class Memory(Protocol):
    """What a driver knows, as part of a saved state."""

    def driver_for(self, seat: Any) -> Driver:
        """One that carries on from there."""


class ProgramDriver:
    """A driver whose own state is no part of a saved one: after a restore it simply goes on."""

    kind, activity = PROGRAM, "working"

    @property
    def ended(self) -> str | None:
        return None

    def controls(self) -> Controls:
        raise NotImplementedError

    def memory(self) -> Memory:
        return self

    def driver_for(self, seat: Any) -> Driver:
        return self


class SeatRow(Row):
    has_begun: bool  # A control has been touched, or a program has sat down.
    has_ended: bool  # Its program has no more to do.
    is_automatic: bool


class BareSeat(Plugin):
    """All that reaches a machine passes through `apply`."""

    def __init__(self, machine: Vehicle, source: VehicleSource, roads: RoadPlan, waypoints: Waypoints) -> None:
        self.machine, self.source, self.roads, self.waypoints = machine, source, roads, waypoints
        self.controls: Controls = machine.neutral  # replaced, and never changed
        self._memory: Memory | None = None  # from which a copy's driver takes over
        self.driver_kind, self.row = PERSON, SeatRow()
        self.has_struck = False  # a worker, with its machine or with wood
        self._engine, self._asked_at = machine.assembly.engine, -1

    @cached_property
    def driver(self) -> Driver | None:
        """A copy makes its own when it first needs it, since the rest of its site is whole only by then."""
        return self._memory.driver_for(self) if self._memory else None

    def __getstate__(self) -> dict[str, Any]:
        """A driver's tasks cannot be copied, so it takes over from itself, as after a restore."""
        own = {name: held for name, held in vars(self).items() if name != "driver"}
        return own | {"_memory": self.driver and self.driver.memory(), "_asked_at": -1}

    @property
    def accident(self) -> str | None:
        """A key of ACCIDENTS, from when it has had one."""
        return "struck" if self.has_struck else self.machine.accident

    @property
    def is_working(self) -> bool:
        """A lever or the saw is in use."""
        return bool(self.controls.get("saw") or any(map(self.controls.__getitem__, self.machine.levers)))

    def apply(self, controls: Controls) -> Controls:
        """They must be the machine's. Returns those that were new."""
        held, machine = self.controls, self.machine
        if changed := {name: value for name, value in controls.items() if value != held[name]}:
            self.controls = {**held, **changed}
            for name, value in changed.items():
                machine.set_control(name, value)
            if changed.keys() - {"tip_mode"}:
                self.row.has_begun = True
        return changed

    def centre_levers(self) -> None:
        """What is held stays held."""
        self.apply({name: value for name, value in self.machine.neutral.items() if name not in LATCHED})

    def hand_to(self, driver: Driver | None, kind: str = PERSON) -> None:
        """Without a driver, `kind` says who sets the controls from outside."""
        self.driver, self.driver_kind = driver, driver.kind if driver else kind
        self.period, self._asked_at = STEPS_PER_ACTION if driver else 0, -1
        self.row.set(is_automatic=self.driver_kind == AUTOMATIC, has_ended=False)
        self.row.has_begun |= self.driver_kind != PERSON

    def update(self) -> None:
        """Ask the driver, if that is due. Nothing comes of calling it twice."""
        steps = self._engine.steps
        if self.driver and steps != self._asked_at and steps % STEPS_PER_ACTION == 0:
            self._asked_at = steps
            self.apply(self.driver.controls())
            self.row.has_ended = self.driver.ended is not None

    def save(self) -> Any:
        return self.controls, self.driver_kind, bytes(self.row), self.has_struck, self.driver and self.driver.memory()

    def restore(self, saved: Any) -> None:
        self.controls, kind, row, self.has_struck, memory = saved
        self.row.set_bytes(row)
        self.machine.find_links()
        self.driver, self.driver_kind, self._asked_at = memory and memory.driver_for(self), kind, -1
        self.period = STEPS_PER_ACTION if memory else 0
