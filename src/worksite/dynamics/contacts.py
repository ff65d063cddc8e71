"""The contact law: a spring and damper along the normal, with friction and rolling resistance that truly stick.

Friction is Kikuuwe's proxy: a stored tangential spring, clipped to μ times the last normal impulse.
Rolling resistance is the same thing about the axes of turning.
"""

from worksite.collision.tables import BOX, Pair, Point, Volume
from worksite.dynamics.couplings import add_ball, add_stop, couple_bodies, force_row, watch_spin
from worksite.dynamics.tables import Ball, Coupling, Line, State
from worksite.dynamics.terms import ball_wrench
from worksite.geometry.blocks import zero6
from worksite.geometry.vectors import ZERO, Vec3, cross, dot, norm, perpendicular
from worksite.kernel import inner
from worksite.model.tables import linear_part

SHEAR = 0.5  # tangential over normal stiffness
_SURPRISE = 1.5  # times the overlap that their motion accounts for
_ROCKING_TIME = 0.2  # s: damps the rolling spring, on which a balanced log would otherwise rock for long


@inner
def _in_series(a: Volume, b: Volume) -> tuple[float, float]:
    """Stiffness and damping. Each damper works on its own material's part of the overlap."""
    part_a = b.stiffness / (a.stiffness + b.stiffness)
    return a.stiffness * part_a, a.damping * part_a * part_a + b.damping * (1.0 - part_a) * (1.0 - part_a)


@inner
def friction_of(a: Volume, b: Volume) -> float:
    """The smaller. Between two shapes with priorities it is as in MJCF: that of the higher, or else the larger."""
    if a.priority == 0 or b.priority == 0:
        return min(a.friction, b.friction)
    if (a.is_slick or a.priority < b.priority) and (b.is_slick or b.priority < a.priority):
        return 0.0
    return max(a.friction if a.priority >= b.priority else 0.0, b.friction if b.priority >= a.priority else 0.0)


@inner
def _rolling_radius(a: Volume, b: Volume) -> float:
    """That of the thinner round volume, or 0. The first of a pair is the rounder."""
    return min(a.radius, b.radius) if b.kind < BOX else a.radius


@inner
def _is_sudden(pair: Pair, point: Point) -> bool:
    """Whether it is deeper than the bodies' motion explains, so that its spring holds energy that they never had."""
    return point.depth > _SURPRISE * pair.expected_depth


@inner
def _add_point(
    state: State, coupling: Coupling, pair: Pair, point: Point, spring: float, damper: float, mu: float
) -> None:
    stiffness, damping = spring * point.share, damper * point.share
    arm = point.position - state.space.points[pair.first].position
    add_stop(state, coupling, force_row(arm, point.normal), point.depth, stiffness, damping, _is_sudden(pair, point))
    u = perpendicular(point.normal)
    v = cross(point.normal, u)
    stretch = Vec3(dot(point.stretch, u), dot(point.stretch, v), 0.0)
    friction = add_ball(state, coupling, stretch, SHEAR * stiffness, SHEAR * damping, mu * point.impulse)
    friction.x, friction.y, friction.z = force_row(arm, u), force_row(arm, v), zero6()
    friction.first_load, friction.loads, friction.grip = len(state.lines) - 1, 1, mu


@inner
def couple_pair(state: State, pair: Pair) -> None:
    points, a, b = state.space.points, state.space.volumes[pair.volume_a], state.space.volumes[pair.volume_b]
    origin, load = points[pair.first].position, 0.0
    coupling = couple_bodies(state, pair.body_a, pair.body_b, origin)
    stiffness, damping = _in_series(a, b)
    for index in range(pair.first, pair.first + pair.count):
        point = points[index]
        _add_point(state, coupling, pair, point, stiffness, damping, friction_of(a, b))
        load += point.impulse
    radius = _rolling_radius(a, b)
    lever = radius * max(a.rolling_resistance, b.rolling_resistance)
    if lever > 0.0:
        shear = SHEAR * radius * radius
        damper = shear * (damping + (0.0 if state.explicit else stiffness * _ROCKING_TIME))
        rolling = add_ball(state, coupling, pair.twist, stiffness * shear, damper, lever * load)
        rolling.first_load, rolling.loads, rolling.grip = coupling.first_line, coupling.lines, lever
        watch_spin(rolling)


@inner
def _stretch_after(ball: Ball, stretch: Vec3, dt: float) -> Vec3:
    """A proxy's spring after the step: it follows the motion, and slips as far as the bound made it."""
    wanted = norm(ball.bias - ball.speed * ball.gain)
    moved = stretch + ball.speed * dt
    return moved if wanted <= ball.bound else moved * (ball.bound / wanted)


@inner
def energy_after(pair: Pair, point: Point, line: Line, dt: float) -> float:
    """J in its spring. A sudden overlap will give back no more than its load shows."""
    squeeze = max(point.depth / dt - line.speed, 0.0)
    if _is_sudden(pair, point):
        squeeze = min(squeeze, line.impulse / line.spring)
    return 0.5 * line.spring * squeeze * squeeze


@inner
def store_pair(state: State, pair: Pair, coupling: Coupling) -> None:
    """Keep the impulses and springs for the next step. The springs turn with the slower of the bodies."""
    spin_a, spin_b = state.skeleton.bodies[pair.body_a].spin, state.skeleton.bodies[pair.body_b].spin
    turn = (spin_a if dot(spin_a, spin_a) < dot(spin_b, spin_b) else spin_b) * state.dt
    expected_depth, sudden = 0.0, False
    for k in range(pair.count):
        point, friction = state.space.points[pair.first + k], state.balls[coupling.first_ball + k]
        u, v = linear_part(friction.x), linear_part(friction.y)
        flat = _stretch_after(friction, Vec3(dot(point.stretch, u), dot(point.stretch, v), 0.0), state.dt)
        stretch = u * flat.x + v * flat.y
        point.impulse, point.stretch = state.lines[coupling.first_line + k].impulse, stretch + cross(turn, stretch)
        point.energy = energy_after(pair, point, state.lines[coupling.first_line + k], state.dt)
        expected_depth = max(expected_depth, point.depth - state.dt * state.lines[coupling.first_line + k].speed)
        sudden |= _is_sudden(pair, point)
    pair.expected_depth, twist = 0.0 if sudden else expected_depth, ZERO
    if coupling.balls > pair.count:
        twist = _stretch_after(state.balls[coupling.first_ball + pair.count], pair.twist, state.dt)
    pair.twist = twist + cross(turn, twist)


@inner
def load_along_normals(state: State, index: int) -> Vec3:
    """N on the first body of a pair, once the step is solved."""
    pair, first_line, push = state.space.pairs[index], state.couplings[index].first_line, ZERO
    for k in range(pair.count):
        push += state.space.points[pair.first + k].normal * state.lines[first_line + k].impulse
    return push * (1.0 / state.dt)


@inner
def force_of(state: State, index: int) -> Vec3:
    """The same, with its friction."""
    first_ball, rub = state.couplings[index].first_ball, ZERO
    for k in range(state.space.pairs[index].count):
        rub += linear_part(ball_wrench(state.balls[first_ball + k], state.balls[first_ball + k].impulse))
    return load_along_normals(state, index) + rub * (1.0 / state.dt)
