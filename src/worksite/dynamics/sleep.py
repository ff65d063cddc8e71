"""Islands of loose bodies that have come to rest sleep, and cost nothing until something touches them."""

from worksite.collision.tables import ASLEEP, AWAKE, Pair, Space
from worksite.dynamics.tables import Island, State
from worksite.geometry.box_tree import boxes_overlap, find_boxes
from worksite.geometry.vectors import ZERO, dot, norm
from worksite.kernel import entry, inner
from worksite.model.tables import NONE, velocity_at

REST_DISTANCE = 0.002  # m that any point of a resting body may stray
REST_TIME = 0.5  # s
_STILL = 1e-5  # m/s
_SLOWING = 0.1  # 1/s: a body that slows by more than this is coming to rest
_STEADY = 0.2  # s


@inner
def _wake(state: State, index: int) -> None:
    """Wake a body and all that fell asleep with it."""
    space = state.space
    listed = len(space.listed)
    space.listed.resize(listed + len(space.colliders))  # Make sure of room first, so as not to stop half-way round.
    space.listed.resize(listed)
    while space.colliders[index].state == ASLEEP:
        collider = space.colliders[index]
        collider.state, state.activities[index].resting = AWAKE, 0.0
        if not collider.listed:
            collider.listed = True
            space.listed.append(index)
        index = state.activities[index].next_sleeper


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
def wake_touched(state: State) -> bool:
    """Wake the sleepers that a moving body presses on, and return whether there were any."""
    space, woke = state.space, False
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        sleeper = pair.body_a if space.colliders[pair.body_a].state == ASLEEP else pair.body_b
        if space.colliders[sleeper].state == ASLEEP and _is_pressed(space, pair):
            _wake(state, sleeper)
            woke = True
    return woke


@entry
def wake_around(state: State, index: int) -> None:
    """Wake a body, and the sleepers near it, before it is changed or taken away."""
    space, found = state.space, state.space.neighbours
    _wake(state, index)
    lower, upper = space.colliders[index].lower, space.colliders[index].upper
    found.resize(0)
    find_boxes(space.settled, lower, upper, found)
    for place in range(len(space.listed)):
        found.append(space.listed[place])
    for place in range(len(found)):
        other = space.colliders[found[place]]
        if other.state == ASLEEP and boxes_overlap(lower, upper, other.lower, other.upper):
            _wake(state, found[place])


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
    activity.strayed, activity.stride = strayed, stride
    if activity.resting > 0.0 and strayed < REST_DISTANCE:
        activity.resting += state.dt
    else:
        activity.resting, activity.resting_place, activity.resting_rotation = state.dt, body.centre, body.rotation
        activity.strayed = 0.0
    return activity.resting >= REST_TIME and activity.leaving < _STEADY


@inner
def consider_sleep(state: State, island: Island) -> None:
    """An island sleeps when all of it has rested on something for a while. Chains never do."""
    tired, last = state.may_sleep and island.couplings > 0, island.first_rank + island.nodes
    for rank in range(island.first_rank, last):
        index = state.nodes[state.ranked[rank]].body
        if index == NONE:
            tired = False
            continue
        tired &= _is_tired(state, index)
    if tired:
        state.unnoted = True
        for rank in range(island.first_rank, last):
            index = state.nodes[state.ranked[rank]].body
            state.space.colliders[index].state = ASLEEP
            state.activities[index].naps += 1
            state.skeleton.bodies[index].velocity = state.skeleton.bodies[index].spin = ZERO
            following = rank + 1 if rank + 1 < last else island.first_rank
            state.activities[index].next_sleeper = state.nodes[state.ranked[following]].body
