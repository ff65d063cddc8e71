"""What a body at rest bears, by which it is decided when it and its neighbours wake."""

from worksite.collision.tables import BOX, STATIC, Pair, Space
from worksite.dynamics.contacts import friction_of, load_along_normals
from worksite.dynamics.tables import State
from worksite.geometry.vectors import Z_AXIS, Vec3, across, clamp, dot, highest, norm, unit
from worksite.kernel import inner

_RELIEVED = 0.7  # of the most that it has borne
_SHORTEST = 0.01  # m between a body's ends


@inner
def upwards(state: State) -> Vec3:
    return unit(-state.skeleton.gravity, Z_AXIS)


@inner
def _grip(space: Space, pair: Pair) -> float:
    """The share of its load with which a contact resists sliding, or rolling if that is less."""
    a, b = space.volumes[pair.volume_a], space.volumes[pair.volume_b]
    friction = friction_of(a, b)
    return min(friction, max(a.rolling_resistance, b.rolling_resistance)) if a.kind < BOX else friction


@inner
def loads_on(state: State, body: int) -> tuple[float, float, float]:
    """N: the greatest that it has from a body that can move, whole and level; and what all its contacts would hold."""
    space, most, most_level, hold = state.space, 0.0, 0.0, 0.0
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        if body in (pair.body_a, pair.body_b):
            load = load_along_normals(state, index)
            hold += norm(load) * _grip(space, pair)
            if space.colliders[pair.body_a].state != STATIC and space.colliders[pair.body_b].state != STATIC:
                most, most_level = max(most, norm(load)), max(most_level, norm(across(load, upwards(state))))
    return most, most_level, hold


@inner
def _loads_at_ends(state: State, body: int) -> tuple[float, float]:
    """N: the loads on all its contacts, each shared between its two ends as on a beam."""
    space, own, first, second = state.space, state.skeleton.bodies[body], 0.0, 0.0
    span = own.rotation @ space.volumes[space.colliders[body].first].own_span
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        for k in range(pair.count if body in (pair.body_a, pair.body_b) else 0):
            along = dot(space.points[pair.first + k].position - own.centre, span) / max(dot(span, span), _SHORTEST**2)
            load, share = state.lines[state.couplings[index].first_line + k].impulse, clamp(0.5 + along, 0.0, 1.0)
            first, second = first + load * (1.0 - share), second + load * share
    return first / state.dt, second / state.dt


@inner
def is_relieved(state: State, body: int, greatest: float) -> bool:
    """Whether it bears much less than it did, on its most loaded contact or at either end."""
    activity, (first, second) = state.activities[body], _loads_at_ends(state, body)
    loads, least = Vec3(greatest, first, second), activity.borne * _RELIEVED
    is_less = loads.x < least.x or loads.y < least.y or loads.z < least.z
    activity.borne = loads if is_less else highest(loads, activity.borne)
    return is_less
