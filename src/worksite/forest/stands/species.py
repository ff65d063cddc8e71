"""Each tree's species, from the columns that tell it."""

from collections.abc import Mapping

from worksite.files.numbers import is_missing, readings
from worksite.files.table import Table, quote
from worksite.forest.stands.columns import Found
from worksite.forest.stands.headings import bare
from worksite.forest.stands.us_inventory import is_us_inventory
from worksite.timber.species import Species
from worksite.timber.species_codes import FINLAND, NORWAY_INVENTORY, NORWAY_PLANS, SWEDEN, UNITED_STATES, Coding, decode
from worksite.timber.species_names import assign_species, species_in_file_name, species_named

_BY_HEADING = {  # Any of these names shows the file's country.
    ("spcd",): (UNITED_STATES,),
    ("puulaji", "laji", "pl", "lapimitta", "lpm", "pituus", "koeala", "runkoluku"): (FINLAND,),
    ("tradslag", "tradslagskod", "hojd", "provyta"): (SWEDEN,),
    ("treslag", "treslagskode", "treslagkode", "hoyde", "proveflate"): (NORWAY_PLANS, NORWAY_INVENTORY),
    ("trsl",): (SWEDEN, NORWAY_PLANS, NORWAY_INVENTORY),
}


def read_species(
    table: Table, found: Found, given: Mapping[str | float, Species], notes: list[str]
) -> tuple[Species, ...]:
    if not (columns := [found[field].index for field in ("species", "genus") if field in found]):
        hinted = species_in_file_name(table.path.stem)
        reason = ", from the file's name" if hinted else ""
        notes.append(f"No species column: assumed {hinted or Species.SPRUCE}{reason}.")
        return (hinted or Species.SPRUCE,) * len(table.rows)
    labels = table.cells(columns[0])
    if len(columns) == 2:
        pairs = list(zip(table.cells(columns[1]), labels, strict=True))
        whole = {pair: _with_genus(*pair) for pair in set(pairs)}
        labels = [whole[pair] for pair in pairs]
    place = f"{table.path}: {quote(table.names[columns[0]])}"
    species, remarks = assign_species(labels, decode(labels, _codings(table, columns[0]), given, place, notes))
    notes += remarks
    return species


def _with_genus(genus: str, species: str) -> str:
    if is_missing(genus) or species.casefold().startswith(genus.casefold()):
        return species
    if is_missing(species) or (readings(species) and species_named(genus)):
        return genus
    return species if readings(species) else f"{genus} {species}"


def _codings(table: Table, column: int) -> tuple[Coding, ...]:
    """The lists that its numbers may be from: by its own name, or else by the other columns'."""
    for names in ([table.names[column]], table.names):
        headings = set(map(bare, names))
        if shown := [codings for telling, codings in _BY_HEADING.items() if headings.intersection(telling)]:
            return tuple(coding for codings in shown for coding in codings)
    return (UNITED_STATES,) if is_us_inventory(table) else ()
