"""A plot of one score against each thing that a sweep varied."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from worksite.batch.curves import draw_curves, level_of
from worksite.batch.outcome import COLUMNS, Row

_COLUMNS = 3
_MOST_LEVELS = 30  # that are named on one axis
_LETTERS_ACROSS = 40  # of all its names, beyond which they slant
_NAME_WIDTH = 24  # letters, on two lines at most
_PANEL, _MARGINS = np.array([4.0, 3.6]), (1.5, 0.4)  # inches
_CURVES = (7.0, 4.4)  # inches
_DPI = 120
_SPREAD, _SIDE_ROOM = 0.2, 0.6  # of the space between levels: each side of one for its runs, and beyond the outer ones
_SLANT = 45  # degrees
_RUN: dict[str, Any] = {"color": "#1f77d0", "alpha": 0.5}
_MEAN: dict[str, Any] = {"fmt": "_", "color": "black", "markersize": 22, "capsize": 3}
_GRID_OPACITY = 0.3


def comparison_of(
    rows: Sequence[Row], factors: Sequence[str], score: str, against: str | None = None, currency: str = ""
) -> bytes:
    """As PNG. Seeds are repeats, unless nothing else varies."""
    needed = (score, against or score)
    rows = [row for row in rows if row["status"] == "ok" and all(isinstance(row.get(k), int | float) for k in needed)]
    varied = [name for name in factors if name != "seed" and len({row[name] for row in rows}) > 1] or ["seed"]
    with rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = _curves(rows, varied, against, score, currency) if against else _panels(rows, varied, score)
        figure.supylabel(_label(score, currency), fontsize="medium")
        figure.savefig(file := io.BytesIO(), format="png", dpi=_DPI)
    return file.getvalue()


def _label(score: str, currency: str) -> str:
    label, unit, _ = COLUMNS[score]
    return ", ".join(filter(None, (label, currency if score.endswith("cost_per_m3") else unit)))


def _curves(rows: Sequence[Row], varied: Sequence[str], across: str, score: str, currency: str) -> Figure:
    figure = Figure(figsize=_CURVES, layout="constrained")
    draw_curves(panel := figure.subplots(), rows, varied, across, score)
    panel.set_xlabel(_label(across, currency))
    panel.grid(alpha=_GRID_OPACITY)
    figure.suptitle(f"{len(rows):,} runs, with each mean and its range over the seeds", fontsize="medium")
    return figure


def _panels(rows: Sequence[Row], varied: Sequence[str], score: str) -> Figure:
    columns, lines = min(len(varied), _COLUMNS), -(-len(varied) // _COLUMNS)
    figure = Figure(figsize=tuple(_PANEL * (columns, lines) + _MARGINS), layout="constrained")
    panels = figure.subplots(lines, columns, sharey=True, squeeze=False).ravel()
    for panel, factor in zip(panels, varied, strict=False):
        _panel(panel, rows, factor, score)
    for panel in panels[len(varied) :]:
        panel.remove()
    figure.suptitle(f"{len(rows):,} runs, with each mean and its standard error", fontsize="medium")
    return figure


def _panel(panel: Axes, rows: Sequence[Row], factor: str, score: str) -> None:
    groups: dict[str, list[float]] = {}
    for row in rows:
        groups.setdefault(level_of(row[factor]), []).append(row[score])
    for place, values in enumerate(groups.values()):
        spread = np.linspace(-_SPREAD, _SPREAD, len(values) + 2)[1:-1]
        error = np.std(values, ddof=1) / np.sqrt(len(values)) if len(values) > 1 else 0.0
        panel.plot(place + spread, values, ".", **_RUN)
        panel.errorbar(place, np.mean(values), error, **_MEAN)
    names = [textwrap.fill(name[-2 * _NAME_WIDTH :], _NAME_WIDTH) for name in groups]
    named = slice(None, None, 1 + len(names) // _MOST_LEVELS)
    slant, side = (_SLANT, "right") if sum(map(len, names)) > _LETTERS_ACROSS else (0, "center")
    panel.set_xticks(range(len(names))[named], names[named], rotation=slant, ha=side)
    panel.set(xlabel=factor, xlim=(-_SIDE_ROOM, len(names) - 1 + _SIDE_ROOM))
    panel.grid(axis="y", alpha=_GRID_OPACITY)
