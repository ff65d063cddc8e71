"""A map of a plan, in the input's coordinates."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from worksite.forest.plane import plain
from worksite.forest.tract import Tract
from worksite.outputs.layout_map import draw_layout
from worksite.outputs.map import as_png, base_map, draw_legend, frame, write_title
from worksite.site.planning.outcomes import CUT, PROTECTED, ROAD, STAYS, UNREACHED
from worksite.site.planning.planner import length_of

_TREES: dict[str, dict[str, Any]] = {
    STAYS: {"label": "Stays", "c": "#1d5c45"},
    PROTECTED: {"label": "May not be cut", "c": "#6f7f8c"},
    CUT: {"label": "To be cut", "c": "#e08a1e"},
    ROAD: {"label": "On a road", "c": "#5a3510"},
    UNREACHED: {"label": "Cannot be reached", "c": "#e0103a", "marker": "X"},
}
_SYMBOL, _SYMBOL_GROWTH, _LEAST_SYMBOL, _STRESS = 0.4, 3.0, 1.5, 2.2  # m, m for each of dbh, points, and times
_LANDING: dict[str, Any] = {"s": 150, "marker": "s", "c": "#7b3fa0", "ec": "white", "label": "Landing", "zorder": 9}
_CLEARED: dict[str, Any] = {"s": 18, "c": "white", "ec": "#7b3fa0"}
_LAYOUT_LAYER, _TREE_LAYER = 3, 4


def draw_plan(tract: Tract, fates: NDArray[np.str_]) -> bytes:
    """A PNG image. `fates` are the trees' outcomes."""
    return as_png(lambda: _figure(tract, fates))


def _figure(tract: Tract, fates: NDArray[np.str_]) -> Figure:
    layout, shift = tract.layout, tract.shift
    outline = layout.boundary.rings if layout.boundary else [tract.places]
    shown = np.concatenate([*outline, *(branch.points for branch in layout.network)]) + shift
    view = frame(plain(shown))
    figure, axes, scale, interval = base_map(tract, view)
    draw_layout(axes, tract, scale, _LAYOUT_LAYER)
    sizes = np.maximum(scale * (_SYMBOL + _SYMBOL_GROWTH * tract.stand.dbh), _LEAST_SYMBOL)
    for fate, look in _TREES.items():
        if (own := fates == fate).any():
            places, areas = tract.places[own] + shift, (sizes[own] * (_STRESS if fate == UNREACHED else 1)) ** 2
            named: dict[str, Any] = look | {"label": f"{look['label']} ({own.sum():,})"}
            axes.scatter(places.real, places.imag, s=areas, lw=0, zorder=_TREE_LAYER, **named)
    if gone := tract.cleared:
        label = f"Cleared before the job ({len(gone):,})"
        axes.scatter(gone.x + shift.real, gone.y + shift.imag, label=label, zorder=_TREE_LAYER, **_CLEARED)
    landing = (layout.landing or 0j) + shift
    axes.scatter(landing.real, landing.imag, **_LANDING)
    draw_legend(axes, interval)
    taken, left = np.isin(fates, (CUT, ROAD)).sum(), (fates == UNREACHED).sum()
    detail = f"{taken:,} trees to be cut" + f", and {left:,} that cannot be reached" * bool(left)
    write_title(axes, f"{length_of(layout.network):,.0f} m of road", detail)
    axes.set(xlim=view[0::2], ylim=view[1::2], aspect="equal")
    return figure
