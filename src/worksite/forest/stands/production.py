"""A stand of the stems that a real harvester cut, from its production file."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import plain
from worksite.files.table import MAX_ROWS
from worksite.forest.stands.heights import typical_heights
from worksite.forest.stands.projection import Positions, in_true_metres
from worksite.forest.stands.scatter import scatter
from worksite.forest.stands.spacing import CrowdedError, separate
from worksite.forest.stands.stand import MAX_SPAN, Measured, Stand
from worksite.forest.stands.study import rows_of_plot
from worksite.ground.coordinates import System
from worksite.ground.grid import Grid
from worksite.timber.prices import SpeciesGroup
from worksite.timber.species import Species
from worksite.timber.species_codes import decode
from worksite.timber.species_names import assign_species, species_named
from worksite.timber.stanford.reader import StanfordFile
from worksite.timber.stems import STUMP, CutStem, Profile, fitted_height, latest_records, profile_of, repeats_note
from worksite.timber.taper import BREAST_HEIGHT
from worksite.units import CM_PER_M, MM_PER_M

_BUTT = 0.8  # a stem's radius at the ground, over its dbh, with room to spare
_REACH = (3.0, 9.0)  # m from a machine, between which it fells
_TELLING = 700  # cm of measured stem, from which its height can be judged
_FEWEST_TELLING = 3  # such stems, for them to show how tall the site's trees are
_ONE_STOP = 20  # stems, more than a machine fells without moving
_STREAM = 3  # keeps these random numbers apart from others that come from the same seed
_AT_RANDOM = "To place the trees at random, give --columns x=,y=."


def read_production(
    path: Path,
    plot: str | None,
    seed: int,
    given: Mapping[str | float, Species],
    system: System | None,
    ground: Grid | None,
    placed: bool,
) -> Stand:
    """A tree's number is its stem's place in the file. The plots are the file's objects.

    If `placed`, the file's positions are not used.
    """
    found, repeats = latest_records((record[0], record) for record in _records(path, given))
    notes = repeats_note(repeats)
    listed = rows_of_plot(path, [stem.site for stem, *_ in found], plot, notes)
    rows = [row for row in listed if found[row][0].dbh > 0]
    if not rows:
        raise InputError(f"{path} has no stem with a DBH, so there is no stand to rebuild.")
    if len(rows) < len(listed):
        notes.append(f"Left out {len(listed) - len(rows):,} stems with no DBH.")
    stems, groups, labels = zip(*(found[row] for row in rows), strict=True)
    species, remarks = assign_species(labels, decode(labels, (), given, f"{path}: SpeciesGroupName", notes))
    dbh = np.array([stem.dbh / MM_PER_M for stem in stems])
    profiles = [_usable(stem, kind, group.dbh_height) for stem, kind, group in zip(stems, species, groups, strict=True)]
    height = _heights(species, dbh, profiles)
    measured = [
        Measured(STUMP + profile.positions / CM_PER_M, profile.diameters / MM_PER_M, stem.grades) if profile else None
        for stem, profile in zip(stems, profiles, strict=True)
    ]
    whole, bare = sum(stem.profile is not None for stem in stems), measured.count(None)
    notes.append(
        f"Rebuilt {len(stems):,} stems: {whole:,} from their profiles, {len(stems) - whole - bare:,} estimated from "
        f"their logs, and {bare:,} from their DBH alone. Their tops and heights are estimated."
    )
    nowhere = np.full(len(stems), np.nan)
    x, y, *systems = (not placed and _positions(path, stems, seed, system, ground, notes)) or Positions(
        nowhere, nowhere
    )
    placed = bool(np.isnan(x).all())
    try:
        x, y = separate(*(scatter(len(stems), seed, notes) if placed else (x, y)), _BUTT * dbh)
    except CrowdedError:
        raise InputError(
            f"{path}: so many stems share a position that there is no room for them. {_AT_RANDOM}"
        ) from None
    notes += remarks
    return Stand(
        x,
        y,
        dbh,
        height,
        np.array(rows) + 1,
        species,
        tuple(notes),
        None,
        tuple(measured),
        placed,
        systems[0],
        systems[1],
    )


def _records(path: Path, given: Mapping[str | float, Species]) -> Iterator[tuple[CutStem, SpeciesGroup, str]]:
    """Each with its group, and the label that best tells its species."""
    file, labels = StanfordFile(path), dict[SpeciesGroup, str]()
    for count, stem in enumerate(file.stems()):
        if count == MAX_ROWS:
            raise InputError(f"{path} has more stems than a stand's limit of {MAX_ROWS:,}.")
        if (group := file.definitions.group_of(stem)) not in labels:
            is_told = plain(group.name) in given or species_named(group.name)
            other = given.get(plain(group.user_id)) or file.definitions.prices.species_of(group)
            labels[group] = group.name if is_told else other or group.name
        yield stem, group, labels[group]


def _heights(
    species: tuple[Species, ...], dbh: NDArray[np.float64], profiles: list[Profile | None]
) -> NDArray[np.float64]:
    """Stems that were measured far up show how tall the site's trees are, and so guide the fit of the others."""
    trees = list(zip(species, dbh.tolist(), profiles, strict=True))
    told = np.array(
        [fitted_height(kind, d, own) if own and own.positions[-1] >= _TELLING else np.nan for kind, d, own in trees]
    )
    rises = typical_heights(species, dbh) - BREAST_HEIGHT
    is_shown = np.count_nonzero(~np.isnan(told)) >= _FEWEST_TELLING
    usual = BREAST_HEIGHT + rises * (np.nanmedian((told - BREAST_HEIGHT) / rises) if is_shown else 1.0)
    heights = np.where(np.isnan(told), usual, told)
    for index, (kind, d, own) in enumerate(trees):
        if own and np.isnan(told[index]):
            heights[index] = fitted_height(kind, d, own, usual[index])
    return heights


def _usable(stem: CutStem, species: Species, dbh_height: int) -> Profile | None:
    profile = profile_of(stem, species, dbh_height)
    if profile is None or np.count_nonzero(known := profile.diameters > 0) < 2:
        return None
    return Profile(profile.positions[known], profile.diameters[known], profile.estimated)


def _positions(
    path: Path, stems: tuple[CutStem, ...], seed: int, wanted: System | None, ground: Grid | None, notes: list[str]
) -> Positions | None:
    """The crane's tip is at the tree. A stem with only the machine's position is put within the crane's reach of it."""
    tips = [stem.position for stem in stems]
    machines = [stem.machine_position for stem in stems]
    is_one_place = len(set(machines) - {None}) == 1 and len(stems) > _ONE_STOP  # as an anonymiser leaves them
    if len(stems) > 1 and (
        len(set(tips) - {None}) < 2 or tips == machines or is_one_place
    ):  # The crane has no receiver of its own.
        tips = [None] * len(stems)
    places = [tip or machine for tip, machine in zip(tips, machines, strict=True)]
    if len(set(places) - {None}) < min(2, len(stems)):  # An anonymiser gives all the same.
        return None
    fixed = np.flatnonzero([place is not None for place in places])
    last_fix = fixed[np.maximum(np.searchsorted(fixed, np.arange(len(places)), "right") - 1, 0)]
    east, north = np.array([places[index] for index in last_fix]).T
    if unfixed := len(places) - len(fixed):
        notes.append(f"{unfixed:,} stems have no position. The machine's is taken to be that of the stem before.")
    x, y, *systems = in_true_metres(east, north, System.wgs84(), wanted, ground, f"{path}: the stems' positions", notes)
    if max(np.ptp(x), np.ptp(y)) > MAX_SPAN:
        raise InputError(
            f"{path}: the stems span more than {MAX_SPAN:,.0f} m. Choose one object with --plot. {_AT_RANDOM}"
        )
    if (near := np.array([tip is None for tip in tips])).any():
        rng = np.random.default_rng([_STREAM, seed])
        reach = near * rng.uniform(*_REACH, len(x)) * np.exp(2j * np.pi * rng.random(len(x)))
        x, y = x + reach.real, y + reach.imag
        notes.append(
            f"{near.sum():,} stems have only the machine's position, and were placed within its reach from seed {seed}."
        )
    return Positions(x, y, systems[0], systems[1])
