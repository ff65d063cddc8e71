"""The error for a step that ran away: whose speed it was, and what step would hold."""

import math
from collections.abc import Callable

import numpy as np

from worksite.dynamics.stability import fastest_rate
from worksite.dynamics.step import pose_problem, solve_problem
from worksite.dynamics.tables import State
from worksite.errors import SimulationError
from worksite.kernel import LANES, NONE

_ALLOWANCE = 1.0  # for T²K/M + 2T·C/M: a quarter of the limit, which leaves room for contacts still to come
_ROUND_FIGURES = (5, 2, 1, 0.5)


def divergence(state: State, node: int, time: float, name_of: Callable[[int], str]) -> SimulationError:
    start = f"At {time:.6g} s the speed of {name_of(_body_of(state, node))} ran away."
    share = _share_by_overshoot(state, node)
    if state.explicit:
        share = min(share, _share_by_springs(state))
    if share < 1:
        cause, stable = "The springs or dampers on it are too stiff", _rounded_down(state.dt * share)
        return SimulationError(f"{start} {cause} for a step of {state.dt:g} s. A step of {stable:g} s would be stable")
    return SimulationError(f"{start} Look for an enormous force or speed, or take a shorter step than {state.dt:g} s")


def _body_of(state: State, index: int) -> int:
    """In a chain, that of the joint whose speed changed most."""
    node, skeleton = state.nodes[index], state.skeleton
    if node.body != NONE:
        return node.body
    chain = skeleton.chains[int(np.searchsorted(state.chain_nodes.array, index, side="right")) - 1]
    row = state.nodes.array[index]
    lane = int(np.argmax(np.nan_to_num(np.abs(row["velocity"] - row["before"]), nan=math.inf)))
    dof = chain.first_dof + min(LANES * (index - node.first) + lane, chain.dofs - 1)
    return skeleton.links[skeleton.dofs[dof].link].body


def _share_by_overshoot(state: State, index: int) -> float:
    """For springs that show only by their effect, as users' laws do: each step reverses the speed and raises it."""
    row = state.nodes.array[index]
    with np.errstate(all="ignore"):
        growth = -float(row["velocity"] @ row["before"] / (row["before"] @ row["before"]))
    if not 1 < growth < math.inf or np.abs(row["before"]).max() < 1:
        return 1.0
    return 0.5 / (1 + growth)


def _share_by_springs(state: State) -> float:
    pose_problem(state)
    solve_problem(state)
    springs, dampers = fastest_rate(state, True), fastest_rate(state, False)
    if not 0 < springs + dampers < math.inf:
        return 1.0
    return _ALLOWANCE / (dampers + math.sqrt(dampers**2 + springs * _ALLOWANCE))


def _rounded_down(step: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = math.floor(math.log10(step))
    return next(value for first in _ROUND_FIGURES if (value := float(f"{first}e{power}")) <= step)
