"""Price lists from a .pin, an .hpr or a simple table."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.files.columns import stated_unit
from worksite.files.table import Table, quoted, read_table
from worksite.files.words import words
from worksite.files.xml import starts_as_xml
from worksite.timber.bark import TYPICAL_BARK
from worksite.timber.prices import MAX_CLASSES, MAX_DIAMETER, MAX_PRODUCTS, Cutting, PriceList, Product, SpeciesGroup
from worksite.timber.species import Species
from worksite.timber.species_names import species_named
from worksite.timber.stanford.reader import StanfordFile

MAX_CELLS = 1_000_000  # in the matrices of all products
_DEFAULT = Path(__file__).with_name("default_prices.csv")
_REQUIRED = ("species", "product", "min_top_mm", "length_cm", "price")
_COLUMNS = (*_REQUIRED, "max_butt_mm")
_RANGES = {
    "min_top_mm": (10, MAX_DIAMETER),
    "max_butt_mm": (10, MAX_DIAMETER),
    "length_cm": (50, 3000),
    "price": (0, 1e9),
}
_EVERY_SPECIES = ("all", "any", "*")
_MOST_NAMED = 10  # columns in one note
_OVERLENGTH = 30  # cm past its longest class at which a product still takes a log


def load_prices(path: Path | None = None, species: Mapping[str, str] | None = None) -> PriceList:
    """Without a file, the built-in list."""
    if path is None:
        return _read_table(_DEFAULT, "built-in")
    return StanfordFile(path).price_list() if starts_as_xml(path) else _read_table(path, path.name)


def _columns(cells: Sequence[str]) -> dict[str, int]:
    plain = ["".join(words(cell)) for cell in cells]
    return {name: plain.index(key) for name in _COLUMNS if (key := name.replace("_", "")) in plain}


def _read_table(path: Path, name: str) -> PriceList:
    table = read_table(path, lambda cells: len(_columns(cells)))
    columns = _columns(table.names)
    if missing := [column for column in _REQUIRED if column not in columns]:
        raise InputError(f"{path} has no column {missing[0]}. A price table has {', '.join(_REQUIRED)}.")
    plain = ["".join(words(each)) for each in table.names]
    if twice := [column for column, index in columns.items() if plain.count(plain[index]) > 1]:
        raise InputError(f"{path} has two columns for {twice[0]}. Remove one.")
    prices = PriceList(name, notes=list(table.notes))
    if unused := [each for index, each in enumerate(table.names) if each and index not in columns.values()]:
        prices.notes.append(
            f"{name}: these columns are not supported, and are not used: {quoted(unused, _MOST_NAMED)}."
        )
    tops, lengths, amounts, butts = (_numbers(table, columns, column) for column in _COLUMNS[2:])
    rows: dict[tuple[Species, str], dict[tuple[int, int], int]] = {}
    for row, cells in enumerate(table.rows):
        for species in _species(table, row, columns["species"]):
            product = rows.setdefault((species, cells[columns["product"]].casefold()), {})
            earlier = product.setdefault((round(tops[row]), round(lengths[row])), row)
            if amounts[earlier] != amounts[row]:
                raise InputError(
                    f"{table.place(row, columns['price'])} prices the same log as line {table.lines[earlier]}."
                )
    if sum(math.prod(len(set(limits)) for limits in zip(*listed, strict=True)) for listed in rows.values()) > MAX_CELLS:
        raise InputError(
            f"{path}: its products have more pairs of diameter and length than the limit of {MAX_CELLS:,}."
        )
    for (species, _), listed in rows.items():
        first, key = min(listed.values()), str(len(prices.products) + 1)
        label, group = table.rows[first][columns["product"]] or "Log", str(list(Species).index(species) + 1)
        diameters, classes = (tuple(sorted(set(limits))) for limits in zip(*listed, strict=True))
        if max(len(diameters), len(classes)) > MAX_CLASSES or len(rows) > MAX_PRODUCTS:
            raise InputError(
                f"{path}: the limits are {MAX_PRODUCTS:,} products, with {MAX_CLASSES} diameters and lengths."
            )
        matrix = {}
        for length in classes:  # A price holds for thicker logs too, until another row takes over.
            price = None
            for diameter in diameters:
                price = amounts[listed[diameter, length]] if (diameter, length) in listed else price
                if price:
                    matrix[diameter, length] = (price, Cutting.FREE)
        butt = round(min(butts[row] for row in listed.values()))
        prices.groups[group] = SpeciesGroup(group, species.capitalize(), species.value, TYPICAL_BARK[species])
        prices.products[key] = Product(
            key, label, group, diameters, classes, matrix, MAX_DIAMETER, classes[-1] + _OVERLENGTH, max_butt=butt
        )
    return prices


def _numbers(table: Table, columns: dict[str, int], name: str) -> list[float]:
    if name not in columns:
        return [float(MAX_DIAMETER)] * len(table.rows)
    if unit := name.partition("_")[2][-2:]:
        stated_unit(table, columns[name], unit)  # A row of units must agree with the name.
    values, (least, most) = table.numbers(columns[name], unit), _RANGES[name]
    if name not in _REQUIRED:
        values = np.nan_to_num(values, nan=most)
    if len(wrong := np.flatnonzero(~((values >= least) & (values <= most)))):
        raise InputError(f"{table.place(int(wrong[0]), columns[name])} must be a number from {least:g} to {most:g}.")
    return list(values.tolist())


def _species(table: Table, row: int, column: int) -> list[Species]:
    label = table.rows[row][column]
    if label.casefold() in _EVERY_SPECIES:
        return list(Species)
    if (species := species_named(label)) is None:
        raise InputError(f"{table.place(row, column)} is not a species. Write pine, spruce, birch or all.")
    return [species]
