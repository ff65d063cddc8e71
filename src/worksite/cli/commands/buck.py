"""`worksite buck`: what a machine's stems could have been worth."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from worksite.cli import console
from worksite.cli.columns import aligned
from worksite.cli.options import SpeciesCodes, parse_species
from worksite.errors import InputError

if TYPE_CHECKING:
    from worksite.timber.bucking import PricedLog
    from worksite.timber.rebucking import Rebucked

_DECIMALS = 6


def buck(
    file: Annotated[Path, typer.Argument(metavar="FILE.hpr", help="A StanForD 2010 production file.")],
    prices: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .pin, an .hpr or a price table.", show_default="the file's own"),
    ] = None,
    species: SpeciesCodes = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every stem's logs as JSON.")] = False,
) -> None:
    """Buck each stem again for the most value, and compare that with the logs that were cut."""
    from worksite.timber.price_files import load_prices
    from worksite.timber.rebucking import Rebucking
    from worksite.timber.stems import repeats_note

    other = load_prices(prices, parse_species(species)) if prices else None
    work = Rebucking(file, other)
    stems = [_describe(stem) for stem in work]
    if not stems and not work.skipped:
        raise InputError(f"{file} has no stems to buck.")
    notes = [*(other.notes if other else ()), *work.unsupported, *repeats_note(work.repeats)]
    if estimated := sum(stem["estimated"] for stem in stems):
        notes.append(f"Estimated the profiles of {estimated:,} of {len(stems):,} stems, from their dbh and logs.")
    for cause, count in Counter(cause for _, cause in work.skipped).items():
        notes.append(f"Left out {count:,} of the stems, each because {cause}.")
    for note in notes:
        console.say(note)
    if as_json:
        skipped = [{"key": key, "reason": cause} for key, cause in work.skipped]
        report = {**_values(stems), "stems": stems, "skipped": skipped, "unsupported": work.unsupported}
        console.output(json.dumps(report, indent=2) + "\n")
    else:
        groups = [(name, [s for s in stems if s["species"] == name]) for name in sorted({s["species"] for s in stems})]
        header = ("species", "stems", "value as cut", "optimal", "recovered")
        console.output(aligned(header, [_row(*group) for group in (*groups, ("Total", stems))]))


def _describe(stem: "Rebucked") -> dict[str, Any]:
    return {
        "key": stem.key,
        "species": stem.species,
        "estimated": stem.estimated,
        "m3sob": round(stem.m3sob, _DECIMALS),
        "m3sub": round(stem.m3sub, _DECIMALS),
        "value_as_cut": round(sum(log.value for log in stem.as_cut), _DECIMALS),
        "value_optimal": round(sum((log.value for log in stem.optimal), 0.0), _DECIMALS),
        "logs": list(map(_log, stem.optimal)),
        "logs_as_cut": list(map(_log, stem.as_cut)),
    }


def _log(log: "PricedLog") -> dict[str, Any]:
    key = log.product.key if log.product else None
    return {"product_key": key, "start_cm": log.start, "length_cm": log.length, "value": round(log.value, _DECIMALS)}


def _values(stems: list[dict[str, Any]]) -> dict[str, float]:
    return {name: round(sum(stem[name] for stem in stems), _DECIMALS) for name in ("value_as_cut", "value_optimal")}


def _row(name: str, stems: list[dict[str, Any]]) -> list[str]:
    as_cut, optimal = _values(stems).values()
    return [name, str(len(stems)), f"{as_cut:,.1f}", f"{optimal:,.1f}", f"{as_cut / optimal:.1%}" if optimal else "-"]
