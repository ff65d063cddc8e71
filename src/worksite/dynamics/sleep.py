"""Loose bodies that have come to rest sleep, each by itself, and cost nothing until something disturbs them.

What moves wakes only what it touches, and whatever carries those, down to the ground or to what lies buried. So a row
of piles, however long and high, wakes only near the disturbance: the next sleeper holds like a wall, until the body
against it starts to move or pushes harder than its footing would bear.
"""

from worksite.collision.bounds import find_bodies_near, list_body
from worksite.collision.tables import ASLEEP, AWAKE, Pair, Space
from worksite.dynamics.cargo import bay_holding, is_unsettled, may_sleep_there, pose_in_bay, stow, unstow
from worksite.dynamics.contacts import load_along_normals
from worksite.dynamics.events import emit
from worksite.dynamics.resting_loads import is_relieved, loads_on, upwards
from worksite.dynamics.tables import SETTLED, Island, State
from worksite.geometry.vectors import ZERO, across, dot, norm
from worksite.kernel import NONE, entry, inner
from worksite.model.tables import velocity_at

REST_DISTANCE = 0.002  # m that any point of a resting body may drift
REST_TIME = 0.5  # s
WAKING_HOPS = 1  # contacts through which a moving body keeps others awake
_FOOTING = 0.5  # of its weight or, if buried, its load, and of its friction: the further push that a sleeper bears
_BURIED = 4.0  # times its weight, on one contact with a body that can move
_STEPS_PER_WEIGHING = 50  # of a body that rests, but is kept awake
_CARRYING = 0.3  # sine of the rise of a normal, above which the lower body carries the upper
_FIRST_MOVE = 0.5 * REST_DISTANCE  # m, by which it has not yet left its neighbours' contact margin
_STILL = 1e-5  # m/s
_SLOWING = 0.1  # 1/s: a body that slows by more than this is coming to rest
_CREEP_TIME = 0.2  # s
_SETTLED_SPEED, _SETTLED_TIME = 0.08, 0.1  # m/s at its furthest point, and s
_STEPS_PER_REPORT = 10  # so that bodies which settle together are reported together


@inner
def _wake(state: State, index: int, hops: int) -> None:
    collider, activity = state.space.colliders[index], state.activities[index]
    activity.hops = hops
    if collider.state == ASLEEP:
        collider.state, activity.rest_time = AWAKE, 0.0
        list_body(state.space, index)
        if collider.is_cargo:
            unstow(state, index)


@inner
def is_pressed(space: Space, pair: Pair) -> bool:
    a, b = space.bodies[pair.body_a], space.bodies[pair.body_b]
    for index in range(pair.first, pair.first + pair.count):
        point = space.points[index]
        parting = dot(velocity_at(a, point.position) - velocity_at(b, point.position), point.normal)
        if point.depth > space.dt * parting - space.fall:
            return True
    return False


@inner
def _pass_on(state: State, pair: Pair, source: int, other: int) -> bool:
    """Bring the other body to one hop from the source, if that wakes it or is nearer. Returns whether it did."""
    colliders, waker = state.space.colliders, state.activities[source]
    rise = dot(state.space.points[pair.first].normal, upwards(state)) * (1.0 if source == pair.body_a else -1.0)
    is_carrier = rise > _CARRYING and colliders[other].bay == NONE and not state.activities[other].is_buried
    hops = waker.hops + (0 if is_carrier and waker.hops > 0 else 1)
    is_nearer = colliders[other].state == ASLEEP or state.activities[other].hops > hops
    if not is_nearer or colliders[source].state != AWAKE or hops > WAKING_HOPS:
        return False
    if colliders[other].bay != NONE and state.space.bays[colliders[other].bay].body == source:
        return False
    if not (waker.started_moving or is_pressed(state.space, pair)):
        return False
    _wake(state, other, hops)
    return True


@inner
def _keep_jointed_awake(state: State) -> None:
    for index in range(len(state.joints)):
        joint = state.joints[index]
        if joint.generation > 0 and not joint.lets_sleep:
            state.activities[joint.body_a].hops = 0
            if joint.body_b != NONE:
                state.activities[joint.body_b].hops = 0


@inner
def _pass_along_joints(state: State) -> tuple[bool, bool]:
    """Bring jointed bodies equally near to what moves. Returns whether any came nearer, and whether any woke."""
    changed = woke = False
    for index in range(len(state.joints)):
        joint = state.joints[index]
        if joint.generation > 0 and joint.lets_sleep and joint.body_b != NONE:
            a, b = state.activities[joint.body_a].hops, state.activities[joint.body_b].hops
            further = joint.body_a if a > b else joint.body_b
            if a != b and min(a, b) <= WAKING_HOPS:
                changed, woke = True, woke or state.space.colliders[further].state == ASLEEP
                _wake(state, further, min(a, b))
    return changed, woke


@inner
def wake_touched(state: State) -> bool:
    """Wake the sleepers that a moving body presses on, and return whether there were any."""
    space, woke, changed = state.space, False, True
    _keep_jointed_awake(state)
    while changed and not woke:
        changed, woke = _pass_along_joints(state)
        for index in range(len(space.pairs)):
            pair = space.pairs[index]
            has_sleeper = space.colliders[pair.body_a].state == ASLEEP or space.colliders[pair.body_b].state == ASLEEP
            if _pass_on(state, pair, pair.body_a, pair.body_b) or _pass_on(state, pair, pair.body_b, pair.body_a):
                changed, woke = True, woke or has_sleeper
    return woke


@entry
def wake_strained(state: State) -> bool:
    """Wake the sleepers that the solved step pushes harder than they bear. If any, it must be solved again."""
    space, woke = state.space, False
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        sleeper = pair.body_a if space.colliders[pair.body_a].state == ASLEEP else pair.body_b
        sleeper = pair.body_b if space.colliders[pair.body_b].is_cargo else sleeper
        if space.colliders[sleeper].state == ASLEEP:
            load, activity = load_along_normals(state, index), state.activities[sleeper]
            if norm(load) > activity.wake_force or norm(across(load, upwards(state))) > activity.slide_force:
                _wake(state, sleeper, WAKING_HOPS)
                woke = True
    return woke


@inner
def wake_unsettled(state: State) -> None:
    """Wake the cargo that its bay has tilted or jolted more than it is sure to bear."""
    for place in range(len(state.space.listed)):
        index = state.space.listed[place]
        if state.space.colliders[index].is_cargo and is_unsettled(state, index):
            _wake(state, index, WAKING_HOPS)


@entry
def wake_around(state: State, index: int) -> None:
    """Wake a body, and the sleepers near it, before it is changed or taken away."""
    space = state.space
    _wake(state, index, 0)
    state.activities[index].rest_time = 0.0
    find_bodies_near(space, space.colliders[index].lower, space.colliders[index].upper)
    for place in range(len(space.neighbours)):
        if space.colliders[space.neighbours[place]].state == ASLEEP:
            _wake(state, space.neighbours[place], WAKING_HOPS)


@inner
def _is_at_rest(state: State, index: int) -> bool:
    """Rest is judged by distance, not speed, so that a body that only trembles can sleep.

    One that is slowly but steadily creeping, like a pole that starts to topple, cannot.
    """
    (centre, rotation), activity = pose_in_bay(state, index), state.activities[index]
    root, turn = state.space.volumes[state.space.colliders[index].first], rotation - activity.rest_rotation
    drift = norm(centre - activity.rest_centre) + 0.5 * norm(turn @ root.own_span)
    drift += root.bound_radius * max(norm(turn.x), norm(turn.y), norm(turn.z))
    step = drift - activity.drift
    is_creeping = step > _STILL * state.dt and step > activity.drift_step * (1.0 - _SLOWING * state.dt)
    activity.creep_time = activity.creep_time + state.dt if is_creeping else 0.0
    has_moved = drift >= (_FIRST_MOVE if activity.drift < _FIRST_MOVE else REST_DISTANCE)
    activity.started_moving = has_moved and activity.hops > 0 and activity.rest_time > 0.0
    activity.drift, activity.drift_step = drift, step
    if activity.started_moving:
        activity.hops = 0
    if activity.rest_time > 0.0 and drift < REST_DISTANCE:
        activity.rest_time += state.dt
    else:
        activity.rest_time, activity.rest_centre, activity.rest_rotation = state.dt, centre, rotation
        activity.drift = 0.0
    return activity.rest_time >= REST_TIME and activity.creep_time < _CREEP_TIME


@inner
def _unbury_around(state: State, body: int) -> bool:
    """Wake what lay buried against it, and return whether there was any."""
    space, found = state.space, False
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        other = pair.body_b if pair.body_a == body else pair.body_a
        if body in (pair.body_a, pair.body_b) and state.activities[other].is_buried:
            state.activities[other].is_buried, found = False, True
            if space.colliders[other].state == ASLEEP:
                _wake(state, other, WAKING_HOPS)
    return found


@inner
def _fall_asleep(state: State, index: int, most: float, most_level: float, hold: float) -> None:
    """It will wake at somewhat more than its present loads."""
    activity, body, collider = state.activities[index], state.skeleton.bodies[index], state.space.colliders[index]
    state.has_new_sleepers, collider.state, weight = True, ASLEEP, body.mass * norm(state.skeleton.gravity)
    activity.is_buried = activity.is_bulk and most > _BURIED * weight and collider.bay == NONE
    activity.wake_force = most + _FOOTING * (most if activity.is_buried else weight)
    activity.slide_force = most_level + _FOOTING * hold
    body.velocity = body.spin = ZERO
    if collider.bay != NONE:
        stow(state, index)


@inner
def _try_to_sleep(state: State, index: int) -> None:
    """A body at rest counts as out of reach, and sleeps unless the next step finds something moving near it.

    One that no longer holds down what was buried under it counts as moving, since that may now lift it.
    """
    activity = state.activities[index]
    may_sleep = activity.hops > WAKING_HOPS and (len(state.space.bays) == 0 or may_sleep_there(state, index))
    activity.hops = WAKING_HOPS + 1
    if may_sleep or activity.steps_awake % _STEPS_PER_WEIGHING == 0:
        most, most_level, hold = loads_on(state, index)
        if is_relieved(state, index, most) and _unbury_around(state, index):
            activity.hops, activity.rest_time = 0, 0.0
        elif may_sleep:
            _fall_asleep(state, index, most, most_level, hold)


@inner
def _report_rest(state: State, index: int) -> None:
    activity, body, collider = state.activities[index], state.skeleton.bodies[index], state.space.colliders[index]
    is_slow = norm(body.velocity) + norm(body.spin) * collider.reach < _SETTLED_SPEED
    activity.slow_time = activity.slow_time + state.dt if is_slow else 0.0
    if collider.state == ASLEEP or (activity.slow_time > _SETTLED_TIME and (state.steps + 1) % _STEPS_PER_REPORT == 0):
        activity.reports_rest = False
        emit(state, NONE, SETTLED, index, body.generation)


@inner
def consider_sleep(state: State, island: Island) -> None:
    """A body may sleep when it has rested on something for a while. Chains never do."""
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        index = state.nodes[state.ranked[rank]].body
        if index != NONE:
            state.activities[index].steps_awake += 1
            state.space.colliders[index].bay = bay_holding(state.space, index)
            if _is_at_rest(state, index) and state.may_sleep and island.couplings > 0:
                _try_to_sleep(state, index)
            if state.activities[index].reports_rest:
                _report_rest(state, index)
