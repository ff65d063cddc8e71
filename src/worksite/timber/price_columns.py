"""A price table's columns, with their units and currency."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worksite.errors import InputError
from worksite.files.columns import stated_unit
from worksite.files.numbers import is_missing
from worksite.files.table import Table, quote, quoted
from worksite.files.unit_names import METRES_PER, UNIT_WORDS
from worksite.files.words import words
from worksite.timber.prices import MAX_DIAMETER, VolumeDiameter

_DIAMETER = "(diam(eter)?|dia|d)?"
_NAMES = {  # without accents, punctuation and what follows the name
    "species": "(tree)?species|tradslag|treslag|puulaji|baumart|holzart|essence",
    "product": "product(name)?|assortment|sortiment|produkt|produit|(puu)?tavaralaji",
    "min_top_mm": f"(min(imum)?)?(topp?|sed|smallend|zopf){_DIAMETER}(min)?|min(imum)?(diam(eter)?|dia)|latvalapimitta",
    "length_cm": "(log)?length|langd|lengde|pituus|lange|longueur",
    "price": "(unit)?price|pris|hinta|preis|prix",
    "max_butt_mm": f"max(imum)?(butt|led|rot){_DIAMETER}",
}
_OPTIONAL = "max_butt_mm"
_UNIT_AFTER = "|".join(
    sorted((word for word, unit in UNIT_WORDS.items() if unit in METRES_PER and word.isalpha()), key=len)
)
_CURRENCY = r"[€$£¥]|zł|kč|(?:us|ca|nz|a|c)\$|eur(?:os?)?|usd|gbp|sek|nok|dkk|chf|cad|aud|nzd|pln|czk|kr(?:on[oe]r)?\.?"
_CURRENCY_WORD = "eur(os?)?|usd|gbp|sek|nok|dkk|chf|cad|aud|nzd|pln|czk|kr(on[oe]r)?"
_HEADINGS = {
    field: re.compile(f"(?:{names})" + ("(.*)" if field == "price" else f"(?:(?:in)?({_UNIT_AFTER}))?"))
    for field, names in _NAMES.items()
}
_MARK = re.compile(r"""(''|["'″′”’])[)\] ]*$""")
_AMOUNT = re.compile(
    rf"({_CURRENCY})? ?([-+0-9.,'’\s]*[0-9])(?:[,.:][-–])?\s?({_CURRENCY})?\s?((?:/|per ).*)?", re.IGNORECASE
)
_SAME_CURRENCY = {"€": "eur", "euro": "eur", "euros": "eur", "£": "gbp", "kr.": "kr", "kronor": "kr", "kroner": "kr"}
_BASIS = re.compile(f"(?:in)?(?:{_CURRENCY_WORD})?(?:per|pr|je|par)?(.*)")
_BASIS_HEADING = re.compile("(price)?(currency|units?|basis|per)|valuta|valuutta|wahrung|enhet|einheit|yksikko|unite")
_SIGN = re.compile(rf"({_CURRENCY})(?![a-z])")
_CUBIC_METRE = "(?:m3|fm3?|efm|cbm|cubicmet(?:er|re))"
_LONGEST = 64  # characters of a cell
_MOST_PRICE = 1e9
_MOST_NAMED = 12


class Measure(NamedTuple):
    """Which m³ a price is for."""

    diameter: VolumeDiameter = VolumeDiameter.SOLID
    under_bark: bool = False


_MEASURES = {
    "|(?:m3|cbm|cubicmet(?:er|re))(?:s?ob|f?pb|f|overbark)?|fm3?": Measure(),
    f"efm|{_CUBIC_METRE}(?:[sf]?ub|underbark|or)": Measure(under_bark=True),
    "m3to(?:ub)?": Measure(VolumeDiameter.TOP, under_bark=True),
}


class _Size(NamedTuple):
    unit: str  # of the result
    least: float
    most: float
    unstated: dict[str, tuple[float, float]]  # a unit is assumed where the column's largest value lies within this


_SIZES = {
    "min_top_mm": _Size("mm", 10, MAX_DIAMETER, {"mm": (60, np.inf)}),
    "max_butt_mm": _Size("mm", 10, MAX_DIAMETER, {"mm": (200, np.inf)}),
    "length_cm": _Size("cm", 50, 3000, {"m": (0, 7.5), "cm": (150, 1400)}),  # Between them are feet and dm.
}


def _field(heading: str) -> tuple[str, str] | None:
    """And what follows its name."""
    plain = "".join(words(heading))
    return next(
        (
            (field, match[match.re.groups] or "")
            for field, pattern in _HEADINGS.items()
            if (match := pattern.fullmatch(plain))
        ),
        None,
    )


def count_recognised(cells: Sequence[str]) -> int:
    return len({found[0] for found in map(_field, cells) if found})


def find_columns(table: Table) -> dict[str, int]:
    columns = {}
    for field in _NAMES:
        named = {index: found[1] for index, found in enumerate(map(_field, table.names)) if found and found[0] == field}
        if field == "price":  # "Price list" and "price date" are no prices.
            named = {index: rest for index, rest in named.items() if _measure(rest)} or named
        if len(named) > 1:
            raise InputError(
                f"{table.path} has two columns for {field}: {quoted([table.names[k] for k in named], 2)}. Remove one."
            )
        if named:
            columns[field] = next(iter(named))
        elif field != _OPTIONAL:
            needed = ", ".join(name for name in _NAMES if name != _OPTIONAL)
            raise InputError(
                f"{table.path} has no column {field}. A price table has {needed}, in these or other units, "
                f"and this has {quoted(table.names, _MOST_NAMED)}."
            )
    return columns


def read_sizes(table: Table, columns: dict[str, int], field: str) -> list[float]:
    """In the unit that the field's name gives."""
    wanted, least, most, unstated = _SIZES[field]
    if (column := columns.get(field)) is None:
        return [most] * len(table.rows)
    name = table.names[column]
    in_name = mark[1] if (mark := _MARK.search(name)) else (_field(name) or ("", ""))[1]
    values = table.numbers(column, unit := stated_unit(table, column, UNIT_WORDS.get(in_name, "")))
    largest = np.nan_to_num(values).max()
    unit = unit or next((each for each, (low, high) in unstated.items() if low <= largest <= high or not largest), "")
    if unit not in METRES_PER:
        raise InputError(
            f"{table.path}: the unit of {quote(name)} is not clear. Put mm, cm, dm, m, in or ft in its name."
        )
    scale = METRES_PER[unit] / METRES_PER[wanted]
    sizes = np.round(np.clip(values, -_MOST_PRICE, _MOST_PRICE) * scale, 6)
    if field == _OPTIONAL:
        sizes = np.nan_to_num(sizes, nan=most)
    for row in np.flatnonzero(~((sizes >= least) & (sizes <= most)))[:1].tolist():
        raise InputError(
            f"{table.place(row, column)} must be a number from {least / scale:g} to {most / scale:g} {unit}."
        )
    return list(sizes.tolist())


def basis_columns(table: Table) -> list[int]:
    """Those that say what the prices are in, or are for."""
    return [index for index, name in enumerate(table.names) if _BASIS_HEADING.fullmatch("".join(words(name)))]


def read_amounts(table: Table, column: int) -> tuple[list[float], Measure]:
    """The prices without their currency, and what they are for."""
    name, cells, currencies = table.names[column], table.cells(column), set()
    bases = {(_field(name) or ("", ""))[1], "".join(words(table.units[column]))}
    for row, cell in enumerate(cells):
        if not is_missing(cell) and len(cell) <= _LONGEST and (amount := _AMOUNT.fullmatch(cell)):
            cells[row] = amount[2].strip()
            currencies |= {_SAME_CURRENCY.get(sign.lower(), sign.lower()) for sign in (amount[1], amount[3]) if sign}
            bases.add("".join(words(amount[4] or "")))
    for index in basis_columns(table):
        for cell in set(table.cells(index)):
            currencies |= {_SAME_CURRENCY.get(sign, sign) for sign in _SIGN.findall(cell.lower())}
            bases.add("".join(words(_SIGN.sub("", cell.lower()))))
    if len(currencies) > 1:
        raise InputError(
            f"{table.path}: {quote(name)} has prices in {quoted(sorted(currencies), _MOST_NAMED)}. Use one currency."
        )
    stated = {_measure(basis) for basis in bases if _per(basis)} or {Measure()}
    if len(stated) > 1 or (measure := stated.pop()) is None:
        given = quoted(sorted(filter(None, map(_per, bases))), _MOST_NAMED)
        raise InputError(
            f"{table.path}: the prices in {quote(name)} are for {given}. "
            "Give them all for one of m3 (solid, over bark), m3sub (under bark) and m3to (by the top diameter)."
        )
    values = table.with_cells(column, cells).numbers(column)
    for row in np.flatnonzero(~((values >= 0) & (values <= _MOST_PRICE)))[:1].tolist():
        raise InputError(f"{table.place(row, column)} must be a number from 0 to {_MOST_PRICE:g}.")
    return list(values.tolist()), measure


def _per(basis: str) -> str:
    """What is left of the likes of "eurperm3" without the currency."""
    match = _BASIS.fullmatch(basis)
    return match[match.re.groups] if match else basis


def _measure(basis: str) -> Measure | None:
    return next((measure for pattern, measure in _MEASURES.items() if re.fullmatch(pattern, _per(basis))), None)
