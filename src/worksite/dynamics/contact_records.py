"""Keeps the last step's contact points and forces for users to read, with those of bodies that have since slept."""

from worksite.collision.points import pair_key
from worksite.collision.tables import AWAKE, Pair
from worksite.dynamics.tables import Coupling, State
from worksite.dynamics.terms import ball_wrench
from worksite.geometry.vectors import ZERO
from worksite.kernel import NONE, entry, inner
from worksite.model.tables import linear_part

_SLACK = 256  # records


@inner
def _is_resting(state: State, body_a: int, body_b: int) -> bool:
    return state.space.colliders[body_a].state != AWAKE and state.space.colliders[body_b].state != AWAKE


@inner
def _generations(state: State, body_a: int, body_b: int) -> int:
    return pair_key(state.skeleton.bodies[body_a].generation, state.skeleton.bodies[body_b].generation)


@inner
def _steps_awake(state: State, body_a: int, body_b: int) -> int:
    return state.activities[body_a].steps_awake + state.activities[body_b].steps_awake


@entry
def prune_contacts(state: State) -> None:
    """Leave those of the last step, and those of bodies that have slept since. Call this before reading them."""
    records, kept = state.contacts, 0
    for index in range(len(records)):
        record = records[index]
        a, b = record.body_a, record.body_b
        is_loose = state.skeleton.bodies[a].link == NONE and state.skeleton.bodies[b].link == NONE
        has_slept = (is_loose or _is_resting(state, a, b)) and record.steps_awake == _steps_awake(state, a, b)
        has_slept &= not (state.space.colliders[a].is_cargo or state.space.colliders[b].is_cargo)  # It has moved on.
        if record.generations == _generations(state, a, b) and (has_slept or record.step >= state.steps):
            records[kept] = records[index]
            kept += 1
    records.resize(kept)
    state.contacts_kept = kept


@inner
def record_pair(state: State, pair: Pair, coupling: Coupling, is_impact: bool) -> None:
    """An impact is recorded within its step, as the mean force over that."""
    rolling = state.balls[coupling.first_ball + pair.count].impulse if coupling.balls > pair.count else ZERO
    for k in range(pair.count):
        point, line = state.space.points[pair.first + k], state.lines[coupling.first_line + k]
        if line.impulse > 0.0:
            record, friction = state.contacts.add(), state.balls[coupling.first_ball + k]
            a, b = pair.body_a, pair.body_b
            record.body_a, record.body_b, record.generations = a, b, _generations(state, a, b)
            record.step = state.steps + is_impact
            record.steps_awake = _steps_awake(state, a, b) if _is_resting(state, a, b) else NONE
            record.position, record.normal = point.position, point.normal
            record.depth = 0.0 if is_impact else max(point.depth - state.dt * line.speed, 0.0)
            impulse = point.normal * line.impulse + linear_part(ball_wrench(friction, friction.impulse))
            record.force, record.torque, rolling = impulse * (1.0 / state.dt), rolling * (1.0 / state.dt), ZERO
            record.energy = 0.0 if is_impact else point.energy


@entry
def record_contacts(state: State) -> None:
    """Call this straight after `advance`. Old ones are pruned seldom, so that sleepers add nothing to a step."""
    if len(state.contacts) > 2 * state.contacts_kept + _SLACK:
        prune_contacts(state)
    for index in range(len(state.space.pairs)):
        record_pair(state, state.space.pairs[index], state.couplings[index], False)
    state.has_new_sleepers = False
