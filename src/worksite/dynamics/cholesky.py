"""Sparse block Cholesky factorisation, in the form Uᵀ D U, of an island's Hessian.

The layout has room for every contact that might press. Blocks that nothing has filled are passed over.
"""

from worksite.dynamics.tables import Block, Island, Node, State
from worksite.geometry.blocks import apply, invert, mix_rows, put_product
from worksite.kernel import Mat6, inner


@inner
def block_of(state: State, row: Node, node: int) -> Block:
    """The Hessian's block in a row, for a node of the same or a later rank."""
    index = row.first_block
    while state.blocks[index].node != node:
        index += 1
    return state.blocks[index]


@inner
def add_to_block(block: Block, left: Mat6, right: Mat6, sign: float) -> None:
    put_product(block.value, left, right, sign, block.filled)
    block.filled = True


@inner
def _update_later_rows(state: State, node: Node) -> None:
    blocks, last = state.blocks, node.first_block + node.blocks
    for left in range(node.first_block + 1, last):
        if blocks[left].filled:
            target = state.nodes[blocks[left].node].first_block
            for right in range(left, last):
                if blocks[right].filled:
                    while blocks[target].node != blocks[right].node:
                        target += 1
                    add_to_block(blocks[target], blocks[left].value, blocks[right].factor, -1.0)


@inner
def factorise(state: State, island: Island) -> None:
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        diagonal = state.blocks[node.first_block]
        invert(diagonal.value, diagonal.factor)
        for index in range(node.first_block + 1, node.first_block + node.blocks):
            block = state.blocks[index]
            if block.filled:
                put_product(block.factor, diagonal.factor, block.value, 1.0, False)
        _update_later_rows(state, node)


@inner
def back_substitute(state: State, island: Island) -> None:
    """Replace each node's `step`, the right-hand side, by the solution."""
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        for index in range(node.first_block + 1, node.first_block + node.blocks):
            block = state.blocks[index]
            if block.filled:
                state.nodes[block.node].step -= mix_rows(block.factor, node.step)
    for rank in range(island.first_rank + island.nodes - 1, island.first_rank - 1, -1):
        node = state.nodes[state.ranked[rank]]
        step = mix_rows(state.blocks[node.first_block].factor, node.step)
        for index in range(node.first_block + 1, node.first_block + node.blocks):
            block = state.blocks[index]
            if block.filled:
                step -= apply(block.factor, state.nodes[block.node].step)
        node.step = step
