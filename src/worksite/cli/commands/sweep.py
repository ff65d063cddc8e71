"""`worksite sweep`: many harvests on Dask."""

from pathlib import Path
from typing import Annotated

import typer

from worksite.cli import console
from worksite.errors import InputError

_MOST_WORKERS = 1024


def sweep(
    plan: Annotated[Path, typer.Argument(metavar="PLAN.toml", help="The stands, seeds, machines, soils and so on.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for results.csv and comparison.png.")],
    workers: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=_MOST_WORKERS, help="Processes on this computer.", show_default="one a core"
        ),
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Join this Dask cluster instead.")] = None,
) -> None:
    """Harvest every combination in a plan, and write one table.

    A run that fails is a row with its reason. Running it again carries on where it stopped.
    """
    if workers is not None and scheduler is not None:
        raise InputError("--workers starts a cluster and --scheduler joins one, so give only one of them.")

    from worksite.batch.ledger import RESULTS
    from worksite.batch.plan import Plan
    from worksite.batch.sweep import sweep as run
    from worksite.cli.progress import showing_runs

    read = Plan(plan)
    try:
        with showing_runs(len(read.orders)) as progress:
            ledger = run(read, out, workers, scheduler, progress, console.say)
    except KeyboardInterrupt:
        console.say(f"Interrupted. {out / RESULTS} has the runs so far, and the same command carries on.")
        raise typer.Exit(console.EXIT_INTERRUPTED) from None
    rows = ledger.rows()
    failures = sum(row["status"] != "ok" for row in rows)
    console.output(f"{len(rows):,} runs, of which {failures:,} failed. Results are in {ledger.results}\n")
