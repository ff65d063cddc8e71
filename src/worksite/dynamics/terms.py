"""How a term answers a change of speed, and how Newton's method is to see it.

A term at its bound has no stiffness, so a plain Newton step leaps across the narrow range in which
it sticks, and back. Here each term also keeps the impulse that the last step expected, its dual. While that
lies inside the bound, the term shows the slope of the line from there to its present answer. This is the
primal-dual method of Chan, Golub and Mulet (1999), and changes only the way to the solution.
"""

import math

from worksite.dynamics.tables import Ball, Line
from worksite.geometry.blocks import Square, add_outer
from worksite.geometry.vectors import Vec3, clamp, dot, norm
from worksite.kernel import Vec6, dot6, inner


@inner
def ball_components(ball: Ball, twist: Vec6) -> Vec3:
    return Vec3(dot6(ball.x, twist), dot6(ball.y, twist), dot6(ball.z, twist))


@inner
def ball_wrench(ball: Ball, impulse: Vec3) -> Vec6:
    return ball.x * impulse.x + ball.y * impulse.y + ball.z * impulse.z


@inner
def bounded(impulse: Vec3, bound: float) -> Vec3:
    return impulse if dot(impulse, impulse) <= bound * bound else impulse * (bound / norm(impulse))


@inner
def aim_line(line: Line, twist: Vec6) -> None:
    """Note what a Newton step does to it."""
    line.step = dot6(line.row, twist)
    start = line.bias - line.gain * line.speed if line.slope == line.gain else line.impulse
    line.dual = clamp(start - line.slope * line.step, line.lower, line.upper)


@inner
def move_line(line: Line, fraction: float) -> Vec6:
    """Go along the step, and return its wrench there."""
    line.speed += fraction * line.step
    wanted = line.bias - line.gain * line.speed
    line.impulse, line.slope = clamp(wanted, line.lower, line.upper), 0.0
    if line.lower < wanted < line.upper:
        line.slope = line.gain
    elif line.impulse != line.dual:
        line.slope = line.gain * (line.impulse - line.dual) / (wanted - line.dual)
    return line.row * line.impulse


@inner
def _slipping_response(ball: Ball, change: Vec3) -> Vec3:
    """The part of a change of speed that it resists. Once its dual has caught up, that is the part across the slip."""
    along = ball.dual * dot(ball.impulse, change) + ball.impulse * dot(ball.dual, change)
    return change - along * (0.5 / (ball.bound * ball.bound))


@inner
def aim_ball(ball: Ball, twist: Vec6) -> None:
    ball.step = ball_components(ball, twist)
    if ball.slope == ball.gain:
        ball.dual = bounded(ball.bias - (ball.speed + ball.step) * ball.gain, ball.bound)
    elif ball.slope > 0.0:
        ball.dual = bounded(ball.impulse - _slipping_response(ball, ball.step) * ball.slope, ball.bound)


@inner
def move_ball(ball: Ball, fraction: float) -> Vec6:
    ball.speed += ball.step * fraction
    wanted, share = ball.bias - ball.speed * ball.gain, 1.0 if ball.bound * ball.bound > 0.0 else 0.0
    if dot(wanted, wanted) > ball.bound * ball.bound > 0.0:
        share = ball.bound / norm(wanted)
    ball.impulse, ball.slope = wanted * share, ball.gain * share
    return ball_wrench(ball, ball.impulse)


@inner
def add_ball_stiffness(total: Square, ball: Ball) -> Square:
    x, y, z = ball.x, ball.y, ball.z
    if ball.slope != ball.gain:
        scale = 0.5 / (ball.bound * ball.bound)
        now, dual = ball_wrench(ball, ball.impulse * scale), ball_wrench(ball, ball.dual * scale)
        x -= now * ball.dual.x + dual * ball.impulse.x
        y -= now * ball.dual.y + dual * ball.impulse.y
        z -= now * ball.dual.z + dual * ball.impulse.z
    total = add_outer(add_outer(total, ball.x, x * ball.slope), ball.y, y * ball.slope)
    return add_outer(total, ball.z, z * ball.slope)


@inner
def line_slopes(line: Line, fraction: float) -> tuple[float, float]:
    """The first and second derivatives of its potential, a fraction of the step from where it is."""
    wanted = line.bias - line.gain * (line.speed + fraction * line.step)
    curvature = line.gain * line.step * line.step if line.lower < wanted < line.upper else 0.0
    return -line.step * clamp(wanted, line.lower, line.upper), curvature


@inner
def ball_slopes(ball: Ball, fraction: float) -> tuple[float, float]:
    wanted = ball.bias - (ball.speed + ball.step * fraction) * ball.gain
    squared, along, pace = dot(wanted, wanted), dot(wanted, ball.step), dot(ball.step, ball.step)
    if squared > ball.bound * ball.bound:
        scale = ball.bound / math.sqrt(squared)
        along, pace = along * scale, (pace - along * along / squared) * scale
    return -along, ball.gain * pace
