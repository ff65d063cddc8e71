"""The jaws: what is between them, and the grip that draws the head to it.

The grip is a spring joint. It holds a rooted tree until the felling cut, and draws a lying stem in until the jaws have
shut on it.
"""

import math

from worksite.collision.bounds import find_bodies_near
from worksite.collision.loads import normal_load
from worksite.forest.tables import body_beside, diameter_at, stem_in
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Mat3, Vec3, across, clamp, cross, dot, norm, unit, unrotate
from worksite.kernel import NONE, entry, inner
from worksite.machines.harvester_head.tables import LOST, SHUT, HeadRow, report

GRIP_STRETCH = 0.05  # m, at the full force
GRIP_LEVER = 0.25  # m: the largest aligning torque over the largest force
ARRIVED = 0.02  # rad from the jaws' target
_ALIGNMENT = math.cos(0.4)  # a stem more askew than this does not enter
_OPEN_AT_WIDEST = 0.85  # of the jaws' travel, when they touch the thickest stem
_SIDE_ROOM = 0.08  # m by which a stem of any size may be off centre
_FACE_GIVE = 0.1  # m by which a soft stem may seem to be inside the face
_SEATED, _DRAWING_TIME = 0.1, 0.5  # m from its seat at which a loose stem is held; and s after which it is anyway
_STRENGTH = 2.0  # times the grip's force along a stem, with which a jaw can press on anything else
_RELIEF = 1.5  # times the force that stalls a jaw, above which it gives way


@inner
def opening_for(head: HeadRow, diameter: float) -> float:
    return _OPEN_AT_WIDEST * (diameter + head.packed) / head.figures.max_diameter


@inner
def send_jaws(head: HeadRow, opening: float) -> None:
    head.aim = opening
    for index in range(len(head.jaws)):
        link = head.state.skeleton.links[head.jaws[index]]
        link.target = link.lower + opening * (link.upper - link.lower)


@inner
def _relieve_jaw(head: HeadRow, index: int) -> None:
    """A jaw is kinematic, and would crush whatever it meets. So it stalls against a great load, and then gives way."""
    space, link = head.state.space, head.state.skeleton.links[index]
    force, moment = normal_load(space, link.body, space.bodies[link.body].position)
    load, link.seeks_target = norm(force) / (_STRENGTH * head.figures.grip_force), True
    if load > 1.0:
        torque = dot(moment, space.bodies[link.body].rotation @ link.axis)
        link.seeks_target = torque * (link.target - link.q) > 0.0
        link.speed = math.copysign(link.top_speed * clamp(load / _RELIEF - 1.0, 0.0, 1.0), torque)


@inner
def work_jaws(head: HeadRow) -> None:
    if head.grip != head.was_gripping:
        head.was_gripping = head.grip
        send_jaws(head, 0.0 if head.grip else 1.0)
    for index in range(len(head.jaws)):
        _relieve_jaw(head, head.jaws[index])


@inner
def way_of(head: HeadRow, number: int) -> float:
    """A tree enters butt first, and a log either way."""
    stem, bodies = head.woods.stems[number], head.state.skeleton.bodies
    is_reversed = dot(bodies[stem.body].rotation @ Z_AXIS, bodies[head.body].rotation @ Z_AXIS) < 0.0
    return -1.0 if is_reversed and stem.tree != number else 1.0


@inner
def locate(head: HeadRow, number: int, level: float) -> tuple[Vec3, float]:
    """Where a stem's axis crosses a level of the head, in the head's frame, and the height on the stem there.

    The height is NaN for a stem that is too far askew to enter.
    """
    bodies = head.state.skeleton.bodies
    body, own = bodies[body_beside(head.woods, number, bodies[head.body].position)], bodies[head.body]
    origin, axis = unrotate(own.rotation, body.position - own.position), unrotate(own.rotation, body.rotation @ Z_AXIS)
    if axis.z * way_of(head, number) < _ALIGNMENT:
        return origin, math.nan
    height = (level - origin.z) / axis.z
    return origin + axis * height, height


@entry
def height_at_level(head: HeadRow, number: int, level: float) -> float:
    """The second half of `locate`, for Python."""
    return locate(head, number, level)[1]


@entry
def misfit(head: HeadRow, number: int) -> float:
    """How far a stem is from its seat, m. Infinite if it is not between the jaws."""
    figures, stem, (place, height) = head.figures, head.woods.stems[number], locate(head, number, 0.0)
    if not stem.butt < height < stem.top or head.woods.stems[stem.tree].profile == NONE:
        return math.inf
    diameter = diameter_at(head.woods, stem, height)
    gap, aside = place.x - diameter / 2 - figures.face - head.packed, abs(place.y)
    fits = diameter + head.packed <= figures.max_diameter and head.opening >= opening_for(head, diameter)
    is_inside = -_FACE_GIVE <= gap <= figures.jaw_depth and aside <= (figures.max_diameter - diameter) / 2 + _SIDE_ROOM
    return math.hypot(gap, aside) if fits and is_inside else math.inf


@inner
def find_stem(head: HeadRow) -> int:
    """The best seated of the stems between the jaws that nobody holds, or NONE."""
    space, figures = head.state.space, head.figures
    around = Vec3(1.0, 1.0, 1.0) * (figures.face + figures.jaw_depth + figures.max_diameter)
    find_bodies_near(space, space.bodies[head.body].position - around, space.bodies[head.body].position + around)
    best, least = NONE, math.inf
    for place in range(len(space.neighbours)):
        number = stem_in(head.woods, space.neighbours[place])
        if number != NONE and head.woods.stems[number].owner == NONE and misfit(head, number) < least:
            best, least = number, misfit(head, number)
    return best


@inner
def seat_grip(head: HeadRow, height: float) -> None:
    """Grip the stem at a height. It turns about its own axis against friction alone."""
    joint, stem, bodies = head.state.joints[head.joint], head.woods.stems[head.stem], head.state.skeleton.bodies
    joint.anchor_a = (
        Vec3(head.figures.face + head.packed + diameter_at(head.woods, stem, height) / 2, 0.0, 0.0) + head.bend
    )
    joint.anchor_b, along = Z_AXIS * height, Z_AXIS * head.way
    facing = unit(across(unrotate(bodies[stem.body].rotation, bodies[head.body].rotation @ X_AXIS), Z_AXIS), X_AXIS)
    joint.axes_b = Mat3(facing, cross(along, facing), along)


@inner
def tighten_grip(head: HeadRow) -> None:
    """As the jaws shut. The stem slides along them if it is pulled hard, or if the rollers run."""
    joint, stem, (place, height) = (
        head.state.joints[head.joint],
        head.woods.stems[head.stem],
        locate(head, head.stem, 0.0),
    )
    if not stem.butt < height < stem.top:
        report(head, LOST, head.stem)
        return
    slack = GRIP_STRETCH if head.feed == 0.0 else 0.0
    seat_grip(head, clamp(joint.anchor_b.z, height - slack, height + slack))
    joint.max_force = head.figures.grip_force * clamp((1.0 - head.opening) / (1.0 - head.aim), 0.0, 1.0) ** 2
    joint.max_torque = joint.max_force * GRIP_LEVER
    if head.has_arrived and not stem.is_rooted:
        head.drawing_time += head.state.dt
        if norm(across(place - joint.anchor_a, Z_AXIS)) < _SEATED or head.drawing_time > _DRAWING_TIME:
            report(head, SHUT, head.stem)
