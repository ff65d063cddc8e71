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

from worksite.batch.outcome import Row
from worksite.scoring.catalogue import SCORES

_COLUMNS = 3
_MOST_LEVELS = 30  # that are named on one axis
_LETTERS_ACROSS = 40  # of all its names, beyond which they slant
_NAME_WIDTH = 24  # letters, on two lines at most
_PANEL, _MARGINS = np.array([4.0, 3.6]), (1.5, 0.4)  # inches
_DPI = 120
_SPREAD, _SIDE_ROOM = 0.2, 0.6  # of the space between levels: each side of one for its runs, and beyond the outer ones
_SLANT = 45  # degrees
_RUN: dict[str, Any] = {"color": "#1f77d0", "alpha": 0.5}
_MEAN: dict[str, Any] = {"fmt": "_", "color": "black", "markersize": 22, "capsize": 3}
_GRID_OPACITY = 0.3


def comparison_of(rows: Sequence[Row], factors: Sequence[str], score: str) -> bytes:
    """As PNG. Seeds are repeats, unless nothing else varies."""
    rows = [row for row in rows if row["status"] == "ok" and isinstance(row.get(score), int | float)]
    varied = [name for name in factors if name != "seed" and len({row[name] for row in rows}) > 1] or ["seed"]
    columns, lines = min(len(varied), _COLUMNS), -(-len(varied) // _COLUMNS)
    with rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, file = Figure(figsize=tuple(_PANEL * (columns, lines) + _MARGINS), layout="constrained"), io.BytesIO()
        panels = figure.subplots(lines, columns, sharey=True, squeeze=False).ravel()
        for panel, factor in zip(panels, varied, strict=False):
            _panel(panel, rows, factor, score)
        for panel in panels[len(varied) :]:
            panel.remove()
        figure.supylabel(", ".join(filter(None, SCORES[score][:2])), fontsize="medium")
        figure.suptitle(f"{len(rows):,} runs, with each mean and its standard error", fontsize="medium")
        figure.savefig(file, format="png", dpi=_DPI)
    return file.getvalue()


def _panel(panel: Axes, rows: Sequence[Row], factor: str, score: str) -> None:
    groups: dict[str, list[float]] = {}
    for row in rows:
        groups.setdefault(str(row[factor]), []).append(row[score])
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
