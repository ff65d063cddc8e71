"""Takes a step in parts, where something that is touched or driven turns too far in it to be solved as one."""

import math

from worksite.collision.tables import AWAKE, CONE, CYLINDER, SPHERE, Pair, Point, Volume
from worksite.dynamics.passivity import LEAST_TURN
from worksite.dynamics.sleep import is_pressed
from worksite.dynamics.tables import SpringJoint, State
from worksite.geometry.vectors import TINY, Vec3, cross, dot, norm, unrotate
from worksite.kernel import NONE, Table, inner
from worksite.model.tables import FREE, PRISMATIC, Chain

_MOST_TURN = 0.5  # rad in a part
_MOST_LOOPED_TURN = 0.1  # The same in a loop, which opens by its square.
_MOST_SINKING = 3e-4  # of its body's reach
_MOST_PARTS = 64


@inner
def _scale_impulses(points: Table[Point], ratio: float) -> None:
    for index in range(len(points)):
        points[index].impulse *= ratio


@inner
def set_dt(state: State, dt: float) -> None:
    """The loads that contacts remember stay the same."""
    if dt != state.dt:
        space = state.space
        _scale_impulses(space.points, dt / state.dt)
        _scale_impulses(space.old_points, dt / state.dt)
        state.dt, space.dt, space.fall = dt, dt, norm(state.skeleton.gravity) * dt * dt


@inner
def _chain_rate(state: State, chain: Chain) -> float:
    skeleton, fastest = state.skeleton, 0.0
    for index in range(chain.first_dof, chain.first_dof + chain.dofs):
        link = skeleton.links[skeleton.dofs[index].link]
        if link.joint != FREE:
            fastest = max(fastest, 0.0 if link.joint == PRISMATIC else abs(link.qd))
        elif index == link.last_dof:
            fastest = _coning_rate(state, link.body) if chain.count == 1 else norm(skeleton.bodies[link.body].spin)
    return fastest


@inner
def _loop_rate(state: State, joint: SpringJoint) -> float:
    """Parts a second."""
    skeleton, fastest = state.skeleton, 0.0
    for side in range(2):
        body = skeleton.bodies[joint.body_b if side else joint.body_a]
        fastest = max(fastest, norm(body.spin), _chain_rate(state, skeleton.chains[skeleton.links[body.link].chain]))
    return fastest / _MOST_LOOPED_TURN


@inner
def _is_ball(state: State, index: int) -> bool:
    collider = state.space.colliders[index]
    return collider.count == 1 and state.space.volumes[collider.first].kind == SPHERE


@inner
def note_spin_jolt(state: State, index: int, spin: Vec3) -> bool:
    """Returns whether the spin that a solved part adds to a body turns it so far that the part must be shorter."""
    if dot(spin, spin) * state.dt**2 < (2.0 * _MOST_TURN) ** 2 or _is_ball(state, index):
        return False
    if state.dt * _MOST_PARTS < 2.0 * state.step_length or norm(spin) <= state.jolt_spin:
        return False
    state.jolt_spin = norm(spin)
    return True


@inner
def _coning_rate(state: State, index: int) -> float:
    """rad/s at which its axes circle its angular momentum. A ball's do not matter, and a rolling log's are slow."""
    body, collider = state.skeleton.bodies[index], state.space.colliders[index]
    if dot(body.spin, body.spin) * state.step_length**2 < _MOST_TURN**2 or collider.state != AWAKE:
        return 0.0
    if _is_ball(state, index):
        return 0.0
    inertia = body.own_inertia
    return norm(inertia @ unrotate(body.rotation, body.spin)) / max(inertia.x.x, inertia.y.y, inertia.z.z)


@inner
def _rim_rate(state: State, pair: Pair, volume: Volume) -> float:
    """Parts a second, so that a rim sinks no more than _MOST_SINKING in one.

    The flatter a disc lies, the faster its lowest point runs round it. A step watches only the point where that began.
    """
    spin, axis = state.skeleton.bodies[volume.body].spin, volume.axes.z
    wobble = norm(cross(spin, axis))  # rad/s
    upright = dot(axis, state.space.points[pair.first].normal) ** 2
    tilt = math.sqrt(max(1.0 - upright, (wobble * state.step_length) ** 2, TINY))  # its sine
    allowed = _MOST_SINKING * state.space.colliders[volume.body].reach
    return wobble * math.sqrt(0.5 * max(volume.radius, volume.top_radius) * upright / (tilt * allowed))


@inner
def _pair_rate(state: State, pair: Pair) -> float:
    """Parts a second."""
    rate = 0.0
    for side in range(2):
        index = pair.body_b if side else pair.body_a
        body, volume = state.skeleton.bodies[index], state.space.volumes[pair.volume_b if side else pair.volume_a]
        if dot(body.spin, body.spin) * state.step_length**2 > LEAST_TURN**2:
            if body.link == NONE:
                rate = max(rate, _coning_rate(state, index) / _MOST_TURN)
            if (volume.kind == CYLINDER or volume.kind == CONE) and _may_press(state, pair):
                rate = max(rate, _rim_rate(state, pair, volume))
    return rate


@inner
def _may_press(state: State, pair: Pair) -> bool:
    for index in range(pair.first, pair.first + pair.count):
        if state.space.points[index].impulse > 0.0:
            return True
    return is_pressed(state.space, pair)


@inner
def part_for_turning(state: State) -> float:
    """s, once the contacts have been found: an equal share of what is left of the step."""
    skeleton, fastest = state.skeleton, state.jolt_spin / _MOST_TURN
    for index in range(len(skeleton.chains)):
        chain = skeleton.chains[index]
        if chain.is_driven or chain.is_touched or chain.is_resisted:
            fastest = max(fastest, _chain_rate(state, chain) / _MOST_TURN)
    for index in range(len(state.joints)):
        if state.joints[index].generation > 0 and state.joints[index].is_loop:
            fastest = max(fastest, _loop_rate(state, state.joints[index]))
    for index in range(len(state.space.pairs)):
        fastest = max(fastest, _pair_rate(state, state.space.pairs[index]))
    left = state.step_length - state.time_taken
    return left / max(math.ceil(left * min(fastest, _MOST_PARTS / state.step_length)), 1)
