"""Keeps the last step's contact points and forces for users to read, with those of bodies that have since slept."""

from worksite.collision.tables import ASLEEP, Pair
from worksite.dynamics.tables import Coupling, State
from worksite.dynamics.terms import ball_wrench
from worksite.geometry.vectors import ZERO
from worksite.kernel import entry, inner
from worksite.model.tables import NONE, linear_part


@inner
def _keep_those_of_sleepers(state: State) -> None:
    touches, kept = state.touches, 0
    for index in range(len(touches)):
        sleeper = touches[index].sleeper
        sleeps = sleeper != NONE and state.space.colliders[sleeper].state == ASLEEP
        if sleeps and state.activities[sleeper].naps == touches[index].nap:
            touches[kept] = touches[index]
            kept += 1
    touches.resize(kept)


@inner
def _note_pair(state: State, pair: Pair, coupling: Coupling, sleeper: int) -> None:
    rolling = state.balls[coupling.first_ball + pair.count].impulse if coupling.balls > pair.count else ZERO
    for k in range(pair.count):
        point, line = state.space.points[pair.first + k], state.lines[coupling.first_line + k]
        if line.impulse > 0.0:
            touch, friction = state.touches.add(), state.balls[coupling.first_ball + k]
            touch.body_a, touch.body_b, touch.sleeper = pair.body_a, pair.body_b, sleeper
            touch.nap = 0 if sleeper == NONE else state.activities[sleeper].naps
            touch.position, touch.normal = point.position, point.normal
            touch.depth = max(point.depth - state.dt * line.speed, 0.0)
            impulse = point.normal * line.impulse + linear_part(ball_wrench(friction, friction.impulse))
            touch.force, touch.torque, rolling = impulse * (1.0 / state.dt), rolling * (1.0 / state.dt), ZERO
            touch.energy = 0.5 * line.spring * (touch.depth / state.dt) ** 2


@entry
def forget_touches(state: State, body: int) -> None:
    touches, kept = state.touches, 0
    for index in range(len(touches)):
        if touches[index].body_a != body and touches[index].body_b != body:
            touches[kept] = touches[index]
            kept += 1
    touches.resize(kept)


@entry
def note_touches(state: State) -> None:
    """Call this straight after `advance`."""
    _keep_those_of_sleepers(state)
    kept, space = len(state.touches), state.space
    state.touches.resize(kept + len(space.points))  # Make sure of room first, so as to add none twice.
    state.touches.resize(kept)
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        sleeper = pair.body_a if space.colliders[pair.body_a].state == ASLEEP else pair.body_b
        _note_pair(state, pair, state.couplings[index], sleeper if space.colliders[sleeper].state == ASLEEP else NONE)
    state.unnoted = False
