"""The one loop: actuate, collide, solve, advance and sense, for as many steps as Python is not needed."""

from worksite.collision.broad_phase import find_contacts
from worksite.dynamics.contact_records import record_contacts
from worksite.dynamics.events import emit
from worksite.dynamics.sleep import wake_strained
from worksite.dynamics.stability import find_unstable
from worksite.dynamics.step import advance, pose_problem, solve_problem
from worksite.dynamics.tables import REACHED, State
from worksite.kernel import Hook, Table, call_hook, entry, inner
from worksite.model.tables import NONE


@inner
def _call_all(hooks: Table[Hook]) -> None:
    for index in range(len(hooks)):
        call_hook(hooks[index].kernel, hooks[index].row)


@inner
def _ask_for_bodies(state: State) -> None:
    for place in range(len(state.space.requests)):
        body = state.space.requests[place]
        emit(state, NONE, REACHED, body, state.skeleton.bodies[body].generation)


@entry
def run_steps(state: State, until: int) -> int:
    """Until `steps` is that many, or there are events. Returns NONE, or a node that ran away in a step not taken."""
    while state.steps < until:
        if not state.is_actuated:
            _call_all(state.actuators)
            state.is_actuated = True
        if find_contacts(state.space) > 0:
            _ask_for_bodies(state)
            return NONE
        if not pose_problem(state):
            continue
        node = solve_problem(state)
        if node == NONE and state.explicit:
            node = find_unstable(state)
        if node != NONE:
            state.is_actuated = False
            return node
        if wake_strained(state):
            continue
        advance(state)
        state.is_actuated = False
        _call_all(state.sensors)
        if state.has_new_sleepers or state.steps == until:
            record_contacts(state)
        if len(state.events) > 0:
            break
    return NONE
