"""Orders an island's nodes by minimum degree, and lays out the blocks that its factorisation will fill.

The graph is a matrix of bits, so eliminating a node is a few word-wide unions.
"""

from worksite.dynamics.tables import Island, Node, State
from worksite.kernel import count_bits, inner, lowest_bit

_WORD_SHIFT = 6  # A word holds 2⁶ bits.
_DONE = 1 << 60  # the degree of a node that has been eliminated


@inner
def _word_of(column: int) -> int:
    return column >> _WORD_SHIFT


@inner
def _bit_of(column: int) -> int:
    return 1 << (column - (_word_of(column) << _WORD_SHIFT))


@inner
def _connect(state: State, words: int, row: int, column: int) -> None:
    if row != column:
        state.adjacency[row * words + _word_of(column)] |= _bit_of(column)


@inner
def _degree(state: State, words: int, row: int) -> int:
    total = 0
    for word in range(row * words, (row + 1) * words):
        total += count_bits(state.adjacency[word])
    return total


@inner
def _build_graph(state: State, island: Island, words: int) -> None:
    nodes, first = state.nodes, island.first_rank
    state.adjacency.resize(island.nodes * words)
    state.adjacency.zero(0, island.nodes * words)
    state.members.resize(island.nodes)
    state.degrees.resize(island.nodes)
    for row in range(island.nodes):
        state.members[row] = state.ranked[first + row]
        node = nodes[state.members[row]]
        for other in range(node.first, node.first + node.width):
            _connect(state, words, row, nodes[other].rank - first)
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        coupling = state.couplings[state.grouped[place]]
        for a in range(coupling.first_side, coupling.first_side + coupling.sides):
            for b in range(coupling.first_side, coupling.first_side + coupling.sides):
                _connect(state, words, nodes[state.sides[a].node].rank - first, nodes[state.sides[b].node].rank - first)
    for row in range(island.nodes):
        state.degrees[row] = _degree(state, words, row)


@inner
def _next_pivot(state: State, last: int, degree: int) -> tuple[int, int]:
    """The next row of at most this degree. After the end, the first of those with the least degree, and that degree."""
    for row in range(last + 1, len(state.degrees)):
        if state.degrees[row] <= degree:
            return row, degree
    best, least = 0, _DONE
    for row in range(len(state.degrees)):
        if state.degrees[row] < least:
            best, least = row, state.degrees[row]
    return best, least


@inner
def _eliminate(state: State, words: int, pivot: int) -> None:
    """Give the pivot a block for each neighbour that is left, and make those each other's neighbours."""
    adjacency = state.adjacency
    state.degrees[pivot] = _DONE
    state.blocks.add().node = state.members[pivot]
    for word in range(words):
        bits = adjacency[pivot * words + word]
        while bits != 0:
            row = (word << _WORD_SHIFT) + lowest_bit(bits)
            bits &= bits - 1
            state.blocks.add().node = state.members[row]
            for k in range(words):
                adjacency[row * words + k] |= adjacency[pivot * words + k]
            adjacency[row * words + _word_of(row)] &= ~_bit_of(row)
            adjacency[row * words + _word_of(pivot)] &= ~_bit_of(pivot)
            state.degrees[row] = _degree(state, words, row)


@inner
def _sort_blocks(state: State, node: Node) -> None:
    blocks = state.blocks
    for index in range(node.first_block + 2, node.first_block + node.blocks):
        moving, place = blocks[index].node, index
        while state.nodes[blocks[place - 1].node].rank > state.nodes[moving].rank:
            blocks[place].node = blocks[place - 1].node
            place -= 1
        blocks[place].node = moving


@inner
def order_island(state: State, island: Island) -> None:
    words = _word_of(island.nodes - 1) + 1
    _build_graph(state, island, words)
    pivot, degree = island.nodes, 0
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        pivot, degree = _next_pivot(state, pivot, degree)
        node = state.nodes[state.members[pivot]]
        state.ranked[rank] = state.members[pivot]
        node.rank, node.first_block = rank, len(state.blocks)
        _eliminate(state, words, pivot)
        node.blocks = len(state.blocks) - node.first_block
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        _sort_blocks(state, state.nodes[state.ranked[rank]])
