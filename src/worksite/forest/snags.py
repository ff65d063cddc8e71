"""A snag is a tall stump, such as a broken tree leaves. It is rigid, until it is levered out of the ground."""

from worksite.collision.tables import STATIC, Pair
from worksite.dynamics.events import emit
from worksite.forest.tables import LEVERED, Snag, Woods
from worksite.geometry.vectors import Z_AXIS, ZERO, Vec3, across, cross, norm
from worksite.kernel import inner

_YIELDING_TIME = 0.2  # s for which it bears too much. A knock on what is rigid gives any force, but briefly.


@inner
def _moment_on_first(woods: Woods, pair: Pair, foot: Vec3) -> Vec3:
    """N·m of a pair's pushes, about a point."""
    space, moment = woods.state.space, ZERO
    for place in range(pair.first, pair.first + pair.count):
        point = space.points[place]
        moment += cross(point.position - foot, point.normal) * (point.impulse / space.dt)
    return moment


@inner
def _load_snag(woods: Woods, pair: Pair, body: int, sign: float) -> None:
    if body != woods.ground and woods.state.space.colliders[body].state == STATIC:
        for index in range(len(woods.snags)):
            if woods.snags[index].body == body:
                foot = woods.state.space.bodies[body].position
                woods.snags[index].moment += _moment_on_first(woods, pair, foot) * sign


@inner
def _watch_snag(woods: Woods, snag: Snag) -> None:
    is_overloaded = norm(across(snag.moment, Z_AXIS)) > snag.strength
    snag.moment, snag.overloaded_time = ZERO, snag.overloaded_time + woods.state.dt if is_overloaded else 0.0
    if snag.overloaded_time > _YIELDING_TIME:
        emit(woods.state, woods.plugin, LEVERED, snag.tree, 0)


@inner
def sense_snags(woods: Woods) -> None:
    pairs = woods.state.space.pairs
    for index in range(len(pairs) if len(woods.snags) > 0 else 0):
        _load_snag(woods, pairs[index], pairs[index].body_a, 1.0)
        _load_snag(woods, pairs[index], pairs[index].body_b, -1.0)
    for index in range(len(woods.snags)):
        _watch_snag(woods, woods.snags[index])
