"""A stand of the stems that a real harvester cut, from its production file."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.table import MAX_ROWS
from worksite.forestry.stands.heights import typical_heights
from worksite.forestry.stands.scatter import scatter
from worksite.forestry.stands.spacing import CrowdedError, separate
from worksite.forestry.stands.stand import MAX_SPAN, Measured, Stand
from worksite.forestry.stands.study import rows_of_plot
from worksite.timber.species import Species
from worksite.timber.species_names import assign_species
from worksite.timber.stanford.reader import StanfordFile
from worksite.timber.stems import STUMP, CutStem, Profile, fitted_height, profile_of
from worksite.units import CM_PER_M, MM_PER_M

_METRES_PER_DEGREE = 111_320.0
_BUTT = 0.8  # a stem's radius at the ground, over its dbh, with room to spare


def read_production(path: Path, plot: str | None, seed: int) -> Stand:
    """A tree's number is its stem's place in the file. The plots are the file's objects."""
    file, found = StanfordFile(path), []
    for stem in file.stems():
        found.append((stem, file.definitions.group_of(stem)))
        if len(found) > MAX_ROWS:
            raise InputError(f"{path} has more stems than a stand's limit of {MAX_ROWS:,}.")
    notes: list[str] = []
    listed = rows_of_plot(path, [stem.site for stem, _ in found], plot, notes)
    rows = [row for row in listed if found[row][0].dbh > 0]
    if not rows:
        raise InputError(f"{path} has no stem with a DBH, so there is no stand to rebuild.")
    if len(rows) < len(listed):
        notes.append(f"Left out {len(listed) - len(rows):,} stems with no DBH.")
    stems, groups = zip(*(found[row] for row in rows), strict=True)
    species, remarks = assign_species([group.name for group in groups], "")
    dbh = np.array([stem.dbh / MM_PER_M for stem in stems])
    height, measured = typical_heights(species, dbh), list[Measured | None]()
    for index, (stem, kind, group) in enumerate(zip(stems, species, groups, strict=True)):
        profile = _usable(stem, kind, group.dbh_height)
        if profile is None:
            measured.append(None)
        else:
            height[index] = fitted_height(kind, dbh[index], profile)
            measured.append(Measured(STUMP + profile.positions / CM_PER_M, profile.diameters / MM_PER_M, stem.grades))
    whole, bare = sum(stem.profile is not None for stem in stems), measured.count(None)
    notes.append(
        f"Rebuilt {len(stems):,} stems: {whole:,} from their profiles, {len(stems) - whole - bare:,} estimated from "
        f"their logs, and {bare:,} from their DBH alone. Their tops and heights are estimated."
    )
    x, y = _positions(path, stems)
    placed = bool(np.isnan(x).all())
    try:
        x, y = separate(*scatter(x, y, seed, notes), _BUTT * dbh)
    except CrowdedError:
        (x, y), placed = scatter(x * np.nan, y * np.nan, seed, notes), True
    notes += remarks
    return Stand(x, y, dbh, height, np.array(rows) + 1, species, tuple(notes), None, tuple(measured), placed)


def _usable(stem: CutStem, species: Species, dbh_height: int) -> Profile | None:
    profile = profile_of(stem, species, dbh_height)
    if profile is None or np.count_nonzero(known := profile.diameters > 0) < 2:
        return None
    return Profile(profile.positions[known], profile.diameters[known], profile.estimated)


def _positions(path: Path, stems: tuple[CutStem, ...]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """m east and north of their middle. Only the crane's tip counts: the machine's own position is not the tree's."""
    east, north = np.array([stem.position or (np.nan, np.nan) for stem in stems]).T
    if len({stem.position for stem in stems} - {None}) < 2:
        return east * np.nan, north * np.nan
    latitude = np.nanmedian(north)
    x = (east - np.nanmedian(east)) * _METRES_PER_DEGREE * np.cos(np.radians(latitude))
    y = (north - latitude) * _METRES_PER_DEGREE
    if max(np.nanmax(x) - np.nanmin(x), np.nanmax(y) - np.nanmin(y)) > MAX_SPAN:
        raise InputError(f"{path}: the stems span more than {MAX_SPAN:,.0f} m. Choose one object with --plot.")
    return x, y
