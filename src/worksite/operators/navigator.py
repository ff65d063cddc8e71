"""Where the machine stands for each tree, and how it gets there and from road to road."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from worksite.forest.layout import Layout
from worksite.forest.plane import Points, Values, facing, flat, gradient_at, shortfall
from worksite.forest.stem import Stem
from worksite.machines.vehicle import Vehicle
from worksite.operators.boom import Boom
from worksite.operators.crew import Crew
from worksite.operators.hands import Hands, Task, wait
from worksite.operators.hazards import Obstacle, look_along
from worksite.operators.lanes import STAND_OFF, plan_lane, plan_turn
from worksite.operators.lookout import TYRE_ROOM, Lookout
from worksite.operators.path_follower import SPACING, PathFollower
from worksite.operators.sparing import room_on_the_way
from worksite.operators.statics import CARRIED, LEAST_MARGIN, LIFT_RESERVE, SAFE_MARGIN, liftable_reach, margin_at
from worksite.site.landing import Landing
from worksite.site.planning.mobility import MOST_ALONG
from worksite.site.roads import Road

_NEAREST = 3.6  # m from the pillar to a tree that can be gripped
_COMFORTABLE = 0.72  # of the crane's reach
_FURTHEST = 0.88
_HEADLAND = 7.0  # m past the last tree
_LANE_CHANGE = 8.0  # m that the machine needs to move over to another road,
_SLANT = 1.7  # and this many more for each metre between them
_BAD_GROUND = 0.05  # the weight of a place where it has stalled, against a standing tree's 1
_RUN_BACK = 10.0  # m, for a fresh approach
_RUNS_BACK = (0.0, _RUN_BACK, 1.8 * _RUN_BACK)  # m, before each try at a place for one tree
_FAIR_MARGIN = 0.2  # for which it is not worth a fresh approach
_BEHIND = 1.0  # m behind the pillar that a tree may stand
_IN_LANE, _BESIDE_LANE = 2.6, 4.0  # m from the lane to a tree
_LEAST_STAND_OFF = 2.0  # m
_IN_MIND = 24.0  # m of the lane ahead, which logs are kept off
_ROOM = 1.0  # m from the wheels' track to a tree
_MACHINE_RADIUS = 2.5  # m round each axle of another machine
_CLEAR_OF_LOGS, _LOG_ROOM = 18.0, 1.0  # m
_FOLDING_TIME = 8.0  # s
_DRIVE_TRIES = 2
_RUN_UP = 4.0  # m
_WANDERING = 0.3  # m by which the machine may stray from its lane
_BEFORE_FORK, _OVERRUN = 3.0, 4.0  # m; and m past a road's end that it may drive in a final felling
_STRETCHED = 0.99  # of the crane's reach, for a tree between two roads of a thinning
_ABEAM = 7.5  # m from the lane to a tree, beyond which the machine stops level with it
_ROADS_IN_MIND = 14.0  # m round the machine, within which logs are kept off the roads
_WIDE_ENOUGH, _SQUEEZING = 0.9, 20.0  # m from the crane's way to a tree; m of road that each metre less is as bad as
_DODGES = (0.8, -0.8, 1.6, -1.6, 0.0)  # m


class Navigator:
    def __init__(
        self, harvester: Vehicle, layout: Layout, hands: Hands, boom: Boom, crew: Crew, too_big: set[int]
    ) -> None:
        forest = harvester.forest
        self._machine, self._forest, self._hands, self._boom, self._crew = harvester, forest, hands, boom, crew
        self._lookout = Lookout(harvester, layout)
        self._banks = layout.avoid and layout.avoid.grown(harvester.dimensions.half_track + TYRE_ROOM + _WANDERING)
        self._ways = np.concatenate([np.empty(0, complex), *(branch.points[::2] for branch in layout.network)])
        self._follower = PathFollower(harvester, hands, crew)
        self._trees: Points = forest.places
        self._too_big, self._left_standing = too_big, set(too_big)
        self._bad_ground: list[Obstacle] = []
        self.last_road: Road | None = None
        self._lane_start = 0  # where the track joins the present road
        self._least_end = -math.inf  # m along it, to which the lane must run though no trees stand there
        self._lane_is_stale = self._is_turning = False
        self.is_stuck = False

    def memory(self) -> Any:
        lane = self._follower.track, self._follower.place, self._lane_start, self._least_end, self._lane_is_stale
        return self.last_road, self._is_turning, lane, tuple(self._bad_ground), frozenset(self._left_standing)

    def recall(self, memory: Any) -> None:
        self.last_road, self._is_turning, lane, bad_ground, left_standing = memory
        self._follower.track, self._follower.place, self._lane_start, self._least_end, self._lane_is_stale = lane
        self._bad_ground, self._left_standing = list(bad_ground), set(left_standing)

    def is_on(self, road: Road) -> bool:
        return self.last_road == road

    @property
    def road(self) -> Road:
        assert self.last_road is not None
        return self.last_road

    def lane_ahead(self) -> Points:
        """And the roads nearby, which will be driven again."""
        lane = self._follower.track[self._follower.place :][: round(_IN_MIND / SPACING) : round(1 / SPACING)]
        return np.append(lane, self._ways[np.abs(self._ways - self._follower.front_axle) < _ROADS_IN_MIND])

    @property
    def refusal(self) -> str | None:
        """Why it would not drive on, if that is how its last drive ended."""
        return self._lookout.refusal

    @property
    def bad_ground(self) -> list[complex]:
        """Where its wheels have stalled."""
        return [each.place for each in self._bad_ground]

    def stand_on(self, road: Road) -> None:
        """The road of a network that it finds itself on."""
        self.last_road = replace(road, trees=())
        along = float(road.local(self._follower.rear_axle).real)
        behind = road.world(np.arange(along - 1, min(along - 3, -_RUN_BACK), -1.0) + 0j)
        self._follower.set_way_back(np.append(self._follower.rear_axle, behind))

    def start_from_here(self) -> None:
        """The machine has been driven somewhere else."""
        self._follower = PathFollower(self._machine, self._hands, self._crew)

    def leave_standing(self, tree: Stem) -> None:
        self._left_standing.add(tree.tree)
        self._lane_is_stale = True

    def enter(self, road: Road) -> Task[bool]:
        """In a network, reverse to the fork. Between strips, turn on the headland or reverse to the start."""
        follower, last, arrived = self._follower, self.last_road, True
        self._hands.activity = "driving"
        if road.branch:
            if last and last.branch:
                fork = last.branch.route.fork(road.branch.route)
                first = float(road.local(self._trees[list(road.trees[:1])]).real.min(initial=math.inf))
                if not (yield from self._reverse_up(last, min(fork - _BEFORE_FORK, first - STAND_OFF))):
                    return False
        elif self._is_turning:
            arrived = yield from self._drive_to(len(follower.track) - 1)
        elif last is not None and (last.direction / road.direction).real > 0:
            shift = abs(float(road.local(last.origin).imag))
            first = float(road.local(self._trees[road.trees[0]]).real)
            arrived = yield from self._reverse_up(last, first - STAND_OFF - _LANE_CHANGE - _SLANT * shift)
        elif last is not None:
            headland = float(last.local(self._trees[[*last.trees, *road.trees]]).real.max()) + _HEADLAND
            if last.local(follower.track[-1]).real < headland:  # The next road is much the longer.
                self._least_end = headland
                yield from self._plan_lane()
            if arrived := (yield from self._drive_along(headland)):
                arrived = yield from self._turn(last, road)
        elif (facing(self._machine.front) / road.direction).real < 0:  # It was left part of the way round.
            arrived = yield from self._turn(Road(follower.front_axle, -road.direction, ()), road)
        self.last_road, self._lane_start, self._least_end = road, follower.place, -math.inf
        self._is_turning = False
        self._left_standing -= set(road.trees) - self._too_big
        yield from self._plan_lane()
        return arrived

    def _turn(self, last: Road, road: Road) -> Task[bool]:
        self._follower.set_course(plan_turn(self._follower.front_axle, last, road))
        self._is_turning = True
        return self._drive_to(len(self._follower.track) - 1)

    def drive_clear_of(self, roads: list[Road]) -> Task[bool]:
        """On along its road or back, until it is out of the way of those who will work the others."""
        here, self._hands.activity = complex(self.road.local(self._follower.front_axle)).real, "driving"
        if self.road.branch:
            return self._drive_by(here, 0.0)  # It is at the end of a road that nobody else needs.
        distance = self._crew.way_clear_of(roads, complex(self.road.world(here)), self.road.direction)
        return self._drive_by(here, distance)

    def drive_clear_of_logs(self, landing: Landing) -> Task[bool]:
        """For a forwarder to get at them, and at the landing: on along its road or, if trees are left on that, back."""
        here, self._hands.activity = complex(self.road.local(self._follower.front_axle)).real, "driving"
        logs, stride, distance = self.road.local(self._forest.tally.logs().places), -1 if self._to_take() else 1, 0
        logs = np.append(logs, self.road.local(landing.lane))
        while np.abs(logs - here - distance).min() < _CLEAR_OF_LOGS:
            distance += stride
        lying = self._forest.tally.logs().places  # A log that it drives over may catch, and be dragged off.
        near = lying[np.abs(lying - self._follower.front_axle) < _CLEAR_OF_LOGS]
        self._bad_ground += [Obstacle(place, _LOG_ROOM, _BAD_GROUND) for place in near.tolist()]
        return self._drive_by(here, distance)

    def _drive_by(self, here: float, distance: float) -> Task[bool]:
        if distance <= 0:
            return (yield from self._reverse_up(self.road, here + distance))
        self._least_end = here + distance
        yield from self._plan_lane()
        return (yield from self._drive_along(self._least_end))

    def is_at_hand(self, tree: Stem) -> bool:
        """Whether it can be taken with ease from where the machine stands."""
        has_room = self._room_to(tree, np.array([self._boom.base]))[0] > _WIDE_ENOUGH
        return bool(has_room) and not self._drawback(tree, _COMFORTABLE, SAFE_MARGIN)

    def approach(self, tree: Stem, afresh: bool) -> Task[str | None]:
        """Stand where the tree can be taken. Returns None, or else why there is no such place."""
        if not afresh and self.is_at_hand(tree):
            return None
        self._hands.activity = "driving"
        along = float(self.road.local(flat(tree.base)).real)
        stop = along - self._stand_off(tree) - (self._machine.dimensions.pillar.x - self._machine.dimensions.front_axle)
        drawback, furthest = None, _STRETCHED if self.road.branch else _FURTHEST
        for run_back in _RUNS_BACK[afresh:]:
            if run_back:
                yield from self._back_up(run_back)
                yield from self._plan_lane(tree)
            if not (yield from self._drive_along(self._with_a_gap(tree, stop), tree if run_back else None)):
                if self._drawback(tree, furthest, LEAST_MARGIN):
                    return self.refusal or "the machine could not drive to it"
                self.is_stuck = False
            if not (drawback := self._drawback(tree, furthest, LEAST_MARGIN if run_back else _FAIR_MARGIN)):
                return None
        short = ", short of ground that is too steep" if stop > self._brink else ""
        return f"from the best place that the machine could drive to{short}, {drawback}"

    def _room_to(self, tree: Stem, pillars: Points) -> Values:
        return room_on_the_way(self._forest, pillars, flat(tree.base), sorted(self._too_big))

    def _with_a_gap(self, tree: Stem, stop: float) -> float:
        """A stop no further on than this, from which the crane reaches the tree between those that stay."""
        if not (self._boom.is_among_trees or self._too_big):
            return stop
        sizes, first = self._machine.dimensions, max(self._lane_start - round(_RUN_BACK / SPACING), 0)
        lane = np.sort(self._follower.along(self.road)[first:])
        stops = min(stop, self._end) - np.arange(0.0, _RUN_BACK / 2, 2 * SPACING)
        axles = np.asarray(stops + 1j * np.interp(stops, lane.real, lane.imag), complex)
        pillars = self.road.world(axles + (sizes.pillar.x - sizes.front_axle))
        costs = _SQUEEZING * shortfall(self._room_to(tree, pillars), _WIDE_ENOUGH)
        apart = np.abs(pillars - flat(tree.base))
        costs += _SQUEEZING * (
            shortfall(_FURTHEST * sizes.full_reach, apart) + shortfall(apart, _NEAREST + 2 * SPACING)
        )
        return float(stops[(costs - stops).argmin()])

    @property
    def _end(self) -> float:
        """In a final felling it may overrun a road's end, unless that leads back to the road."""
        road, beyond = self.road, self.road.end + _OVERRUN + 1
        is_open = road.branch and road.local(road.world(complex(beyond))).real > road.end
        return min(road.end + _OVERRUN * bool(is_open and self._forest.stand.cut is None), self._brink)

    @property
    def _brink(self) -> float:
        """m along the road, past its end, where the ground gets too steep for one. Up or down, it might slide there."""
        if not self.last_road or math.isinf(self.road.end):
            return math.inf
        beyond = self.road.end + np.arange(0.0, _RUN_BACK, SPACING)
        is_steep = np.abs(gradient_at(self._forest.terrain, self.road.world(beyond + 0j))) > MOST_ALONG
        return float(beyond[is_steep].min(initial=math.inf))

    def _short_of_brink(self, goal: int) -> int:
        """That point of the track or, if the way forwards to it leads over the brink, the last before."""
        follower, brink = self._follower, self._brink
        if math.isinf(brink):
            return goal
        over = np.flatnonzero(follower.along(self.road)[follower.place : goal + 1].real > brink)
        return follower.place + int(over[0]) if len(over) else goal

    def _drawback(self, tree: Stem, share: float, margin: float) -> str | None:
        """Why a tree cannot be taken from here, using a share of the reach and keeping a tipping margin."""
        sizes, offset = self._machine.dimensions, flat(tree.base) - self._boom.base
        if abs(offset) > share * sizes.full_reach or (offset / facing(self._machine.front)).real < -_BEHIND:
            return "it was out of the crane's reach"
        if abs(offset) < _NEAREST:
            return "it was too close to set the head on"
        if abs(offset) > max(LIFT_RESERVE * liftable_reach(sizes, tree.form.mass), _BESIDE_LANE + STAND_OFF / 2):
            return f"the crane could not lift its {tree.form.mass:.0f} kg"
        upright = margin_at(self._machine, flat(tree.base), tree.form.mass / CARRIED)  # as it comes off the stump
        if margin_at(self._machine, flat(tree.base), tree.form.mass) < margin or upright < LEAST_MARGIN:
            return f"its {tree.form.mass:.0f} kg would have tipped the machine"
        return None

    def _back_up(self, distance: float) -> Task[bool]:
        return self._drive_to(max(self._follower.place - round(distance / SPACING), 0))

    def _stand_off(self, tree: Stem) -> float:
        """How far short of a tree to stop: less for one well to the side, but never close to one in the lane."""
        road = self.road
        along = float(road.local(flat(tree.base)).real)
        coming = self._to_take()
        places = road.local(self._trees[coming])
        lane = self._follower.along(road)[self._lane_start :]
        aside = np.abs(places.imag - np.interp(places.real, lane.real, lane.imag))
        in_lane = STAND_OFF + self._forest.stand.dbh[coming] / 2
        needed = np.select([aside < _IN_LANE, aside < _BESIDE_LANE], [in_lane, _NEAREST], _LEAST_STAND_OFF)
        if road.branch:  # Each tree is judged by its road's middle, since the lane is planned anew for a hard one.
            needed = np.where(np.abs(places.imag) > _ABEAM, 0.0, needed)
            return float(np.max(needed - (places.real - along), initial=0.0))
        return float(np.max(needed - (places.real - along), initial=_LEAST_STAND_OFF))

    def _drive_along(self, stop: float, aimed_at: Stem | None = None) -> Task[bool]:
        """Until the front axle is `stop` metres along the road. Where it sticks, back off and go round."""
        follower, stop = self._follower, min(stop, self._end)
        for _ in range(_DRIVE_TRIES):
            if self._lane_is_stale:
                yield from self._back_up(_RUN_UP)
                yield from self._plan_lane(aimed_at)
            first = max(self._lane_start - round(_RUN_BACK / SPACING), 0)
            short = first + np.flatnonzero(follower.along(self.road)[first:].real <= stop)
            goal = int(short[-1]) if len(short) else self._lane_start
            self.is_stuck = not (yield from self._drive_to(goal))
            if not self.is_stuck:
                return True
            self._note_bad_ground(1)
            self._lane_is_stale = True
        return False

    def _drive_to(self, goal: int) -> Task[bool]:
        """Where the wheels stall, draw back and try a little to one side, and then the other."""
        follower, fold = self._follower, self._boom.fold
        if abs(goal - follower.place) <= 1:
            return True
        self._hands.set(grip=False, tilt_down=False)
        yield from wait(_FOLDING_TIME * (3 if self._boom.is_among_trees else 1), fold)
        way, run_up = (1 if goal > follower.place else -1), round(_RUN_UP / SPACING)
        onward, back = (partial(self._lookout.balks, each) for each in (way, -way))
        while not (yield from follower.drive_to(goal, fold, balks=onward)):
            if self.refusal:
                return False
            stall = follower.place
            beyond = stall + way * min(2 * run_up, abs(goal - stall))
            for aside in _DODGES:
                if self._has_room(stall, aside):
                    behind = int(np.clip(stall - way * run_up, 0, len(follower.track) - 1))
                    yield from follower.drive_to(self._short_of_brink(behind), fold, balks=back)
                    yield from follower.drive_to(beyond, fold, aside, onward)
                    if (follower.place - stall) * way >= min(run_up // 2, abs(goal - stall) - 1):
                        break
            else:
                return False
            if (goal - follower.place) * way <= 1:
                break
        return True

    def _has_room(self, place: int, aside: float) -> bool:
        """Whether the machine can pass a point of the track to one side without meeting a tree or a snag."""
        track, forest = self._follower.track, self._forest
        stride = (track[min(place + 1, len(track) - 1)] - track[max(place - 1, 0)]) / (2 * SPACING)
        point = track[place] + 1j * aside * stride
        return not len(forest.stems_near(point, self._machine.dimensions.half_track + _ROOM))

    def _note_bad_ground(self, way: int) -> None:
        follower = self._follower
        place = follower.front_axle if way > 0 else follower.rear_axle
        self._bad_ground.append(Obstacle(place + way * facing(self._machine.front), 0.0, _BAD_GROUND))

    def _in_the_way(self) -> list[Obstacle]:
        parked = self._crew.places(standing_still=True).tolist()
        return [*self._bad_ground, *(Obstacle(place, _MACHINE_RADIUS) for place in parked)]

    def _to_take(self) -> list[int]:
        return [index for index in self.road.trees if self._forest.standing[index] and index not in self._left_standing]

    def _plan_lane(self, aimed_at: Stem | None = None) -> Task[None]:
        self._lane_is_stale = True  # for whoever takes over meanwhile
        self._hands.rest_crane()
        forest, road, follower, machine = self._forest, self.road, self._follower, self._machine
        urgent = None if aimed_at is None else aimed_at.tree
        hazards = look_along(
            forest, road, follower.front_axle, dict.fromkeys(self._to_take()), urgent, self._in_the_way()
        )
        end = min(max(hazards.end + 2 * _HEADLAND, self._least_end + _HEADLAND), road.end + _OVERRUN + _HEADLAND)
        hazards = replace(hazards, banks=self._banks)
        lane = yield from plan_lane(
            road, follower.front_axle, facing(machine.front), end, forest.terrain, machine.dimensions, hazards
        )
        follower.set_course(lane)
        self._lane_start, self._lane_is_stale = min(self._lane_start, follower.place), False

    def _reverse_up(self, road: Road, top: float) -> Task[bool]:
        """Until the front axle is `top` metres along a road."""
        forest, follower, machine = self._forest, self._follower, self._machine
        uphill = road.turned_round()
        for _ in range(_DRIVE_TRIES + 1):
            if float(road.local(follower.front_axle).real) <= top + 1:
                break
            hazards = look_along(forest, uphill, follower.rear_axle, (), None, self._in_the_way())
            heading, end = -facing(machine.rear), (max(_RUNS_BACK) if road.branch else 0.0) + _RUN_BACK - top
            hazards = replace(hazards, banks=self._banks)
            self._hands.rest_crane()
            way = plan_lane(uphill, follower.rear_axle, heading, end, forest.terrain, machine.dimensions, hazards)
            follower.set_way_back((yield from way))
            if not (yield from self._drive_to(int(np.flatnonzero(follower.along(road).real <= top)[-1]))):
                self._note_bad_ground(-1)
                follower.set_course(follower.front_axle + np.array([0.0, _RUN_BACK]) * facing(machine.front))
                yield from self._drive_to(self._short_of_brink(follower.place + round(_RUN_BACK / 2 / SPACING)))
        return float(road.local(follower.front_axle).real) <= top + 1
