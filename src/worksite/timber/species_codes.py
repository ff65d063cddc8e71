"""Species that are given by number: the national lists, and a user's own."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from worksite.errors import InputError
from worksite.files.numbers import plain
from worksite.files.table import quote
from worksite.timber.species import Species
from worksite.timber.species_names import BIRCH, BROADLEAF, LIKE_PINE, LIKE_SPRUCE, PINE, SPRUCE, Match, species_named


class Coding(NamedTuple):
    name: str
    codes: dict[float, Match]


def _coding(name: str, *groups: tuple[Match, Iterable[int]]) -> Coding:
    """A later group overrides an earlier one."""
    return Coding(name, {code: match for match, codes in groups for code in codes})


FINLAND = _coding(
    "in Finland",
    (BROADLEAF, range(5, 30)),
    (PINE, (1, 12, 22)),
    (SPRUCE, (2, 16, 23)),
    (BIRCH, (3, 4, 27)),
    (LIKE_SPRUCE, (8, 10, 11, 19, 30)),
    (LIKE_PINE, (14,)),
)
# Sweden's lists agree on these numbers, and on no others.
SWEDEN = _coding("in Sweden", (PINE, (1,)), (SPRUCE, (2,)), (BIRCH, (3,)), (BROADLEAF, (4, 5, 6, 7, 9)))
NORWAY_PLANS = _coding("in Norway's forest plans", (SPRUCE, (1,)), (PINE, (2,)), (BROADLEAF, (3,)))
NORWAY_INVENTORY = _coding(
    "in Norway's national inventory",
    (SPRUCE, (1, 2, 3)),
    (PINE, (10, 11)),
    (LIKE_PINE, (20, 21, 29)),
    (BIRCH, (30, 31)),
    (BROADLEAF, range(32, 100)),
)
UNITED_STATES = _coding(
    "in the United States' forest inventory",
    (LIKE_SPRUCE, range(10, 300)),
    (BROADLEAF, (*range(300, 999), *range(5000, 9000))),
    (LIKE_PINE, (*range(70, 74), *range(220, 224))),
    (SPRUCE, range(90, 100)),
    (PINE, range(100, 145)),
    (BIRCH, range(370, 380)),
)
_UNKNOWN = 999  # as are 0 and below
_MOST_NAMED = 12  # codes in one message


def given_species(meanings: Mapping[str, str] | None) -> dict[str | float, Species]:
    """What a user says that codes mean, by their `plain` form."""
    found = {}
    for code, name in (meanings or {}).items():
        if (species := species_named(name)) is None:
            raise InputError(f"--species: {quote(name)} is not a species. Write pine, spruce or birch.")
        found[plain(code)] = species
    return found


def mapping_advice(codes: Iterable[str]) -> str:
    """The flag to fill in."""
    listed = list(codes)
    pairs = [f"{quote(code)[1:-1]}=NAME" for code in listed[:_MOST_NAMED]] + ["…"] * (len(listed) > _MOST_NAMED)
    return f"Give --species {','.join(pairs)}, where each NAME is pine, spruce or birch."


def decode(
    labels: Iterable[str], codings: Iterable[Coding], given: Mapping[str | float, Species], place: str, notes: list[str]
) -> dict[str, Match]:
    """What the labels that are numbers, or that the user has `given`, mean. `codings` are those that may be in use."""
    forms = {label: plain(label) for label in set(labels)}
    known = {label: Match(given[form], True) for label, form in forms.items() if form in given}
    numbers = {label: form for label, form in forms.items() if isinstance(form, float) and label not in known}
    if not (codes := sorted({code for code in numbers.values() if code > 0 and code != _UNKNOWN})):
        return known
    possible = list(codings)
    fitting = [coding for coding in possible if all(code in coding.codes for code in codes)]
    if len({tuple(coding.codes[code].species for code in codes) for coding in fitting}) != 1:
        if len(possible) == 1:
            codes = [code for code in codes if code not in possible[0].codes]
            cause = f"has numbers that are not known {possible[0].name}"
        elif fitting:
            cause = f"has numbers that mean one thing {fitting[0].name} and another {fitting[-1].name}"
        else:
            cause = "has numbers, and the file does not show from which country's list"
        raise InputError(f"{place} {cause}. {mapping_advice(f'{code:g}' for code in codes)}")
    meanings = ", ".join(f"{code:g} {fitting[0].codes[code].species}" for code in codes[:_MOST_NAMED])
    notes.append(f"Read species numbers as {fitting[0].name}: {meanings}{', …' * (len(codes) > _MOST_NAMED)}.")
    return known | {label: fitting[0].codes[code] for label, code in numbers.items() if code in codes}
