"""A harvester in a stand, stepped by controls."""

import cmath
from array import array
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from worksite.collision.tables import ASLEEP, AWAKE
from worksite.dynamics.engine import Engine
from worksite.forestry.forest import Forest, Log
from worksite.forestry.harvester.build import Build
from worksite.forestry.harvester.controls import Controls
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.harvester.spec import HarvesterSpec
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.operator.roads import RoadPlan, in_the_way, lay_roads, plan_roads
from worksite.forestry.results import TRACE_COLUMNS, LogResult
from worksite.forestry.scoring.meters import read_meters
from worksite.forestry.scoring.scorer import Scorer
from worksite.forestry.site import Site
from worksite.geometry.rotations import to_rpy
from worksite.geometry.vectors import Z_AXIS
from worksite.model.machine import STANDARD_GRAVITY
from worksite.timber.prices import PriceList

if TYPE_CHECKING:
    from worksite.forestry.workers import Workers

DT = 0.01  # s
WAKE_REACH = 1  # in contacts. The piles along a road touch, and one branch would else wake them all.
_STEPS_PER_LOOK = 10  # for the trace and for tending the forest
_BURIED = 0.5  # m under the ground
_ASTRAY = 200.0  # m off the site


class Harvest:
    """The machine starts outside the stand, facing down the first strip road."""

    def __init__(self, site: Site, spec: HarvesterSpec, seed: int, prices: PriceList | None = None) -> None:
        self.engine = Engine(DT, STANDARD_GRAVITY, sleep=True, wake_reach=WAKE_REACH)
        self.forest = Forest(self.engine, site, seed, prices)
        self.site, build = site, Build(spec)
        marked = np.count_nonzero(self.forest.wanted)
        self.roads = self._lay_out(build, seed)
        added = np.count_nonzero(self.forest.wanted) - marked
        self.notes = [f"Unmarked trees that stand on the strip roads are to be cut too: {added:,}."] if added else []
        start, heading = self.roads.start, cmath.phase(self.roads.heading)
        self.harvester = Harvester(spec, build, self.forest, start.real, start.imag, heading)
        self.workers = self._bring_workers() if site.layout.walks else None
        self.bodies_start = self.bodies_peak = self.engine.body_count
        self.scorer = Scorer(self.harvester, self.forest, site.layout)
        self.scorer.more += [self.workers.scores] if self.workers else []
        self._trace = array("d")
        self._look()

    def _bring_workers(self) -> "Workers":
        from worksite.forestry.workers import Workers

        return Workers(self.site.layout.walks, self.site.layout.danger_zone, self.forest, self.harvester)

    def _lay_out(self, build: Build, seed: int) -> RoadPlan:
        """In a thinning, the trees that stand on the roads are taken too."""
        site, forest, layout = self.site, self.forest, self.site.layout
        trees, lines = forest.places, layout.roads
        if layout.start and not lines:
            lines = ((layout.start[0], layout.start[0] + layout.start[1]),)
        if not lines:
            plan = plan_roads(site.terrain, trees, np.flatnonzero(forest.wanted), build, seed)
            if site.stand.cut is None or not plan.roads:
                return plan
            lines = tuple((road.origin, road.origin + road.direction) for road in plan.roads)
        if layout.roads or not layout.start:
            forest.wanted |= in_the_way(lines, trees) & (site.stand.dbh >= LEAST_DBH)
        plan = lay_roads(site.terrain, trees, np.flatnonzero(forest.wanted), lines)
        return replace(plan, start=layout.start[0], heading=layout.start[1]) if layout.start else plan

    @property
    def least_margin(self) -> float:
        return self.scorer.least_margin

    @property
    def time(self) -> float:
        return self.engine.steps * DT

    def step(self, controls: Controls) -> None:
        engine = self.engine
        if not self.scorer.has_begun:
            self.scorer.has_begun = controls.is_working or controls.grip or controls.tilt_down
        self.harvester.control(controls)
        if self.workers:
            self.workers.step(controls, self.scorer.has_begun)
        engine.step()
        read_meters(self.scorer.meters)
        if engine.body_count > self.bodies_peak:
            self.bodies_peak = engine.body_count
        if engine.steps % _STEPS_PER_LOOK == 0:
            self.forest.tend()
            self.scorer.look(_STEPS_PER_LOOK * DT, controls.saw)
            self._look()

    def _look(self) -> None:
        machine = self.harvester
        row = (self.time, *machine.rear.position, *to_rpy(machine.rear.rotation), *machine.head_body.position)
        self._trace.extend((*row, machine.head.held_mass))

    def trace(self) -> np.typing.NDArray[np.float64]:
        return np.array(self._trace).reshape(-1, len(TRACE_COLUMNS))

    def logs(self) -> tuple[LogResult, ...]:
        return tuple(map(self._describe, self.forest.logs))

    def _describe(self, log: Log) -> LogResult:
        body, form, top = self.engine.bodies[log.body], log.tree.form, log.start + log.length
        axis = body.rotation @ Z_AXIS
        return LogResult(
            tree=int(self.forest.stand.row[log.tree.index]),
            species=form.species,
            start=log.start,
            length=log.length,
            top_diameter=form.taper.diameter(top),
            volume=form.taper.volume(log.start, top),
            position=body.position + axis * (log.start + log.length / 2),
            direction=axis,
        )

    def bodies_lost(self) -> int:
        """Bodies and slash that are under the ground or far off the site."""
        moving = np.isin(self.engine.space.colliders.array["state"], (AWAKE, ASLEEP))
        x, y, z = np.concatenate([self.engine.bodies.array["centre"][moving], self.forest.slash.table()[:, :3]]).T
        west, south, east, north = self.forest.terrain.bounds
        outside = np.max([west - x, x - east, south - y, y - north], axis=0)
        return int(np.count_nonzero((z < self.forest.terrain.height_at(x, y) - _BURIED) | (outside > _ASTRAY)))
