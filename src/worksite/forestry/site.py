"""A site: a stand on its ground, moved near the origin so that the physics keeps its precision."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.forestry.layout import Layout
from worksite.forestry.road_file import checked_roads, read_roads
from worksite.forestry.stands.generator import USUAL_TREES, generate_stand
from worksite.forestry.stands.placement import generate_stand_on
from worksite.forestry.stands.reader import read_stand
from worksite.forestry.stands.stand import Stand
from worksite.ground.generator import generate_terrain
from worksite.ground.reader import read_survey
from worksite.ground.survey import Placement, Survey, averaged
from worksite.ground.terrain import Bounds, Terrain

MARGIN = 60.0  # m of ground on each side of the stand


@dataclass(frozen=True, eq=False)
class Site:
    stand: Stand  # in local coordinates
    terrain: Terrain  # in local coordinates
    offset: tuple[float, float, float]  # m: added to local coordinates, it gives those of the input
    notes: tuple[str, ...]  # the stand's and the terrain's
    layout: Layout = field(default_factory=Layout)
    crs: str | None = None  # the name of the coordinate system that `offset` leads to, if it is known


def load_site(
    stand: Path | None = None,
    terrain: Path | None = None,
    *,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    dbh_unit: str | None = None,
    generated_trees: int = USUAL_TREES,
    plot: str | None = None,
    roads: Path | None = None,
    layer: str | None = None,
    crs: str | None = None,
    species: Mapping[str, str] | None = None,
) -> Site:
    """From a tree list and an ESRI ASCII or GeoTIFF grid. Whichever is not given is generated from the seed."""
    if stand is None and (columns or dbh_unit or plot is not None):
        raise InputError("--plot, --columns and --dbh-unit describe a stand file. Give one with --stand.")
    trees = (
        None if stand is None else read_stand(stand, columns=columns, dbh_unit=dbh_unit, plot=plot, seed=max(seed, 0))
    )
    site = site_on_grid(trees, terrain, seed, generated_trees, str(stand or "The stand"))
    if roads is None:
        return site
    return replace(site, layout=Layout(checked_roads(read_roads(roads), site.stand, site.offset, str(roads))))


def site_on_grid(
    stand: Stand | None, terrain: Path | None, seed: int, count: int = USUAL_TREES, name: str = "The stand"
) -> Site:
    """As load_site, from a stand that has been read."""
    around = None if stand is None or stand.placed else _surroundings(stand)
    return _assemble(stand, None if terrain is None else read_survey(terrain, around), seed, count, name, str(terrain))


def make_site(
    stand: Stand | None = None, terrain: Terrain | None = None, seed: int = 0, *, generated_trees: int = USUAL_TREES
) -> Site:
    """As load_site, from a stand and a terrain in the same coordinates."""
    if stand is not None and not len(stand):
        raise InputError("The stand has no trees.")
    survey = None if terrain is None else _as_survey(terrain)
    return _assemble(stand, survey, seed, generated_trees, "The stand", "the terrain")


def _as_survey(terrain: Terrain) -> Survey:
    (x, y), cell = terrain.origin, terrain.cell
    given = Placement((x - cell / 2, y - cell / 2), (cell, 0.0), (0.0, cell))
    notes: list[str] = []
    heights, placement = averaged(terrain.heights, given, notes)
    shift = (placement.column_step[0] - cell) / 2
    extent = given.extent(*terrain.heights.shape)
    return Survey(heights, (x + shift, y + shift), placement.column_step[0], extent, tuple(notes))


def _assemble(stand: Stand | None, survey: Survey | None, seed: int, count: int, trees: str, ground: str) -> Site:
    """`trees` and `ground` name the two in messages."""
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    if stand is None:
        stand = generate_stand(seed, count) if survey is None else generate_stand_on(survey, seed, count, ground)
    elif stand.placed and survey is not None:
        places = generate_stand_on(survey, seed, len(stand), ground)
        if len(places) < len(stand):
            raise InputError(f"{ground} has room for only {len(places):,} of the {len(stand):,} trees.")
        stand = replace(stand, x=places.x, y=places.y)
    west, south, east, north = stand.bounds
    x, y = float(round((west + east) / 2)), float(round((south + north) / 2))
    local = replace(stand, x=stand.x - x, y=stand.y - y)
    if survey is None:
        notes = (*stand.notes, f"Generated the terrain from seed {seed}.")
        return Site(local, generate_terrain(seed, _surroundings(local)), (x, y, 0.0), notes)

    notes = (*stand.notes, *survey.notes, *_check_on_terrain(stand, survey, trees, ground))
    terrain, filled = survey.terrain(_surroundings(stand))
    if filled:
        notes += (f"Filled the terrain's no-data cells near the stand ({filled:,}) from the ground around them.",)
    z = float(round(float(terrain.height_at(x, y))))
    moved = Terrain(terrain.heights - z, (terrain.origin[0] - x, terrain.origin[1] - y), terrain.cell)
    return Site(local, moved, (x, y, z), notes)


def _surroundings(stand: Stand) -> Bounds:
    west, south, east, north = stand.bounds
    return west - MARGIN, south - MARGIN, east + MARGIN, north + MARGIN


def _check_on_terrain(stand: Stand, survey: Survey, trees: str, ground: str) -> list[str]:
    unmeasured = len(stand) - np.count_nonzero(survey.has_data(stand.x, stand.y))
    share = f"{unmeasured:,} of {len(stand):,} trees"
    if 2 * unmeasured <= len(stand):
        return [f"The ground is estimated under {share}, where the terrain has no data."] if unmeasured else []
    west, south, east, north = survey.extent

    def mostly_inside(x: NDArray[np.float64], y: NDArray[np.float64]) -> bool:
        return bool(np.mean((x >= west) & (x <= east) & (y >= south) & (y <= north)) >= 0.5)

    if mostly_inside(stand.x, stand.y):
        cause, fix = f"{share} stand where {ground} has no data", "Give a terrain that has data there."
    else:
        cause, fix = f"{share} are outside {ground} or its data", "Both must be in the same coordinate system."
        if mostly_inside(stand.y, stand.x):
            fix = "They would fit with x and y swapped, which --columns can do."
        elif any("feet" in note or "foot" in note for note in survey.notes):
            fix += " The terrain is in feet; if the stand is too, give --columns x=NAME:ft,y=NAME:ft."
    raise InputError(
        f"{trees} lies off its terrain: {cause}. The stand covers {_describe(stand.bounds)}, "
        f"and the terrain {_describe(survey.extent)}. {fix}"
    )


def _describe(bounds: Bounds) -> str:
    west, south, east, north = bounds
    return f"x {west:.0f} to {east:.0f}, y {south:.0f} to {north:.0f}"
