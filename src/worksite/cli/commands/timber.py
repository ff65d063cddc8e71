"""`worksite timber`: what harvesters have produced."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worksite.cli import console
from worksite.cli.columns import aligned

if TYPE_CHECKING:
    from worksite.timber.totals import Row

_ESTIMATES = ("m3sobEstimated", "m3subEstimated", "m3sobFelledOnly")
_WORK = {
    "timed_stems": "stems with under 180 s to the next",
    "work_h": "hours on those",
    "median_stem_s": "median, s a stem",
    "stems_per_h": "stems an hour",
    "m3_per_h": "m3sob an hour",
    "engine_h": "engine hours",
    "fuel_l": "fuel, l",
    "driven_km": "driven, km",
    "fuel_l_per_h": "fuel, l an hour",
    "monitored_stems": "stems monitored",
    "monitored_m3sob": "m3sob monitored",
    "m3_per_engine_h": "m3sob an engine hour",
    "fuel_l_per_m3": "fuel, l for each m3sob",
}


def timber(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="StanForD 2010 files: .hpr, .hprz or .mom.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the table by product.")] = None,
) -> None:
    """Sum up harvesters' production, by species and product, with their pace, engine time and fuel.

    A stem that is in several files is counted once.
    """
    from worksite.files.atomic import write_files
    from worksite.files.cells import csv_text
    from worksite.timber.totals import VOLUMES, total_up

    totals = total_up(files)
    for note in totals.notes:
        console.say(note)
    if csv is not None:
        write_files({csv: csv_text(("species", "product", "logs", *VOLUMES), totals.products)})
    if as_json:
        tables = {"species": totals.species, "products": totals.products, "repeats": totals.repeats}
        console.output(json.dumps({**totals.overall, **totals.work, **tables}, indent=2) + "\n")
    else:
        hidden = [name for name in _ESTIMATES if not totals.overall[name]]
        by_species = _table([*totals.species, {"species": "Total", **totals.overall}], hidden, 1)
        parts = [by_species] if totals.species or not totals.work else []
        parts += [_table(totals.products, hidden, 2)] if totals.products else []
        work = ([_WORK[name], f"{figure:,.{2 * isinstance(figure, float)}f}"] for name, figure in totals.work.items())
        console.output("\n".join([*parts, aligned(("work", ""), work, 1)] if totals.work else parts))


def _table(rows: list["Row"], hidden: list[str], left: int) -> str:
    names = [name for name in rows[0] if name not in hidden]
    cells = ([f"{row[name]:.4f}" if isinstance(row[name], float) else str(row[name]) for name in names] for row in rows)
    return aligned(names, cells, left)
