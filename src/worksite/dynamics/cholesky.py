"""Sparse block Cholesky factorisation, in the form Uᵀ D U, of an island's Hessian."""

from worksite.dynamics.blocks import apply, column, invert, mix_rows
from worksite.dynamics.tables import Island, Node, State
from worksite.kernel import Mat6, inner


@inner
def block_of(state: State, row: Node, node: int) -> Mat6:
    """The Hessian's block in a row, for a node of the same or a later rank."""
    index = row.first_block
    while state.blocks[index].node != node:
        index += 1
    return state.blocks[index].value


@inner
def _update_later_rows(state: State, node: Node) -> None:
    blocks, last, transposed = state.blocks, node.first_block + node.blocks, state.product
    for left in range(node.first_block + 1, last):
        for k in range(6):
            transposed[k] = column(blocks[left].value, k)
        target = state.nodes[blocks[left].node].first_block
        for right in range(left, last):
            while blocks[target].node != blocks[right].node:
                target += 1
            value, factor = blocks[target].value, blocks[right].factor
            for k in range(6):
                value[k] -= mix_rows(factor, transposed[k])


@inner
def factorise(state: State, island: Island) -> None:
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        diagonal = state.blocks[node.first_block]
        invert(diagonal.value, diagonal.factor)
        for index in range(node.first_block + 1, node.first_block + node.blocks):
            block = state.blocks[index]
            for k in range(6):
                block.factor[k] = mix_rows(block.value, diagonal.factor[k])
        _update_later_rows(state, node)


@inner
def back_substitute(state: State, island: Island) -> None:
    """Replace each node's `step`, the right-hand side, by the solution."""
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        for index in range(node.first_block + 1, node.first_block + node.blocks):
            block = state.blocks[index]
            state.nodes[block.node].step -= mix_rows(block.factor, node.step)
    for rank in range(island.first_rank + island.nodes - 1, island.first_rank - 1, -1):
        node = state.nodes[state.ranked[rank]]
        step = mix_rows(state.blocks[node.first_block].factor, node.step)
        for index in range(node.first_block + 1, node.first_block + node.blocks):
            block = state.blocks[index]
            step -= apply(block.factor, state.nodes[block.node].step)
        node.step = step
