"""The operator's day: road by road and tree by tree, with what to do when something goes wrong."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from worksite.forest.lengths import LEAST_DBH
from worksite.forest.plane import direction_of, flat
from worksite.forest.stem import Stem
from worksite.kernel import NONE
from worksite.machines.part import Controls
from worksite.operators.boom import Boom
from worksite.operators.crew import Crew
from worksite.operators.detours import Detours, onto
from worksite.operators.errands import run_errands
from worksite.operators.felling import Felling
from worksite.operators.felling_plan import plan_felling, plan_workplace
from worksite.operators.gathering import Gathering
from worksite.operators.hands import TICK, Hands, Task, wait
from worksite.operators.limits import Skipped, beyond_limits
from worksite.operators.lying_stems import LyingStems
from worksite.operators.navigator import Navigator
from worksite.operators.parking import parking_places
from worksite.operators.processing import Processing
from worksite.operators.reflexes import with_reflexes
from worksite.operators.rejoining import network_from_here, roads_from_here
from worksite.operators.skill import Skill
from worksite.site.endings import ACCIDENTS
from worksite.site.road_network import in_order, in_the_way_on
from worksite.site.roads import Road
from worksite.site.seat import AUTOMATIC, LATCHED, BareSeat
from worksite.site.site import BareSite

_GRIP_RISES = (0.0, 0.0, 0.3, 0.6)  # m above the lowest, for each try: logs may have rolled against the tree's foot
_GRIP_TRIES = len(_GRIP_RISES)
_HOPELESS = 4  # trees in a row that it could not drive to
_SETTLING, _LONGEST_SETTLING = 1.0, 4.0  # s, at the start and the end
_AT_THE_START = 1.0  # m
_IN_VIEW, _ABOUT_LEVEL = 8, 2.5  # trees, and m along the road, among which it picks the next
_BESIDE_MACHINE = 5.0  # m from another machine, within which it fells nothing
_BETWEEN_TREES = ("starting", "driving", "sizing up")  # the activities in which it can give way


class OperatorMemory(NamedTuple):
    """All that it knows, but for where it is within a task. From this it takes over from itself."""

    most: int | None
    skill: Skill
    chances: int
    activity: str
    plans: tuple[tuple[Road, ...], Road | None, int, int | None, complex | None]
    records: tuple[tuple[Skipped, ...], frozenset[int], frozenset[int], dict[int, str], str | None]
    is_cut_off: bool
    gathers: bool
    navigator: Any

    def driver_for(self, seat: Any) -> "AutomaticOperator":
        return AutomaticOperator(seat.site, seat, self.most, self.skill, self, self.gathers)


class AutomaticOperator:
    kind = AUTOMATIC

    def __init__(
        self,
        site: BareSite[Any],
        seat: BareSeat,
        most: int | None = None,
        skill: Skill | None = None,
        memory: OperatorMemory | None = None,
        gathers: bool = True,
    ) -> None:
        """It stops when `most` timber trees have been felled on the site, by anyone."""
        self._site, self._seat, self._most, self._gathers = site, seat, most, gathers
        self._machine, self._forest, self._crew = seat.machine, site.forest, Crew(site, seat)
        latched = {name: seat.controls[name] for name in LATCHED if name != "tip_mode"}
        self._hands = Hands({**seat.machine.neutral, **latched}, skill or Skill(), (site.seed, seat.machine.number))
        self._boom = Boom(self._machine, self._forest, self._hands)
        self._felling = Felling(self._machine, self._hands, self._boom)
        self._processing = Processing(self._machine, self._hands, self._boom)
        self._gathering = Gathering(self._machine, self._forest, self._hands, self._boom, self._felling)
        self._lying = LyingStems(self._machine, self._hands, self._boom)
        self.road: Road | None = None
        self.tree: Stem | None = None
        self.is_giving_way, self._dropped = False, set[int]()
        self._workplace: complex | None = None  # for that tree
        self._recall(memory) if memory else self._plan()
        self._navigator = Navigator(
            self._machine, site.tract.layout, self._hands, self._boom, self._crew, set(self._too_big)
        )
        if memory:
            self._navigator.recall(memory.navigator)
        is_between_trees = memory.activity in (*_BETWEEN_TREES, "finishing") if memory else not seat.row.has_begun
        is_empty = self._machine.head.stem is None and not self._machine.head.carried and not seat.controls["grip"]
        self._day = self._work(taking_over=not (is_between_trees and is_empty), is_new=not memory)

    def _plan(self) -> None:
        plan, is_new = self._seat.roads, not (self._seat.row.has_begun or len(self._forest.woods.felled))
        is_at_start = abs(flat(self._machine.rear.position) - plan.start) < _AT_THE_START
        if plan.is_network:
            plan = network_from_here(plan, self._machine, self._site.tract.layout)
        elif not (is_new and is_at_start and not self._site.earlier):
            plan = roads_from_here(plan, self._machine, self._forest)
        self._roads, self._roads_done = list(plan.roads), 0
        reasons = {k: beyond_limits(self._forest.trees[k], self._machine) for road in plan.roads for k in road.trees}
        self._too_big = {index: reason for index, reason in reasons.items() if reason}
        self.skipped: list[Skipped] = []
        self.left_standing: set[int] = set()  # for good
        self._passed: set[int] = set()  # on the present road
        self.ended: str | None = None
        self._is_cut_off = False  # from the last road that it made for
        for index in plan.unreached:
            if self._forest.standing[index]:
                self._skip(self._forest.trees[index], "no road that the machines can drive comes within reach of it")

    def memory(self) -> OperatorMemory:
        plans = tuple(self._roads), self.road, self._roads_done, self.tree.tree if self.tree else None, self._workplace
        records = tuple(self.skipped), frozenset(self.left_standing), frozenset(self._passed), self._too_big, self.ended
        hands = self._hands
        rest = plans, records, self._is_cut_off, self._gathers, self._navigator.memory()
        return OperatorMemory(self._most, hands.skill, hands.chances, hands.activity, *rest)

    def _recall(self, memory: OperatorMemory) -> None:
        roads, self.road, self._roads_done, tree, self._workplace = memory.plans
        skipped, left_standing, passed, self._too_big, self.ended = memory.records
        self._roads, self.skipped, self.left_standing, self._passed = [*roads], [*skipped], {*left_standing}, {*passed}
        self._hands.chances, self._is_cut_off = memory.chances, memory.is_cut_off
        self.tree, self._hands.activity = None if tree is None else self._forest.trees[tree], memory.activity

    @property
    def takeable(self) -> set[int]:
        """The trees that it means to fell, unless others do."""
        return {index for road in (*self._roads, self.road) if road for index in road.trees} - self._too_big.keys()

    @property
    def activity(self) -> str:
        if self.ended is None and self._site.is_anyone_in_danger(self._machine):
            return "waiting for the danger zone to clear"
        return "giving way to another machine" if self.is_giving_way else self._hands.activity

    def controls(self) -> Controls:
        """While it waits, its task is not advanced. So its clocks stand still too, and it goes on where it left off."""
        hands, neutral = self._hands, self._machine.neutral
        if self._machine.has_tipped and self.ended is None:
            self.give_up("tipped", ACCIDENTS["tipped"].lower())
        is_between_trees = hands.activity in _BETWEEN_TREES and not hands.controls["grip"]
        self.is_giving_way = self.ended is None and is_between_trees and self._crew.is_crowded()
        if self.ended is not None or self._site.is_anyone_in_danger(self._machine):
            return {**neutral, **{name: self._seat.controls[name] for name in LATCHED}, "brake": self.ended is None}
        if self.is_giving_way:
            working, hands.controls = hands.controls, dict(neutral)
            self._boom.fold()
            folding, hands.controls = hands.controls, working
            return with_reflexes(folding, self._machine, self._boom)
        next(self._day, None)
        return with_reflexes(hands.controls, self._machine, self._boom) if self.ended is None else neutral

    def give_up(self, ended: str, cause: str) -> None:
        """Stop, and list the trees that it was still to take and that nobody else will."""
        roads = [road for road in (self.road, *self._roads) if road and not self._crew.is_anyone_working()]
        self.ended, self.road, self.tree = ended, None, None
        left = [k for road in roads for k in road.trees if self._forest.standing[k] and k not in self.left_standing]
        for index in list(dict.fromkeys(left))[: None if self._most is None else max(self._most - self._felled, 0)]:
            reason = self._too_big.get(index, f"not reached, because {cause}")
            self.skipped.append(Skipped(int(self._forest.stand.row[index]), reason, index in self._too_big))

    @property
    def _felled(self) -> int:
        return self._forest.timber_sawn()

    @property
    def _has_enough(self) -> bool:
        return self._most is not None and self._felled + self._crew.trees_in_hand() >= self._most

    def _work(self, taking_over: bool, is_new: bool) -> Task[None]:
        yield from self._take_over() if taking_over else wait(_SETTLING * is_new)
        self.tree = None
        yield from self._finish_lying_stems()
        if not self._seat.waypoints.is_done:
            yield from run_errands(self._seat.waypoints, self._machine, self._hands, self._boom)
            self._navigator.start_from_here()
        while not self._has_enough and (road := self.road or (yield from self._await_road())):
            self.road = road
            if road.branch and not self._navigator.last_road:
                self._navigator.stand_on(road)
            if cause := (yield from self._work_road(road)):
                self.give_up("stuck", f"the machine got stuck {cause}")
                return
            self.road, self._passed, self._roads_done = None, set(), self._roads_done + 1
        if self._is_cut_off:
            self.give_up("stuck", "the machine got stuck")
            return
        if self._roads_done and not self._has_enough and self._crew.is_anyone_working():
            yield from self._navigator.drive_clear_of(self._still_to_work())
        if self._navigator.last_road and any(seat.machine.spec.is_forwarder for seat in self._crew.others):
            yield from self._make_way()
        self.road, self._hands.activity = None, "finishing"
        self._hands.rest_crane()
        yield from wait(_SETTLING)
        yield from wait(_LONGEST_SETTLING, lambda: not self._forest.slash.falling)
        self.ended = "finished"

    def _make_way(self) -> Task[object]:
        """For a forwarder."""
        if not self._navigator.road.branch:
            return self._navigator.drive_clear_of_logs(self._site.landing)
        return self._detours().drive_to_any(parking_places(self._site, self._boom.base))

    def _detours(self) -> Detours:
        return Detours(self._site, self._seat, self._hands, self._crew, self._boom.fold)

    def _enter(self, road: Road) -> Task[bool]:
        """In a network, it looks for another way where it cannot reverse up its road."""
        navigator = self._navigator
        if (has_come := (yield from navigator.enter(road))) or not road.branch:
            return has_come
        first = float(road.local(self._forest.places[list(road.trees)]).real.min(initial=road.end))
        if not (yield from self._detours().drive_to_any(onto(road, first), navigator.bad_ground)):
            return False
        navigator.start_from_here()
        navigator.stand_on(road)
        return (yield from navigator.enter(road))

    def _still_to_work(self) -> list[Road]:
        """Its roads, with the trees that are left and are nobody else's."""
        taken, standing = self._crew.trees_taken(), self._forest.standing
        roads = [
            replace(road, trees=tuple(k for k in road.trees if standing[k] and k not in taken)) for road in self._roads
        ]
        return [road for road in roads if road.trees]

    def _await_road(self) -> Task[Road | None]:
        """In a network the others' work moves on, and may leave a road clear."""
        while not (road := self._next_road()) and self._roads and self._roads[0].branch and not self._has_enough:
            self._hands.activity = "starting"
            yield from wait(_LONGEST_SETTLING)
        return self._with_trees_in_the_way(road) if road and road.branch and road.trees else road

    def _with_trees_in_the_way(self, road: Road) -> Road:
        """All the way from the landing, since another road's turn may not have come."""
        forest = self._forest
        is_due = in_the_way_on(road, forest.places) & forest.standing & forest.wanted
        is_due[[*self.left_standing, *self._crew.trees_taken()]] = False
        return replace(road, trees=in_order(road, np.union1d(np.flatnonzero(is_due), road.trees), forest.places))

    def _next_road(self) -> Road | None:
        """The first is the one that it stands on. After that it keeps away from others, and leaves them the rest."""
        if not self._roads_done and self._roads:
            first, taken = self._roads.pop(0), self._crew.trees_taken()
            return replace(first, trees=tuple(index for index in first.trees if index not in taken))
        self._roads, last = self._still_to_work(), self._navigator.last_road
        if self._crew.others and last and not last.branch:
            self._roads.sort(key=lambda road: round(abs(float(last.local(road.origin).imag))) or float("inf"))
        for place, road in enumerate(self._roads):
            is_laid = road.branch or self._seat.roads.steep or self._site.tract.layout.roads
            may_turn = last and self._crew.others and not is_laid
            if last and may_turn and (last.direction / road.direction).real > 0 and not last.is_in_line_with(road):
                road = road.turned_round()
            if self._crew.is_clear(road):
                del self._roads[place]
                return road
        return None

    def _take_over(self) -> Task[None]:
        """Finish the tree that is in the head, at whatever stage it is, and draw the head clear."""
        machine, head = self._machine, self._machine.head
        self._hands.activity = "taking over"
        yield from wait(_SETTLING)
        yield from wait(_SETTLING, lambda: head.row.has_arrived and (head.carrying or not _is_loose(head.stem)))
        if head.carried and not head.carrying:
            yield from self._felling.back_off(direction_of(self._boom.head - self._boom.base))
            yield from self._gathering.take_back()
        self._hands.set(gather=False)
        if (tree := head.stem) and tree.has_crown and head.row.is_gripped and tree.tree not in self._too_big:
            workplace = self._workplace if tree is self.tree and self._workplace else plan_workplace(tree, machine)
            if head.carrying:
                yield from self._felling.bring_down(tree)
            elif self._may_fell(tree):
                self._hands.set(tilt_down=False)
                yield from self._felling.fell(tree)
            if head.carrying:
                yield from self._work_up(tree, workplace)
        self._hands.set(tilt_down=False)
        yield from self._felling.back_off(direction_of(self._boom.head - self._boom.base))

    def _work_road(self, road: Road) -> Task[str | None]:
        """Returns None, or else where the machine got stuck."""
        number, unreached = self._roads_done + 1, 0
        if not road.trees:
            yield from self._navigator.enter(road)
        while not self._has_enough and (tree := self._next_tree(road)):
            if tree.tree in self._too_big:
                self._skip(tree, self._too_big[tree.tree])
                continue
            self._is_cut_off = not (self._navigator.is_on(road) or (yield from self._enter(road)))
            if self._is_cut_off and not road.branch:
                return ": ".join(filter(None, (f"on its way to road {number}", self._navigator.refusal)))
            if self._is_cut_off:  # It may still get to the others.
                self._leave_road(road, f"not reached, because the machine got stuck on its way to road {number}")
                break
            if fault := (yield from self._take(tree)):
                self._leave(tree, fault, road)
            self.tree, unreached = None, unreached + 1 if self._navigator.is_stuck else 0
            if unreached >= _HOPELESS and not road.branch:
                return f"on road {number}"
            if unreached >= _HOPELESS:  # The way back is open.
                self._leave_road(road, fault or "")
            yield from self._finish_lying_stems()
        return None

    def _next_tree(self, road: Road) -> Stem | None:
        """The first along the road or, of those about level with it that are at hand, the nearest to the head."""
        forest, navigator, barred = self._forest, self._navigator, self._passed | self._crew.trees_taken()
        due = [index for index in road.trees if forest.standing[index] and index not in barred]
        if not due or due[0] in self._too_big or not navigator.is_on(road):
            return forest.trees[due[0]] if due else None
        along = road.local(forest.places[due[:_IN_VIEW]]).real
        level = [forest.trees[k] for k, at in zip(due, along, strict=False) if at < along[0] + _ABOUT_LEVEL]
        at_hand = [tree for tree in level if tree.tree not in self._too_big and navigator.is_at_hand(tree)]
        return min(at_hand, key=lambda tree: abs(flat(tree.base) - self._boom.head), default=level[0])

    def _take(self, tree: Stem) -> Task[str | None]:
        """Try from other sides, then from another place and higher up. Returns None, or else why it still stands."""
        failed: list[complex] = []
        fault, hands = "the head could not be set on it", self._hands
        while tree.is_standing and not self._has_enough:
            self.tree = tree
            if len(failed) == _GRIP_TRIES:
                return f"{fault} in {_GRIP_TRIES} tries"
            if (abs(self._crew.places(standing_still=True) - flat(tree.base)) < _BESIDE_MACHINE).any():
                return "another machine stood too close to it"
            if obstacle := (yield from self._navigator.approach(tree, afresh=len(failed) == _GRIP_TRIES // 2)):
                return obstacle
            hands.rest_crane()
            hands.activity = "sizing up"
            yield from wait(max(hands.skill.sizing_up, 2 * TICK))
            lane, way = self._navigator.lane_ahead(), self._site.tract.layout.felling_direction
            plan = plan_felling(tree, self._machine, self._forest, lane, self._crew.places(), failed, way)
            self._workplace = plan.workplace
            gripped = yield from self._felling.grip(tree, plan.direction, _GRIP_RISES[len(failed)])
            if gripped is not None and self._may_fell(gripped):
                yield from self._felling.look_along(gripped, plan.direction)
                if leader := (yield from self._gathering.fell(gripped, self._also_to_take if self._gathers else list)):
                    yield from self._work_up(leader, plan.workplace)
                    continue
                fault = "the saw could not get through it"
            failed.append(plan.direction)
            yield from self._felling.back_off(plan.direction)
        return None

    def _also_to_take(self) -> list[int]:
        """The trees of this road that it could fell while it is at it."""
        barred = self._passed | self._crew.trees_taken() | self._too_big.keys()
        return [index for index in self.road.trees if index not in barred] if self.road and not self._has_enough else []

    def _finish_lying_stems(self) -> Task[None]:
        """Those that the crane reaches from here, whoever laid them down."""
        while stem := self._lying.within_reach(self.left_standing | self._crew.trees_given_up()):
            if (yield from self._lying.take_up(stem)):
                yield from self._work_up(stem, plan_workplace(stem, self._machine))
            else:
                self._skip(stem, "it lay felled, and the head could not take it up")
        for tree in map(self._forest.stem, sorted(self._dropped - self.left_standing)):
            if not tree.is_slash and tree.row.owner == NONE and self._machine.head.lengths_in(tree):
                self._skip(tree, "felled, but it was torn out of the head and fell where that could not take it up")

    def _may_fell(self, tree: Stem) -> bool:
        is_free = self._forest.wanted[tree.tree] or (tree.form.dbh < LEAST_DBH and self._forest.may_cut[tree.tree])
        return bool(is_free) and tree.tree not in self._too_big and tree.is_standing

    def _work_up(self, tree: Stem, place: complex) -> Task[None]:
        """One that is torn out of the head is taken up again, as any that lies in reach is, but only once."""
        is_finished = yield from self._processing.work_up(tree, place, self._navigator.lane_ahead())
        if is_finished is None and tree.tree not in self._dropped:
            self._dropped.add(tree.tree)
        elif not is_finished and tree.form.dbh >= LEAST_DBH:
            self._skip(tree, f"felled, but it jammed {tree.butt:.1f} m up and the rest was left on the ground")

    def _leave_road(self, road: Road, fault: str) -> None:
        for tree in map(self._forest.stem, self._also_to_take()):
            if tree.is_standing:
                self._leave(tree, fault, road)

    def _leave(self, tree: Stem, fault: str, road: Road) -> None:
        """A tree that stands between this road and the next gets another chance from there."""
        self._navigator.leave_standing(tree)
        self._passed.add(tree.tree)
        if road.branch:
            place, reach = flat(tree.base), self._machine.dimensions.full_reach
            for number, later in enumerate(self._roads):
                if later.branch and later.branch.route.distance(place, later.branch.begins) < reach:
                    self._roads[number] = later.with_tree(tree.tree, self._forest.places)
                    return
        elif self._roads:
            apart = float(road.local(self._roads[0].origin).imag)
            if 0 < float(road.local(flat(tree.base)).imag) * apart < apart**2:
                self._roads[0] = self._roads[0].with_tree(tree.tree, self._forest.places)
                return
        self._skip(tree, fault)

    def _skip(self, tree: Stem, reason: str) -> None:
        self._passed.add(tree.tree)
        self.left_standing.add(tree.tree)
        self.skipped.append(
            Skipped(int(self._forest.stand.row[tree.tree]), reason, tree.tree in self._too_big, not tree.is_standing)
        )


def _is_loose(stem: Stem | None) -> bool:
    return stem is not None and not stem.is_standing
