"""The files of a run: its reports, tables, production file and map, in the input's coordinates."""

import io
import json
import math
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np

from worksite.errors import LONGEST_CAUSE, InputError
from worksite.files.atomic import write_files
from worksite.files.cells import csv_text
from worksite.files.geopackage import SIGNATURE as GEOPACKAGE
from worksite.forest.tract import Tract
from worksite.outputs.costs import cost_report
from worksite.outputs.haul_report import haul_report
from worksite.outputs.results import HarvestResult, Log, MachineResult
from worksite.scoring.catalogue import ELEMENTS, HAULING_ELEMENTS, TRACE_COLUMNS, Scores, TreeRow
from worksite.training.exercise import Mark, Verdict, judge
from worksite.units import MM_PER_M

FORMAT_VERSION = 1
REPORT = "report.json"  # It is written last, so it marks a run that has ended.
TREE_COLUMNS = (
    *("tree", "outcome", "marked", "species", "dbh_cm", "height_m", "x", "y", "felled_at_s", *ELEMENTS, "total_s"),
    *("reach_m", "tip_path_m", "energy_kwh", "stump_height_m", "felling_direction_deg", "felling_error_deg"),
    *("ground_cuts", "logs", "volume_m3", "length_error_cm", "value", "value_optimal", "machine", "fuel_l"),
)
LOAD_COLUMNS = (
    *("load", "machine", "products", "logs", "volume_m3", "mass_kg", "unloaded_at_s", "time_s", *HAULING_ELEMENTS),
    *("distance_m", "empty_m", "loading_m", "loaded_m", "loading_cycles", "unloading_cycles", "grapple_m3"),
    *("crane_cycle_s", "fuel_l"),
)
_LOG_HEADER = "tree,species,start_m,length_m,top_mm,volume_m3,x,y,z,product,machine"
_HAULED_COLUMNS = ("place", "load", "missorted")  # that follow those, where a forwarder has worked
# A run's results. Each has a beginning, which tells it from a file of another kind.
COMMON_FILES: dict[str, str | bytes] = {
    "logs.csv": _LOG_HEADER,
    "trace.csv": ",".join(TRACE_COLUMNS),
    "monitoring.mom": "<OperationalMonitoring>",
    "map.png": b"\x89PNG",
    "site.gpkg": GEOPACKAGE,
    "ruts.tif": b"II*\x00",
    "report.html": "<!doctype html> default-src 'none'; img-src",
    REPORT: '{"format_version"',
}
HARVEST_FILES: dict[str, str | bytes] = {"trees.csv": ",".join(TREE_COLUMNS), "production.hpr": "<HarvestedProduction>"}
HAUL_FILES: dict[str, str | bytes] = {"loads.csv": ",".join(LOAD_COLUMNS), "forwarded.fpr": "<ForwardedProduction>"}
RUN_FILES = COMMON_FILES | HARVEST_FILES | HAUL_FILES
FURTHER_FILES = {  # of the second machine and those after it
    name.replace(".", "-[2-9]."): RUN_FILES[name]
    for name in ("trace.csv", "production.hpr", "forwarded.fpr", "monitoring.mom")
}
_TRACE_FORMATS = {"t": "%.2f", "roll": "%.5f", "pitch": "%.5f", "yaw": "%.5f", "held_kg": "%.1f"}  # others: %.3f
_DECIMALS, _PLACE_DECIMALS = 6, 3  # in the report, and of a tree's coordinates
_HASH_DIGITS = 16  # in a run's name


@dataclass(frozen=True)
class Label:
    """Whose run it was."""

    title: str = "Harvest"
    trainee: str | None = None
    driver: str = "Automatic operator"  # in the page, where no trainee is named
    started: datetime = field(default_factory=lambda: datetime.now().astimezone())
    crew: tuple[str | None, ...] = ()  # on a shared site, the trainee in each seat that has one
    marks: tuple[tuple[Mark, ...], ...] = ()  # and each seat's pass marks


def write_run(
    folder: Path,
    site: Tract,
    result: HarvestResult,
    inputs: Mapping[str, str | int | None] | None = None,
    label: Label | None = None,
    automatic: Scores | None = None,
    keep: bool = False,
) -> None:
    """Create the folder if need be, and replace RUN_FILES in it. `inputs` goes into the report as it is.

    `automatic` are the automatic operator's scores, to compare with. With `keep`, only missing files are written.
    If some cannot be written, the error comes once the others have been.
    """
    from worksite.outputs.map import draw_map  # Matplotlib is slow to import, and checking a folder does not need it.
    from worksite.outputs.map_layers import run_layers
    from worksite.outputs.page import report_page
    from worksite.outputs.rut_raster import rut_raster
    from worksite.outputs.stamps import stamped
    from worksite.timber.stanford.documents import Names
    from worksite.timber.stanford.forwarded_writer import forwarded_file
    from worksite.timber.stanford.monitoring_writer import monitoring_file
    from worksite.timber.stanford.writer import production_file

    label, picture = label or Label(), b""
    who, run = label.trainee or label.driver, f"{label.started:%Y%m%d%H%M%S%f}-{result.state_hash[:_HASH_DIGITS]}"

    crew = [name or Label.driver for name in _crew(label, result)] if label.crew else []

    def draw() -> bytes:
        nonlocal picture
        return (picture := draw_map(site, result))

    def names(number: int) -> Names:
        driver = crew[number] if crew else Label.driver if number else who
        return Names(run + _suffix(number), label.title, driver, label.started)

    def production(number: int) -> str | bytes:
        if (machine := result.machines[number]).loads is not None:
            return forwarded_file(machine.loads, names(number))
        return production_file(stamped(site, machine, label.started), result.assortment, names(number))

    def monitoring(number: int) -> str | bytes:
        machine = result.machines[number]
        traced = _number(np.nansum(np.hypot(*np.diff(machine.trace[:, 1:3], axis=0).T)))
        driven = float(machine.scores.get("distance_m", traced) or 0.0)
        seconds, fuel = (float(machine.scores.get(name) or 0.0) for name in ("time_s", "fuel_l"))
        return monitoring_file(machine.stems, names(number), seconds, driven, fuel, machine.loads)

    makers: dict[str, Callable[[], str | bytes]] = {
        "logs.csv": lambda: _logs(result),
        **({"trees.csv": lambda: _trees(site, result)} if result.has_harvest else {}),
        **({"loads.csv": partial(csv_text, LOAD_COLUMNS, result.haul.loads)} if result.haul else {}),
        **{f"trace{_suffix(k)}.csv": partial(_trace, site, machine) for k, machine in enumerate(result.machines)},
        **{name: partial(production, k) for k, name in enumerate(_production_files(result))},
        **{f"monitoring{_suffix(k)}.mom": partial(monitoring, k) for k in range(len(result.machines))},
        "map.png": draw,
        "site.gpkg": partial(run_layers, site, result),
        "ruts.tif": partial(rut_raster, site, result.ruts),
        "report.html": lambda: report_page(
            result, automatic, label.title, who, f"{label.started:%Y-%m-%d %H:%M}", picture, crew
        ),
        REPORT: lambda: _report(site, result, inputs or {}, label, automatic),
    }
    make_folder(folder)
    if faults := [fault for name, make in makers.items() if (fault := _write(folder / name, make, keep))]:
        raise InputError(" ".join(faults))


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be made: {error.strerror or error}.") from None


def _crew(label: Label, result: HarvestResult) -> list[str | None]:
    """For each of the result's machines, which leave out a forwarder that never moved."""
    return [dict(enumerate(label.crew)).get(machine.seat) for machine in result.machines]


def _verdict_on(machine: MachineResult, label: Label) -> Verdict | None:
    marks = dict(enumerate(label.marks)).get(machine.seat)
    return judge("", label.title, marks, machine.scores, machine.ended) if marks else None


def _suffix(machine: int) -> str:
    """Of the names of its own files. The first has none."""
    return f"-{machine + 1}" if machine else ""


def _production_files(result: HarvestResult) -> list[str]:
    """One for each machine. Harvesters and forwarders are numbered apart."""
    kinds = ["production{}.hpr" if machine.loads is None else "forwarded{}.fpr" for machine in result.machines]
    return [kind.format(_suffix(kinds[:k].count(kind))) for k, kind in enumerate(kinds)]


def _write(path: Path, make: Callable[[], str | bytes], keep: bool) -> str | None:
    """Returns what went wrong, be it a fault of ours, so that the run's other files are still written."""
    try:
        content = make()
        if not (keep and path.is_file()):
            write_files({path: content})
    except InputError as error:
        return str(error)
    except Exception as error:
        return f"{path} could not be made: {type(error).__name__}: {error!s:.{LONGEST_CAUSE}}."
    return None


def _report(
    site: Tract,
    result: HarvestResult,
    inputs: Mapping[str, str | int | None],
    label: Label,
    automatic: Scores | None,
) -> str:
    times, crew = result.seconds_per_tree, _crew(label, result)
    report = {
        "format_version": FORMAT_VERSION,
        "ended": result.ended,
        "simulated_s": _number(result.simulated_s, _DECIMALS),
        "wall_s": _number(result.wall_s, _DECIMALS),
        "trees_felled": len(result.felled),
        "logs": len(result.logs),
        "volume_m3": _number(math.fsum(log.volume for log in result.logs), _DECIMALS),
        "median_tree_s": _number(statistics.median(times), _DECIMALS) if times else None,
        "bodies_start": int(result.bodies_start),
        "bodies_peak": int(result.bodies_peak),
        "bodies_lost": int(result.bodies_lost),
        "step_ms": {name: _number(result.step_ms[name], _DECIMALS) for name in ("mean", "p99", "max")},
        "mass_error": _number(result.mass_error),
        "least_tipping_margin": _number(result.least_tipping_margin, _DECIMALS),
        "state_hash": result.state_hash,
        "skipped": [
            {"tree": int(tree.tree), "reason": tree.reason, "beyond_limits": bool(tree.beyond_limits)}
            for tree in result.skipped
        ],
        "inputs": dict(inputs),
        "crs": site.crs,
        "notes": [*site.notes, *result.notes],
        "trainee": label.trainee,
        "started": label.started.isoformat(),
        "exercise": result.verdict.to_json() if result.verdict else None,
        "scores": result.scores,
        "cost": cost_report(result.costs) if result.costs else None,
        "automatic_scores": automatic,
        "machines": [
            {"name": each.name, "ended": each.ended, "production": file, "scores": each.scores}
            | ({"trainee": trainee, "seat": each.seat} if trainee else {})
            | ({"verdict": verdict.to_json()} if trainee and (verdict := _verdict_on(each, label)) else {})
            for each, file, trainee in zip(result.machines, _production_files(result), crew, strict=True)
        ],
    }
    report |= haul_report(site, result.haul) if result.haul else {}
    return json.dumps(report, indent=2, allow_nan=False) + "\n"


def _number(value: float, decimals: int | None = None) -> float | None:
    """JSON has no NaN, which a diverged run can leave."""
    if not math.isfinite(value):
        return None
    return float(value) if decimals is None else round(float(value), decimals)


def _logs(result: HarvestResult) -> str:
    def cells(log: Log) -> list[object]:
        sizes = f"{log.start:.3f}", f"{log.length:.3f}", f"{MM_PER_M * log.top_diameter:.1f}", f"{log.volume:.6f}"
        place = (round(k, _PLACE_DECIMALS) for k in log.position.tolist())
        return [log.tree, log.species.value, *sizes, *place, log.product, log.machine]

    names, rows = _LOG_HEADER.split(","), [cells(log) for log in result.logs]
    if result.haul:
        names += _HAULED_COLUMNS
        rows = [[*cells(each.log), each.log.place, each.load, int(each.is_missorted)] for each in result.haul.logs]
    return csv_text(names, (dict(zip(names, row, strict=True)) for row in rows))


def _trees(site: Tract, result: HarvestResult) -> str:
    def moved(row: TreeRow) -> TreeRow:
        return row | {
            axis: round(float(row[axis] or 0) + shift, _PLACE_DECIMALS)
            for axis, shift in zip("xy", site.offset, strict=False)
        }

    return csv_text(TREE_COLUMNS, map(moved, result.trees))


def _trace(site: Tract, machine: MachineResult) -> str:
    offsets = dict(zip("xyz", site.offset, strict=True))
    shift = [offsets.get(name.removeprefix("head_"), 0.0) for name in TRACE_COLUMNS]
    formats = [_TRACE_FORMATS.get(name, "%.3f") for name in TRACE_COLUMNS]
    text = io.StringIO()
    rows = machine.trace + shift
    np.savetxt(text, rows, fmt=formats, delimiter=",", header=",".join(TRACE_COLUMNS), comments="")
    return text.getvalue()
