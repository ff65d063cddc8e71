"""Bodies that move: between the world's steps, and against the proxy."""

from worksite.geometry.rotations import turn_of, turned
from worksite.geometry.vectors import Vec3, compose, dot, norm, transpose, unrotate
from worksite.haptics.casting import cast
from worksite.haptics.supports import NO_WAY, add_hit, allowed_point
from worksite.haptics.tables import SKIN, Carrier, Geom, Stylus
from worksite.kernel import NONE, entry, inner

_PUSHES = 12  # tries in a tick. Half way through them, it gives way.
_ALMOST = 1.001  # of a tick


@inner
def _glide(carrier: Carrier, dt: float) -> None:
    carrier.moved = carrier.left > 0.0
    if carrier.left > _ALMOST * dt:
        turn = turn_of(compose(carrier.goal_rotation, transpose(carrier.rotation)))
        carrier.position += (carrier.goal_position - carrier.position) * (dt / carrier.left)
        carrier.rotation, carrier.left = turned(carrier.rotation, turn * (dt / carrier.left)), carrier.left - dt
    elif carrier.moved:
        carrier.position, carrier.rotation, carrier.left = carrier.goal_position, carrier.goal_rotation, 0.0


@inner
def _follow_carrier(geom: Geom, carrier: Carrier) -> None:
    geom.last_position, geom.last_rotation = geom.position, geom.rotation
    if carrier.moved:
        geom.position = carrier.position + carrier.rotation @ geom.own_position
        geom.rotation = compose(carrier.rotation, geom.own_rotation)


@entry
def move_bodies(stylus: Stylus, dt: float, around: float) -> bool:
    """List the geoms that come within `around` of the proxy. Returns whether any of those moved."""
    stirred = False
    for index in range(len(stylus.carriers)):
        _glide(stylus.carriers[index], dt)
    stylus.near.resize(0)
    for index in range(len(stylus.geoms)):
        geom = stylus.geoms[index]
        carrier, before = stylus.carriers[geom.carrier], geom.position + geom.rotation @ geom.middle
        _follow_carrier(geom, carrier)
        middle = geom.position + geom.rotation @ geom.middle
        if norm(middle - stylus.place) < geom.reach + around + 2.0 * norm(middle - before):
            stylus.near.append(index)
            stirred |= carrier.moved
        else:
            geom.ignored = False
    return stirred


@inner
def _carried(geom: Geom, point: Vec3) -> Vec3:
    return geom.position + geom.rotation @ unrotate(geom.last_rotation, point - geom.last_position)


@inner
def _move_supports(stylus: Stylus) -> Vec3:
    """Returns where the moving one that is pressed hardest takes the proxy."""
    target, most = stylus.place, 0.0
    for index in range(len(stylus.supports)):
        support = stylus.supports[index]
        geom = stylus.geoms[support.geom]
        if stylus.carriers[geom.carrier].moved:
            foot = _carried(geom, stylus.place + support.normal * (support.level - dot(support.normal, stylus.place)))
            support.normal = geom.rotation @ unrotate(geom.last_rotation, support.normal)
            support.level = dot(support.normal, foot)
            if support.load > most:
                target, most = _carried(geom, stylus.place), support.load
    return target


@inner
def _squeezer(stylus: Stylus) -> int:
    """The newest support that moves, or NONE."""
    for index in range(len(stylus.supports) - 1, -1, -1):
        geom = stylus.geoms[stylus.supports[index].geom]
        if stylus.carriers[geom.carrier].moved and not geom.ignored:
            return stylus.supports[index].geom
    return NONE


@entry
def carry(stylus: Stylus) -> None:
    """Take the proxy along with what it rests on, and out of the way of what comes.

    Squeezed between two things, it gives way through one that moves.
    """
    wanted = _move_supports(stylus)
    for push in range(_PUSHES):
        target, chosen = allowed_point(stylus, wanted, SKIN)
        if chosen != NO_WAY and not cast(stylus, stylus.place, target, True):
            stylus.place = target
            return
        if chosen != NO_WAY and push != _PUSHES // 2:
            add_hit(stylus)
            continue
        if _squeezer(stylus) != NONE:
            stylus.geoms[_squeezer(stylus)].ignored = True
        wanted = stylus.place
        stylus.supports.resize(0)
