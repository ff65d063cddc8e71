"""A load that has settled in a bay sleeps in the bay's frame. The link carries its mass, and takes the pushes on it.

It wakes as any sleeper does, and also when the bay tilts or jolts more than the load's contacts were sure to bear.
"""

from worksite.collision.tables import ASLEEP, STATIC, Bay, Space
from worksite.dynamics.contacts import friction_of, load_along_normals
from worksite.dynamics.tables import State
from worksite.geometry.mass import point_inertia
from worksite.geometry.rotations import rotate_tensor
from worksite.geometry.vectors import (
    NO_MATRIX,
    TINY,
    X_AXIS,
    Z_AXIS,
    ZERO,
    Mat3,
    Vec3,
    across,
    clamp,
    compose,
    dot,
    norm,
    transpose,
    unit,
    unrotate,
)
from worksite.kernel import NONE, inner
from worksite.model.tables import velocity_at

_SMOOTHING = 0.15  # s: a jolt that is briefer moves nothing far
_LEAST_CHANGE, _MOST_CHANGE = 0.03, 0.33  # rad of tilt, or that share of gravity, at which cargo wakes
_MOST_LEAN = 0.2  # rad of tilt alone. That lasts, and gives a heap time to slump, as a jolt does not.
_MOST_LIGHTENING = 0.5  # of its weight
_UPRIGHT = 0.7  # cosine of a bay's tilt, beyond which nothing sleeps in it


@inner
def is_in_bay(space: Space, bay: Bay, point: Vec3) -> bool:
    host = space.bodies[bay.body]
    at = unrotate(host.rotation, point - host.position)
    return bay.lower.x < at.x < bay.upper.x and bay.lower.y < at.y < bay.upper.y and bay.lower.z < at.z < bay.upper.z


@inner
def bay_holding(space: Space, index: int) -> int:
    """NONE also for a body of a group, which is jointed to others."""
    for number in range(len(space.bays)):
        if space.colliders[index].group == NONE and is_in_bay(space, space.bays[number], space.bodies[index].centre):
            return number
    return NONE


@inner
def pose_in_bay(state: State, index: int) -> tuple[Vec3, Mat3]:
    """A body's centre and rotation: in its bay's frame, or the world's if it is in none."""
    body, bay = state.skeleton.bodies[index], state.space.colliders[index].bay
    if bay == NONE:
        return body.centre, body.rotation
    host = state.skeleton.bodies[state.space.bays[bay].body]
    return unrotate(host.rotation, body.centre - host.position), compose(transpose(host.rotation), body.rotation)


@inner
def may_sleep_there(state: State, index: int) -> bool:
    """Not while it touches something that is fixed in another frame than its own."""
    space, bay = state.space, state.space.colliders[index].bay
    for place in range(len(space.pairs)):
        pair = space.pairs[place]
        other = space.colliders[pair.body_a + pair.body_b - index if index in (pair.body_a, pair.body_b) else index]
        if (other.state == STATIC or other.state == ASLEEP) and (other.bay if other.is_cargo else NONE) != bay:
            return False
    return bay == NONE or space.bays[bay].support.z > _UPRIGHT * norm(state.skeleton.gravity)


@inner
def _long_axis(state: State, index: int) -> Vec3:
    """Of cargo, in its bay's frame."""
    root = state.space.volumes[state.space.colliders[index].first]
    return unit(state.activities[index].rest_rotation @ root.own_span, X_AXIS)


@inner
def _note_footing(state: State, index: int, up: Vec3) -> None:
    """A log in a hollow stays until the tilt is that of the hollow's sides, and one on a flat rolls almost at once."""
    space, activity, friction = state.space, state.activities[index], 1.0
    sideways = upwards = 0.0
    for place in range(len(space.pairs)):
        pair = space.pairs[place]
        load = load_along_normals(state, place) if index in (pair.body_a, pair.body_b) else ZERO
        if norm(load) > 0.0:
            sideways += norm(across(load, up))
            upwards += max(dot(load, up) * (1.0 if index == pair.body_a else -1.0), 0.0)
            friction = min(friction, friction_of(space.volumes[pair.volume_a], space.volumes[pair.volume_b]))
    incline = abs(dot(unit(activity.rest_support, Z_AXIS), _long_axis(state, index)))
    activity.rolling_change = clamp(sideways / max(upwards, TINY), _LEAST_CHANGE, _MOST_CHANGE)
    activity.sliding_change = clamp(friction - incline, _LEAST_CHANGE, _MOST_CHANGE)


@inner
def _lend_mass(state: State, index: int, sign: float) -> None:
    body, activity, bay = (
        state.skeleton.bodies[index],
        state.activities[index],
        state.space.bays[state.space.colliders[index].bay],
    )
    host = state.skeleton.bodies[bay.body]
    link, arm = state.skeleton.links[host.link], activity.rest_centre - host.own_centre
    inertia = rotate_tensor(activity.rest_rotation, body.own_inertia) + point_inertia(body.mass, arm)
    bay.cargo += int(sign)
    link.cargo_mass, link.cargo_moment = link.cargo_mass + sign * body.mass, link.cargo_moment + arm * sign * body.mass
    link.cargo_inertia = link.cargo_inertia + inertia if sign > 0.0 else link.cargo_inertia - inertia
    if bay.cargo == 0:
        link.cargo_mass, link.cargo_moment, link.cargo_inertia = 0.0, ZERO, NO_MATRIX


@inner
def _follow_bay(state: State, index: int) -> None:
    body, activity = state.skeleton.bodies[index], state.activities[index]
    host = state.skeleton.bodies[state.space.bays[state.space.colliders[index].bay].body]
    body.centre = host.position + host.rotation @ activity.rest_centre
    body.rotation = compose(host.rotation, activity.rest_rotation)
    body.position = body.centre - body.rotation @ body.own_centre
    body.velocity, body.spin = velocity_at(host, body.centre), host.spin


@inner
def stow(state: State, index: int) -> None:
    """A body that has just fallen asleep in a bay. It no longer meets the links that carry it."""
    space, collider, activity = state.space, state.space.colliders[index], state.activities[index]
    bay = space.bays[collider.bay]
    activity.rest_centre, activity.rest_rotation = pose_in_bay(state, index)
    activity.rest_support, collider.is_cargo, collider.group = bay.support, True, space.colliders[bay.body].group
    _note_footing(state, index, space.bodies[bay.body].rotation @ unit(bay.support, Z_AXIS))
    _lend_mass(state, index, 1.0)
    _follow_bay(state, index)


@inner
def unstow(state: State, index: int) -> None:
    _lend_mass(state, index, -1.0)
    state.space.colliders[index].is_cargo, state.space.colliders[index].group = False, NONE


@inner
def is_unsettled(state: State, index: int) -> bool:
    activity, bay = state.activities[index], state.space.bays[state.space.colliders[index].bay]
    weight, axis = norm(activity.rest_support), _long_axis(state, index)
    change, up = (bay.support - activity.rest_support) * (1.0 / weight), activity.rest_support * (1.0 / weight)
    level = across(change, up)
    lean = across(unrotate(state.space.bodies[bay.body].rotation, state.skeleton.gravity), up)
    is_tilted = norm(across(level, axis)) > activity.rolling_change or abs(dot(level, axis)) > activity.sliding_change
    return is_tilted or dot(change, up) < -_MOST_LIGHTENING or min(norm(level), norm(lean) / weight) > _MOST_LEAN


@inner
def carry_cargo(state: State) -> None:
    """Once the chains have moved."""
    space = state.space
    for number in range(len(space.bays)):
        bay = space.bays[number]
        host = space.bodies[bay.body]
        velocity = velocity_at(host, host.position + host.rotation @ ((bay.lower + bay.upper) * 0.5))
        support = unrotate(host.rotation, (velocity - bay.velocity) * (1.0 / state.dt) - state.skeleton.gravity)
        bay.velocity, bay.support = velocity, bay.support + (support - bay.support) * min(1.0, state.dt / _SMOOTHING)
    for place in range(len(space.listed)):
        if space.colliders[space.listed[place]].is_cargo:
            _follow_bay(state, space.listed[place])
