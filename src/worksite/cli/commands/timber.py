"""`worksite timber`: what harvesters and forwarders have produced."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worksite.cli import console
from worksite.cli.columns import aligned

if TYPE_CHECKING:
    from worksite.timber.load_totals import Row

_ESTIMATES = ("m3sobEstimated", "m3subEstimated", "m3sobFelledOnly")
_WORK = {
    "timed_stems": "stems with under 180 s to the next",
    "work_h": "hours on those",
    "median_stem_s": "median, s a stem",
    "stems_per_h": "stems an hour",
    "m3_per_h": "m3sob an hour",
    "m3sob_per_load": "m3sob a load",
    "km_per_load": "driven, km a load",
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
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="StanForD 2010 files: .hpr, .hprz, .fpr or .mom.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the table by product.")] = None,
) -> None:
    """Sum up harvesters' and forwarders' production, with their pace, engine time and fuel.

    A stem or a load that is in several files is counted once. What was forwarded is not added to what was cut.
    """
    from worksite.files.atomic import write_files
    from worksite.files.cells import csv_text
    from worksite.timber.totals import VOLUMES, total_up

    totals = total_up(files)
    for note in totals.notes:
        console.say(note)
    forwarded, overall, products = totals.forwarded, totals.overall, totals.products
    if forwarded and not overall["stems"]:
        overall, products = overall | forwarded.overall, forwarded.products
    if csv is not None:
        columns = forwarded.overall if forwarded and not overall["stems"] else ("logs", *VOLUMES)
        write_files({csv: csv_text(("species", "product", *columns), products)})
    if as_json:
        tables: dict[str, object] = {"species": totals.species, "products": products, "repeats": totals.repeats}
        if forwarded:
            own = {**forwarded.overall, "products": forwarded.products}
            tables |= {"loads": forwarded.overall["loads"], "forwarded": own}
        console.output(json.dumps({**overall, **totals.work, **tables}, indent=2) + "\n")
    else:
        hidden = [name for name in _ESTIMATES if not totals.overall[name]]
        by_species = _table([*totals.species, {"species": "Total", **totals.overall}], hidden, 1)
        parts = [by_species] if totals.species or not (totals.work or forwarded) else []
        parts += [_table(totals.products, hidden, 2)] if totals.products else []
        if forwarded:
            total: Row = {"species": "Forwarded", "product": "", **forwarded.overall}
            parts.append(_table([*forwarded.products, total], [k for k in ("logs", "mass_kg") if not total[k]], 2))
        work = ([_WORK[name], f"{figure:,.{2 * isinstance(figure, float)}f}"] for name, figure in totals.work.items())
        console.output("\n".join([*parts, aligned(("work", ""), work, 1)] if totals.work else parts))


def _table(rows: list["Row"], hidden: list[str], left: int) -> str:
    names = [name for name in rows[0] if name not in hidden]
    cells = ([f"{row[name]:.4f}" if isinstance(row[name], float) else str(row[name]) for name in names] for row in rows)
    return aligned(names, cells, left)
