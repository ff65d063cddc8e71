"""Puts a person's links where their feet and hands need them."""

import math

from worksite.geometry.rotations import rotation_about
from worksite.geometry.vectors import Y_AXIS, Z_AXIS, Mat3, Vec3, clamp, compose, cross, norm, transpose, unit
from worksite.kernel import Row, Table, entry, inner
from worksite.model.tables import BodyRow
from worksite.navigation.plane import along, facing, left_of, span
from worksite.people.floor import Floor, height_at
from worksite.people.gait import TOE, Foot, Gait, foot_rotation, plant_feet, step_feet
from worksite.people.tables import ABSENT, Agent, Crowd

LINKS = (
    *("pelvis", "torso", "head"),
    *(f"{side}_{link}" for side in ("left", "right") for link in ("thigh", "shin", "foot")),
    *(f"{side}_{link}" for side in ("left", "right") for link in ("upper_arm", "forearm", "hand")),
)
_COUNT, _LEGS, _ARMS = len(LINKS), 3, 9
_STRAIGHT = 0.995  # of a limb's length, which it never exceeds
_CROUCH = 0.05  # m, in running
_RISING = 0.5  # m/s at which the hips may come up
_SWING_SLACK = 0.8  # m by which a foot at the start of its swing may be out of reach
_WALKING_LEAN, _RUNNING_LEAN, _REACHING_LEAN = 0.03, 0.14, 0.2  # rad for each m/s, and rad
_TWIST = 0.16  # rad of the shoulders, for each metre between the feet
_WALKING_SWING, _RUNNING_SWING = 0.3, 0.15  # of a hand, over the distance between the feet
_HANGING, _PUMPING = Vec3(0.02, 0.045, -0.61), Vec3(0.14, 0.0, -0.3)  # m: the left hand, from its shoulder
_ON_LOAD = Vec3(0.32, -0.03, 0.05)
_ELBOW = Vec3(-1.0, 0.25, -0.6)  # where the left one points
_FOLDED = 0.3  # of its upper link, the least that a limb spans
_DEEPEST_LUNGE = 0.5  # of a leg, the least height of the hip over a planted ankle


class Proportions(Row):
    """m, from the machine file: where the left side's joints are in their parents' frames."""

    hip: Vec3
    waist: Vec3
    neck: Vec3
    shoulder: Vec3
    thigh: float
    shin: float
    upper_arm: float
    forearm: float


class Characters(Row):
    """The animated bodies of a crowd's agents."""

    proportions: Proportions
    floor: Floor
    bodies: Table[BodyRow]
    gaits: Table[Gait]  # one for each agent,
    feet: Table[Foot]  # two,
    links: Table[int]  # and a body for each of LINKS


@inner
def _put(characters: Characters, link: int, position: Vec3, rotation: Mat3) -> None:
    body = characters.bodies[characters.links[link]]
    body.position, body.centre, body.rotation = position, position, rotation


@inner
def _mirrored(v: Vec3, side: int) -> Vec3:
    return Vec3(v.x, v.y * (1 - 2 * side), v.z)


@inner
def _hanging(up: Vec3, hinge: Vec3) -> Mat3:
    return transpose(Mat3(cross(hinge, up), hinge, up))


@inner
def _bend_limb(
    characters: Characters, link: int, root: Vec3, end: Vec3, upper: float, lower: float, pole: Vec3, sense: float
) -> Vec3:
    """Two-bone inverse kinematics, with the knee (sense 1) or elbow (−1) towards `pole`. Returns the end's place."""
    up, reach = unit(root - end, Z_AXIS), clamp(norm(root - end), _FOLDED * upper, _STRAIGHT * (upper + lower))
    hinge = unit(cross(up, pole), Y_AXIS)
    down = (reach * reach + upper * upper - lower * lower) / (2.0 * reach)
    joint, end = root - up * down + cross(hinge, up) * math.sqrt(upper * upper - down * down), root - up * reach
    _put(characters, link, root, _hanging((root - joint) * (1.0 / upper), hinge * sense))
    _put(characters, link + 1, joint, _hanging((joint - end) * (1.0 / lower), hinge * sense))
    return end


@inner
def _ankle(foot: Foot, scale: float) -> Vec3:
    return foot.toe - foot_rotation(foot) @ (TOE * scale)


@inner
def _hips_height(characters: Characters, index: int, agent: Agent, turn: Mat3, dt: float) -> float:
    """As high as both legs allow."""
    proportions, gait = characters.proportions, characters.gaits[index]
    leg = _STRAIGHT * (proportions.thigh + proportions.shin) * gait.scale
    upright = height_at(characters.floor, agent.position) + leg - (TOE.z + _CROUCH * gait.running) * gait.scale
    height = min(upright, gait.hips + _RISING * dt * (1.0 + span(agent.velocity)))
    for side in range(2):
        foot = characters.feet[2 * index + side]
        ankle = _ankle(foot, gait.scale)
        apart = span(agent.position + turn @ _mirrored(proportions.hip, side) * gait.scale - ankle)
        above = math.sqrt(max(leg * leg - apart * apart, (_DEEPEST_LUNGE * leg) ** 2))
        height = min(height, ankle.z + above + _SWING_SLACK * (1.0 - foot.swing_phase))
    return height


@inner
def _pose_leg(characters: Characters, index: int, side: int, pelvis: Vec3, turn: Mat3) -> None:
    proportions, scale, foot = characters.proportions, characters.gaits[index].scale, characters.feet[2 * index + side]
    link, hip = _COUNT * index + _LEGS + 3 * side, pelvis + turn @ _mirrored(proportions.hip, side) * scale
    pole = transpose(turn).x + facing(foot.yaw)
    ankle = _bend_limb(
        characters, link, hip, _ankle(foot, scale), proportions.thigh * scale, proportions.shin * scale, pole, 1.0
    )
    _put(characters, link + 2, ankle, foot_rotation(foot))


@inner
def _pose_arm(characters: Characters, index: int, side: int, waist: Vec3, chest: Mat3, forward: Vec3) -> None:
    """`forward` is the left hand's swing."""
    proportions, gait, link = characters.proportions, characters.gaits[index], _COUNT * index + _ARMS + 3 * side
    shoulder, scale = waist + chest @ _mirrored(proportions.shoulder, side) * gait.scale, gait.scale
    rest = _HANGING + (_PUMPING - _HANGING) * gait.running
    hand = shoulder + chest @ _mirrored(rest, side) * scale + forward * (1.0 - 2 * side)
    if side == 1:
        hand = shoulder + chest @ _ON_LOAD * scale if gait.has_load else hand
        hand += (gait.grasp - hand) * (0.5 - 0.5 * math.cos(math.pi * gait.reaching))
    pole = chest @ _mirrored(_ELBOW, side)
    hand = _bend_limb(
        characters, link, shoulder, hand, proportions.upper_arm * scale, proportions.forearm * scale, pole, -1.0
    )
    _put(characters, link + 2, hand, characters.bodies[characters.links[link + 1]].rotation)


@inner
def _pose(characters: Characters, index: int, agent: Agent, dt: float) -> None:
    proportions, gait, first = characters.proportions, characters.gaits[index], _COUNT * index
    turn, ahead = rotation_about(Z_AXIS, agent.heading), facing(agent.heading)
    gait.hips = _hips_height(characters, index, agent, turn, dt)
    pelvis, free = agent.position + Z_AXIS * gait.hips, 0.0 if gait.has_load else 1.0
    apart = along(characters.feet[2 * index + 1].toe - characters.feet[2 * index].toe, ahead)
    lean = _WALKING_LEAN * along(agent.velocity, ahead) + _RUNNING_LEAN * gait.running
    lean, twist = free * lean + _REACHING_LEAN * gait.reaching, free * _TWIST * apart * (1.0 - gait.reaching)
    chest = compose(rotation_about(left_of(ahead), lean), rotation_about(Z_AXIS, agent.heading - twist))
    waist = pelvis + turn @ proportions.waist * gait.scale
    _put(characters, first, pelvis, turn)
    _put(characters, first + 1, waist, chest)
    _put(
        characters,
        first + 2,
        waist + chest @ proportions.neck * gait.scale,
        compose(chest, rotation_about(Z_AXIS, twist)),
    )
    hands_apart = apart * (_WALKING_SWING + (_RUNNING_SWING - _WALKING_SWING) * gait.running)
    for side in range(2):
        _pose_leg(characters, index, side, pelvis, turn)
        _pose_arm(characters, index, side, waist, chest, ahead * hands_apart)


@entry
def pose_people(characters: Characters, crowd: Crowd, afresh: bool) -> None:
    for index in range(len(crowd.agents)):
        agent = crowd.agents[index]
        if agent.mode != ABSENT:
            if afresh:
                plant_feet(agent, characters.gaits[index], characters.feet, 2 * index, characters.floor)
            else:
                step_feet(agent, characters.gaits[index], characters.feet, 2 * index, characters.floor, crowd.dt)
            _pose(characters, index, agent, crowd.dt)
