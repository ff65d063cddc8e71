"""Keeps the last step's contact points and forces for users to read, with those of bodies that have since slept."""

from worksite.collision.tables import ASLEEP, Pair
from worksite.dynamics.tables import Coupling, State
from worksite.dynamics.terms import ball_wrench
from worksite.geometry.vectors import ZERO
from worksite.kernel import entry, inner
from worksite.model.tables import NONE, linear_part


@inner
def _keep_those_of_sleepers(state: State) -> None:
    records, kept = state.contacts, 0
    for index in range(len(records)):
        sleeper = records[index].sleeper
        sleeps = sleeper != NONE and state.space.colliders[sleeper].state == ASLEEP
        if sleeps and state.activities[sleeper].sleep_count == records[index].sleep_count:
            records[kept] = records[index]
            kept += 1
    records.resize(kept)


@inner
def _record_pair(state: State, pair: Pair, coupling: Coupling, sleeper: int) -> None:
    rolling = state.balls[coupling.first_ball + pair.count].impulse if coupling.balls > pair.count else ZERO
    for k in range(pair.count):
        point, line = state.space.points[pair.first + k], state.lines[coupling.first_line + k]
        if line.impulse > 0.0:
            record, friction = state.contacts.add(), state.balls[coupling.first_ball + k]
            record.body_a, record.body_b, record.sleeper = pair.body_a, pair.body_b, sleeper
            record.sleep_count = 0 if sleeper == NONE else state.activities[sleeper].sleep_count
            record.position, record.normal = point.position, point.normal
            record.depth = max(point.depth - state.dt * line.speed, 0.0)
            impulse = point.normal * line.impulse + linear_part(ball_wrench(friction, friction.impulse))
            record.force, record.torque, rolling = impulse * (1.0 / state.dt), rolling * (1.0 / state.dt), ZERO
            record.energy = 0.5 * line.spring * (record.depth / state.dt) ** 2


@entry
def forget_contacts(state: State, body: int) -> None:
    records, kept = state.contacts, 0
    for index in range(len(records)):
        if records[index].body_a != body and records[index].body_b != body:
            records[kept] = records[index]
            kept += 1
    records.resize(kept)


@entry
def record_contacts(state: State) -> None:
    """Call this straight after `advance`."""
    _keep_those_of_sleepers(state)
    space = state.space
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        sleeper = pair.body_a if space.colliders[pair.body_a].state == ASLEEP else pair.body_b
        _record_pair(state, pair, state.couplings[index], sleeper if space.colliders[sleeper].state == ASLEEP else NONE)
    state.has_new_sleepers = False
