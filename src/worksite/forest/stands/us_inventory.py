"""The tree table of the United States' Forest Inventory and Analysis, which states no units."""

import cmath
import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.table import Table
from worksite.files.unit_names import METRES_PER
from worksite.forest.stands.columns import Found
from worksite.forest.stands.headings import bare

_OWN_COLUMNS = {"spcd", "statuscd", "pltcn", "subp", "invyr", "tpaunadj"}
_UNITS = {"dbh": "in", "height": "ft", "distance": "ft"}
_OWN_NAMES = ("dia", "ht", "dist")
# m east and north of the plot's centre: subplots 2 to 4 lie 120 ft out, to the north, south-east and south-west.
_SUBPLOTS = {1: 0j} | {2 + k: cmath.rect(120 * METRES_PER["ft"], math.radians(90 - 120 * k)) for k in range(3)}
_MICROPLOT = 12 * METRES_PER["ft"]  # east of its subplot's centre
_SAPLING = 4.99 * METRES_PER["in"]  # dbh, below which a tree is located from the microplot


def is_us_inventory(table: Table) -> bool:
    headings = set(map(bare, table.names))
    return "dia" in headings and not headings.isdisjoint(_OWN_COLUMNS)


def with_us_units(table: Table, found: Found, notes: list[str]) -> Found:
    """For the inventory's own columns, where the file states none."""
    if not is_us_inventory(table):
        return found
    notes.append("Read it as the United States' forest inventory: DIA in inches, and HT and DIST in feet.")
    own = {
        field: found[field]
        for field in _UNITS
        if field in found and bare(table.names[found[field].index]) in _OWN_NAMES
    }
    return found | {field: replace(column, unit=column.unit or _UNITS[field]) for field, column in own.items()}


def subplot_centres(table: Table, dbh: NDArray[np.float64]) -> NDArray[np.complex128] | None:
    """Where each tree's azimuth and distance were taken from, if it is the inventory's and has subplots."""
    headings = list(map(bare, table.names))
    if not is_us_inventory(table) or "subp" not in headings:
        return None
    numbers = table.numbers(column := headings.index("subp")).tolist()
    for row, number in enumerate(numbers):
        if number not in _SUBPLOTS:
            raise InputError(
                f"{table.place(row, column)} is not one of the national design's subplots, 1 to 4, so its trees "
                "cannot be located. Give --columns x=,y= to place them at random."
            )
    return np.asarray([_SUBPLOTS[number] for number in numbers] + _MICROPLOT * (dbh < _SAPLING), dtype=np.complex128)
