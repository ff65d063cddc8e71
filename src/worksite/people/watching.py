"""Watches the bodies that can move. One on the move is a capsule to be dodged, and one at rest may be parked."""

from worksite.geometry.vectors import ZERO, Vec3, cross, dot, transpose
from worksite.kernel import Row, Table, entry, inner
from worksite.model.tables import BodyRow
from worksite.navigation.plane import along, at_most, span, turn
from worksite.people.floor import Floor, height_at
from worksite.people.section import HEADROOM, STEP
from worksite.people.tables import TINY, Crowd

_SHIFTED = 0.03  # m
_FASTEST = 6.0  # m/s; more is taken for a jump
_CREEPING = 0.02  # m/s
_CORNERS = 1.12  # √(1 + ¼) of its half width, at which a capsule takes in the box's corners


class Watched(Row):
    body: int
    own_centre: Vec3  # m, of a box round it, in its frame
    half: Vec3  # m
    centre: Vec3  # m, at the last look
    resting_centre: Vec3  # m: where that,
    resting_corner: Vec3  # and a corner of the box, have stayed
    resting: float  # for this many seconds
    parked: bool  # It is an obstacle on the map.


@inner
def _flat(v: Vec3) -> Vec3:
    return Vec3(v.x, v.y, 0.0)


@inner
def _add_mover(crowd: Crowd, watched: Watched, body: BodyRow, velocity: Vec3, x: Vec3, y: Vec3, z: Vec3) -> None:
    """`x`, `y` and `z` are the box's half axes."""
    longest = x if span(x) >= max(span(y), span(z)) else y if span(y) >= span(z) else z
    axis = _flat(longest) * (1.0 / max(span(longest), TINY))
    length = abs(along(axis, x)) + abs(along(axis, y)) + abs(along(axis, z))
    width = abs(turn(axis, x)) + abs(turn(axis, y)) + abs(turn(axis, z))
    arm, mover = axis * max(length - 0.5 * width, 0.0), crowd.movers.add()
    mover.start, mover.end = _flat(watched.centre) - arm, _flat(watched.centre) + arm
    mover.radius, mover.owner, swing = _CORNERS * width, watched.body, _flat(cross(body.spin, arm))
    is_still = span(velocity) + span(swing) < _CREEPING
    mover.start_velocity, mover.end_velocity = (ZERO, ZERO) if is_still else (velocity - swing, velocity + swing)


@entry
def watch_bodies(crowd: Crowd, bodies: Table[BodyRow], all_watched: Table[Watched], floor: Floor) -> None:
    """Replaces the crowd's movers."""
    crowd.movers.resize(0)
    for index in range(len(all_watched)):
        watched = all_watched[index]
        body = bodies[watched.body]
        axes, centre = transpose(body.rotation), body.position + body.rotation @ watched.own_centre
        x, y, z = axes.x * watched.half.x, axes.y * watched.half.y, axes.z * watched.half.z
        shift, swing = centre - watched.resting_centre, centre + x + y + z - watched.resting_corner
        watched.resting += crowd.dt
        if max(dot(shift, shift), dot(swing, swing)) > _SHIFTED**2:
            watched.resting_centre, watched.resting_corner = centre, centre + x + y + z
            watched.resting, watched.parked = 0.0, False
        velocity, watched.centre = at_most(_flat(centre - watched.centre) * (1.0 / crowd.dt), _FASTEST), centre
        if not watched.parked:
            above, tall = centre.z - height_at(floor, centre), abs(x.z) + abs(y.z) + abs(z.z)
            if above + tall > STEP and above - tall < HEADROOM:
                _add_mover(crowd, watched, body, velocity, x, y, z)
