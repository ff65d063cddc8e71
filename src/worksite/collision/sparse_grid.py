"""Numbers on a square grid without end. They are zero, but in the few tiles that have been written to."""

import math

from worksite.kernel import NONE, Row, Table, inner

TILE_BITS = 4
TILE = 1 << TILE_BITS  # nodes along a tile's side
NODES = TILE * TILE
_ROW_OF_TILES = 1 << 32


class Tile(Row):
    column: int  # in tiles from x = 0
    row: int
    first: int  # in `SparseGrid.values`, where its nodes lie row by row
    changes: int  # times that it has been written to


class SparseGrid(Row):
    """Node (i, j) is at x = i·cell, y = j·cell."""

    cell: float  # m
    tiles: Table[Tile]  # sorted by row, and then by column
    values: Table[float]


@inner
def _place_of(grid: SparseGrid, column: int, row: int) -> int:
    """Where a tile is in the list, or where it would go."""
    low, high = 0, len(grid.tiles)
    while low < high:
        middle = (low + high) // 2
        is_before = (grid.tiles[middle].row - row) * _ROW_OF_TILES + grid.tiles[middle].column < column
        low, high = (middle + 1, high) if is_before else (low, middle)
    return low


@inner
def _tile_of(grid: SparseGrid, i: int, j: int) -> int:
    column, row = i >> TILE_BITS, j >> TILE_BITS
    place = _place_of(grid, column, row)
    is_there = place < len(grid.tiles) and grid.tiles[place].column == column and grid.tiles[place].row == row
    return place if is_there else NONE


@inner
def _within_tile(i: int, j: int) -> int:
    return (j & (TILE - 1)) * TILE + (i & (TILE - 1))


@inner
def _add_tile(grid: SparseGrid, column: int, row: int) -> int:
    place, first = _place_of(grid, column, row), len(grid.values)
    grid.values.resize(first + NODES)
    for index in range(first, first + NODES):
        grid.values[index] = 0.0
    grid.tiles.resize(len(grid.tiles) + 1)
    for index in range(len(grid.tiles) - 1, place, -1):
        grid.tiles[index] = grid.tiles[index - 1]
    tile = grid.tiles[place]
    tile.column, tile.row, tile.first, tile.changes = column, row, first, 0
    return place


@inner
def node_value(grid: SparseGrid, i: int, j: int) -> float:
    place = _tile_of(grid, i, j)
    return 0.0 if place == NONE else grid.values[grid.tiles[place].first + _within_tile(i, j)]


@inner
def set_node(grid: SparseGrid, i: int, j: int, value: float) -> None:
    place = _tile_of(grid, i, j)
    if place == NONE:
        place = _add_tile(grid, i >> TILE_BITS, j >> TILE_BITS)
    tile = grid.tiles[place]
    grid.values[tile.first + _within_tile(i, j)] = value
    tile.changes += 1


@inner
def _corners(grid: SparseGrid, i: int, j: int) -> tuple[float, float, float, float]:
    """Of a cell, row by row. Most cells lie within one tile, which is then looked for once."""
    if (i + 1) & (TILE - 1) == 0 or (j + 1) & (TILE - 1) == 0:
        west = node_value(grid, i, j), node_value(grid, i, j + 1)
        return west[0], node_value(grid, i + 1, j), west[1], node_value(grid, i + 1, j + 1)
    place = _tile_of(grid, i, j)
    if place == NONE:
        return 0.0, 0.0, 0.0, 0.0
    first, values = grid.tiles[place].first + _within_tile(i, j), grid.values
    return values[first], values[first + 1], values[first + TILE], values[first + TILE + 1]


@inner
def value_at(grid: SparseGrid, x: float, y: float) -> float:
    """Bilinear between the nodes."""
    i, j = math.floor(x / grid.cell), math.floor(y / grid.cell)
    east, north = x / grid.cell - i, y / grid.cell - j
    south_west, south_east, north_west, north_east = _corners(grid, i, j)
    south_side = (1.0 - east) * south_west + east * south_east
    north_side = (1.0 - east) * north_west + east * north_east
    return (1.0 - north) * south_side + north * north_side
