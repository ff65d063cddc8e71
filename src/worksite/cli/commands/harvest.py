"""`worksite harvest`: fell, delimb and buck a stand."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worksite.cli.device_options import ForceScale, Rate, WorkspaceScale
from worksite.cli.options import (
    LOCAL,
    Columns,
    Crs,
    DbhUnit,
    Host,
    Layer,
    NoBrowser,
    Plot,
    Port,
    SpeciesCodes,
    option,
    parse_columns,
    parse_species,
)
from worksite.cli.site_options import (
    Auto,
    Avoid,
    Boundary,
    Costs,
    Device,
    ExerciseName,
    Generate,
    LandingPlace,
    Loads,
    Operator,
    Out,
    Overwrite,
    Prices,
    Roads,
    RoadSpacing,
    Seconds,
    Seed,
    SkillName,
    SoilName,
    StandFile,
    TerrainFile,
    Thin,
    Trainee,
    View,
    Worker,
    parse_landing,
)
from worksite.cli.site_run import RunOptions, run_on_site
from worksite.site.limits import MAX_MACHINES

if TYPE_CHECKING:
    from worksite.app.harvest_inputs import HarvestInputs


def harvest(
    auto: Auto = False,
    view: View = False,
    operator: Operator = None,
    skill: SkillName = None,
    stand: StandFile = None,
    terrain: TerrainFile = None,
    soil: SoilName = None,
    machine: Annotated[Path | None, option("FILE", "A TOML machine file.", "the built-in harvester")] = None,
    machines: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MAX_MACHINES, help="Harvesters on the site.", show_default="1"),
    ] = None,
    resume: Annotated[Path | None, option("RUN", "Carry on from the site as an earlier run left it.")] = None,
    forward: Annotated[bool, typer.Option("--forward", help="Let an automatic forwarder work behind it.")] = False,
    landing: LandingPlace = None,
    loads: Loads = None,
    prices: Prices = None,
    costs: Costs = None,
    exercise: ExerciseName = None,
    trainee: Trainee = None,
    boundary: Boundary = None,
    avoid: Avoid = None,
    generate: Generate = None,
    thin: Thin = None,
    road_spacing: RoadSpacing = None,
    roads: Roads = None,
    worker: Worker = False,
    plot: Plot = None,
    columns: Columns = None,
    dbh_unit: DbhUnit = None,
    layer: Layer = None,
    crs: Crs = None,
    species: SpeciesCodes = None,
    seed: Seed = None,
    trees: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop after N trees.", show_default="all")
    ] = None,
    seconds: Seconds = None,
    out: Out = None,
    overwrite: Overwrite = False,
    device: Device = None,
    workspace_scale: WorkspaceScale = None,
    force_scale: ForceScale = None,
    rate: Rate = False,
    host: Host = LOCAL,
    port: Port = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Drive a simulated harvester in the browser, and fell, delimb and buck a stand.

    Writes recording.wsr and site.wss as it goes, and at the end report.html, report.json, production.hpr, tables
    and a map. Ctrl-C stops the work and still writes them.
    """

    def inputs() -> "HarvestInputs":
        from worksite.app.harvest_inputs import BOTH, HARVESTER, HarvestInputs

        given = HarvestInputs(
            stand, terrain, machine, prices, roads, exercise, plot, parse_columns(columns), dbh_unit, seed, trees
        )
        given = given._replace(worker=worker, layer=layer, crs=crs, species=parse_species(species), skill=skill)
        given = given._replace(boundary=boundary, avoid=avoid, generate=generate, thin=thin, road_spacing=road_spacing)
        return given._replace(
            resume=resume,
            task=BOTH if forward else HARVESTER,
            landing=parse_landing(landing),
            loads=loads,
            soil=soil,
            costs=costs,
        )

    handle, address = (device, workspace_scale, force_scale, rate), (host, port, not no_browser)
    run_on_site(inputs, RunOptions(auto, view, operator, trainee, machines, seconds, out, overwrite, handle, address))
