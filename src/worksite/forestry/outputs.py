"""The files of a run: report.json, logs.csv, trace.csv and map.png, in the input's coordinates."""

import io
import json
import math
import statistics
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.forestry.results import TRACE_COLUMNS, HarvestResult
from worksite.forestry.site import Site

FORMAT_VERSION = 1
RUN_FILES = ("logs.csv", "trace.csv", "map.png", "report.json")  # The report comes last, so it marks a whole run.
_TRACE_FORMATS = {"t": "%.2f", "roll": "%.5f", "pitch": "%.5f", "yaw": "%.5f", "held_kg": "%.1f"}  # others: %.3f


def write_run(
    folder: Path, site: Site, result: HarvestResult, inputs: Mapping[str, str | int | None] | None = None
) -> None:
    """Create the folder if need be, and replace RUN_FILES in it. `inputs` goes into the report as it is."""
    from worksite.forestry.map import draw_map  # Matplotlib is slow to import, and checking a folder does not need it.

    contents: tuple[str | bytes, ...] = (
        _logs(site, result),
        _trace(site, result),
        draw_map(site, result),
        _report(site, result, inputs or {}),
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be made: {error.strerror or error}.") from None
    write_files({folder / name: content for name, content in zip(RUN_FILES, contents, strict=True)})


def _report(site: Site, result: HarvestResult, inputs: Mapping[str, str | int | None]) -> str:
    times = result.seconds_per_tree
    report = {
        "format_version": FORMAT_VERSION,
        "ended": result.ended,
        "simulated_s": _number(result.simulated_s, 6),
        "wall_s": _number(result.wall_s, 6),
        "trees_felled": len(result.felled),
        "logs": len(result.logs),
        "volume_m3": _number(math.fsum(log.volume for log in result.logs), 6),
        "median_tree_s": _number(statistics.median(times), 6) if times else None,
        "bodies_start": int(result.bodies_start),
        "bodies_peak": int(result.bodies_peak),
        "bodies_lost": int(result.bodies_lost),
        "step_ms": {name: _number(result.step_ms[name], 6) for name in ("mean", "p99", "max")},
        "mass_error": _number(result.mass_error),
        "least_tipping_margin": _number(result.least_tipping_margin, 6),
        "state_hash": result.state_hash,
        "skipped": [
            {"tree": int(tree.tree), "reason": tree.reason, "beyond_limits": bool(tree.beyond_limits)}
            for tree in result.skipped
        ],
        "inputs": dict(inputs),
        "notes": site.notes,
    }
    return json.dumps(report, indent=2, allow_nan=False) + "\n"


def _number(value: float, decimals: int | None = None) -> float | None:
    """JSON has no NaN, which a diverged run can leave."""
    if not math.isfinite(value):
        return None
    return float(value) if decimals is None else round(float(value), decimals)


def _logs(site: Site, result: HarvestResult) -> str:
    lines = ["tree,species,start_m,length_m,top_mm,volume_m3,x,y,z"]
    for log in result.logs:
        x, y, z = np.add(log.position, site.offset)
        lines.append(
            f"{log.tree},{log.species},{log.start:.3f},{log.length:.3f},{1000 * log.top_diameter:.1f},"
            f"{log.volume:.6f},{x:.3f},{y:.3f},{z:.3f}"
        )
    return "\n".join(lines) + "\n"


def _trace(site: Site, result: HarvestResult) -> str:
    offsets = dict(zip("xyz", site.offset, strict=True))
    shift = [offsets.get(name.removeprefix("head_"), 0.0) for name in TRACE_COLUMNS]
    formats = [_TRACE_FORMATS.get(name, "%.3f") for name in TRACE_COLUMNS]
    text = io.StringIO()
    rows = result.trace.reshape(-1, len(TRACE_COLUMNS)) + shift
    np.savetxt(text, rows, fmt=formats, delimiter=",", header=",".join(TRACE_COLUMNS), comments="")
    return text.getvalue()
