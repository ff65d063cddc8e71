"""Which column of a tree list holds what, and in which unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from worksite.errors import InputError
from worksite.files.columns import METRES_PER, UNIT_WORDS, stated_unit
from worksite.files.table import Table, quote, quoted
from worksite.files.words import words

_UNIT_WORDS = {word: unit for word, unit in UNIT_WORDS.items() if unit in (*METRES_PER, "deg")}
_MOST_NAMED = 30  # columns in one message


def _axis_names(axis: str) -> str:
    qualifier = "(coord(inate)?s?|coordonnee|koord(inate?|inaatti)?|pos(ition)?|point|utm|g|p|tree|stem|local|loc|plot)"
    return f"{axis}{qualifier}?|{qualifier}{axis}"


# Patterns for a name without its unit, accents and punctuation. A match in an earlier one beats a match in a later one.
_NAMES = {
    "x": (
        _axis_names("x") + "|(utm)?east(ing)?|utme|ost(wert|lig|ing)?|rechts(wert)?|ita|est",
        "e|ekoord(inat)?|x(l93|lambert.*|etrs.*|sweref.*)",
        "lon|long|lng|longitude",
    ),
    "y": (
        _axis_names("y") + "|(utm)?north(ing)?|utmn|nord(wert|lig|ing)?|norr|hoch(wert)?|pohjoinen",
        "n|nkoord(inat)?|y(l93|lambert.*|etrs.*|sweref.*)",
        "lat|latitude",
    ),
    "dbh": (
        "(tree|stem)?(dbh|dbhob)|bhd|dhp|dap|d130?|diam(eter|etre)?130?|diameter(at)?breastheight"
        "|brusthoe?hendurchmesser|br[oy]stho[jy]d[se]?diameter|rinnankorkeuslapimitta",
        "(tree|stem)?(dia|diam|diameter|diametre)|durchmesser|lapimitta|lpm",
        "d",
        "(dbh|bhd)[0-9]+",
    ),
    "height": (
        "(tree|total|tot)?(height|ht|hgt)|htot(al)?|(baum)?hoe?he|hauteur(totale)?|(trad|trae|tre)?ho[jy]de?"
        "|(puun)?pituus|korkeus",
        "h|haut",
        "(height|ht)[0-9]+",
    ),
    "species": (
        "(tree)?species(name)?|(baum|holz)art|essence|espece|tradslag|treslag|traeart|puulaji",
        "(latin|scientific)(name)?|taxon|binomial",
        "commonname",
        "sp|spp|spec|(species|sp|spp)(code|cd|id)|art|laji|ess|trsl|genus",
        "s|pl",
    ),
    "cut": ("(to)?cut", "(to)?(fell|remove)"),
    "plot": ("plot", "plotid", "plot(no|nr|num|number|name)", "provyta|koeala|placette"),
}
_PATTERNS = {field: [re.compile(tier) for tier in tiers] for field, tiers in _NAMES.items()}
_GIRTH = re.compile("gbh|cbh|girth|circ(umference|onference)?|c130?|umfang")
_REQUIRED = ("x", "y", "dbh")
_USUAL = {"x": "x or easting", "y": "y or northing", "dbh": "dbh, diameter or d"}


@dataclass(frozen=True)
class Column:
    index: int
    unit: str  # as the file states it; "" if it does not


def _split_unit(name: str) -> tuple[str, str]:
    """ "DBH (cm)", "dbh in cm" and "DbhCm" all give ("dbh", "cm")."""
    parts = words(name)
    if len(parts) > 1 and parts[-1] in _UNIT_WORDS:
        end = -2 if len(parts) > 2 and parts[-2] in ("in", "en", "i") else -1
        stem, unit = "".join(parts[:end]), _UNIT_WORDS[parts[-1]]
        return stem, "" if stem.endswith("13") and unit == "m" else unit  # "d 1.3 m" names the height of measurement.
    joined = "".join(parts)
    glued = re.fullmatch("(dbh|bhd|d13|diam|diameter|height|ht|[dh](?=..$)|[xyh])(mm|cm|dm|m|in|ft)", joined)
    return (glued[1], glued[2]) if glued else (joined, "")


def _tier(field: str, stem: str) -> int | None:
    return next((tier for tier, pattern in enumerate(_PATTERNS[field]) if pattern.fullmatch(stem)), None)


def check_choices(chosen: Mapping[str, str]) -> None:
    for field in chosen:
        if field not in _NAMES:
            raise InputError(f"--columns: {quote(field)} is not a field. The fields are {', '.join(_NAMES)}.")


def count_recognised(cells: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How many fields a row would name if it were the header."""
    stems = [_split_unit(cell)[0] for cell in cells]
    return sum(
        bool(_named(cells, chosen[field])[0]) if chosen.get(field) else any(_tier(field, s) is not None for s in stems)
        for field in _NAMES
    )


def find_columns(table: Table, chosen: Mapping[str, str]) -> dict[str, Column]:
    """The column of each field that has one. `chosen` maps a field to NAME or NAME:UNIT, or to "" to ignore it."""
    picked = {field: _pick(table, field, name) for field, name in chosen.items() if name}
    taken = [column.index for column in picked.values()]
    if len(set(taken)) < len(taken):
        raise InputError("--columns gives one column for two fields.")
    columns = {}
    for field in _NAMES:
        column = picked.get(field) if field in chosen else _recognise(table, field, taken)
        if column is not None:
            columns[field] = column
        elif field in _REQUIRED and (field == "dbh" or _has_position(table, chosen, taken)):
            girth = field == "dbh" and any(_GIRTH.fullmatch(_split_unit(name)[0]) for name in table.names)
            fix = "Divide the girth by π into a column named dbh." if girth else f"Name it with --columns {field}=NAME."
            raise InputError(f"{table.path} has no column for {field}, such as {_USUAL[field]}. {_offer(table)} {fix}")
    if (
        "x" in columns
        and len({_tier(axis, _split_unit(table.names[columns[axis].index])[0]) for axis in "xy"} & {0, 1}) > 1
    ):
        _refuse_lone_letter(table, columns, chosen)
    return columns


def _has_position(table: Table, chosen: Mapping[str, str], taken: Sequence[int]) -> bool:
    """A list may have neither coordinate, but one alone is a mistake."""
    return any(chosen[axis] if axis in chosen else _recognise(table, axis, taken) for axis in "xy")


def _refuse_lone_letter(table: Table, columns: Mapping[str, Column], chosen: Mapping[str, str]) -> None:
    """`e` and `n` are coordinates only as a pair. Beside `x`, an `n` is more likely the tree's number."""
    for axis in "xy":
        name = table.names[columns[axis].index]
        if axis not in chosen and words(name) in (["e"], ["n"]):
            raise InputError(
                f"{table.path}: it is not clear that {quote(name)} holds {axis}. {_offer(table)} "
                f"Name the column with --columns {axis}=NAME."
            )


def _named(names: Sequence[str], choice: str) -> tuple[list[int], str]:
    """The columns that a user's choice names, and the unit that it gives."""
    name, _, unit = choice.rpartition(":")
    if unit not in METRES_PER or not name or choice in names:
        name, unit = choice, ""
    exact = [index for index, other in enumerate(names) if other == name]
    wanted = words(name)
    return exact or [index for index, other in enumerate(names) if wanted and words(other) == wanted], unit


def _pick(table: Table, field: str, choice: str) -> Column:
    matches, unit = _named(table.names, choice)
    if len(matches) != 1:
        count = "several columns" if matches else "no column"
        raise InputError(f"{table.path} has {count} named {quote(choice)}, given for {field}. {_offer(table)}")
    return Column(matches[0], unit or _stated_unit(table, matches[0]))


def _recognise(table: Table, field: str, taken: Sequence[int]) -> Column | None:
    tiers = {
        index: tier
        for index, name in enumerate(table.names)
        if index not in taken and (tier := _tier(field, _split_unit(name)[0])) is not None
    }
    if not tiers:
        return None
    best = [index for index, tier in tiers.items() if tier == min(tiers.values())]
    if any(row[index] != row[best[0]] for index in best[1:] for row in table.rows):
        names = [table.names[index] for index in best]
        fix = f"Choose with --columns {field}=NAME." if len(set(names)) == len(names) else "Rename one of them."
        raise InputError(f"{table.path}: {field} could be in {' or '.join(map(quote, names))}. {fix}")
    return Column(best[0], _stated_unit(table, best[0]))


def _stated_unit(table: Table, index: int) -> str:
    return stated_unit(table, index, _split_unit(table.names[index])[1])


def _offer(table: Table) -> str:
    return f"Its columns are {quoted([name for name in table.names if name], _MOST_NAMED)}."
