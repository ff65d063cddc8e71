"""Many steps in one call."""

from worksite.collision.broad_phase import find_contacts
from worksite.dynamics.sleep import wake_strained
from worksite.dynamics.stability import find_unstable
from worksite.dynamics.step import advance, pose_problem, solve_problem
from worksite.dynamics.tables import State
from worksite.dynamics.touches import note_touches
from worksite.kernel import entry
from worksite.model.tables import NONE


@entry
def run_steps(state: State) -> int:
    """Take `steps_left` steps. Returns NONE, or the node that ran away in a step that was then not taken."""
    while True:
        if state.unnoted:
            note_touches(state)
        if state.steps_left == 0:
            return NONE
        find_contacts(state.space)
        if pose_problem(state):
            node = solve_problem(state)
            if node == NONE and state.explicit:
                node = find_unstable(state)
            if node != NONE:
                return node
            if state.wake_reach != NONE and wake_strained(state):
                continue
            advance(state)
            state.steps_left -= 1
            state.unnoted |= state.steps_left == 0
