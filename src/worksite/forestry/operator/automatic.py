"""The operator's day: road by road and tree by tree, with what to do when something goes wrong."""

from worksite.forestry.forest import Forest
from worksite.forestry.harvester.build import Build
from worksite.forestry.harvester.controls import Controls
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.harvester.spec import HarvesterSpec
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.operator.boom import Boom
from worksite.forestry.operator.felling_plan import plan_felling
from worksite.forestry.operator.hands import TICK, Hands, Task, wait
from worksite.forestry.operator.navigator import Navigator
from worksite.forestry.operator.roads import Road, RoadPlan
from worksite.forestry.operator.statics import liftable_reach
from worksite.forestry.operator.tree_work import TreeWork
from worksite.forestry.results import Skipped
from worksite.forestry.trees.tree import Stage, Tree
from worksite.geometry.vectors import clamp

_CUT_HEIGHT = 0.25  # m, at which a tree must fit the head
_NEAREST_LIFT = 4.0  # m
_SIZING_UP = 1.5  # s that a driver spends looking at a tree and where it can fall
_GRIP_TRIES = 4
_HOPELESS = 4  # trees in a row that it could not drive to
_LEVEL_GAIN = 12.0  # lever for each radian
_PROPPED = 0.0  # crane load below which the boom is lifting the machine, as when a butt levers the head up
_ALARM = 0.1  # tipping margin at which the crane comes in and down, whatever else is being done


def beyond_limits(tree: Tree, spec: HarvesterSpec, build: Build) -> str | None:
    """Why the machine cannot take a tree, whoever drives."""
    diameter = tree.form.taper.diameter(_CUT_HEIGHT)
    if diameter > spec.head.max_diameter:
        return f"{1000 * diameter:.0f} mm thick at the cut, and the head fells {1000 * spec.head.max_diameter:.0f} mm"
    if liftable_reach(build, tree.form.mass) < _NEAREST_LIFT:
        return f"at {tree.form.mass:.0f} kg, too heavy for the crane's {build.lift_moment / 1000:.0f} kNm"
    return None


class AutomaticOperator:
    def __init__(self, harvester: Harvester, forest: Forest, plan: RoadPlan, most: int | None = None) -> None:
        self._machine, self._forest, self._plan, self._most = harvester, forest, plan, most
        self._hands = Hands()
        self._boom = Boom(harvester, forest, self._hands)
        self._work = TreeWork(harvester, forest, self._hands, self._boom)
        self._too_big = {
            index: reason
            for road in plan.roads
            for index in road.trees
            if (reason := beyond_limits(forest.trees[index], harvester.spec, harvester.build))
        }
        self._navigator = Navigator(harvester, forest, self._hands, self._boom, plan, set(self._too_big))
        self._day = self._work_roads()
        self._steps_per_tick = max(round(TICK / forest.engine.dt), 1)
        self._controls = Controls()
        takeable = sum(len(road.trees) for road in plan.roads) - len(self._too_big)
        self.goal = takeable if most is None else min(most, takeable)
        self.skipped: list[Skipped] = []
        self.finish_times: list[float] = []  # s, one for each felled tree
        self.ended: str | None = None  # "finished" or "stuck"

    @property
    def activity(self) -> str:
        return self._hands.activity

    def controls(self) -> Controls:
        """Call this before every step."""
        if self._forest.engine.steps % self._steps_per_tick == 0 and self.ended is None:
            next(self._day, None)
            self._controls = self._with_reflexes(self._hands.controls) if self.ended is None else Controls()
        return self._controls

    def _with_reflexes(self, controls: Controls) -> Controls:
        """Keep the crane level, never prop the machine on it, and bring the load in when the wheels get light."""
        front, up = self._machine.front.rotation, self._machine.pillar.rotation
        lean = (front.x.x * up.x.z + front.y.x * up.y.z) / max(front.z.z, 0.5)
        controls = controls._replace(level=clamp(-_LEVEL_GAIN * lean, -1.0, 1.0))
        if self._machine.crane_load < _PROPPED:
            controls = controls._replace(lift=max(controls.lift, 0.25))
        elif self._machine.tipping_margin < _ALARM:
            head, boom = self._machine.head, self._boom
            if (head.tree is None or head.carrying) and abs(boom.head - boom.base) > _NEAREST_LIFT:
                lift = controls.lift if self._machine.crane_pressure.z > 0 else min(controls.lift, -0.2)
                controls = controls._replace(reach=-0.5, lift=lift, feed=0.0)
        return controls

    @property
    def _has_enough(self) -> bool:
        return self._most is not None and len(self.finish_times) >= self._most

    def _work_roads(self) -> Task[None]:
        yield from wait(1.0)
        for road in self._plan.roads:
            if not (yield from self._work_road(road)):
                self.ended = "stuck"
                return
        self._hands.activity = "finishing"
        self._hands.rest_crane()
        yield from wait(1.0)
        yield from wait(4.0, lambda: not self._forest.slash.falling)
        self.ended = "finished"

    def _work_road(self, road: Road) -> Task[bool]:
        """Returns False if the machine is stuck."""
        entered, unreached = False, 0
        for index in road.trees:
            tree = self._forest.trees[index]
            if self._has_enough:
                break
            if index in self._too_big:
                self._skip(tree, self._too_big[index], beyond=True)
            elif tree.stage is Stage.STANDING:
                if not (entered := entered or (yield from self._navigator.enter(road))):
                    return False
                yield from self._take(tree)
                unreached = unreached + 1 if self._navigator.is_stuck else 0
                if unreached >= _HOPELESS:
                    return False
        return True

    def _take(self, tree: Tree) -> Task[None]:
        """Try from other sides, and then from another place, before giving a tree up."""
        failed: list[complex] = []
        fault = "the head could not be set on it"
        while tree.stage is Stage.STANDING and len(failed) < _GRIP_TRIES:
            if obstacle := (yield from self._navigator.approach(tree, afresh=len(failed) == _GRIP_TRIES // 2)):
                return self._skip(tree, obstacle)
            self._hands.rest_crane()
            plan = plan_felling(tree, self._machine, self._forest, self._navigator.lane_ahead(), failed)
            yield from wait(_SIZING_UP)
            gripped = yield from self._work.grip(tree, plan)
            if gripped is not None and gripped.index not in self._too_big and gripped.stage is Stage.STANDING:
                if (yield from self._work.fell(gripped)):
                    done = yield from self._work.work_up(gripped, plan)
                    self._finish(gripped, done)
                    if self._has_enough:
                        return None
                    continue
                fault = "the saw could not get through it"
            failed.append(plan.direction)
            yield from self._work.back_off(plan)
        if tree.stage is Stage.STANDING:
            self._skip(tree, f"{fault} in {_GRIP_TRIES} tries")
        return None

    def _finish(self, tree: Tree, worked_up: bool) -> None:
        if tree.form.dbh >= LEAST_DBH:
            self.finish_times.append(self._forest.engine.steps * self._forest.engine.dt)
        if not worked_up and tree.form.dbh >= LEAST_DBH:
            self._skip(tree, f"felled, but it jammed {tree.butt:.1f} m up and the rest was left on the ground")

    def _skip(self, tree: Tree, reason: str, beyond: bool = False) -> None:
        self.skipped.append(Skipped(int(self._forest.stand.row[tree.index]), reason, beyond))
        if tree.stage is Stage.STANDING and not beyond:
            self._navigator.leave_standing(tree)
