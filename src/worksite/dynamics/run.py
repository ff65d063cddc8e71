"""The one loop: actuate, collide, solve, advance and sense, for as many steps as Python is not needed."""

import math

from worksite.collision.broad_phase import find_contacts
from worksite.dynamics.contact_records import record_contacts
from worksite.dynamics.events import emit
from worksite.dynamics.impacts import apply_impacts, solve_impacts, time_to_impact
from worksite.dynamics.joints import find_overruns
from worksite.dynamics.jolts import find_jolts, forget_jolts
from worksite.dynamics.sleep import wake_strained
from worksite.dynamics.stability import find_unstable
from worksite.dynamics.step import advance, pose_problem, solve_problem
from worksite.dynamics.sub_steps import part_for_turning, set_dt
from worksite.dynamics.tables import REACHED, State
from worksite.kernel import NONE, Hook, Table, call_hook, entry, inner

DONE, EVENTS = -3, -4
_AGAIN = -2  # Bodies woke or changed speed, so their contacts must be found again.
_NEARLY = 1.0 - 1e-9


@inner
def _call_all(hooks: Table[Hook]) -> None:
    for index in range(len(hooks)):
        call_hook(hooks[index].kernel, hooks[index].row)


@inner
def _ask_for_bodies(state: State) -> None:
    for place in range(len(state.space.requests)):
        body = state.space.requests[place]
        emit(state, NONE, REACHED, body, state.skeleton.bodies[body].generation)


@inner
def _bounce(state: State) -> None:
    """Impacts are implicit in every world."""
    is_explicit, state.explicit, state.penalties = state.explicit, False, 0
    set_dt(state, state.step_length)
    if pose_problem(state):
        solve_impacts(state)
        if not wake_strained(state):
            apply_impacts(state)
    state.explicit = is_explicit


@inner
def _solve_part(state: State) -> int:
    """The next part of a step, which is nearly always all of it. Returns NONE, _AGAIN, or a node that ran away."""
    length = time_to_impact(state) if state.space.has_restitution else math.inf
    if length == 0.0:
        _bounce(state)
        return _AGAIN
    set_dt(state, min(length, part_for_turning(state)))
    while True:
        if not pose_problem(state):
            return _AGAIN
        node = solve_problem(state)
        if not find_overruns(state):
            break
    if node == NONE and state.explicit:
        node = find_unstable(state)
    return _AGAIN if node == NONE and (wake_strained(state) or find_jolts(state)) else node


@inner
def _end_step(state: State) -> None:
    set_dt(state, state.step_length)
    state.time_taken, state.impacts, state.is_actuated = 0.0, 0, False


@entry
def run_steps(state: State, count: int) -> int:
    """So many, or until there are events. Returns DONE, EVENTS, or a node that ran away in a step not taken."""
    state.last_step = state.steps + count
    while state.steps < state.last_step:
        if not state.is_actuated:
            _call_all(state.actuators)
            state.is_actuated = True
        set_dt(state, state.step_length - state.time_taken)
        if find_contacts(state.space) > 0:
            _ask_for_bodies(state)
            set_dt(state, state.step_length)
            return EVENTS
        node = _solve_part(state)
        if node == _AGAIN:
            continue
        forget_jolts(state)
        if node != NONE:
            _end_step(state)
            return node
        advance(state)
        state.time_taken += state.dt
        state.settling_time = max(state.dt, state.settling_time - state.dt)
        is_whole = state.time_taken > _NEARLY * state.step_length
        state.steps += is_whole
        if state.has_new_sleepers or state.steps == state.last_step:
            record_contacts(state)
        if is_whole:
            _end_step(state)
            _call_all(state.sensors)
            if len(state.events) > 0:
                return EVENTS
    return EVENTS if len(state.events) > 0 else DONE
