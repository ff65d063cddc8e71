"""`worksite harvest`: fell, delimb and buck a stand."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worksite.cli import console
from worksite.cli.interrupt import CtrlC
from worksite.cli.options import Columns, DbhUnit, parse_columns
from worksite.errors import InputError

if TYPE_CHECKING:
    from worksite.forestry.results import HarvestResult

_FAILURES = {
    "tipped": "The machine tipped over",
    "stuck": "The machine got stuck",
    "diverged": "The simulation diverged",
}


def harvest(
    auto: Annotated[bool, typer.Option("--auto", help="Let the automatic operator drive.")] = False,
    stand: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV tree list. Default: 200 generated trees.")
    ] = None,
    terrain: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An ESRI ASCII grid or a GeoTIFF. Default: generated ground.")
    ] = None,
    machine: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML machine file. Default: the built-in harvester.")
    ] = None,
    columns: Columns = None,
    dbh_unit: DbhUnit = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same run.")] = 0,
    trees: Annotated[int | None, typer.Option(metavar="N", min=1, help="Stop after N trees. Default: all.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Folder for the results. Default: run, or run-2 if that is taken."),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier run's files.")] = False,
) -> None:
    """Fell, delimb and buck a stand with a simulated harvester.

    Writes report.json, logs.csv, trace.csv and map.png. Ctrl-C stops the work and still writes them.
    """
    if not auto:
        raise InputError("Only automatic operation exists so far. Add --auto.")
    ctrl_c = CtrlC()
    try:
        with ctrl_c.watching():
            from worksite.cli.progress import showing_progress
            from worksite.cli.run_folder import RunFolder
            from worksite.forestry.outputs import write_run
            from worksite.forestry.site import load_site

            destination = RunFolder(out, overwrite)
            site = load_site(stand, terrain, seed=seed, columns=parse_columns(columns), dbh_unit=dbh_unit)
            for note in site.notes:
                console.say(note)

            from worksite.app.harvest import AutomaticHarvest  # Bad input is refused before Numba is imported.

            job = AutomaticHarvest(site, machine=machine, seed=seed, trees=trees, announce=console.say)
            if ctrl_c.pressed():  # The compiler's callbacks can swallow the exception.
                raise KeyboardInterrupt
            ctrl_c.patience = 1
            with showing_progress(job.goal) as progress:
                result = job.run(progress, ctrl_c.pressed)

            ctrl_c.patience = math.inf
            files = {"stand": stand, "terrain": terrain, "machine": machine}
            inputs = {name: path.name if path else None for name, path in files.items()}
            folder = destination.write(lambda to: write_run(to, site, result, {**inputs, "seed": seed, "trees": trees}))
    except KeyboardInterrupt:
        console.say("Interrupted. Nothing was written.")
        raise typer.Exit(console.EXIT_INTERRUPTED) from None

    console.output(_summary(result, folder))
    if result.ended in _FAILURES:
        console.say(f"{_FAILURES[result.ended]} after {result.simulated_s:.1f} s. The files show the work until then.")
        raise typer.Exit(console.EXIT_FAILED)
    if result.ended == "interrupted":
        console.say("Interrupted. The files show the work until then.")
        raise typer.Exit(console.EXIT_INTERRUPTED)


def _summary(result: "HarvestResult", folder: Path) -> str:
    from worksite.cli.progress import clock

    volume = sum(log.volume for log in result.logs)
    speed = f", {result.simulated_s / result.wall_s:.0f} times real time" if result.wall_s > 0 else ""
    lines = [
        f"Felled {_count(len(result.felled), 'tree')}: {_count(len(result.logs), 'log')}, {volume:.2f} m3 over bark.",
        f"Simulated {clock(result.simulated_s)} in {result.wall_s:.1f} s{speed}.",
    ]
    if result.skipped:
        beyond = sum(tree.beyond_limits for tree in result.skipped)
        skipped = _count(len(result.skipped), "tree")
        lines.append(f"Skipped {skipped}, {beyond} of them beyond the machine's limits; report.json gives the reasons.")
    return "\n".join([*lines, f"Results are in {folder}\n"])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
