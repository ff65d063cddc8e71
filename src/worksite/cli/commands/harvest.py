"""`worksite harvest`: fell, delimb and buck a stand."""

import math
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worksite.cli import console
from worksite.cli.device_options import ForceScale, Rate, WorkspaceScale
from worksite.cli.interrupt import CtrlC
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
    parse_columns,
    parse_species,
)
from worksite.errors import InputError
from worksite.site.endings import FAILURES
from worksite.site.limits import MAX_MACHINES

if TYPE_CHECKING:
    from worksite.app.harvest import DriverMaker, HarvestJob
    from worksite.cab.handle import HandleOptions
    from worksite.outputs.results import HarvestResult

_OWN_OPERATORS_TIME = 3600.0  # s, since it may never finish


def harvest(
    auto: Annotated[bool, typer.Option("--auto", help="Let the automatic operator drive, with no browser.")] = False,
    view: Annotated[bool, typer.Option("--view", help="With --auto, watch it in the browser in real time.")] = False,
    operator: Annotated[
        str | None, typer.Option(metavar="MODULE:CLASS", help="Let your own controller drive. It implies --auto.")
    ] = None,
    skill: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The automatic operator's: novice, experienced, expert or a file.",
            show_default="experienced",
        ),
    ] = None,
    stand: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table, workbook, map layer or .hpr.", show_default="200 generated trees"),
    ] = None,
    terrain: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An ESRI ASCII grid or a GeoTIFF.", show_default="generated ground"),
    ] = None,
    machine: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML machine file.", show_default="the built-in harvester")
    ] = None,
    machines: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MAX_MACHINES, help="Harvesters on the site.", show_default="1"),
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Carry on from the site as an earlier run left it.")
    ] = None,
    prices: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .pin, an .hpr or a price table.", show_default="built in")
    ] = None,
    exercise: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of `worksite exercises`, or an exercise's file.")
    ] = None,
    trainee: Annotated[str | None, typer.Option(metavar="NAME", help="Who drives, for the reports.")] = None,
    roads: Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV table of strip roads.")] = None,
    worker: Annotated[bool, typer.Option("--worker", help="Let someone walk across the stand meanwhile.")] = False,
    plot: Plot = None,
    columns: Columns = None,
    dbh_unit: DbhUnit = None,
    layer: Layer = None,
    crs: Crs = None,
    species: SpeciesCodes = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="The same seed gives the same run.", show_default="0")
    ] = None,
    trees: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop after N trees.", show_default="all")
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="S", help="With --auto, stop after S simulated seconds. An --operator gets an hour."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Folder for the results.", show_default="run, or run-2 if that is taken"),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier run's files.")] = False,
    device: Annotated[
        str | None, typer.Option(metavar="D", help="A force-feedback device or gamepad that steers the boom tip.")
    ] = None,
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
    auto = auto or operator is not None
    ctrl_c, in_browser, recording = CtrlC(), view or not auto, None
    try:
        with ctrl_c.watching(), ExitStack() as stack:
            from worksite.app.harvest_inputs import HarvestInputs
            from worksite.cli.harvest_summary import summary
            from worksite.cli.progress import showing_progress
            from worksite.outputs.run_files import Label, write_run
            from worksite.outputs.run_folder import RunFolder

            handle = _handle(device, workspace_scale, force_scale, rate, auto)
            own, limit = _own_operator(operator), _time_limit(seconds, auto, operator)
            given = HarvestInputs(
                stand, terrain, machine, prices, roads, exercise, plot, parse_columns(columns), dbh_unit, seed, trees
            )
            given = given._replace(worker=worker, layer=layer, crs=crs, species=parse_species(species), resume=resume)
            work = given._replace(skill=skill).load()
            destination = stack.enter_context(RunFolder(out, overwrite, console.say))
            for note in work.origin.tract.notes:
                console.say(note)
            is_own = not auto or own is not None

            def label(job: "HarvestJob") -> Label:
                driver = "Unnamed driver" if is_own else Label.driver
                return Label(work.title, trainee or (operator and Path(operator).name), driver, job.site.started)

            def finish(job: "HarvestJob", result: "HarvestResult") -> Path:
                ctrl_c.patience = math.inf
                beside = _automatic_result(job, result) if is_own else None
                folder = destination.write(
                    lambda to: write_run(to, job.site.tract, result, work.named, label(job), beside)
                )
                destination.is_whole &= not (job.autosave and job.autosave.has_failed)
                console.output(summary(result, folder, timed=not in_browser))
                return folder

            def start() -> "HarvestJob":
                from worksite.app.harvest import HarvestJob  # Bad input is refused before the kernels are compiled.

                nonlocal recording
                job = HarvestJob(
                    work, unattended=auto, machines=machines, operator=own, seconds=limit, announce=console.say
                )
                for note in job.site.notes:
                    console.say(note)
                if ctrl_c.pressed():  # The compiler's callbacks can swallow the exception.
                    raise KeyboardInterrupt
                job.record(recording := destination.open(), label(job))
                ctrl_c.patience = 1
                return job

            if in_browser:
                from worksite.viewer.live import Live
                from worksite.viewer.server import Address, Server

                server = stack.enter_context(Server(Address(host, port, not no_browser)))
                live = Live(server)

            if in_browser:
                job = start()
                server.invite(console.say, "Others can watch at")
                while True:
                    with job.held_by(handle) if handle else nullcontext():
                        result = job.show(live, ctrl_c.pressed)
                    folder = finish(job, result)
                    if live.request != "restart" or ctrl_c.pressed():
                        break
                    job = start()
                live.say_farewell(summary(result, folder, timed=False))
            else:
                automatic = start()
                with showing_progress(automatic.shift.goal) as progress:
                    result = automatic.run(progress, ctrl_c.pressed)
                finish(automatic, result)
    except KeyboardInterrupt:
        rest = (
            f"Only {recording} was written. `worksite replay {recording.parent} --recover` writes the rest."
            if recording
            else ""
        )
        console.say(f"Interrupted. {rest or 'Nothing was written.'}")
        raise typer.Exit(console.EXIT_INTERRUPTED) from None

    if result.ended in FAILURES:
        console.say(f"{FAILURES[result.ended]} after {result.simulated_s:.1f} s. The files show the work until then.")
        raise typer.Exit(console.EXIT_FAILED)
    if result.ended == "interrupted":
        console.say("Interrupted. The files show the work until then.")
        raise typer.Exit(console.EXIT_INTERRUPTED)
    if not destination.is_whole:
        raise typer.Exit(console.EXIT_FAILED)


def _handle(
    device: str | None, scale: float | None, force_scale: float | None, rate: bool, auto: bool
) -> "HandleOptions | None":
    if device is None:
        if scale is not None or force_scale is not None or rate:
            raise InputError("--workspace-scale, --force-scale and --rate need a --device.")
        return None
    if auto:
        raise InputError("--device is for driving yourself, so leave out --auto.")
    from worksite.cab.handle import HandleOptions

    return HandleOptions(device, scale, force_scale, rate)


def _own_operator(words: str | None) -> "DriverMaker | None":
    if words is None:
        return None
    from worksite.files.imports import user_class

    kind = user_class("--operator", words)
    from worksite.cab.own_operator import maker_of

    return maker_of(kind, {})


def _time_limit(seconds: float | None, auto: bool, operator: str | None) -> float | None:
    if seconds is None:
        return _OWN_OPERATORS_TIME if operator else None
    if not auto:
        raise InputError("--seconds needs --auto or --operator.")
    if not 0 < seconds < math.inf:
        raise InputError(f"--seconds must be above 0, not {seconds:g}.")
    return seconds


def _automatic_result(job: "HarvestJob", result: "HarvestResult") -> "HarvestResult | None":
    from worksite.app.trial import automatic_result

    if result.felled:
        console.say("The automatic operator is doing the same work, for the report.")
    return automatic_result(job, result)
