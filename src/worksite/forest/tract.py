"""A tract is a stand on its ground, moved near the origin so that the physics keeps its precision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.forest.layout import Layout
from worksite.forest.plane import Points
from worksite.forest.stands.filling import FiguresSource
from worksite.forest.stands.generator import USUAL_TREES, generate_stand
from worksite.forest.stands.placement import generate_stand_on
from worksite.forest.stands.reader import read_stand
from worksite.forest.stands.scatter import spread
from worksite.forest.stands.stand import Stand
from worksite.ground.coordinates import System
from worksite.ground.generator import generate_terrain
from worksite.ground.grid import Grid
from worksite.ground.obstacles import Obstacles, no_obstacles, scatter_obstacles
from worksite.ground.reader import open_grid
from worksite.ground.soil_map import SoilMap, usual_soil
from worksite.ground.survey import Placement, Survey, averaged
from worksite.ground.terrain import Bounds, Terrain

MARGIN = 60.0  # m of ground on each side of the stand


@dataclass(frozen=True, eq=False)
class Tract:
    stand: Stand  # in local coordinates
    terrain: Terrain  # in local coordinates
    offset: tuple[float, float, float]  # m: added to local coordinates, it gives those of the input
    notes: tuple[str, ...]  # the stand's and the terrain's
    layout: Layout = field(default_factory=Layout)
    crs: str | None = None  # the name of the coordinate system that `offset` leads to, if it is known,
    system: System | None = None  # and that system
    soil: SoilMap = field(default_factory=usual_soil)  # in local coordinates
    obstacles: Obstacles = field(default_factory=no_obstacles)  # likewise
    cleared: Stand | None = None  # the trees that made way for the machines before the job, and are not in `stand`
    ground_source: Grid | Survey | None = None  # from which more ground can be read, until the work is set up,
    soil_source: Path | None = None  # and more soil

    @property
    def places(self) -> Points:
        """Of its trees."""
        return self.stand.places

    @property
    def shift(self) -> complex:
        """The level part of its `offset`."""
        return complex(*self.offset[:2])

    @property
    def wkt(self) -> str | None:
        """Of its coordinate system, if that is known and is no local one."""
        return self.system.crs.to_wkt() if self.system and self.crs else None


def load_tract(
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
    boundary: Path | None = None,
    avoid: Path | Sequence[Path] | None = None,
    generate: FiguresSource | None = None,
) -> Tract:
    """From a stand's file and an ESRI ASCII or GeoTIFF grid. Whichever is not given is generated from the seed."""
    avoided = [avoid] if isinstance(avoid, Path) else list(avoid or ())
    if boundary or avoided or roads:
        from worksite.forest import marking_out  # Shapely is slow to import.

        boundary = boundary or marking_out.first_with_layer("boundary", roads)
        avoided = avoided or list(filter(None, [marking_out.first_with_layer("avoid", boundary, roads)]))
    if stand is None and (columns or dbh_unit or layer or (crs and not boundary) or plot is not None):
        raise InputError("--plot, --columns, --dbh-unit, --layer and --crs describe a stand file. Give a --stand.")
    if generate is not None and (stand or not boundary):
        raise InputError("--generate fills a boundary that has no tree list. Give it --boundary, and no --stand.")
    grid, trees = None if terrain is None else open_grid(terrain), None
    if stand is not None:
        read = partial(read_stand, stand, columns=columns, dbh_unit=dbh_unit, plot=plot, layer=layer, species=species)
        read = partial(read, seed=max(seed, 0), ground=grid)
        trees = read(crs=crs)
        if (boundary or avoided or roads) and not (trees.system or trees.placed or (grid and grid.metric_system)):
            trees = marking_out.in_layers_system(trees, read, boundary, roads, avoided)
    if not (boundary or avoided or roads):
        return _on_grid(trees, grid, seed, generated_trees, str(stand or "The stand"))
    if boundary:
        trees, area = marking_out.stand_within(boundary, trees, generate or {}, grid, crs, max(seed, 0))
    tract = _on_grid(trees, grid, seed, generated_trees, str(stand or boundary or "The stand"))
    tract = marking_out.with_boundary(tract, area) if boundary else tract
    tract = marking_out.with_avoided(tract, avoided) if avoided else tract
    return marking_out.with_roads(tract, roads) if roads else tract


def tract_on_grid(stand: Stand, terrain: Path, seed: int) -> Tract:
    """As load_tract, from a stand that has been read."""
    return _on_grid(stand, open_grid(terrain), seed, USUAL_TREES, "The stand")


def _on_grid(stand: Stand | None, grid: Grid | None, seed: int, count: int, name: str) -> Tract:
    if grid is None:
        return _assemble(stand, None, seed, count, name, "")
    survey = grid.survey() if stand is None or stand.placed else grid.survey(_surroundings(stand), stand.system)
    return replace(_assemble(stand, survey, seed, count, name, str(grid.path)), ground_source=grid)


def make_tract(
    stand: Stand | None = None, terrain: Terrain | None = None, seed: int = 0, *, generated_trees: int = USUAL_TREES
) -> Tract:
    """As load_tract, from a stand and a terrain in the same coordinates."""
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


def _assemble(stand: Stand | None, survey: Survey | None, seed: int, count: int, trees: str, ground: str) -> Tract:
    """`trees` and `ground` name the two in messages."""
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    if stand is None:
        stand = generate_stand(seed, count) if survey is None else generate_stand_on(survey, seed, count, ground)
    elif stand.placed and survey is not None:
        places = generate_stand_on(survey, seed, len(stand), ground)
        if len(places) < len(stand):
            raise InputError(f"{ground} has room for only {len(places):,} of the {len(stand):,} trees.")
        stand = spread(replace(stand, x=places.x, y=places.y))
    west, south, east, north = stand.bounds
    x, y = float(round((west + east) / 2)), float(round((south + north) / 2))
    local = replace(stand, x=stand.x - x, y=stand.y - y)
    system = stand.system or (survey.system if survey else None)
    crs = None if system is None or system.is_local else system.name
    if survey is None:
        notes = (*stand.notes, f"Generated the terrain from seed {seed}.")
        terrain = generate_terrain(seed, _surroundings(local))
        obstacles = scatter_obstacles(seed, local.places)
        return Tract(local, terrain, (x, y, 0.0), notes, crs=crs, system=system, obstacles=obstacles)

    notes = (*stand.notes, *survey.notes, *_check_on_terrain(stand, survey, trees, ground))
    terrain, filled = survey.terrain(_surroundings(stand))
    if filled:
        notes += (f"Filled the terrain's no-data cells near the stand ({filled:,}) from the ground around them.",)
    if crs and stand.system is None:
        notes += (f"Positions are in the terrain's system, {crs}.",)
    z = float(round(float(terrain.height_at(x, y))))
    moved = replace(terrain, heights=terrain.heights - z, origin=(terrain.origin[0] - x, terrain.origin[1] - y))
    return Tract(local, moved, (x, y, z), notes, crs=crs, system=system, ground_source=survey)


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
        cause, fix = f"{share} are outside {ground} or its data", "Check that both are of the same place."
        if mostly_inside(stand.y, stand.x):
            fix = "They would fit with x and y swapped, which --columns can do."
        elif stand.system is None:
            fix = "The stand's coordinate system is not known: give it with --crs, or use the terrain's."
        elif survey.system is None:
            fix = f"The stand is in {stand.system.name}, and the terrain's system is not known: export it with one."
    raise InputError(
        f"{trees} lies off its terrain: {cause}. The stand covers {_describe(stand.bounds)}, "
        f"and the terrain {_describe(survey.extent)}. {fix}"
    )


def _describe(bounds: Bounds) -> str:
    west, south, east, north = bounds
    return f"x {west:.0f} to {east:.0f}, y {south:.0f} to {north:.0f}"
