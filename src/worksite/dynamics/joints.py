"""Drives, joint limits and tethers."""

import math

from worksite.dynamics.blocks import unit6
from worksite.dynamics.couplings import add_ball, add_line, add_stop, couple_bodies, couple_node, watch_spin
from worksite.dynamics.tables import Coupling, State, Tether
from worksite.geometry.vectors import clamp, cross
from worksite.kernel import inner
from worksite.model.tables import FREE, NONE, LinkRow

LIMIT_STIFFNESS = 1e9  # N/m or N·m/rad
_DAMPING_TIME = 0.05  # s: the damping of a drive or tether over its stiffness
_APPROACH_TIME = 0.05  # s: the time constant with which a drive closes on its target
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
def _add_joint(state: State, coupling: Coupling, dof: int, lane: int, inertia: float) -> None:
    link, dt = state.skeleton.links[state.skeleton.dofs[dof].link], state.dt
    state.drive_lines[dof] = NONE
    if link.joint == FREE:
        return
    if link.push > 0.0 or link.pull > 0.0:
        gain = dt * link.stiffness * (dt + _DAMPING_TIME)
        bias = gain * commanded_speed(link, inertia, dt) - dt * link.stiffness * link.stretch
        state.drive_lines[dof] = len(state.lines)
        add_line(state, coupling, unit6(lane), bias, gain, -dt * link.pull, dt * link.push)
    if link.torque != 0.0 and link.top_speed < math.inf:  # At the top speed, this takes the torque away again.
        gain, along = dt * dt * link.stiffness, unit6(lane) * math.copysign(1.0, link.torque)
        add_line(state, coupling, along, gain * link.top_speed, gain, -dt * abs(link.torque), 0.0)
    if link.lower > -math.inf:
        add_stop(state, coupling, unit6(lane), link.lower - link.q, LIMIT_STIFFNESS, 0.0)
    if link.upper < math.inf:
        add_stop(state, coupling, unit6(lane) * -1.0, link.q - link.upper, LIMIT_STIFFNESS, 0.0)


@inner
def couple_joints(state: State) -> None:
    skeleton = state.skeleton
    state.drive_lines.resize(len(skeleton.dofs))
    for index in range(len(skeleton.chains)):
        chain = skeleton.chains[index]
        for first in range(0, chain.dofs, 6):
            coupling = couple_node(state, state.chain_nodes[index] + first // 6)
            for row in range(first, min(first + 6, chain.dofs)):
                inertia = skeleton.matrices[chain.first_entry + row * chain.dofs + row]
                _add_joint(state, coupling, chain.first_dof + row, row - first, inertia)


@inner
def advance_joint(state: State, link: LinkRow, speed: float) -> None:
    """Move a joint on at its new speed, and let its drive's spring follow or slip."""
    dt, index = state.dt, state.drive_lines[link.last_dof]
    if index == NONE:
        link.stretch = link.effort = 0.0
    else:
        line = state.lines[index]
        commanded = (line.bias + dt * link.stiffness * link.stretch) / line.gain
        stretch = link.stretch + dt * (speed - commanded)
        link.stretch = clamp(stretch, -link.push / link.stiffness, link.pull / link.stiffness)
        link.effort = line.impulse / dt
    link.qd = speed
    link.q += dt * speed


@inner
def couple_tether(state: State, tether: Tether) -> None:
    a, b = state.skeleton.bodies[tether.body_a], state.skeleton.bodies[tether.body_b]
    on_a, on_b = a.position + a.rotation @ tether.anchor_a, b.position + b.rotation @ tether.anchor_b
    coupling = couple_bodies(state, tether.body_a, tether.body_b, on_a)
    stiffness, turning = tether.stiffness, tether.turning_stiffness
    pin = add_ball(state, coupling, on_a - on_b, stiffness, stiffness * _DAMPING_TIME, state.dt * tether.max_force)
    pin.x, pin.y, pin.z = unit6(3), unit6(4), unit6(5)
    askew = cross(b.rotation @ tether.axis_b, a.rotation @ tether.axis_a)
    watch_spin(add_ball(state, coupling, askew, turning, turning * _DAMPING_TIME, state.dt * tether.max_torque))
