"""The operator's day: road by road and tree by tree, with what to do when something goes wrong."""

import math

from worksite.forestry.forest import Forest
from worksite.forestry.harvester.build import Build
from worksite.forestry.harvester.controls import Controls
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.harvester.spec import HarvesterSpec
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.operator.boom import Boom
from worksite.forestry.operator.errands import run_errands
from worksite.forestry.operator.felling import Felling
from worksite.forestry.operator.felling_plan import plan_felling, plan_workplace
from worksite.forestry.operator.hands import TICK, Hands, Task, wait
from worksite.forestry.operator.manner import Manner
from worksite.forestry.operator.navigator import Navigator
from worksite.forestry.operator.plane import direction_of, facing, flat
from worksite.forestry.operator.processing import Processing
from worksite.forestry.operator.roads import RoadPlan
from worksite.forestry.operator.statics import liftable_reach
from worksite.forestry.results import Skipped
from worksite.forestry.scoring.waypoints import Waypoints
from worksite.forestry.trees.tree import Stage, Tree
from worksite.geometry.vectors import Z_AXIS, clamp
from worksite.units import KILO, MM_PER_M

_CUT_HEIGHT = 0.3  # m, at which a tree must fit the head
_NEAREST_LIFT = 4.0  # m
_GRIP_RISES = (0.0, 0.0, 0.3, 0.6)  # m above the lowest, for each try: logs may have rolled against the tree's foot
_GRIP_TRIES = len(_GRIP_RISES)
_HOPELESS = 4  # trees in a row that it could not drive to
_LEVEL_GAIN = 12.0  # lever for each radian
_EASE, _SNATCH = 0.25, 0.5  # of full lever
_SETTLING, _LONGEST_SETTLING = 1.0, 4.0  # s, at the start and the end
_ALARM = 0.1  # tipping margin at which the crane comes in and down, whatever else is being done


def beyond_limits(tree: Tree, spec: HarvesterSpec, build: Build) -> str | None:
    """Why the machine cannot take a tree, whoever drives."""
    diameter = tree.form.taper.diameter(_CUT_HEIGHT)
    if diameter > spec.head.max_diameter:
        thick, most = math.ceil(MM_PER_M * diameter), MM_PER_M * spec.head.max_diameter
        return f"{thick} mm thick at {_CUT_HEIGHT} m, and the head fells {most:.0f} mm"
    if liftable_reach(build, tree.form.mass) < _NEAREST_LIFT:
        return f"at {tree.form.mass:.0f} kg, too heavy for the crane's {build.lift_moment / KILO:.0f} kNm"
    return None


def levelling(harvester: Harvester) -> float:
    """The lever that brings the crane's pillar upright."""
    forward_lean = (flat(harvester.pillar.rotation @ Z_AXIS) / facing(harvester.front)).real
    return clamp(-_LEVEL_GAIN * forward_lean, -1.0, 1.0)


class AutomaticOperator:
    def __init__(
        self,
        harvester: Harvester,
        forest: Forest,
        plan: RoadPlan,
        most: int | None = None,
        found: Controls | None = None,
        waypoints: Waypoints | None = None,
    ) -> None:
        """`found` is how another driver has left the controls, when it takes over from one."""
        self._machine, self._forest, self._roads, self._most = harvester, forest, list(plan.roads), most
        self._hands, self._waypoints = Hands(), waypoints
        self._direction = waypoints.layout.felling_direction if waypoints else None
        if found is not None:
            self._hands.set(grip=found.grip, tilt_down=found.tilt_down)
        self._boom = Boom(harvester, forest, self._hands)
        self._felling = Felling(harvester, self._hands, self._boom)
        self._processing = Processing(harvester, self._hands, self._boom)
        self._too_big = {
            index: reason
            for road in plan.roads
            for index in road.trees
            if (reason := beyond_limits(forest.trees[index], harvester.spec, harvester.build))
        }
        self._navigator = Navigator(harvester, forest, self._hands, self._boom, plan, set(self._too_big))
        self._day = self._work_roads(taking_over=found is not None)
        self._steps_per_tick = max(round(TICK / forest.engine.dt), 1)
        self._controls = self._hands.controls
        takeable = sum(len(road.trees) for road in plan.roads) - len(self._too_big)
        self.goal = takeable if most is None else min(most, takeable)
        self.skipped: list[Skipped] = []
        self.finish_times: list[float] = []  # s, one for each felled tree
        self.ended: str | None = None

    @property
    def activity(self) -> str:
        return "waiting for the danger zone to clear" if self._forest.has_person_in_danger else self._hands.activity

    def adopt(self, manner: Manner) -> None:
        self._hands.manner = manner

    def controls(self) -> Controls:
        """Call this before every step."""
        if self._forest.has_person_in_danger and self.ended is None:
            # The day's task is not advanced, so its clocks stand still too, and it goes on where it left off.
            self._controls = Controls(brake=True, grip=self._controls.grip, tilt_down=self._controls.tilt_down)
        elif self._forest.engine.steps % self._steps_per_tick == 0 and self.ended is None:
            next(self._day, None)
            self._controls = self._with_reflexes(self._hands.controls) if self.ended is None else Controls()
        return self._controls

    def _with_reflexes(self, controls: Controls) -> Controls:
        """Keep the crane level, never prop the machine on it, and bring the load in when the wheels get light."""
        machine, boom = self._machine, self._boom
        controls = controls._replace(level=levelling(machine))
        if machine.crane_load < 0:  # as when a falling tree's butt levers the head up
            return controls._replace(lift=max(controls.lift, _EASE))
        is_free = machine.head.tree is None or machine.head.carrying
        if machine.tipping_margin < _ALARM and is_free and abs(boom.head - boom.base) > _NEAREST_LIFT:
            lift = controls.lift if machine.crane_pressure.z > 0 else min(controls.lift, -_EASE)
            return controls._replace(reach=-_SNATCH, lift=lift, feed=0.0)
        return controls

    @property
    def _has_enough(self) -> bool:
        return self._most is not None and len(self.finish_times) >= self._most

    def _work_roads(self, taking_over: bool) -> Task[None]:
        yield from self._take_over() if taking_over else wait(_SETTLING)
        if self._waypoints and (self._waypoints.gates_left or self._waypoints.targets_left):
            yield from run_errands(self._waypoints, self._machine, self._hands, self._boom)
            self._navigator.start_from_here()
        for number in range(len(self._roads)):
            if cause := (yield from self._work_road(number)):
                self.give_up("stuck", f"the machine got stuck {cause}")
                return
        self._hands.activity = "finishing"
        self._hands.rest_crane()
        yield from wait(_SETTLING)
        yield from wait(_LONGEST_SETTLING, lambda: not self._forest.slash.falling)
        self.ended = "finished"

    def _take_over(self) -> Task[None]:
        """Finish the tree that is in the head, at whatever stage it is, and draw the head clear."""
        machine, head = self._machine, self._machine.head
        self._hands.activity = "taking over"
        yield from wait(_SETTLING)
        yield from wait(_SETTLING, lambda: head.jaws.has_arrived)
        if (tree := head.tree) is not None and head.gripped and tree.index not in self._too_big:
            workplace = plan_workplace(tree, machine)
            if head.carrying:
                yield from self._felling.bring_down(tree)
            elif self._may_fell(tree):
                self._hands.set(tilt_down=False)
                yield from self._felling.fell(tree)
            if head.carrying:
                self._finish(tree, (yield from self._processing.work_up(tree, workplace)))
        self._hands.set(tilt_down=False)
        yield from self._felling.back_off(direction_of(self._boom.head - self._boom.base))
        if not self._roads[0].trees:
            yield from self._navigator.enter(self._roads[0])

    def give_up(self, ended: str, cause: str) -> None:
        """End the run, and list the trees that it was still to take."""
        self.ended, rows = ended, self._forest.stand.row
        listed = {tree.tree for tree in self.skipped}
        left = [k for road in self._roads for k in road.trees if self._forest.standing[k] and rows[k] not in listed]
        for index in list(dict.fromkeys(left))[: None if self._most is None else self._most - len(self.finish_times)]:
            reason = self._too_big.get(index, f"not reached, because {cause}")
            self.skipped.append(Skipped(int(rows[index]), reason, index in self._too_big))

    def _work_road(self, number: int) -> Task[str | None]:
        """Returns None, or else where the machine got stuck."""
        road, entered, unreached = self._roads[number], False, 0
        for index in road.trees:
            tree = self._forest.trees[index]
            if self._has_enough:
                break
            if index in self._too_big:
                self._skip(tree, self._too_big[index])
            elif tree.stage is Stage.STANDING:
                if not (entered := entered or (yield from self._navigator.enter(road))):
                    return f"on its way to road {number + 1}"
                if fault := (yield from self._take(tree)):
                    self._leave(tree, fault, number)
                unreached = unreached + 1 if self._navigator.is_stuck else 0
                if unreached >= _HOPELESS:
                    return f"on road {number + 1}"
        return None

    def _take(self, tree: Tree) -> Task[str | None]:
        """Try from other sides, then from another place and higher up. Returns None, or else why it still stands."""
        failed: list[complex] = []
        fault = "the head could not be set on it"
        while tree.stage is Stage.STANDING and not self._has_enough:
            if len(failed) == _GRIP_TRIES:
                return f"{fault} in {_GRIP_TRIES} tries"
            if obstacle := (yield from self._navigator.approach(tree, afresh=len(failed) == _GRIP_TRIES // 2)):
                return obstacle
            self._hands.rest_crane()
            plan = plan_felling(
                tree, self._machine, self._forest, self._navigator.lane_ahead(), failed, self._direction
            )
            yield from wait(self._hands.manner.sizing_up)
            gripped = yield from self._felling.grip(tree, plan.direction, _GRIP_RISES[len(failed)])
            if gripped is not None and self._may_fell(gripped):
                if (yield from self._felling.fell(gripped)):
                    self._finish(gripped, (yield from self._processing.work_up(gripped, plan.workplace)))
                    continue
                fault = "the saw could not get through it"
            failed.append(plan.direction)
            yield from self._felling.back_off(plan.direction)
        return None

    def _may_fell(self, tree: Tree) -> bool:
        is_free = self._forest.wanted[tree.index] or tree.form.dbh < LEAST_DBH
        return bool(is_free) and tree.index not in self._too_big and tree.stage is Stage.STANDING

    def _finish(self, tree: Tree, worked_up: bool) -> None:
        if tree.form.dbh >= LEAST_DBH:
            self.finish_times.append(self._forest.engine.steps * self._forest.engine.dt)
            if not worked_up:
                self._skip(tree, f"felled, but it jammed {tree.butt:.1f} m up and the rest was left on the ground")

    def _leave(self, tree: Tree, fault: str, number: int) -> None:
        """A tree that stands between this road and the next gets another chance from there."""
        self._navigator.leave_standing(tree)
        if number + 1 < len(self._roads):
            road, following = self._roads[number : number + 2]
            apart = float(road.local(following.origin).imag)
            if 0 < float(road.local(flat(tree.base)).imag) * apart < apart**2:
                self._roads[number + 1] = following.with_tree(tree.index, self._forest.places)
                return
        self._skip(tree, fault)

    def _skip(self, tree: Tree, reason: str) -> None:
        self.skipped.append(Skipped(int(self._forest.stand.row[tree.index]), reason, tree.index in self._too_big))
