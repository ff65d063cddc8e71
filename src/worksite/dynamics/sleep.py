"""Islands of loose bodies that have come to rest sleep, and cost nothing until something touches them.

An island wakes whole, unless `State.wake_reach` limits that. Then a row of piles, however long, wakes only near what
moves: the next sleeper holds like the ground, until the body against it stirs or pushes harder.
"""

from worksite.collision.tables import ASLEEP, AWAKE, STATIC, Pair, Space
from worksite.dynamics.tables import Island, State
from worksite.geometry.box_tree import boxes_overlap, find_boxes
from worksite.geometry.vectors import ZERO, dot, norm
from worksite.kernel import entry, inner
from worksite.model.tables import NONE, velocity_at

REST_DISTANCE = 0.002  # m that any point of a resting body may stray
_STIR = 0.5 * REST_DISTANCE  # m, by which it has not yet left its neighbours' contact margin
REST_TIME = 0.5  # s
_FOOTING = 0.5  # of its weight: the further push that a sleeper is taken to bear
_STILL = 1e-5  # m/s
_SLOWING = 0.1  # 1/s: a body that slows by more than this is coming to rest
_STEADY = 0.2  # s


@inner
def _make_room(space: Space) -> None:
    """To list every body, so that waking never stops half-way."""
    listed = len(space.listed)
    space.listed.resize(listed + len(space.colliders))
    space.listed.resize(listed)


@inner
def _wake(state: State, index: int, removes: int) -> None:
    """Wake a body and all that fell asleep with it."""
    space = state.space
    while space.colliders[index].state == ASLEEP:
        collider, activity = space.colliders[index], state.activities[index]
        collider.state, activity.resting, activity.removes = AWAKE, 0.0, removes
        if not collider.listed:
            collider.listed = True
            space.listed.append(index)
        index = activity.next_sleeper


@inner
def _is_pressed(space: Space, pair: Pair) -> bool:
    a, b = space.bodies[pair.body_a], space.bodies[pair.body_b]
    for index in range(pair.first, pair.first + pair.count):
        point = space.points[index]
        parting = dot(velocity_at(a, point.position) - velocity_at(b, point.position), point.normal)
        if point.depth > space.dt * parting - space.fall:
            return True
    return False


@inner
def _pass_on(state: State, pair: Pair, source: int, other: int) -> bool:
    """Bring the other body to one remove from the source, if that wakes it or is nearer. Returns whether it did."""
    colliders, waker = state.space.colliders, state.activities[source]
    removes = 0 if state.wake_reach == NONE else waker.removes + 1
    is_nearer = colliders[other].state == ASLEEP or state.activities[other].removes > removes
    if not is_nearer or colliders[source].state != AWAKE or removes > max(state.wake_reach, 0):
        return False
    if not (waker.stirred or _is_pressed(state.space, pair)):
        return False
    state.activities[other].removes = removes
    _wake(state, other, removes)
    return True


@inner
def wake_touched(state: State) -> bool:
    """Wake the sleepers that a moving body presses on, and return whether there were any."""
    space, woke, changed = state.space, False, True
    _make_room(space)
    while changed and not woke:
        changed = False
        for index in range(len(space.pairs)):
            pair = space.pairs[index]
            has_sleeper = space.colliders[pair.body_a].state == ASLEEP or space.colliders[pair.body_b].state == ASLEEP
            if _pass_on(state, pair, pair.body_a, pair.body_b) or _pass_on(state, pair, pair.body_b, pair.body_a):
                changed, woke = True, woke or has_sleeper
    return woke


@inner
def _load(state: State, index: int) -> float:
    """N·s along the normals of a pair, once the step is solved."""
    pair, first_line, push = state.space.pairs[index], state.couplings[index].first_line, ZERO
    for k in range(pair.count):
        push += state.space.points[pair.first + k].normal * state.lines[first_line + k].impulse
    return norm(push)


@entry
def wake_strained(state: State) -> bool:
    """Wake the sleepers that the solved step pushes harder than they bear. If any, it must be solved again."""
    space, woke = state.space, False
    _make_room(space)
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        sleeper = pair.body_a if space.colliders[pair.body_a].state == ASLEEP else pair.body_b
        if space.colliders[sleeper].state == ASLEEP and _load(state, index) > state.activities[sleeper].bears:
            _wake(state, sleeper, state.wake_reach)
            woke = True
    return woke


@entry
def wake_around(state: State, index: int) -> None:
    """Wake a body, and the sleepers near it, before it is changed or taken away."""
    space, found = state.space, state.space.neighbours
    _make_room(space)
    _wake(state, index, 0)
    state.activities[index].removes = 0
    lower, upper = space.colliders[index].lower, space.colliders[index].upper
    found.resize(0)
    find_boxes(space.settled, lower, upper, found)
    for place in range(len(space.listed)):
        found.append(space.listed[place])
    for place in range(len(found)):
        other = space.colliders[found[place]]
        if other.state == ASLEEP and boxes_overlap(lower, upper, other.lower, other.upper):
            _wake(state, found[place], max(state.wake_reach, 0))


@inner
def _is_tired(state: State, index: int) -> bool:
    """Rest is judged by distance, not speed, so that a body that only trembles can sleep.

    One that is slowly but steadily leaving, like a pole that starts to topple, cannot.
    """
    body, activity = state.skeleton.bodies[index], state.activities[index]
    root, turn = state.space.volumes[state.space.colliders[index].first], body.rotation - activity.resting_rotation
    strayed = norm(body.centre - activity.resting_place) + 0.5 * norm(turn @ root.own_span)
    strayed += root.bound_radius * max(norm(turn.x), norm(turn.y), norm(turn.z))
    stride = strayed - activity.strayed
    is_leaving = stride > _STILL * state.dt and stride > activity.stride * (1.0 - _SLOWING * state.dt)
    activity.leaving = activity.leaving + state.dt if is_leaving else 0.0
    has_moved = strayed >= (_STIR if activity.strayed < _STIR else REST_DISTANCE)
    activity.stirred = has_moved and activity.removes > 0 and activity.resting > 0.0
    activity.strayed, activity.stride = strayed, stride
    if activity.stirred:
        activity.removes = 0
    if activity.resting > 0.0 and strayed < REST_DISTANCE:
        activity.resting += state.dt
    else:
        activity.resting, activity.resting_place, activity.resting_rotation = state.dt, body.centre, body.rotation
        activity.strayed = 0.0
    return activity.resting >= REST_TIME and activity.leaving < _STEADY


@inner
def _fall_asleep(state: State, index: int, next_sleeper: int) -> None:
    state.unnoted = True
    state.space.colliders[index].state = ASLEEP
    state.activities[index].naps += 1
    state.activities[index].next_sleeper = next_sleeper
    state.skeleton.bodies[index].velocity = state.skeleton.bodies[index].spin = ZERO


@inner
def _bearable(state: State, body: int) -> float:
    """N·s: somewhat more than the greatest load that it now has from a body that can move."""
    space, most = state.space, 0.0
    for index in range(len(space.pairs)):
        a, b = space.pairs[index].body_a, space.pairs[index].body_b
        if body in (a, b) and space.colliders[a].state != STATIC and space.colliders[b].state != STATIC:
            most = max(most, _load(state, index))
    return most + _FOOTING * space.bodies[body].mass * norm(state.skeleton.gravity) * state.dt


@inner
def _sleep_alone(state: State, index: int) -> None:
    """A tired body counts as out of reach, and sleeps unless the next step finds something moving near it."""
    if state.activities[index].removes > state.wake_reach:
        state.activities[index].bears = _bearable(state, index)
        _fall_asleep(state, index, index)
    state.activities[index].removes = state.wake_reach + 1


@inner
def consider_sleep(state: State, island: Island) -> None:
    """A body may sleep when it has rested on something for a while. Chains never do."""
    may_sleep, last = state.may_sleep and island.couplings > 0, island.first_rank + island.nodes
    together = may_sleep and state.wake_reach == NONE
    for rank in range(island.first_rank, last):
        index = state.nodes[state.ranked[rank]].body
        if index == NONE or not _is_tired(state, index):
            together = False
        elif may_sleep and state.wake_reach != NONE:
            _sleep_alone(state, index)
    for rank in range(island.first_rank, last if together else 0):
        following = rank + 1 if rank + 1 < last else island.first_rank
        _fall_asleep(state, state.nodes[state.ranked[rank]].body, state.nodes[state.ranked[following]].body)
