"""Columns that look like positions under names that are not known. Trees are never placed at random past them."""

import re

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import is_missing, readings
from worksite.files.table import Table, quoted
from worksite.files.words import words
from worksite.forest.stands.columns import POSITIONS, Column, Found, column_at, unused
from worksite.forest.stands.headings import bare, ranks
from worksite.forest.stands.stand import MAX_SPAN
from worksite.forest.stands.us_inventory import is_us_inventory

_AXES = (("x", "y"), ("easting", "northing"), ("east", "north"))
_ORDINARY = "rel|relative|abs|absolute|real|map|grid|global|world|field|base|foot|trunk|cent(er|re|roid)|top|val|new"
_QUALIFIER = re.compile(
    f"({_ORDINARY}|tree|stem|plot|local|loc|pos|position|c?[ck]oord[a-z]*|utm|gps|gk|baum|puu|trad|tre|arbre|[0-9])+"
)
_PLACE_NAME = re.compile(
    "[ck]oord|^pos|posi[ts]|locat|geom|wk[tb]|gps|gnss|utm|mgrs|gridref|^lat|^lon|^lng|easting|northing|azim|bearing|"
    "^dist|distan|angle|theta|^phi$|winkel|richtung|vinkel|kulma|^direction|sijainti|^point|^shape$|^breite$|^xy|^[xy][0-9]*$"
    "|^along|^across|rumbo"
)
_AXIS_WORDS = {"x", "y", "east", "north", "lat", "lon", "dist"}
_ROWS, _PLACES_IN_ROW = {"row", "rad", "reihe", "rivi", "rang"}, {"col", "column", "place", "spalte"}
OTHER_MEASURE = re.compile(
    "age|alder|alter|ika|year|vol|basal|^ba$|^g$|crown|kron|latvus|mass|weight|carbon|bark|growth|incr|price|value|"
    "height|^h|^ht|dbh|dia|^d[0-9]*$|width|area|^tpa|elev|^alt|^z$|slope|lean|(id|no|nr|num|number|tag|cn|code)$"
)
_PAIR_IN_A_CELL = re.compile(
    r"[(\[]?-?[0-9]+\.[0-9]+[,; ]+-?[0-9]+\.[0-9]+[)\]]?|(multi)?point.*|.*[0-9]°.*['′].*", re.IGNORECASE
)
_PLACE_IN_EVERY_CELL = re.compile(  # two whole numbers, or a grid reference such as NT 25731 73512
    r"[(\[]?-?[0-9]+(, +|; *| +)-?[0-9]+[)\]]?|[0-9]{0,2}[a-z]? ?[a-z]{0,2} ?[0-9]{3,7} [0-9]{3,7}", re.IGNORECASE
)
_SAMPLE, _LONGEST = 200, 100  # rows that are looked at, and characters of each cell
_FEWEST = 3  # rows, for their numbers to tell anything
_FOLLOWS_DBH = 0.9  # correlation, above which a column measures the tree's size
_MOST_CODES = 5  # different values of a grade or a class
_LEAST_ON_A_MAP = 10_000.0  # m or ft from a national grid's origin
_WIDEST_IN_DEGREES = 0.001  # of the value: a stand's span, as a share of its latitude or longitude
_MOST_NAMED = 12


def paired_columns(table: Table, found: Found) -> dict[str, Column]:
    """The only two whose names differ just in x and y, such as xRel and yRel."""
    names = {bare(table.names[index]): index for index in unused(table, found)}
    pairs = {
        (index, names[other])
        for name, index in names.items()
        for first, second in _AXES
        for rest, other in (
            (name.removeprefix(first), second + name.removeprefix(first)),
            (name.removesuffix(first), name.removesuffix(first) + second),
        )
        if rest != name and other in names and _QUALIFIER.fullmatch(rest)
    }
    if len(pairs) != 1:
        return {}
    return {axis: column_at(table, index) for axis, index in zip("xy", pairs.pop(), strict=True)}


def refuse_lookalikes(table: Table, found: Found, dbh: NDArray[np.float64]) -> None:
    others = unused(table, {field: column for field, column in found.items() if field not in POSITIONS})
    samples = {index: [row[index][:_LONGEST] for row in table.rows[:_SAMPLE]] for index in others}
    filled = {index: cells for index, cells in samples.items() if not all(is_missing(c) or c == "0" for c in cells)}
    numeric = [index for index, cells in filled.items() if any(letter.isdigit() for cell in cells for letter in cell)]
    names = {bare(table.names[index]) for index in numeric}
    suspects = [
        index
        for index in numeric
        if _is_named_so(table.names[index], names)
        or any(map(_PAIR_IN_A_CELL.fullmatch, filled[index]))
        or all(_PLACE_IN_EVERY_CELL.fullmatch(cell) and not readings(cell) for cell in filled[index])
    ]
    if not suspects and not is_us_inventory(table):
        scattered = [index for index in numeric if _is_scattered(table.names[index], filled[index], dbh[:_SAMPLE])]
        suspects = scattered if len(scattered) > 1 else []
    if suspects:
        raise unread_positions(table, suspects, "may hold positions")


def unread_positions(table: Table, columns: list[int], cause: str) -> InputError:
    return InputError(
        f"{table.path}: {quoted([table.names[index] for index in columns], _MOST_NAMED)} {cause}. Name the trees' "
        "positions with --columns x=NAME,y=NAME (or lon and lat, azimuth and distance, or wkt). To place the trees "
        "at random, give --columns x=,y=."
    )


def _is_named_so(heading: str, names: set[str]) -> bool:
    name = bare(heading)
    is_paired = "x" in name and not names.isdisjoint({name.replace("x", "y", 1), "y".join(name.rsplit("x", 1))})
    is_paired |= "y" in name and not names.isdisjoint({name.replace("y", "x", 1), "x".join(name.rsplit("y", 1))})
    is_planted = name in _ROWS | _PLACES_IN_ROW and bool(names & _ROWS and names & _PLACES_IN_ROW)
    is_known = not ranks(heading).keys().isdisjoint(POSITIONS) and name not in ("e", "n")
    return (
        is_paired
        or is_planted
        or is_known
        or bool(_PLACE_NAME.search(name) or _AXIS_WORDS.intersection(words(heading)))
    )


def _is_scattered(heading: str, cells: list[str], dbh: NDArray[np.float64]) -> bool:
    """Its numbers vary from tree to tree, and are neither a running number nor a measure of size."""
    kept = [row for row, cell in enumerate(cells) if not is_missing(cell)]
    found = [readings(cells[row]) for row in kept]
    if not all(found):
        return False
    values, dbh = np.array([each[0].value for each in found]).clip(-1e12, 1e12), dbh[kept]
    kinds, are_whole = len(set(values)), (values % 1 == 0).all()
    if kinds < max(2, min(_FEWEST, len(values) - 1)) or (np.diff(values) == 1).all():
        return False
    if _lie_on_a_map(values):
        return True
    if OTHER_MEASURE.search(bare(heading)) or (len(values) < _FEWEST and are_whole):
        return False
    is_code = are_whole and values.min() >= 0 and np.ptp(values) < 10 and kinds <= min(_MOST_CODES, len(values) - 1)
    follows_dbh = len(values) > 2 * _FEWEST and np.ptp(dbh) > 0 and abs(np.corrcoef(values, dbh)[0, 1]) > _FOLLOWS_DBH
    return not is_code and not follows_dbh


def _lie_on_a_map(values: NDArray[np.float64]) -> bool:
    """They differ only in their last digits, as a stand's do in a national grid or in degrees."""
    least, span = np.abs(values).min(), np.ptp(values)
    return bool(span < MAX_SPAN if least > _LEAST_ON_A_MAP else span < _WIDEST_IN_DEGREES * least < 1)
