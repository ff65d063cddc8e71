"""Where the machine stands for each tree, and how it gets there and from road to road."""

import numpy as np

from worksite.forestry.forest import Forest
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.operator.boom import Boom
from worksite.forestry.operator.driver import SPACING, Driver
from worksite.forestry.operator.felling_plan import margin_at
from worksite.forestry.operator.hands import Hands, Task, wait
from worksite.forestry.operator.lanes import STAND_OFF, Errand, Obstacle, plan_lane, plan_turn
from worksite.forestry.operator.plane import Points, facing, flat
from worksite.forestry.operator.roads import Road, RoadPlan
from worksite.forestry.operator.statics import LEAST_MARGIN, SAFE_MARGIN, liftable_reach
from worksite.forestry.trees.tree import Tree

_NEAREST = 3.6  # m from the pillar to a tree that can be gripped
_COMFORTABLE = 0.72  # of the crane's reach
_FURTHEST = 0.88
_HEADLAND = 7.0  # m past the last tree
_LANE_CHANGE = 20.0  # m that the machine needs to move over by one road
_RUN_BACK = 10.0  # m, for a fresh approach
_CORRIDOR = 16.0  # m on either side of a road, in which obstacles matter
_DRIVE_TRIES = 3


class Navigator:
    def __init__(
        self, harvester: Harvester, forest: Forest, hands: Hands, boom: Boom, plan: RoadPlan, left_standing: set[int]
    ) -> None:
        self._machine, self._forest, self._hands, self._boom, self._plan = harvester, forest, hands, boom, plan
        self._driver = Driver(harvester, hands)
        self._trees: Points = forest.stand.x + 1j * forest.stand.y
        self._left_standing = left_standing
        self._bad_ground: list[Obstacle] = []
        self._road: Road | None = None
        self._lane_start = 0  # where the track joins the present road
        self._lane_is_stale = False
        self.is_stuck = False

    @property
    def road(self) -> Road:
        assert self._road is not None
        return self._road

    def lane_ahead(self) -> Points:
        return self._driver.track[self._driver.place :][:120:5]

    def leave_standing(self, tree: Tree) -> None:
        self._left_standing.add(tree.index)
        self._lane_is_stale = True

    def enter(self, road: Road) -> Task[None]:
        """On level ground, turn on the headland. On a slope, reverse to the top and come down again."""
        driver, last = self._driver, self._road
        self._hands.activity = "driving"
        if last is not None and (self._plan.steep or last.direction == road.direction):
            shift = abs(float(road.local(last.origin).imag))
            top = float(road.local(self._trees[road.trees[0]]).real) - STAND_OFF - max(_LANE_CHANGE, 2 * shift)
            above = np.flatnonzero(road.local(driver.track[: driver.place + 1]).real <= top)
            yield from self._drive_to(int(above[-1]) if len(above) else 0)
        elif last is not None:
            ends = last.local(self._trees[[*last.trees, *road.trees]]).real
            yield from self._drive_along(float(ends.max()) + _HEADLAND)
            driver.set_course(plan_turn(driver.front_axle, last, road))
            yield from self._drive_to(len(driver.track) - 1)
        self._road, self._lane_start = road, driver.place
        self._plan_lane()

    def approach(self, tree: Tree, afresh: bool) -> Task[str | None]:
        """Stand where the tree can be taken. Returns None, or else why there is no such place."""
        if not afresh and self._suits(tree, _COMFORTABLE, SAFE_MARGIN):
            return None
        self._hands.activity = "driving"
        along = float(self.road.local(flat(tree.base)).real)
        stop = along - self._stand_off(tree) - (self._machine.build.pillar.x - self._machine.build.front_axle)
        if not afresh:
            if not (yield from self._drive_along(stop)):
                return "the machine could not drive to it"
            if self._suits(tree, _FURTHEST, SAFE_MARGIN - 0.1):
                return None
        for run_back in (_RUN_BACK, 1.8 * _RUN_BACK):
            yield from self._drive_to(max(self._driver.place - round(run_back / SPACING), 0))
            self._plan_lane(tree)
            if not (yield from self._drive_along(stop, tree)):
                return "the machine could not drive to it"
            if self._suits(tree, _FURTHEST, LEAST_MARGIN):
                return None
        return "it could not be reached from anywhere that the machine would not tip"

    def _suits(self, tree: Tree, share: float, margin: float) -> bool:
        build, offset = self._machine.build, flat(tree.base) - self._boom.base
        furthest = min(share * build.full_reach, max(0.9 * liftable_reach(build, tree.form.mass), STAND_OFF + 1))
        in_front = (offset / facing(self._machine.front)).real > -1.0
        balanced = margin_at(self._machine, flat(tree.base), tree.form.mass) >= margin
        return bool(in_front and balanced and _NEAREST <= abs(offset) <= furthest)

    def _stand_off(self, tree: Tree) -> float:
        """How far short of a tree to stop: less for one well to the side, but never close to one in the lane."""
        road, track = self.road, self._driver.track
        along = float(road.local(flat(tree.base)).real)
        coming = [index for index in road.trees if self._forest.standing[index] and index not in self._left_standing][
            :12
        ]
        places = road.local(self._trees[coming])
        lane = road.local(track[self._lane_start :])
        aside = np.abs(places.imag - np.interp(places.real, lane.real, lane.imag))
        needed = np.where(aside < 2.6, STAND_OFF + self._forest.stand.dbh[coming] / 2, np.where(aside < 4.0, 3.6, 2.0))
        return float(np.max(needed - (places.real - along), initial=2.0))

    def _drive_along(self, stop: float, errand: Tree | None = None) -> Task[bool]:
        """Until the front axle is `stop` metres along the road. Where it sticks, back off and go round."""
        driver = self._driver
        for _ in range(_DRIVE_TRIES):
            if self._lane_is_stale:
                yield from self._drive_to(max(driver.place - round(_RUN_BACK / 2 / SPACING), 0))
                self._plan_lane(errand)
            along = self.road.local(driver.track).real
            short = np.flatnonzero(along[max(self._lane_start - 60, 0) :] <= stop) + max(self._lane_start - 60, 0)
            goal = int(short[-1]) if len(short) else self._lane_start
            self.is_stuck = not (yield from self._drive_to(goal))
            if not self.is_stuck:
                return True
            self._bad_ground.append(Obstacle(driver.front_axle + facing(self._machine.front), 0.0, 0.05))
            self._lane_is_stale = True
        return False

    def _drive_to(self, goal: int) -> Task[bool]:
        if abs(goal - self._driver.place) <= 1:
            return True
        self._hands.set(grip=False, tilt_down=False)
        yield from wait(8.0, self._boom.fold)
        return (yield from self._driver.drive_to(goal, self._boom.fold))

    def _plan_lane(self, errand: Tree | None = None) -> None:
        forest, road, driver = self._forest, self.road, self._driver
        own = [index for index in road.trees if forest.standing[index] and index not in self._left_standing]
        local, here = road.local(self._trees), complex(road.local(driver.front_axle))
        near = (local.imag > min(here.imag, 0) - _CORRIDOR) & (local.imag < max(here.imag, 0) + _CORRIDOR)
        blocking = near & forest.standing & (forest.stand.dbh >= LEAST_DBH)
        blocking[own] = False
        obstacles = [Obstacle(self._trees[index], forest.stand.dbh[index] / 2) for index in np.flatnonzero(blocking)]
        errands = [
            Errand(self._trees[index], forest.trees[index].form.mass, 20.0 if errand and index == errand.index else 1.0)
            for index in own
        ]
        end = float(local.real[near].max(initial=here.real)) + 2 * _HEADLAND
        heading, build = facing(self._machine.front), self._machine.build
        driver.set_course(
            plan_lane(
                road, driver.front_axle, heading, end, forest.terrain, build, obstacles + self._bad_ground, errands
            )
        )
        self._lane_start, self._lane_is_stale = min(self._lane_start, driver.place), False
