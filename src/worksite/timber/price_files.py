"""Price lists from a .pin, an .hpr or a simple table."""

import math
from collections.abc import Mapping
from pathlib import Path

from worksite.errors import InputError
from worksite.files.numbers import plain
from worksite.files.table import Table, quoted, read_table
from worksite.timber.bark import TYPICAL_BARK
from worksite.timber.price_columns import basis_columns, count_recognised, find_columns, read_amounts, read_sizes
from worksite.timber.prices import MAX_CLASSES, MAX_DIAMETER, MAX_PRODUCTS, Cutting, PriceList, Product, SpeciesGroup
from worksite.timber.species import Species
from worksite.timber.species_codes import given_species
from worksite.timber.species_names import species_named
from worksite.timber.stanford.elements import is_stanford
from worksite.timber.stanford.reader import StanfordFile

MAX_CELLS = 1_000_000  # in the matrices of all products
_DEFAULT = Path(__file__).with_name("default_prices.csv")
_EVERY_SPECIES = ("all", "any", "*", "alla", "alle", "kaikki")
_MOST_NAMED = 10  # columns in one note
_OVERLENGTH = 30  # cm past its longest class at which a product still takes a log


def load_prices(path: Path | None = None, species: Mapping[str, str] | None = None) -> PriceList:
    """Without a file, the built-in list. `species` says what its codes mean."""
    given = given_species(species)
    if path is None:
        return _read_table(_DEFAULT, "built-in", {})
    return StanfordFile(path).price_list(given) if is_stanford(path) else _read_table(path, path.name, given)


def _read_table(path: Path, name: str, given: Mapping[str | float, Species]) -> PriceList:
    table = read_table(path, count_recognised)
    columns = find_columns(table)
    prices = PriceList(name, notes=list(table.notes))
    used = {*columns.values(), *basis_columns(table)}
    if unused := [each for index, each in enumerate(table.names) if each and index not in used]:
        prices.notes.append(
            f"{name}: these columns are not supported, and are not used: {quoted(unused, _MOST_NAMED)}."
        )
    tops, lengths, butts = (read_sizes(table, columns, field) for field in ("min_top_mm", "length_cm", "max_butt_mm"))
    amounts, measure = read_amounts(table, columns["price"])
    rows: dict[tuple[Species, str], dict[tuple[int, int], int]] = {}
    for row, cells in enumerate(table.rows):
        for species in _species(table, row, columns["species"], given):
            product = rows.setdefault((species, cells[columns["product"]].casefold()), {})
            earlier = product.setdefault((round(tops[row]), round(lengths[row])), row)
            if amounts[earlier] != amounts[row]:
                raise InputError(
                    f"{table.place(row, columns['price'])} prices the same log as "
                    f"{table.row_word} {table.lines[earlier]}."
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
            key,
            label,
            group,
            diameters,
            classes,
            matrix,
            MAX_DIAMETER,
            classes[-1] + _OVERLENGTH,
            max_butt=butt,
            volume_diameter=measure.diameter,
            volume_under_bark=measure.under_bark,
        )
    return prices


def _species(table: Table, row: int, column: int, given: Mapping[str | float, Species]) -> list[Species]:
    label = table.rows[row][column]
    if label.casefold() in _EVERY_SPECIES:
        return list(Species)
    if (species := given.get(plain(label)) or species_named(label)) is None:
        raise InputError(
            f"{table.place(row, column)} is not a species. "
            "Write pine, spruce, birch or all, or give --species CODE=NAME."
        )
    return [species]
