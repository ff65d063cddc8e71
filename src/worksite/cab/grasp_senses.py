"""What a program needs to know to load logs, as one array, read in compiled code. docs/learning.md lists the numbers.

Places are from the foot of the crane's pillar, with x ahead along the bunk, y to its left and z straight up.
"""

import numpy as np

from worksite.dynamics.tables import State
from worksite.forest.lengths import LEAST_LOG
from worksite.forest.tables import Woods, ground_height
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Vec3, across, dot, norm, unit, unrotate
from worksite.kernel import NONE, Row, Table, entry, inner
from worksite.machines.crane import CraneRow
from worksite.machines.grapple import GrappleRow
from worksite.machines.vehicle import Vehicle
from worksite.model.tables import BodyRow
from worksite.units import KILO

GRASP_ACTIONS = ("slew", "lift", "reach", "rotator", "grapple")
TIP, GRAPPLE, VELOCITY = slice(9, 12), slice(12, 15), slice(15, 18)
FACING, SPIN, OPENING, OPENING_SPEED, PUSH, CLEARANCE = slice(18, 20), 20, 21, 22, 23, 24
BUNK, VALVES, MACHINE_NUMBERS = slice(25, 28), slice(30, 35), 35
MIDDLE, AXIS = slice(0, 3), slice(3, 6)  # of each log
LENGTH, DIAMETER, HELD, IN_BUNK, LOG_NUMBERS = range(9, 14)

_STILL, _NOT_TURNING = 0.05, 0.2  # m/s and rad/s
_ALONG = 0.8  # cosine between a log and the bunk, below which it lies across the stakes
_TOUCHING = -0.002  # m of overlap
_LAST = 1000.0  # m further than any log that is yet to be loaded


class GraspRow(Row):
    state: State
    woods: Woods
    crane: CraneRow
    grapple: GrappleRow
    bunk: int  # the body
    bunk_lower: Vec3  # m, in its frame: the space between the stakes
    bunk_upper: Vec3
    bunk_middle: Vec3  # of its floor, where the grapple works
    first_log: int  # stem
    most_logs: int

    origin: Vec3  # of the frame in which it sees,
    ahead: Vec3  # and that frame's x axis
    numbers: Table[float]
    logs: Table[int]  # the stems that it shows: the held first, then the nearest, and the loaded last
    lying: int  # logs that lie at rest in the bunk, released
    way_to_go: float  # m from the grapple to the first log, and from each log to the bunk


@inner
def _turned(grasp: GraspRow, v: Vec3) -> Vec3:
    return Vec3(dot(v, grasp.ahead), v.y * grasp.ahead.x - v.x * grasp.ahead.y, v.z)


@inner
def _add(grasp: GraspRow, v: Vec3) -> None:
    grasp.numbers.append(v.x)
    grasp.numbers.append(v.y)
    grasp.numbers.append(v.z)


@inner
def _joint(grasp: GraspRow, link: int) -> tuple[float, float]:
    links = grasp.state.skeleton.links
    return (0.0, 0.0) if link == NONE else (links[link].q, links[link].qd)


@inner
def _read_crane(grasp: GraspRow) -> None:
    own, skeleton = grasp.crane.links, grasp.state.skeleton
    slew, boom, outer = _joint(grasp, own.slew), _joint(grasp, own.boom), _joint(grasp, own.outer_boom)
    telescope = _joint(grasp, own.telescope)
    _add(grasp, Vec3(slew[0], boom[0], outer[0]))
    _add(grasp, Vec3(telescope[0], slew[1], boom[1]))
    _add(grasp, Vec3(outer[1], telescope[1], _joint(grasp, own.rotator)[1]))
    _add(grasp, _turned(grasp, skeleton.bodies[skeleton.links[own.tip].body].position - grasp.origin))


@inner
def _read_grapple(grasp: GraspRow) -> None:
    skeleton = grasp.state.skeleton
    body, tong = skeleton.bodies[grasp.grapple.body], skeleton.links[grasp.grapple.tong]
    facing, span = _turned(grasp, body.rotation @ X_AXIS), tong.upper - tong.lower
    _add(grasp, _turned(grasp, body.position - grasp.origin))
    _add(grasp, _turned(grasp, body.velocity))
    _add(grasp, Vec3(facing.x, facing.y, body.spin.z))
    _add(grasp, Vec3((tong.q - tong.lower) / span, tong.qd / span, grasp.grapple.force.z / KILO))
    grasp.numbers.append(body.position.z - ground_height(grasp.woods, body.position.x, body.position.y))


@inner
def _floor(grasp: GraspRow) -> Vec3:
    bunk = grasp.state.skeleton.bodies[grasp.bunk]
    return bunk.position + bunk.rotation @ grasp.bunk_middle


@inner
def _read_bunk_and_valves(grasp: GraspRow) -> None:
    valves, up = grasp.crane.valves, _turned(grasp, grasp.state.skeleton.bodies[grasp.bunk].rotation @ Z_AXIS)
    _add(grasp, _turned(grasp, _floor(grasp) - grasp.origin))
    _add(grasp, Vec3(up.x, up.y, valves.slew))
    _add(grasp, Vec3(valves.lift, valves.reach, valves.rotator))
    grasp.numbers.append(grasp.grapple.valve)


@inner
def _body_of(grasp: GraspRow, log: int) -> BodyRow:
    return grasp.state.skeleton.bodies[grasp.woods.stems[log].body]


@inner
def _middle_of(grasp: GraspRow, log: int) -> Vec3:
    stem, body = grasp.woods.stems[log], _body_of(grasp, log)
    return body.position + body.rotation @ (Z_AXIS * (0.5 * (stem.butt + stem.top)))


@inner
def _is_held(grasp: GraspRow, log: int) -> bool:
    count = 0
    for index in range(len(grasp.grapple.held)):
        count += grasp.grapple.held[index] == log
    return count > 0


@inner
def _is_in_bunk(grasp: GraspRow, log: int) -> bool:
    bunk, lower, upper = grasp.state.skeleton.bodies[grasp.bunk], grasp.bunk_lower, grasp.bunk_upper
    at = unrotate(bunk.rotation, _middle_of(grasp, log) - bunk.position)
    is_along = abs(dot(_body_of(grasp, log).rotation @ Z_AXIS, bunk.rotation @ X_AXIS)) > _ALONG
    return is_along and lower.x < at.x < upper.x and lower.y < at.y < upper.y and lower.z < at.z < upper.z


@inner
def _is_touched(grasp: GraspRow, body: int) -> bool:
    """By the grapple."""
    space, own, count = grasp.state.space, grasp.grapple.bodies, 0
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        other = pair.body_b if pair.body_a == body else pair.body_a if pair.body_b == body else NONE
        for place in range(len(own) if other != NONE else 0):
            for point in range(pair.first, pair.first + (pair.count if own[place] == other else 0)):
                count += space.points[point].depth > _TOUCHING
    return count > 0


@inner
def _remoteness(grasp: GraspRow, log: int) -> float:
    distance = norm(_middle_of(grasp, log) - grasp.state.skeleton.bodies[grasp.grapple.body].position)
    return distance + _LAST * (-1.0 if _is_held(grasp, log) else 1.0 if _is_in_bunk(grasp, log) else 0.0)


@inner
def _rank(grasp: GraspRow, log: int) -> None:
    """Put it among the nearest, if it is one."""
    logs, remoteness = grasp.logs, _remoteness(grasp, log)
    logs.append(log)
    place = len(logs) - 1
    while place > 0 and _remoteness(grasp, logs[place - 1]) > remoteness:
        logs[place], logs[place - 1], place = logs[place - 1], log, place - 1
    logs.resize(min(len(logs), grasp.most_logs))


@inner
def _survey_logs(grasp: GraspRow) -> None:
    grasp.logs.resize(0)
    grasp.lying, grasp.way_to_go = 0, 0.0
    for log in range(grasp.first_log, len(grasp.woods.stems)):
        stem = grasp.woods.stems[log]
        if stem.body != NONE and stem.top - stem.butt >= LEAST_LOG:
            body, is_in_bunk = _body_of(grasp, log), _is_in_bunk(grasp, log)
            is_still = norm(body.velocity) < _STILL and norm(body.spin) < _NOT_TURNING
            grasp.lying += is_in_bunk and is_still and not (_is_held(grasp, log) or _is_touched(grasp, stem.body))
            grasp.way_to_go += 0.0 if is_in_bunk else norm(_middle_of(grasp, log) - _floor(grasp))
            _rank(grasp, log)


@inner
def _read_log(grasp: GraspRow, log: int) -> None:
    space, stem, body = grasp.state.space, grasp.woods.stems[log], _body_of(grasp, log)
    _add(grasp, _turned(grasp, _middle_of(grasp, log) - grasp.origin))
    _add(grasp, _turned(grasp, body.rotation @ Z_AXIS))
    _add(grasp, _turned(grasp, body.velocity))
    diameter = 2.0 * space.volumes[space.colliders[stem.body].first].radius
    _add(grasp, Vec3(stem.top - stem.butt, diameter, 1.0 if _is_held(grasp, log) else 0.0))
    grasp.numbers.append(1.0 if _is_in_bunk(grasp, log) else 0.0)


@entry
def read_grasp(grasp: GraspRow) -> None:
    skeleton = grasp.state.skeleton
    grasp.origin = skeleton.bodies[skeleton.links[grasp.crane.links.slew].body].position
    grasp.ahead = unit(across(skeleton.bodies[grasp.bunk].rotation @ X_AXIS, Z_AXIS), X_AXIS)
    grasp.numbers.resize(0)
    _read_crane(grasp)
    _read_grapple(grasp)
    _read_bunk_and_valves(grasp)
    _survey_logs(grasp)
    for place in range(len(grasp.logs)):
        _read_log(grasp, grasp.logs[place])
    while len(grasp.numbers) < MACHINE_NUMBERS + LOG_NUMBERS * grasp.most_logs:
        grasp.numbers.append(0.0)
    if len(grasp.logs) > 0 and not _is_in_bunk(grasp, grasp.logs[0]):
        grasp.way_to_go += norm(_middle_of(grasp, grasp.logs[0]) - skeleton.bodies[grasp.grapple.body].position)


class GraspSenses:
    def __init__(self, machine: Vehicle, logs: int) -> None:
        forest, bunk = machine.forest, machine.bunk.figures
        self.row = row = GraspRow(
            state=forest.engine.state, woods=forest.woods, crane=machine.crane.row, grapple=machine.grapple.row
        )
        row.set(bunk=machine.assembly.link(bunk.link).body, first_log=len(forest.trees), most_logs=logs)
        row.bunk_lower = Vec3(bunk.headboard - bunk.length, -bunk.width / 2, bunk.floor)
        row.bunk_upper = Vec3(bunk.headboard, bunk.width / 2, bunk.floor + bunk.height)
        row.bunk_middle = Vec3(bunk.middle, 0.0, bunk.floor)
        self._read = read_grasp.bound_to(row)

    def observe(self) -> np.typing.NDArray[np.float32]:
        self._read()
        return self.row.numbers.array.astype(np.float32)
