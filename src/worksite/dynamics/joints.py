"""Drives, PD laws and joint limits."""

import math

from worksite.dynamics.actuators import add_own_actuator
from worksite.dynamics.couplings import add_line, add_spring, add_stop, couple_node
from worksite.dynamics.nodes import new_speed
from worksite.dynamics.tables import Coupling, Node, State
from worksite.geometry.blocks import unit6
from worksite.geometry.vectors import clamp
from worksite.kernel import LANES, NONE, Vec6, inner, with_lane
from worksite.model.tables import FREE, PD, LinkRow

LIMIT_STIFFNESS = 1e9  # N/m or N·m/rad
_APPROACH_TIME = 0.05  # s: the time constant with which a drive closes on its target
_SPEED_MARGIN = 8.0  # rad/s or m/s: a limit is watched if the joint would reach it, going so much faster
_FAR = 1e6
_ROUNDING = 1.0 + 1e-9
_BRAKING_SHARE = 0.25  # of a drive's force, on which it counts for stopping at its target


@inner
def commanded_speed(link: LinkRow, inertia: float, dt: float) -> float:
    """How fast the drive's end of the spring moves: within its speed, and never past a joint limit."""
    place, speed = link.q - link.stretch, link.speed
    if link.seeks_target:
        distance = abs(link.target - place)
        speed = distance / (dt if link.kinematic else max(dt, _APPROACH_TIME))
        if not link.kinematic and distance > 0.0:
            speed = min(speed, math.sqrt(2.0 * distance * _BRAKING_SHARE * min(link.push, link.pull) / inertia))
        speed = math.copysign(speed, link.target - place)
    speed = clamp(speed, -link.top_speed, link.top_speed)
    return clamp(speed, min((link.lower - place) / dt, 0.0), max((link.upper - place) / dt, 0.0))


@inner
def _add_pd_law(state: State, coupling: Coupling, link: LinkRow, row: Vec6) -> float:
    """Implicit, so it is stable at any gains. Returns the force that it would give at the joint's top speed."""
    dt, pull, damping = state.dt, link.kp * (link.target - link.q), max(link.kd, state.dt * link.kp)
    link.pd_line = len(state.lines)
    add_line(state, coupling, row, dt * pull, dt * damping, -dt * link.strength, dt * link.strength)
    return math.copysign(clamp(abs(pull) - damping * link.top_speed, 0.0, link.strength), pull)


@inner
def add_joint(state: State, coupling: Coupling, link: LinkRow, row: Vec6, inertia: float, stop: float) -> None:
    """The drive and the limits of a joint whose speed `row` watches. `stop` is the limits' stiffness."""
    dt = state.dt
    link.drive_line = link.pd_line = NONE
    if link.push > 0.0 or link.pull > 0.0:
        link.commanded, link.drive_line = commanded_speed(link, inertia, dt), len(state.lines)
        drive = add_spring(state, coupling, row, link.stretch, link.stiffness, link.damping_time)
        drive.bias, drive.lower, drive.upper = drive.bias + drive.gain * link.commanded, -dt * link.pull, dt * link.push
    torque = _add_pd_law(state, coupling, link, row) if link.mode == PD else link.torque
    is_wary = link.overran or link.joint == FREE  # One that hangs on springs is not checked afterwards.
    if torque != 0.0 and link.top_speed < (math.inf if is_wary else abs(link.qd) + _SPEED_MARGIN):
        # At the top speed, this takes the torque away again.
        gain, along = dt * dt * link.stiffness, row * math.copysign(1.0, torque)
        add_line(state, coupling, along, gain * link.top_speed, gain, -dt * abs(torque), 0.0)
    if link.actuator != NONE:
        add_own_actuator(state, coupling, link, row)
    reach = _FAR if is_wary else dt * (abs(link.qd) + _SPEED_MARGIN)
    if link.q - link.lower < reach:
        add_stop(state, coupling, row, link.lower - link.q, stop, 0.0, True)
    if link.upper - link.q < reach:
        add_stop(state, coupling, row * -1.0, link.q - link.upper, stop, 0.0, True)


@inner
def _guess_speed(state: State, node: Node, lane: int, link: LinkRow) -> None:
    """A drive that was within its limits will most likely give the same force again."""
    if link.drive_line != NONE and -link.pull < link.effort * _ROUNDING < link.push:
        drive = state.lines[link.drive_line]
        node.guess = with_lane(node.guess, lane, (drive.bias - link.effort * state.dt) / drive.gain)


@inner
def couple_joints(state: State) -> None:
    skeleton, state.joint_couplings = state.skeleton, len(state.couplings)
    for index in range(len(skeleton.chains)):
        chain = skeleton.chains[index]
        for first in range(0, chain.dofs, LANES):
            coupling = couple_node(state, state.chain_nodes[index] + first // LANES)
            for row in range(first, min(first + LANES, chain.dofs)):
                link = skeleton.links[skeleton.dofs[chain.first_dof + row].link]
                if link.joint != FREE:
                    inertia = skeleton.matrices[chain.first_entry + row * chain.dofs + row]
                    add_joint(state, coupling, link, unit6(row - first), inertia, LIMIT_STIFFNESS)
                    _guess_speed(state, state.nodes[state.chain_nodes[index] + first // LANES], row - first, link)


@inner
def find_overruns(state: State) -> bool:
    """Limits that seemed far away were left out. If the solution passes any, it must be solved again with them."""
    skeleton, found = state.skeleton, False
    for index in range(len(skeleton.chains)):
        chain = skeleton.chains[index]
        for number in range(chain.first_dof, chain.first_dof + chain.dofs):
            link, speed = skeleton.links[skeleton.dofs[number].link], new_speed(state, index, number)
            if abs(speed) > abs(link.qd) + _SPEED_MARGIN and link.joint != FREE and not link.overran:
                is_within = link.lower < link.q + state.dt * speed < link.upper and abs(speed) < link.top_speed
                link.overran, found = not is_within, found or not is_within
    return found


@inner
def follow_drive(state: State, link: LinkRow, speed: float) -> None:
    """Let a drive's spring follow its joint at the solved speed, or slip, and note the forces."""
    link.overran = False
    if link.pd_line != NONE:
        link.actuation += state.lines[link.pd_line].impulse / state.dt
    if link.drive_line == NONE:
        link.stretch = link.effort = 0.0
    else:
        stretch = link.stretch + state.dt * (speed - link.commanded)
        link.stretch = clamp(stretch, -link.push / link.stiffness, link.pull / link.stiffness)
        link.effort = state.lines[link.drive_line].impulse / state.dt
