"""The kernels of bending: one sets each hinge's spring, and the other reports what calls for other bodies."""

import math

from worksite.collision.tables import AWAKE, STATIC, Pair
from worksite.dynamics.events import emit
from worksite.dynamics.tables import SpringJoint
from worksite.forest.snags import sense_snags
from worksite.forest.tables import (
    FREED,
    OVERLOADED,
    PUSHED,
    STILL,
    STRAIGHTENED,
    Hinge,
    StemRow,
    Woods,
    sag_below,
    stem_in,
)
from worksite.geometry.vectors import Z_AXIS, ZERO, across, clamp, cross, dot, norm
from worksite.kernel import NONE, entry, inner
from worksite.model.tables import velocity_at

FIRST_OF_TOP = 2  # A break at this section or above takes the top off, and one below it fells the tree.
_DAMPING_RATIO = 0.08  # of the slowest sway
_SWAY_FACTOR = 2.2  # a tree's squared frequency times its sag, over gravity
_GRIP_MARGIN, _STRAIGHTENING = 0.3, 1.2  # m before a grip at which a hinge is straight, and m over which it becomes so
_STRAIGHTENING_TIME = 0.2  # s, at least
_STIFFEST = 1e8  # N·m/rad
_STRAIGHT = 0.004  # rad
_YIELD = 0.15  # rad through which wood or roots give at their full moment, before they fail
_FOLDED, _STOP, _SQUARE = 1.1, 0.1, 1.4  # rad: where a hinge's stop begins, its softness, and the most that is measured
_NOTICED, _RESTING = 0.05, 0.02  # m at the top: the give that sets a tree bending, and the sway that counts as none
_RESTING_TIME = 0.5  # s


@inner
def _angle_of(woods: Woods, joint: SpringJoint) -> float:
    """rad from where its spring is slack."""
    bodies = woods.state.skeleton.bodies
    upper = bodies[joint.body_a].rotation @ Z_AXIS
    lower = joint.axes_b.z if joint.body_b == NONE else bodies[joint.body_b].rotation @ joint.axes_b.z
    return math.atan2(norm(cross(upper, lower)), dot(upper, lower))


@inner
def strength_of(hinge: Hinge, stem: StemRow) -> float:
    """N·m at which it yields. One in a grip does not, nor does the butt of a felled tree."""
    if hinge.slack < 1.0 or not (stem.is_rooted or hinge.section >= FIRST_OF_TOP):
        return math.inf
    return min(hinge.strength, stem.strength) if hinge.section == 0 else hinge.strength


@inner
def _set_spring(woods: Woods, hinge: Hinge, damping_time: float, strength: float) -> None:
    """A spring joint measures the sine of its angle, which this makes up for."""
    joint, angle = woods.state.joints[hinge.joint], clamp(hinge.angle, _STRAIGHT, _SQUARE)
    stop = 1.0 + (max(angle - _FOLDED, 0.0) / _STOP) ** 2
    joint.turning_stiffness = hinge.stiffness * stop * 2.0 * angle / math.sin(2.0 * angle)
    joint.turning_damping = hinge.stiffness * stop * damping_time / math.cos(angle) ** 2
    joint.max_torque = strength / math.cos(angle)


@inner
def _slacken(hinge: Hinge, stem: StemRow, dt: float) -> None:
    is_clear = stem.held_to == 0.0 or hinge.section == 0
    wanted = 1.0 if is_clear else clamp((hinge.height - stem.held_to - _GRIP_MARGIN) / _STRAIGHTENING, 0.0, 1.0)
    hinge.slack = clamp(wanted, hinge.slack - dt / _STRAIGHTENING_TIME, hinge.slack + dt / _STRAIGHTENING_TIME)


@inner
def _sway_time(woods: Woods, stem: StemRow, clamp_height: float) -> float:
    """s for a radian of the slowest sway of what is above a height."""
    sag = sag_below(woods, stem, stem.top) - sag_below(woods, stem, clamp_height)
    return math.sqrt(max(sag, 0.0) / _SWAY_FACTOR)


@entry
def tune_hinges(woods: Woods) -> None:
    """Wood in a grip does not bend. A hinge that nears one stiffens, and hands its share of the sag to the next."""
    number, shared, damping_time, dt = NONE, 0.0, 0.0, woods.state.step_length
    for index in range(len(woods.hinges)):
        hinge = woods.hinges[index]
        stem = woods.stems[hinge.stem]
        if hinge.stem != number:
            start = 0.0 if stem.is_rooted else max(stem.butt, stem.held_to)
            number, shared = hinge.stem, sag_below(woods, stem, start)
            damping_time = max(2.0 * _DAMPING_RATIO * _sway_time(woods, stem, start) - dt, 0.0)
        _slacken(hinge, stem, dt)
        share = max(hinge.sag - shared, 0.0) * hinge.slack**2
        shared, hinge.stiffness = shared + share, hinge.lever / max(share, hinge.lever / _STIFFEST)
        _set_spring(woods, hinge, damping_time, strength_of(hinge, stem))


@inner
def _feel_push(woods: Woods, pair: Pair, body: int) -> None:
    number, space = stem_in(woods, body), woods.state.space
    if number == NONE or not woods.stems[number].is_rooted:
        return
    stem, push = woods.stems[number], ZERO
    for place in range(pair.first, pair.first + pair.count):
        push += space.points[place].normal * space.points[place].impulse
    stem.is_touched |= dot(push, push) > 0.0
    height = space.points[pair.first].position.z - space.bodies[stem.body].position.z
    moment = norm(across(push, Z_AXIS)) / space.dt * height
    if moment * height * stem.give > _NOTICED or 2.0 * moment > stem.strength:
        if space.colliders[body].state == STATIC:
            emit(woods.state, woods.plugin, PUSHED, number, 0)
        stem.resting_time = 0.0


@inner
def _watch_top(woods: Woods, hinge: Hinge, stem: StemRow) -> None:
    bodies = woods.state.skeleton.bodies
    top = bodies[hinge.body].position + bodies[hinge.body].rotation @ (Z_AXIS * stem.top)
    swing = norm(velocity_at(bodies[hinge.body], top)) * _sway_time(woods, stem, 0.0)
    is_resting = math.hypot(norm(across(top - bodies[stem.body].position, Z_AXIS)), swing) < _RESTING
    stem.resting_time = stem.resting_time + woods.state.dt if is_resting and stem.owner == NONE else 0.0
    is_asleep = woods.state.space.colliders[hinge.body].state != AWAKE
    if stem.resting_time > (0.0 if is_asleep else _RESTING_TIME):
        emit(woods.state, woods.plugin, STILL, hinge.stem, 0)
    if not (stem.is_touched or is_resting):  # It would else fall asleep where a slow sway turns.
        woods.state.activities[hinge.body].rest_time = 0.0
    stem.is_touched = False


@inner
def _watch_hinge(woods: Woods, hinge: Hinge, is_top: bool) -> None:
    stem = woods.stems[hinge.stem]
    hinge.angle = _angle_of(woods, woods.state.joints[hinge.joint])
    if hinge.slack == 0.0 and hinge.angle < _STRAIGHT and woods.state.joints[hinge.joint].body_b == stem.body:
        emit(woods.state, woods.plugin, STRAIGHTENED, hinge.stem, hinge.section)
    strength = strength_of(hinge, stem)
    if strength < math.inf and hinge.angle > min(strength / hinge.stiffness + _YIELD, _SQUARE):
        emit(woods.state, woods.plugin, OVERLOADED, hinge.stem, hinge.section)
    if is_top and stem.is_rooted:
        _watch_top(woods, hinge, stem)


@entry
def sense_bending(woods: Woods) -> None:
    space, hinges = woods.state.space, woods.hinges
    for index in range(len(space.pairs)):
        _feel_push(woods, space.pairs[index], space.pairs[index].body_a)
        _feel_push(woods, space.pairs[index], space.pairs[index].body_b)
    for index in range(len(hinges)):
        _watch_hinge(woods, hinges[index], index + 1 == len(hinges) or hinges[index + 1].stem != hinges[index].stem)
    sense_snags(woods)


@inner
def is_clear_of_grip(stem: StemRow, height: float) -> bool:
    return height > max(stem.held_to, stem.butt) + _GRIP_MARGIN + _STRAIGHTENING / 2


@inner
def hold_stem(woods: Woods, number: int, height: float) -> None:
    """Its owner tells this at each step: up to which height it keeps the stem straight."""
    stem = woods.stems[number]
    stem.held_to = height
    if is_clear_of_grip(stem, stem.spare_hinge):
        emit(woods.state, woods.plugin, FREED, number, 0)
