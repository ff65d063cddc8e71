"""A plot of one score against another, with its spread over the seeds."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from worksite.batch.outcome import Row

_RUN_OPACITY, _BAND_OPACITY = 0.5, 0.15
_MOST_NAMED = 12  # curves
_LONGEST_NAME = 60  # letters


def level_of(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _named(factor: str, level: str) -> str:
    return f"with {factor}" if level == factor else f"{factor.replace('_', ' ')} {level}"


def draw_curves(panel: Axes, rows: Sequence[Row], varied: Sequence[str], across: str, score: str) -> None:
    """The first factor that varies runs along each curve, and each combination of the others has its own."""
    curves: dict[str, dict[str, list[tuple[float, float]]]] = {}
    for row in rows:
        name = ", ".join(_named(factor, level_of(row[factor])) for factor in varied[1:])
        curves.setdefault(name, {}).setdefault(str(row[varied[0]]), []).append((row[across], row[score]))
    for name, levels in curves.items():
        runs = sorted(map(np.array, levels.values()), key=lambda points: points[:, 0].mean())
        x, y = np.array([points.mean(axis=0) for points in runs]).T
        (line,) = panel.plot(x, y, "o-", label=name[:_LONGEST_NAME])
        least, most = ([extreme(points[:, 1]) for points in runs] for extreme in (min, max))
        panel.fill_between(x, least, most, color=line.get_color(), alpha=_BAND_OPACITY, linewidth=0)
        panel.plot(*np.concatenate(runs).T, ".", color=line.get_color(), alpha=_RUN_OPACITY)
    if 1 < len(curves) <= _MOST_NAMED:
        panel.legend()
