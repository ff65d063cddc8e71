"""A made-up stand that fills a boundary, from a forester's summary figures."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.table import quote
from worksite.forest.plane import Points
from worksite.forest.stands.generator import AREA_PER_TREE, HECTARE, MAX_TREES, MIX
from worksite.forest.stands.heights import typical_heights
from worksite.forest.stands.spacing import Discs
from worksite.forest.stands.stand import Stand
from worksite.timber.species import Species
from worksite.units import CM_PER_M, PER_CENT

if TYPE_CHECKING:
    from worksite.forest.area import Area

STEMS, DBH = (10.0, 5000.0), (8.0, 60.0)  # a hectare, and cm: the least and the most
_EXAMPLE = "stems=900,dbh=18,spruce=70,pine=30"
_FIGURE = re.compile(r"[\s,;]*([a-z_]+)\s*[=:]\s*(\d+(?:[.,]\d+)?)\s*(?:%|cm|/ha)?[\s,;]*")
_VARIATION, _HEIGHT_SCATTER, _MOST_SCATTER = 0.26, 0.06, 2.3  # relative, of dbh and height; standard deviations
_SPACING = 0.48  # of the side of a tree's share of the ground: the least between two stems
_MOST_BASAL_AREA = 120.0  # m² a hectare
_ROUNDED = 0.015  # by which shares may miss their sum
_DARTS, _MOST_THROWS = 20_000, 500
_USUAL_SHARES = tuple(share for share, _ in MIX.values())
_STREAM = 5  # keeps these random numbers apart from others that come from the same seed

FiguresSource = str | Mapping[str, float]


class StandFigures(NamedTuple):
    stems: float = HECTARE / AREA_PER_TREE  # a hectare
    dbh: float = 0.22  # m, the arithmetic mean
    shares: tuple[float, ...] = _USUAL_SHARES  # of the stems, in the order of MIX


def read_figures(given: FiguresSource) -> StandFigures:
    """From words such as stems=900,dbh=18,spruce=70,pine=30, or a mapping of the same."""
    words = (given if isinstance(given, str) else ",".join(f"{k}={number}" for k, number in given.items())).lower()
    pairs = [(name.removesuffix("_cm"), float(text.replace(",", "."))) for name, text in _FIGURE.findall(words)]
    figures, usual = dict(pairs), StandFigures()
    if _FIGURE.sub("", words) or len(figures) < len(pairs) or figures.keys() - {"stems", "dbh", *MIX}:
        raise InputError(f"--generate takes stems, dbh, spruce, pine and birch, as in {_EXAMPLE}, not {quote(words)}.")
    stems, dbh = figures.get("stems", usual.stems), figures.get("dbh", CM_PER_M * usual.dbh)
    for name, value, (least, most), unit in (("stems", stems, STEMS, "a hectare"), ("dbh", dbh, DBH, "cm")):
        if not least <= value <= most:
            raise InputError(f"--generate: {name} must be from {least:,g} to {most:,g} {unit}, not {value:g}.")
    if (basal_area := stems * math.pi / 4 * (dbh / CM_PER_M) ** 2) > _MOST_BASAL_AREA:
        raise InputError(f"--generate: no forest has {basal_area:.0f} m² of stems a hectare. Lower stems or dbh.")
    shares = _shares({kind: figures[kind] for kind in MIX if kind in figures})
    return StandFigures(stems, dbh / CM_PER_M, tuple((shares / shares.sum()).tolist()))


def _shares(given: Mapping[Species, float]) -> NDArray[np.float64]:
    """In per cent, or of 1. What they leave goes to the other species, in their usual mix."""
    shares = np.array([given.get(kind, 0.0) for kind in MIX])
    shares /= 1 if shares.sum() <= 1 + _ROUNDED and (shares % 1).any() else PER_CENT
    others, rest = np.array([share * (kind not in given) for kind, (share, _) in MIX.items()]), 1 - shares.sum()
    if rest < -_ROUNDED or (rest > _ROUNDED and not others.any()):
        raise InputError(f"--generate: the species' shares add up to {shares.sum():.0%}, and must make 100%.")
    return shares + rest * others / others.sum() if rest > _ROUNDED else shares


def fill(boundary: "Area", figures: StandFigures, seed: int) -> Stand:
    """The count, the mean diameter and the shares are met exactly, to the nearest tree."""
    hectares, random = boundary.shape.area / HECTARE, np.random.default_rng([_STREAM, seed])
    if not 1 <= (count := round(figures.stems * hectares)) <= MAX_TREES:
        raise InputError(f"The boundary's {hectares:.3g} ha would hold {count:,} trees, not from 1 to {MAX_TREES:,}.")
    places = _scattered(boundary, count, random)
    kinds = random.permutation(np.searchsorted(np.cumsum(figures.shares), (np.arange(count) + 0.5) / count))
    sizes, scatter = np.clip(random.normal(size=(2, count)), -_MOST_SCATTER, _MOST_SCATTER)
    dbh = np.array([mean for _, mean in MIX.values()])[kinds] * (1 + _VARIATION * sizes)
    dbh *= figures.dbh / dbh.mean()
    species: tuple[Species, ...] = tuple(map(list(MIX).__getitem__, kinds))
    heights = typical_heights(species, dbh) * (1 + _HEIGHT_SCATTER * scatter)
    mix = ", ".join(f"{share:.0%} {kind.value}" for kind, share in zip(MIX, figures.shares, strict=True) if share)
    note = (
        f"Filled the boundary's {hectares:.2f} ha with {count:,} trees from seed {seed}: "
        f"{figures.stems:,.0f} a hectare, of {CM_PER_M * figures.dbh:g} cm on average, {mix}."
    )
    rows = np.arange(1, count + 1, dtype=np.int64)
    return Stand(places.real.copy(), places.imag.copy(), dbh, heights, rows, species, (note,))


def placed_within(boundary: "Area", stand: Stand, seed: int) -> Stand:
    """For a tree list that has no positions."""
    places = _scattered(boundary, len(stand), np.random.default_rng([_STREAM, seed]))
    notes = (*stand.notes, "Spread the trees over the boundary.")
    return replace(stand, x=places.real.copy(), y=places.imag.copy(), placed=False, notes=notes)


def _scattered(boundary: "Area", count: int, random: np.random.Generator) -> Points:
    """Random places, of which those too near an earlier one are dropped."""
    (west, south, east, north), taken, places = boundary.bounds, Discs(), list[complex]()
    if count > STEMS[1] * boundary.shape.area / HECTARE + 1:
        raise InputError(f"The boundary's {boundary.shape.area:,.0f} m² is too little ground for {count:,} trees.")
    radius = _SPACING * math.sqrt(boundary.shape.area / count) / 2
    for _ in range(_MOST_THROWS):
        darts = random.uniform(west, east, _DARTS) + 1j * random.uniform(south, north, _DARTS)
        for dart in darts[boundary.holds(darts)].tolist():
            if taken.has_room(dart.real, dart.imag, radius):
                taken.add(dart.real, dart.imag, radius)
                places.append(dart)
                if len(places) == count:
                    return np.array(places)
    raise InputError(f"The boundary is too narrow or too scattered to hold {count:,} trees.")
