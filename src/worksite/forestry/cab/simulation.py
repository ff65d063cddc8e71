"""A harvest as a `Simulation`. Its inputs are `Controls`, and who gives them: {"driver": one of `_DRIVERS`}."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from worksite.errors import SimulationError
from worksite.forestry.cab.coach import Coach
from worksite.forestry.cab.gauges import Gauges
from worksite.forestry.cab.guest import Guest, OperatorSource
from worksite.forestry.cab.lesson import Lesson
from worksite.forestry.cab.looks import Looks, taper_curves
from worksite.forestry.cab.seat import Request, Seat
from worksite.forestry.endings import ACCIDENTS
from worksite.forestry.harvest import DT, Harvest
from worksite.forestry.harvester.controls import Controls
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.operator.automatic import AutomaticOperator
from worksite.forestry.operator.rejoining import roads_from_here
from worksite.forestry.results import Skipped
from worksite.forestry.training.exercise import Exercise, Verdict
from worksite.geometry.shapes import HeightField
from worksite.recording.frames import Json
from worksite.recording.shapes import describe_shape
from worksite.recording.stage import Stage

if TYPE_CHECKING:
    from worksite.forestry.cab.handle import Handle

_DRIVERS = ("person", "automatic", "program")
_LENGTH_DECIMALS = 2  # whole cm


class HarvestSimulation:
    """If `unattended`, the operator drives from the start, and the run ends when it stops.

    A `guest` then drives in its place, until the work is done. Either stops after `seconds`.
    """

    def __init__(
        self,
        harvest: Harvest,
        trees: int | None = None,
        unattended: bool = False,
        title: str = "",
        *,
        exercise: Exercise | None = None,
        guest: OperatorSource | None = None,
        seconds: float | None = None,
    ) -> None:
        self.harvest, self._most, self._unattended, self._title = harvest, trees, unattended, title
        self._machine, self._forest, self._engine = harvest.harvester, harvest.forest, harvest.engine
        self._seat = Seat(self._machine)
        self._gauges = Gauges(self._machine, self._forest, harvest.scorer)
        self._coach = Coach(self._machine, self._forest, harvest.scorer)
        self._controls, self._driver = Controls(), "person"
        self.handle: Handle | None = None
        self._failure: str | None = None
        self._skipped: dict[int, Skipped] = {}  # by operators that have left the seat
        self._sawn_seen = 0
        self._finish_times: list[float] = []
        self._lesson, self._last_step = Lesson(harvest, exercise), math.inf if seconds is None else round(seconds / DT)
        self.guest = None if guest is None else Guest(guest, harvest)
        self.operator: AutomaticOperator | None = None
        harvest.scorer.has_begun = unattended
        if unattended and guest is None:
            self.operator = AutomaticOperator(
                self._machine, self._forest, harvest.roads, trees, None, harvest.scorer.waypoints
            )

    @property
    def dt(self) -> float:
        return DT

    @property
    def steps(self) -> int:
        return self._engine.steps

    @cached_property
    def _looks(self) -> Looks:
        looks = Looks(self._forest, self._machine)
        if self.harvest.workers:
            self.harvest.workers.show_on(looks.stage)
        return looks

    @property
    def stage(self) -> Stage:
        """It must first be asked for before any work is done."""
        return self._looks.stage

    @property
    def ended(self) -> str | None:
        if self._failure or not self._unattended:
            return self._failure
        if self.guest and (self.harvest.scorer.is_cleared or len(self._finish_times) >= (self._most or math.inf)):
            return "finished"
        driver = self.guest or self.operator
        return (driver and driver.ended) or ("finished" if self.steps >= self._last_step else None)

    def verdict(self, ended: str) -> Verdict | None:
        return self._lesson.verdict(ended)

    @property
    def goal(self) -> int:
        """Trees."""
        wanted = int(self._forest.wanted.sum())
        return self.operator.goal if self.operator else min(wanted, self._most or wanted)

    @property
    def activity(self) -> str:
        """Of the program that drives, if one does."""
        driver = self.guest or self.operator
        return driver.activity if driver else ""

    @property
    def finish_times(self) -> list[float]:
        """s, one for each felled tree that has been put down."""
        return self.operator.finish_times if self._unattended and self.operator else self._finish_times

    @property
    def skipped(self) -> list[Skipped]:
        if self._unattended and self.operator:
            return self.operator.skipped
        skipped = self._skipped | {tree.tree: tree for tree in (self.operator.skipped if self.operator else ())}
        standing = set(self._forest.stand.row[self._forest.standing].tolist())
        return [tree for row, tree in skipped.items() if row in standing]

    def scene(self) -> dict[str, Json]:
        spec, terrain = self._machine.spec, self._forest.terrain
        joints = {"front": spec.carrier.steering, "pillar": spec.crane.slew, "boom": spec.crane.boom}
        joints |= {"hanger": spec.crane.rotator, "head": spec.head.tilt}
        return {
            "kind": "harvest",
            "title": self._title,
            "ground": {**describe_shape(HeightField(terrain.heights, terrain.cell)), "position": (*terrain.origin, 0)},
            "tapers": taper_curves(),
            "roles": {"rear": spec.links[0].name, **{role: spec.link_of(name).name for role, name in joints.items()}},
            "built_in": spec.is_built_in,
            "reach": self._machine.build.full_reach,
            "goal": self._most,
            "unattended": self._unattended,
            **self._lesson.scene(self._looks),
        }

    def check(self, message: Json) -> Request:
        return Request.model_validate(message)

    def take(self, request: object) -> None:
        assert isinstance(request, Request)
        if self._unattended or self._failure:
            return
        if request.press == "operator":
            self._hand_back("asked") if self.operator else self._hand_over()
        else:
            self._seat.take(request)

    def release(self) -> None:
        self._seat.release()

    def read_inputs(self, paused: bool) -> Iterable[Json]:
        if self.handle:
            self.handle.exchange(Controls() if paused else self._controls)
        if paused:
            return ()
        if self.operator and self.operator.ended and not self._unattended:
            self._hand_back(self.operator.ended)
        if self._failure:
            controls = Controls(grip=self._controls.grip, tilt_down=self._controls.tilt_down)
        else:
            controls = (self.guest or self.operator or self._seat).controls()
            if self.handle and not self.operator:
                controls = self.handle.steered(controls)
                if self.handle.is_clicked:
                    self._seat.take(Request(press="grip"))
        inputs: list[Json] = [] if controls == self._controls else [controls]
        driver = "automatic" if self.operator else "program" if self.guest else "person"
        return inputs if driver == self._driver else [{"driver": driver}, *inputs]

    def apply(self, given: Json) -> None:
        scorer = self.harvest.scorer
        if isinstance(given, dict):
            self._driver = _DRIVERS[_DRIVERS.index(given["driver"])]
            scorer.is_automatic, scorer.has_begun = self._driver == "automatic", True
        else:
            self._controls = given if isinstance(given, Controls) else Controls(*given)

    def step(self) -> None:
        self.harvest.step(self._controls)
        sawn = self._forest.sawn
        if self._sawn_seen < len(sawn) and self._machine.head.tree is not sawn[self._sawn_seen]:
            if sawn[self._sawn_seen].form.dbh >= LEAST_DBH:
                self._finish_times.append(self.harvest.time)
            self._sawn_seen += 1
        if not self._failure and self._machine.has_tipped:
            self._fail("tipped")
        if not self._failure:
            self._lesson.watch()

    def halt(self, error: SimulationError) -> None:
        self._fail("diverged")

    def capture(self) -> None:
        status = self._gauges.read(self._controls)
        status["ended"] = self.ended
        fed_to = round(self._controls.length, _LENGTH_DECIMALS) if self._controls.feed else 0.0
        status["length"] = length = fed_to or self._seat.length
        extras = {"plan": self._lesson.plan(length), "exercise": self._lesson.progress(self.ended)}
        status |= {name: shown for name, shown in extras.items() if shown}
        if (workers := self.harvest.workers) and workers.in_danger:
            status["person"] = round(workers.nearest)
        waypoints = self.harvest.scorer.waypoints
        if self.activity:
            status["operator"] = self.activity
        elif "person" in status and not self._failure:
            status["advice"] = "stop_feed" if self._seat.feeding else "stop"
        elif not (self._failure or waypoints.gates_left or waypoints.targets_left):
            status["advice"], tree = self._coach.advise(self._controls, length)
            status["target"] = None if tree is None else self._looks.thing_of(tree)
        self.stage.capture(self.harvest.time, status)

    def overlay(self, name: str) -> Json:
        return None

    def state_hash(self) -> str:
        return self._engine.state_hash()

    def _fail(self, ended: str) -> None:
        self._failure = ended
        if self.operator and self._unattended:
            self.operator.give_up(ended, ACCIDENTS[ended].lower())

    def _hand_over(self) -> None:
        machine, forest = self._machine, self._forest
        left = None if self._most is None or len(self._finish_times) >= self._most else self._most
        most = None if left is None else left - len(self._finish_times)
        roads = roads_from_here(self.harvest.roads, machine, forest)
        self.operator = AutomaticOperator(machine, forest, roads, most, self._controls, self.harvest.scorer.waypoints)
        self.stage.announce({"kind": "handed_over"})

    def _hand_back(self, why: str) -> None:
        assert self.operator is not None
        self._skipped |= {tree.tree: tree for tree in self.operator.skipped}
        self.operator = None
        self._seat.take_over(self._controls)
        self.stage.announce({"kind": "handed_back", "why": why})
