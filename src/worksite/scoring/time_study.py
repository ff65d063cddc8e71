"""Divides a machine's work into elements and trees, by what it is seen to do. It looks ten times a second."""

import math

from worksite.dynamics.events import emit
from worksite.forest.stem import FALLEN_RISE
from worksite.forest.tables import mass_of
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Vec3, across, dot, norm
from worksite.kernel import NONE, Table, entry, inner
from worksite.machines.harvester_head.saw import is_bar_in_ground
from worksite.scoring.effort import DRIVING, STEPS_PER_LOOK, TIP_MOVING, read_effort
from worksite.scoring.meters import Meters, TreeWork

CLEARED, TRACE_FULL = range(2)  # its events
_TRACE_ROOM = 8192  # numbers


@inner
def _now(meters: Meters) -> float:
    return meters.state.steps * meters.state.dt


@inner
def _begin_tree(meters: Meters, tree: int, felled_it: bool) -> None:
    skeleton, own = meters.state.skeleton, meters.crane.links
    meters.works.resize(len(meters.works) + 1)
    meters.works.zero(len(meters.works) - 1, 1)
    work, stump = meters.works[len(meters.works) - 1], skeleton.bodies[meters.woods.stems[tree].stump]
    work.tree, work.felled_it, work.felled_at = tree, felled_it, _now(meters)
    work.reach = norm(across(stump.position - skeleton.bodies[skeleton.links[own.slew].body].position, Z_AXIS))
    facing = skeleton.bodies[skeleton.links[own.rotator].body].rotation @ X_AXIS
    work.aimed = meters.direction if dot(meters.direction, meters.direction) > 0.0 else facing


@entry
def note_fellings(meters: Meters) -> None:
    """Before each step, so that it is all the same if Python asks in between."""
    woods = meters.woods
    while meters.fellings_seen < len(woods.felled):
        tree = woods.felled[meters.fellings_seen]
        meters.fellings_seen += 1
        if woods.stems[tree].is_timber and woods.stems[tree].cut_by == meters.head.machine:
            _begin_tree(meters, tree, True)


@inner
def _work_in_hand(meters: Meters) -> int:
    """That on the felled timber tree in the head, or NONE."""
    tree = meters.head.stem
    if tree == NONE or meters.woods.stems[tree].is_rooted or not meters.woods.stems[tree].is_timber:
        return NONE
    for index in range(len(meters.works) - 1, -1, -1):
        if meters.works[index].tree == tree:
            return index
    _begin_tree(meters, tree, False)
    return len(meters.works) - 1


@inner
def _follow_trees(meters: Meters) -> None:
    for index in range(len(meters.works)):
        work = meters.works[index]
        if work.dropped_at == 0.0 and meters.woods.stems[work.tree].owner != meters.head.machine:
            work.dropped_at = _now(meters)
        if not work.has_fallen and meters.woods.stems[work.tree].body != NONE:
            work.fell = meters.state.skeleton.bodies[meters.woods.stems[work.tree].body].rotation @ Z_AXIS
            work.has_fallen = work.fell.z < FALLEN_RISE


@inner
def _hand_over(pending: TreeWork, work: TreeWork) -> None:
    work.moving_s, work.boom_out_s = work.moving_s + pending.moving_s, work.boom_out_s + pending.boom_out_s
    work.felling_s, work.processing_s = work.felling_s + pending.felling_s, work.processing_s + pending.processing_s
    work.other_s, work.tip_path_m = work.other_s + pending.other_s, work.tip_path_m + pending.tip_path_m
    work.energy_j, work.ground_cuts = work.energy_j + pending.energy_j, work.ground_cuts + pending.ground_cuts
    work.fuel_l += pending.fuel_l
    pending.moving_s = pending.boom_out_s = pending.felling_s = pending.processing_s = pending.other_s = 0.0
    pending.tip_path_m = pending.energy_j = pending.fuel_l = pending.ground_cuts = 0.0


@inner
def _spend(meters: Meters, spent: TreeWork, has_fallen: bool, dt: float) -> None:
    held, stems = meters.head.stem, meters.woods.stems
    if held != NONE and stems[stems[held].tree].is_timber:
        is_processing = has_fallen or stems[stems[held].tree].pieces > 0
        spent.processing_s += dt if is_processing else 0.0
        spent.felling_s += 0.0 if is_processing else dt
    elif norm(meters.state.skeleton.bodies[meters.crane.carrier.front].velocity) > DRIVING:
        spent.moving_s += dt
    elif held == NONE and meters.effort.tip_path > TIP_MOVING * dt:
        spent.boom_out_s += dt
    else:
        spent.other_s += dt
    spent.tip_path_m, spent.energy_j = spent.tip_path_m + meters.effort.tip_path, spent.energy_j + meters.effort.work
    spent.fuel_l += meters.crane.carrier.oil.diesel.fuel - meters.fuel
    is_in_ground = meters.head.saw and (meters.is_in_ground or is_bar_in_ground(meters.head))
    spent.ground_cuts += 1.0 if is_in_ground and not meters.is_in_ground else 0.0
    meters.is_in_ground = is_in_ground


@inner
def _study(meters: Meters, dt: float) -> None:
    meters.time += dt
    meters.automatic_time += dt if meters.seat.is_automatic else 0.0
    index = _work_in_hand(meters)
    if index == NONE:
        _spend(meters, meters.pending, False, dt)
    else:
        _hand_over(meters.pending, meters.works[index])
        _spend(meters, meters.works[index], meters.works[index].has_fallen, dt)


@inner
def _has_just_cleared(meters: Meters) -> bool:
    """Whether logs are then left in the felled trees is for Python to say, by the price list."""
    left = meters.woods.trees_left + meters.progress.gates_left + meters.progress.targets_left
    if left > 0 or meters.head.stem != NONE or len(meters.head.holds) > 0 or not meters.has_work:
        meters.stems_when_cleared, meters.is_done = NONE, False
    elif meters.stems_when_cleared != len(meters.woods.stems):
        meters.stems_when_cleared = len(meters.woods.stems)
        emit(meters.state, meters.plugin, CLEARED, NONE, 0)
        return True
    return False


@inner
def _append_three(trace: Table[float], numbers: Vec3) -> None:
    trace.append(numbers.x)
    trace.append(numbers.y)
    trace.append(numbers.z)


@entry
def add_to_trace(meters: Meters) -> None:
    """A row with TRACE_COLUMNS."""
    bodies, head = meters.state.skeleton.bodies, meters.head
    rear, turn = bodies[meters.crane.carrier.rear], bodies[meters.crane.carrier.rear].rotation
    pitch = math.atan2(-turn.z.x, math.hypot(turn.z.y, turn.z.z))
    meters.trace.append(_now(meters))
    _append_three(meters.trace, rear.position)
    _append_three(meters.trace, Vec3(math.atan2(turn.z.y, turn.z.z), pitch, math.atan2(turn.y.x, turn.x.x)))
    _append_three(meters.trace, bodies[head.body].position)
    held = 0.0
    for index in range(len(head.holds)):
        held += mass_of(meters.woods, meters.woods.stems[head.holds[index].stem])
    meters.trace.append(held)


@entry
def sense_work(meters: Meters) -> None:
    read_effort(meters.effort)
    if meters.state.steps % STEPS_PER_LOOK != 0:
        return
    meters.least_margin = min(meters.least_margin, meters.crane.carrier.tipping_margin)
    _follow_trees(meters)
    is_over = _has_just_cleared(meters) or meters.seat.has_ended or meters.is_done or meters.is_closed
    if meters.seat.has_begun and not is_over:
        _study(meters, STEPS_PER_LOOK * meters.state.dt)
    meters.effort.work = meters.effort.tip_path = 0.0
    meters.fuel = meters.crane.carrier.oil.diesel.fuel
    add_to_trace(meters)
    if len(meters.trace) > _TRACE_ROOM:
        emit(meters.state, meters.plugin, TRACE_FULL, NONE, 0)
