"""`worksite compare`: the simulator beside a real machine, on that machine's own stems."""

import json
import math
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from worksite.cli import console
from worksite.cli.columns import aligned
from worksite.cli.options import Plot, SpeciesCodes, option, parse_species
from worksite.errors import InputError

if TYPE_CHECKING:
    from worksite.app.comparing import Comparison

_DECIMALS = 4


def compare(
    file: Annotated[Path, typer.Argument(metavar="FILE.hpr", help="A StanForD 2010 production file.")],
    skill: Annotated[
        str | None, option("NAME|FILE", "novice, experienced, expert, or a file from --calibrate.", "experienced")
    ] = None,
    calibrate: Annotated[
        Path | None, option("OUT.toml", "Fit the operator to half of the stems, and write its settings here.")
    ] = None,
    out: Annotated[Path | None, option("FILE.png", "Where the plot goes.", "compare.png, and none with --json")] = None,
    terrain: Annotated[Path | None, option("FILE", "The ground.", "generated")] = None,
    machine: Annotated[Path | None, option("FILE", "A harvester of your own.", "the built-in one")] = None,
    plot: Plot = None,
    species: SpeciesCodes = None,
    trees: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="Stop after so many.", show_default="all")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="For whatever the file does not give.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Harvest a real machine's stems with its price list, and compare the time a tree and the volume."""
    from worksite.app import calibrating
    from worksite.app.comparing import RealHarvest
    from worksite.cli.progress import showing_progress
    from worksite.files.atomic import check_writable, write_files
    from worksite.operators.skill import HEADING, read_skill, write_skill
    from worksite.outputs.pace_plot import draw_pace
    from worksite.timber.pace import LONGEST_GAP

    if skill and calibrate:
        raise InputError("--calibrate finds the skill itself, so leave out --skill.")
    given, out = read_skill(skill or "experienced"), out or (None if as_json else Path("compare.png"))
    if out and out.suffix.lower() != ".png":
        raise InputError(f"--out is a picture, so its name must end in .png, not {out.name}.")
    real = RealHarvest(file, terrain, plot, parse_species(species), seed, trees, machine)
    for path, like in ((out, b"\x89PNG"), (calibrate, HEADING)):
        if path:
            check_writable(path, like)
    for note in real.notes:
        console.say(note)
    if not (real.cycles or calibrate):
        lack = f"has no times for its stems, or no two within {LONGEST_GAP:g} s"
        console.say(f"{file} {lack}, so only the volumes can be compared.")

    def run(trial: Any) -> "Comparison":
        with ExitStack() as stack:
            return real.compare(trial, lambda job: stack.enter_context(showing_progress(job.shift.goal)))

    fit = calibrating.calibrate(real.cycles, run) if calibrate else None
    comparison = fit.comparison if fit else run(given)
    report = _report(comparison) | {"ended": comparison.ended, "skill": asdict(fit.skill if fit else given)}
    if fit and calibrate:
        write_skill(calibrate, fit.skill)
        report |= {"fitted_error": _rounded(fit.fitted_error), "held_out_error": _rounded(fit.held_out_error)}
    if out:
        classes = comparison.by_size()
        write_files({out: draw_pace(file.name, [each[2] for each in classes], [each[3] for each in classes])})
    for note in (*comparison.notes, *(f"Wrote {path}." for path in (calibrate, out) if path)):
        console.say(note)
    console.output(json.dumps(report, indent=2) + "\n" if as_json else _text(report))
    if comparison.ended != "finished":
        raise typer.Exit(console.EXIT_FAILED)


def _rounded(figure: float | None) -> float | None:
    return None if figure is None else round(figure, _DECIMALS)


def _report(comparison: "Comparison") -> dict[str, Any]:
    from worksite.timber.pace import median_seconds

    def times(real: Any, simulated: Any) -> dict[str, Any]:
        medians = {"real_median_s": median_seconds(real), "simulated_median_s": median_seconds(simulated)}
        return {
            "real_timed": len(real),
            "simulated_timed": len(simulated),
            **{k: _rounded(v) for k, v in medians.items()},
        }

    volumes = {"real_m3": _rounded(comparison.real_m3), "simulated_m3": _rounded(comparison.simulated_m3)}
    sizes = [
        {"from_m3": low, "to_m3": high if high < math.inf else None, **times(real, simulated)}
        for low, high, real, simulated in comparison.by_size()
    ]
    return {"stems": comparison.stems, **times(comparison.real, comparison.simulated), **volumes, "by_size": sizes}


def _text(report: dict[str, Any]) -> str:
    def row(name: str, given: dict[str, Any]) -> list[str]:
        real, simulated = given["real_median_s"], given["simulated_median_s"]
        seconds = ("-" if figure is None else f"{figure:.1f}" for figure in (real, simulated))
        return [name, str(given["real_timed"] or given["simulated_timed"]), *seconds, _change(real, simulated)]

    sizes = [
        (f"{k['from_m3']:g} to {k['to_m3']:g}" if k["to_m3"] else f"over {k['from_m3']:g}", k)
        for k in report["by_size"]
    ]
    header = ("stem, m3", "stems", "real, s", "simulated, s", "difference")
    real, simulated = report["real_m3"], report["simulated_m3"]
    lines = [
        f"Logs of {report['stems']:,} stems: {real:.3f} m3 real, {simulated:.3f} simulated, {_change(real, simulated)}"
    ]
    if "held_out_error" in report:
        share = partial(_change, 1.0)
        fitted, other = (
            share(None if report[k] is None else 1 + report[k]) for k in ("fitted_error", "held_out_error")
        )
        lines.append(f"Median time: {fitted} on the half that was fitted, and {other} on the other half.")
    return aligned(header, [row(*each) for each in (*sizes, ("All", report))]) + "\n" + "\n".join(lines) + "\n"


def _change(real: float | None, simulated: float | None) -> str:
    return f"{simulated / real - 1:+.1%}" if real and simulated is not None else "-"
