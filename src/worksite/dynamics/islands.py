"""Sorts nodes and couplings into islands, each of which is solved alone."""

from worksite.dynamics.tables import Coupling, State
from worksite.kernel import NONE, inner


@inner
def _root(state: State, index: int) -> int:
    nodes = state.nodes
    while nodes[index].parent != index:
        nodes[index].parent = nodes[nodes[index].parent].parent
        index = nodes[index].parent
    return index


@inner
def _join_sides(state: State, coupling: Coupling) -> None:
    for side in range(coupling.first_side + 1, coupling.first_side + coupling.sides):
        a, b = _root(state, state.sides[side - 1].node), _root(state, state.sides[side].node)
        state.nodes[max(a, b)].parent = min(a, b)


@inner
def _island_of(state: State, coupling: Coupling) -> int:
    return state.nodes[state.sides[coupling.first_side].node].island if coupling.sides > 0 else NONE


@inner
def _count_members(state: State, first: int) -> None:
    state.islands.resize(0)
    for index in range(len(state.nodes)):
        node, root = state.nodes[index], _root(state, index)
        if root == index:  # A root is its island's first node, so it is met before the others.
            node.island = len(state.islands)
            island = state.islands.add()
            island.nodes = island.couplings = 0
        node.island = state.nodes[root].island
        state.islands[node.island].nodes += 1
    for index in range(first, len(state.couplings)):
        home = _island_of(state, state.couplings[index])
        if home != NONE:
            state.islands[home].couplings += 1


@inner
def find_islands(state: State, first: int) -> None:
    """Fill `islands`, `ranked` and `grouped`, from the couplings from `first` on."""
    for index in range(first, len(state.couplings)):
        _join_sides(state, state.couplings[index])
    _count_members(state, first)
    nodes = couplings = 0
    for index in range(len(state.islands)):
        island = state.islands[index]
        island.first_rank, island.first_coupling = nodes, couplings
        nodes, couplings = nodes + island.nodes, couplings + island.couplings
        island.nodes = island.couplings = 0
    state.ranked.resize(nodes)
    state.grouped.resize(couplings)
    for index in range(len(state.nodes)):
        node = state.nodes[index]
        island = state.islands[node.island]
        node.rank = island.first_rank + island.nodes
        state.ranked[node.rank] = index
        island.nodes += 1
    for index in range(first, len(state.couplings)):
        home = _island_of(state, state.couplings[index])
        if home != NONE:
            island = state.islands[home]
            state.grouped[island.first_coupling + island.couplings] = index
            island.couplings += 1
