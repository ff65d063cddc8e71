"""Which rows of a tree list are trees that stand now."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from enum import Enum

import numpy as np

from worksite.errors import InputError
from worksite.files.columns import yes_or_no
from worksite.files.numbers import is_missing, plain
from worksite.files.table import Table, listed, quote, quoted
from worksite.files.words import words
from worksite.forest.stands.columns import POSITIONS, Found
from worksite.forest.stands.headings import bare, ranks
from worksite.timber.species_names import is_species_name


class State(Enum):
    ALIVE = 0
    DEAD = 1  # and standing
    GONE = 2


_WORDS = {
    State.GONE: "stump stumps removed harvested felled logged thinned cut fallen down downed windthrown windthrow "
    "windfall uprooted lying gone missing absent notfound prior stubbe stubb avverkad avverkat falld utgallrad "
    "vindfalle laga liggande hogd hogget felt avvirket liggende kanto kaadettu poistettu hakattu maapuu kaatunut stock "
    "stumpf stubben gefallt entnommen genutzt liegend liegendes ausgeschieden souche coupe abattu exploite chablis "
    "tocon",
    State.DEAD: "dead snag d dod torr torraka kuollut kelo pystykuollut tot totholz abgestorben mort sec",
    State.ALIVE: "alive live living standing healthy ok a l levande levende elava lebend stehend vivant vif "
    "dominant codominant intermediate suppressed overtopped damaged broken leaning dying declining sick good fair poor "
    "normal new recruit ingrowth survivor marked sound frisk terve gesund sain",
}
_STATES = {word: state for state, names in _WORDS.items() for word in names.split()}
_NOT_GONE = re.compile(r"\b(not|to|be|sprouts?|top|branch(es)?|limbs?|bark|crown|tag)\b(?! found)")  # "top missing"
_STUMPS = {"stump", "stubbe", "kanto", "stumpf", "souche", "tocon"}  # They say so under any heading.
_ASIDES = {"old", "fresh", "rotten", "tree", "in", "of", "gammal", "vanha", "alter"}  # as in "old stump"
_ORDERS = {"keep", "leave", "retain", "residual"}  # Beside these, "cut" is what is to be done.
_REMARKS = re.compile(
    "(tree)?(state|condition|type|class|fate|vitality|codes?|category)|kind|object|description|"
    "remarks?|notes?|comments?|til+stand|tila|zustand|etat"
)
_FLAGS = re.compile("(is)?(stump|removed|harvested|felled|fallen|stubbe|kanto)")
_WHEN_GONE = re.compile("(year|date)(removed|felled|harvested)|(removed|felled|harvested)(year|date|in|on)")
_US_STATUS: dict[str | float, State] = {
    0.0: State.GONE,
    1.0: State.ALIVE,
    2.0: State.DEAD,
    3.0: State.GONE,
}  # 0: not sampled
_IDENTITIES = re.compile("(tree|stem|baum|puu|trad|tre)(id|no|nr|nro|num|number|tag)?|id|tag|subp")
_LONGEST_CODE = 2  # letters
_MOST_NAMED = 10


def standing_rows(table: Table, found: Found, chosen: Mapping[str, str], notes: list[str]) -> list[int]:
    """Stumps and trees that were removed or have fallen are left out. Dead trees that stand are kept."""
    states = [State.ALIVE] * len(table.rows)
    for column in () if chosen.get("status") == "" else _verdicts(table, found):
        states = [max(pair, key=lambda state: state.value) for pair in zip(states, column, strict=True)]
    if gone := [line for line, state in zip(table.lines, states, strict=True) if state is State.GONE]:
        if len(gone) == len(states):
            raise InputError(
                f"{table.path} lists only stumps and trees that are gone. --columns status= takes them all."
            )
        notes.append(f"Left out {len(gone):,} stumps and trees that are gone: {listed(table.row_word, gone)}.")
    if dead := states.count(State.DEAD):
        notes.append(f"Kept {dead:,} dead trees, which are simulated as live ones.")
    return [row for row, state in enumerate(states) if state is not State.GONE]


def _verdicts(table: Table, found: Found) -> Iterator[list[State]]:
    """What each column that speaks of it says."""
    status, species, cut = (found[field].index if field in found else None for field in ("status", "species", "cut"))
    for index, name in enumerate(map(bare, table.names)):
        if index == status:
            yield _status(table, index)
        elif name == "standingdeadcd":
            yield [State.GONE if plain(cell) == 0 else State.ALIVE for cell in table.cells(index)]
        elif index != cut and _FLAGS.fullmatch(name):
            flags = [yes_or_no(cell) for cell in table.cells(index)]
            if None not in flags:  # Else it is a measure, such as the stump's height.
                yield [State.GONE if flag else State.ALIVE for flag in flags]
        elif name in ("standing", "isstanding"):
            yield [State.GONE if cell and yes_or_no(cell) is False else State.ALIVE for cell in table.cells(index)]
        elif index != cut and _WHEN_GONE.fullmatch(name):
            yield [State.ALIVE if is_missing(cell) or cell == "0" else State.GONE for cell in table.cells(index)]
        elif index != cut and (index == species or _REMARKS.fullmatch(name) or "status" in ranks(name)):
            yield _remarks(table.cells(index))
        elif index != cut and (stumps := {cell for cell in set(table.cells(index)) if _fold(cell) in _STUMPS}):
            yield [State.GONE if cell in stumps else State.ALIVE for cell in table.cells(index)]


def _fold(cell: str) -> str:
    return "".join(words(cell)) if cell[:1].isalpha() else ""


def _remarks(cells: list[str]) -> list[State]:
    """A remark counts if it says nothing else: "old pine stump" does, and "next to a stump" does not."""
    is_status = any(cell.casefold() in ("live", "alive", "living") for cell in cells)  # Else "cut" may be an order.
    said = {}
    for cell in set(cells):
        parts = words(cell)
        is_plain = all(word in _STATES or word in _ASIDES or word.isdigit() or is_species_name(word) for word in parts)
        if is_plain and len(cell) > _LONGEST_CODE:
            said[cell] = _state(" ".join(word for word in parts if is_status or word != "cut"))
    return [said.get(cell) or State.ALIVE for cell in cells]


def _status(table: Table, column: int) -> list[State]:
    cells, name = table.cells(column), table.names[column]
    labels = {cell for cell in cells if not is_missing(cell) or _state(cell)}
    said = {cell: _US_STATUS.get(plain(cell)) if bare(name) == "statuscd" else _state(cell) for cell in labels}
    unknown = sorted(cell for cell, state in said.items() if state is None)
    fix = "Write alive, dead, stump or removed in it, or give --columns status= to take every row as a standing tree."
    if any(cell.casefold() in _ORDERS for cell in unknown):
        raise InputError(
            f"{table.path}: {quote(name)} seems to say which trees are to be cut. "
            f"Give --columns cut={name},status= if it does. Otherwise: {fix}"
        )
    if unknown and len(labels) > 1:
        raise InputError(
            f"{table.path}: it is not known what {quoted(unknown, _MOST_NAMED)} in {quote(name)} mean. {fix}"
        )
    return [said.get(cell) or State.ALIVE for cell in cells]


def _state(cell: str) -> State | None:
    """The gravest that its words tell, so that "dead, fallen" is gone."""
    parts = words(cell)
    states = {_STATES[word] for word in (*parts, "".join(parts)) if word in _STATES}
    if _NOT_GONE.search(" ".join(parts)):
        states = {State.ALIVE if state is State.GONE else state for state in states}
    return max(states, key=lambda state: state.value, default=None)


def latest_rows(table: Table, found: Found, notes: list[str]) -> list[int]:
    """Where the same trees are listed for several years, only each plot's last survey counts."""
    every = list(range(len(table.rows)))
    named = [index for index, name in enumerate(table.names) if _IDENTITIES.fullmatch(bare(name))]
    placed = [found[field].index for field in POSITIONS if field in found]
    if "year" not in found or not (named or placed):
        return every
    years = [year if isinstance(year := plain(cell), float) else -np.inf for cell in table.cells(found["year"].index)]
    plots = table.cells(found["plot"].index) if "plot" in found else [""] * len(every)
    trees = [(plot, *(row[index] for index in named or placed)) for plot, row in zip(plots, table.rows, strict=True)]
    surveys = Counter(tree for tree, _ in set(zip(trees, years, strict=True)))
    if 2 * sum(surveys[tree] > 1 for tree in trees) < len(trees):  # It is another year, such as that of planting.
        return every
    last: dict[str, float] = {}
    for plot, year in zip(plots, years, strict=True):
        last[plot] = max(last.get(plot, year), year)
    rows = [row for row in every if years[row] == last[plots[row]]]
    name = quote(table.names[found["year"].index])
    notes.append(
        f"The trees are listed more than once: took the last survey in {name}, {len(rows):,} of {len(every):,} rows."
    )
    return rows
