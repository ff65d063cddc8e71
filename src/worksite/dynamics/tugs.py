"""A hand's spring on a body. It is implicit, so it may be far stiffer than a light body could otherwise bear."""

import math

from worksite.dynamics.couplings import add_ball, add_line, couple_bodies, watch_spin, watch_velocity
from worksite.dynamics.tables import State, Tug
from worksite.geometry.blocks import zero6
from worksite.geometry.vectors import ZERO, Vec3, cross, dot, perpendicular
from worksite.kernel import entry, inner
from worksite.model.tables import NONE, join


@inner
def _couple_tug(state: State, tug: Tug) -> None:
    body, dt = state.skeleton.bodies[tug.body], state.dt
    point = body.position + body.rotation @ tug.anchor
    coupling, stretch = couple_bodies(state, tug.body, NONE, point), point - tug.target
    if dot(tug.push, tug.push) == 0.0:
        hold = add_ball(state, coupling, stretch, tug.stiffness, tug.damping, math.inf)
        watch_velocity(hold)
        watch_spin(add_ball(state, coupling, ZERO, 0.0, tug.turning_damping, math.inf))
        return
    rate, u = dt * tug.stiffness, perpendicular(tug.push)
    add_line(state, coupling, join(ZERO, tug.push), -rate * dot(stretch, tug.push), rate * dt, 0.0, math.inf)
    v = cross(tug.push, u)
    rub = add_ball(state, coupling, Vec3(dot(stretch, u), dot(stretch, v), 0.0), tug.stiffness, 0.0, dt * tug.friction)
    rub.x, rub.y, rub.z = join(ZERO, u), join(ZERO, v), zero6()


@entry
def couple_tugs(state: State) -> None:
    for index in range(len(state.tugs)):
        _couple_tug(state, state.tugs[index])
