"""`worksite plan`: lay out a job's roads."""

from pathlib import Path
from typing import Annotated

import typer

from worksite.cli import console
from worksite.cli.options import Columns, Crs, DbhUnit, Layer, Plot, SpeciesCodes, option, parse_columns, parse_species
from worksite.cli.site_options import (
    Avoid,
    Boundary,
    Generate,
    LandingPlace,
    Roads,
    RoadSpacing,
    Seed,
    SoilName,
    StandFile,
    TerrainFile,
    Thin,
    parse_landing,
)


def plan(
    stand: StandFile = None,
    terrain: TerrainFile = None,
    soil: SoilName = None,
    boundary: Boundary = None,
    avoid: Avoid = None,
    generate: Generate = None,
    landing: LandingPlace = None,
    thin: Thin = None,
    road_spacing: RoadSpacing = None,
    roads: Roads = None,
    machine: Annotated[Path | None, option("FILE", "A harvester's or forwarder's file.", "the built-in ones")] = None,
    plot: Plot = None,
    columns: Columns = None,
    dbh_unit: DbhUnit = None,
    layer: Layer = None,
    crs: Crs = None,
    species: SpeciesCodes = None,
    seed: Seed = None,
    out: Annotated[Path, option("DIR", "Folder for the plan.", "plan")] = Path("plan"),
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier plan's files.")] = False,
) -> None:
    """Lay out a network of roads from the landing to the trees, with no physics.

    Writes plan.gpkg and a map, plan.png. Edit its layer `roads` in a GIS, and give the file to `harvest --roads`.
    """
    from worksite.app.harvest_inputs import HarvestInputs
    from worksite.app.planning import PLAN_FILE, PLAN_MAP, check_plan_folder, planned, write_plan

    check_plan_folder(out, overwrite)
    given = HarvestInputs(stand, terrain, machine, None, roads, None, plot, parse_columns(columns), dbh_unit, seed)
    given = given._replace(layer=layer, crs=crs, species=parse_species(species), landing=parse_landing(landing))
    given = given._replace(boundary=boundary, avoid=avoid, generate=generate, thin=thin, road_spacing=road_spacing)
    given, tract = given._replace(soil=soil).following_plan()
    tract = planned(tract, seed or 0, machine, given.prescription)
    for note in tract.notes:
        console.say(note)
    write_plan(out, tract, machine, given.thin, given.generate)
    console.output(f"Wrote {out / PLAN_FILE} and {out / PLAN_MAP}\n")
