"""A map of a run, in the input's coordinates."""

import io
from collections.abc import Callable
from enum import IntEnum, auto
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from worksite.forest.plane import plain
from worksite.forest.slash import SLASH_COLUMNS
from worksite.forest.tract import Tract
from worksite.ground.terrain import Bounds
from worksite.outputs import haul_map
from worksite.outputs.layout_map import draw_layout
from worksite.outputs.results import HarvestResult
from worksite.outputs.soil_map import draw_ruts, draw_soil
from worksite.timber.species import Species
from worksite.units import SECONDS_PER_MINUTE

_TREES = {Species.SPRUCE: ("#1d5c45", "^"), Species.PINE: ("#4f9a55", "o"), Species.BIRCH: ("#c3cf52", "s")}
_GROUND = LinearSegmentedColormap.from_list("ground", ["#b4b8a2", "#e6e5d3", "#fbf9ee"])
_INK, _CONTOUR, _SLASH, _LOG, _TRACK, _SKIPPED = "#2b2b28", "#94805f", "#93865a", "#d9822b", "#2a62b5", "#c81e3c"
_SUN = np.array([-0.5, 0.5, 0.707])  # from the north-west, 45° up
_RELIEF = 2.0  # Slopes are exaggerated in the shading.
_GROUND_SAMPLES = 400  # along each side
_PAD = 6.0  # m around what is shown
_LEAST_VIEW = 40.0  # m
_CLOSE_UP = 2.0  # A stand this many times wider than the work is shown only in the small overview.
_MAP_INCHES = 8.0  # the map's longer side
_MARGINS = (1.15, 0.7, 2.5, 1.0)  # inches: left, bottom, right, top
_STACKS, _STACKS_GAP = 3.0, 0.95  # inches under the map, for the landing, and between the two
_HAUL_TRACK = "#7b3fa0"

_DPI = 150
_POINTS_PER_INCH = 72
_SQUARENESS = 0.7  # the view's shorter side over its longer, at least
_ROUND_STEPS = [1, 2, 5, 10]
_TICKS, _CONTOURS = 7, 14  # at most
_FEWEST_SAMPLES = 20
_LEAST_SHADING = 0.25  # of the light on level ground, on either side of the median
_LEVEL = 0.05  # m of relief that gets no contours
_SYMBOL, _SYMBOL_GROWTH, _SYMBOL_POINTS = 0.3, 3.0, (1.5, 16)  # m, m for each of dbh, and limits: not to scale
_SQUARE_AREA, _STUMP_SIZE = 0.7, 0.6  # of a round symbol's
_RING_SIZE, _RING_GAP = 1.3, 5  # round a skipped tree: of its symbol, and points
_LOG_WIDTH, _LOG_POINTS, _LOG_EDGE = 0.25, (0.6, 2.8), 1.0  # m, limits, and points
_TRACK_WIDTH = 3.0  # m
_FAR = 1e9  # m, to which only a diverged run throws things
_LEGEND_AREA = 55  # points²
_OVERVIEW, _OVERVIEW_GAP, _OVERVIEW_INK = 1.9, 0.35, 2000  # inches, and points² that its trees share

_OVERVIEW_DOT = 2  # points² at most
_SHADING_SPREAD = 3  # standard deviations of the light, from the median to black or white
_HEIGHT_DECIMALS = 3
_DETAIL_RISE = 10  # points above the map


class _Layer(IntEnum):
    """From the ground up."""

    SOIL = auto()
    CONTOURS = auto()
    SLASH = auto()
    SWATH = auto()
    RUTS = auto()
    LOG_EDGES = auto()
    LOGS_AND_TRACK = auto()
    TREES = auto()
    RINGS = auto()
    ENDS = auto()


# Matplotlib's settings for each thing that is drawn. Widths and letters are in points, and areas in points².
_STYLES: dict[str, dict[str, Any]] = {
    "page": {"font.size": 9, "text.color": _INK, "axes.edgecolor": "#77756a"},
    "contour": {"colors": _CONTOUR, "linewidths": 0.5, "linestyles": "solid", "alpha": 0.8, "zorder": _Layer.CONTOURS},
    "contour's height": {"fontsize": 7, "zorder": _Layer.CONTOURS},
    "contour's key": {"color": _CONTOUR, "linewidth": 0.7},
    "tree": {"ec": _INK, "lw": 0.3, "zorder": _Layer.TREES},
    "stump": {"c": "#fff3d6", "ec": "#4a2f14", "lw": 0.9, "zorder": _Layer.TREES},
    "skipped": {"c": "none", "ec": _SKIPPED, "lw": 1.3, "zorder": _Layer.RINGS},
    "damaged": {"c": _SKIPPED, "marker": "x", "lw": 1.1, "zorder": _Layer.RINGS},
    "log": {"colors": _LOG, "zorder": _Layer.LOGS_AND_TRACK},
    "log's edge": {"colors": "#5a3510", "zorder": _Layer.LOG_EDGES},
    "slash": {"colors": _SLASH, "linewidths": 0.4, "alpha": 0.3, "zorder": _Layer.SLASH},
    "swath": {"color": _TRACK, "alpha": 0.12, "solid_capstyle": "round", "zorder": _Layer.SWATH},
    "track": {"color": _TRACK, "linewidth": 1.3, "zorder": _Layer.LOGS_AND_TRACK},
    "start": {"s": 50, "c": "white", "ec": _TRACK, "lw": 1.6, "zorder": _Layer.ENDS},
    "end": {"s": 50, "c": _TRACK, "marker": "D", "ec": "white", "lw": 0.8, "zorder": _Layer.ENDS},
    "legend": {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "labelspacing": 0.6, "borderaxespad": 0},
    "title": {"loc": "left", "fontsize": 15, "fontweight": "bold", "pad": 28},
    "detail": {"xycoords": "axes fraction", "textcoords": "offset points", "fontsize": 10},
    "overview's title": {"loc": "left", "fontsize": 9},
    "overview's frame": {"fill": False, "ec": _INK, "lw": 1.2},
}

_Points = NDArray[np.float64]


def draw_map(site: Tract, result: HarvestResult) -> bytes:
    """A PNG image."""
    return as_png(lambda: _figure(site, result))


def as_png(draw: Callable[[], Figure]) -> bytes:
    with style.context(["default", _STYLES["page"]]):
        image = io.BytesIO()
        draw().savefig(image, format="png", dpi=_DPI)
    return image.getvalue()


def base_map(site: Tract, view: Bounds, room_below: float = 0.0) -> tuple[Figure, Axes, float, float | None]:
    """The ground alone. Also returns the points for a metre, and the height between contours."""
    figure, axes = _page(view, room_below)
    if site.crs:
        axes.set_xlabel(f"{axes.get_xlabel()}, in {site.crs}", parse_math=False)
    draw_soil(axes, site, view, _Layer.SOIL)
    return figure, axes, _POINTS_PER_INCH * _MAP_INCHES / _span(view), _draw_ground(axes, site, view)


def _figure(site: Tract, result: HarvestResult) -> Figure:
    shift = np.array(site.offset[:2])
    trees = np.column_stack([site.stand.x, site.stand.y]) + shift
    felled = np.isin(site.stand.row, (*result.felled, *result.cleared))
    tracks = [_on_site(site, machine.trace[:, 1:3]) + shift for machine in result.machines]
    haul, handled = result.haul, result.handled_logs
    logs = _on_site(site, np.array([log.position[:2] for log in handled]).reshape(-1, 2) - shift) + shift
    corners = haul_map.outline(haul) if haul else np.empty(0, complex)
    work = np.vstack([trees[felled], *tracks, logs, plain(corners) + shift])
    whole = frame(np.vstack([trees, work]))
    close_up = felled.any() and _span(whole) > _CLOSE_UP * _span(frame(work))
    view = frame(work) if close_up else whole

    figure, axes, scale, interval = base_map(site, view, (_STACKS + _STACKS_GAP) * bool(haul))
    draw_layout(axes, site, scale, _Layer.CONTOURS)
    if result.ruts:
        draw_ruts(axes, site, result.ruts, scale, _Layer.RUTS)
    _draw_trees(axes, site, result, trees, felled, scale)
    _draw_wood(axes, result, shift, scale)
    if haul:
        width, height = figure.get_size_inches()
        box = (
            _MARGINS[0] / width,
            _MARGINS[1] / height,
            (width - _MARGINS[0] - _OVERVIEW_GAP) / width,
            _STACKS / height,
        )
        haul_map.draw_landing(axes, haul, complex(*shift), _Layer.SLASH)
        haul_map.draw_left(axes, haul, _log_width(scale) + _LOG_EDGE, _Layer.RINGS)
        haul_map.draw_stacks(figure.add_axes(box, anchor="NW"), haul, complex(*shift))
    kinds = ["Forwarder" if each.loads is not None else "Harvester" if haul else "Machine" for each in result.machines]
    for index, (track, kind) in enumerate(zip(tracks, kinds, strict=True)):
        _draw_track(axes, track, scale, kind, index + 1 if kinds.count(kind) > 1 else 0)
    draw_legend(axes, interval)
    _write_heading(axes, result)
    if close_up:
        _draw_overview(figure, axes.get_position().y0, trees[~felled], whole, view)
    axes.set(xlim=view[0::2], ylim=view[1::2], aspect="equal")
    return figure


def _on_site(site: Tract, points: _Points) -> _Points:
    """Without what a diverged run has thrown far away."""
    bounds = np.array(site.terrain.bounds)
    return points[((points >= bounds[:2]) & (points <= bounds[2:])).all(axis=1)]


def frame(points: _Points) -> Bounds:
    low, high = points.min(axis=0) - _PAD, points.max(axis=0) + _PAD
    size = np.maximum(high - low, max(_LEAST_VIEW, _SQUARENESS * (high - low).max()))
    (west, south), (east, north) = (low + high - size) / 2, (low + high + size) / 2
    return west, south, east, north


def _span(view: Bounds) -> float:
    return max(view[2] - view[0], view[3] - view[1])


def _page(view: Bounds, room_below: float) -> tuple[Figure, Axes]:
    left, bottom, right, top = np.add(_MARGINS, (0, room_below, 0, 0)).tolist()
    width, height = (_MAP_INCHES * (view[axis + 2] - view[axis]) / _span(view) for axis in (0, 1))
    page_width, page_height = left + width + right, bottom + height + top
    figure = Figure((page_width, page_height))
    axes = figure.add_axes((left / page_width, bottom / page_height, width / page_width, height / page_height))
    axes.set(xlabel="x, east (m)", ylabel="y, north (m)")
    axes.ticklabel_format(style="plain", useOffset=False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(_TICKS, steps=_ROUND_STEPS))
    return figure, axes


def _draw_ground(axes: Axes, site: Tract, view: Bounds) -> float | None:
    """Returns the height between contours, or None for level ground."""
    west, south, east, north = view
    # About a sample for each cell: finer ones would show the cells' triangles.
    x, y = (
        np.linspace(low, high, int(np.clip((high - low) / site.terrain.cell, _FEWEST_SAMPLES, _GROUND_SAMPLES)))
        for low, high in ((west, east), (south, north))
    )
    z = site.terrain.height_at(x - site.offset[0], y[:, None] - site.offset[1]) + site.offset[2]
    north_slope, east_slope = _RELIEF * np.array(np.gradient(z, y, x))
    light = (_SUN[2] - _SUN[0] * east_slope - _SUN[1] * north_slope) / np.sqrt(1 + east_slope**2 + north_slope**2)
    middle, spread = np.median(light), max(_LEAST_SHADING, _SHADING_SPREAD * light.std())
    axes.imshow(
        light, _GROUND, vmin=middle - spread, vmax=middle + spread, origin="lower", interpolation="bicubic",
        extent=(west, east, south, north),
    )  # fmt: skip
    if np.ptp(z) < _LEVEL:
        return None
    levels = np.asarray(MaxNLocator(_CONTOURS, steps=_ROUND_STEPS).tick_values(z.min(), z.max()))
    contours = axes.contour(x, y, z, levels, **_STYLES["contour"])
    named = levels[::2].tolist()
    axes.clabel(
        contours, named, fmt=lambda height: f"{round(height, _HEIGHT_DECIMALS):g}", **_STYLES["contour's height"]
    )
    return round(float(levels[1] - levels[0]), _HEIGHT_DECIMALS)


def _draw_trees(
    axes: Axes, site: Tract, result: HarvestResult, trees: _Points, felled: NDArray[np.bool_], scale: float
) -> None:
    size = np.clip(scale * (_SYMBOL + _SYMBOL_GROWTH * site.stand.dbh), *_SYMBOL_POINTS)
    species = np.array(site.stand.species)
    for kind, (colour, marker) in _TREES.items():
        if (own := (species == kind) & ~felled).any():
            area, label = size[own] ** 2 * (_SQUARE_AREA if marker == "s" else 1), f"Standing {kind} ({own.sum():,})"
            axes.scatter(trees[own, 0], trees[own, 1], s=area, c=colour, marker=marker, label=label, **_STYLES["tree"])
    if felled.any():
        area, label = (_STUMP_SIZE * size[felled]) ** 2, f"Stump ({felled.sum():,})"
        axes.scatter(trees[felled, 0], trees[felled, 1], s=area, label=label, **_STYLES["stump"])
    if (skipped := np.isin(site.stand.row, [tree.tree for tree in result.skipped])).any():
        area, label = (_RING_SIZE * size[skipped] + _RING_GAP) ** 2, f"Skipped ({skipped.sum():,})"
        axes.scatter(trees[skipped, 0], trees[skipped, 1], s=area, label=label, **_STYLES["skipped"])
    if (damaged := np.isin(site.stand.row, result.damaged)).any():
        area, label = (size[damaged] + _RING_GAP) ** 2, f"Damaged ({damaged.sum():,})"
        axes.scatter(trees[damaged, 0], trees[damaged, 1], s=area, label=label, **_STYLES["damaged"])


def _segments(middles: _Points, spans: _Points) -> list[_Points]:
    ends = np.stack([middles - spans / 2, middles + spans / 2], axis=1)
    return list(ends[(np.abs(ends) < _FAR).all(axis=(1, 2))])


def _log_width(scale: float) -> float:
    return float(np.clip(_LOG_WIDTH * scale, *_LOG_POINTS))


def _draw_wood(axes: Axes, result: HarvestResult, shift: _Points, scale: float) -> None:
    if logs := [log for log in (*result.earlier_logs, *result.logs) if not result.haul or log.place == "landing"]:
        middles = np.array([log.position[:2] for log in logs])
        segments = _segments(middles, np.array([np.multiply(log.direction[:2], log.length) for log in logs]))
        width = _log_width(scale)
        axes.add_collection(LineCollection(segments, linewidths=width + _LOG_EDGE, **_STYLES["log's edge"]))
        label = f"Log{' at the landing' * bool(result.haul)} ({len(logs):,})"
        axes.add_collection(LineCollection(segments, linewidths=width, label=label, **_STYLES["log"]))
    slash = result.slash.reshape(-1, len(SLASH_COLUMNS))
    if len(slash := slash[np.isfinite(slash).all(axis=1)]):
        x, y, _, heading, length, _ = slash.T
        spans = length[:, None] * np.column_stack([np.cos(heading), np.sin(heading)])
        segments = _segments(np.column_stack([x, y]) + shift, spans)
        axes.add_collection(LineCollection(segments, label="Slash", **_STYLES["slash"]))


def _draw_track(axes: Axes, track: _Points, scale: float, kind: str, number: int) -> None:
    """`number` is 0 for the only machine of its kind."""
    if not len(track):
        return
    own: dict[str, Any] = {"color": _HAUL_TRACK} if kind == "Forwarder" else {}
    axes.plot(*track.T, linewidth=_TRACK_WIDTH * scale, **_STYLES["swath"] | own)
    axes.plot(*track.T, label=f"{kind}'s track", **_STYLES["track"] | own)
    axes.scatter(*track[0], label="Start", **_STYLES["start"])
    axes.scatter(*track[-1], label="End", **_STYLES["end"])
    if number:
        axes.annotate(f"Machine {number}", track[0], xytext=(0, 8), textcoords="offset points", ha="center")


def draw_legend(axes: Axes, interval: float | None) -> None:
    if interval:
        axes.plot([], [], label=f"Contours, every {interval:g} m", **_STYLES["contour's key"])
    keys = {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}  # one of each
    legend = axes.legend(keys.values(), keys.keys(), frameon=False, **_STYLES["legend"])
    for handle in legend.legend_handles:
        if handle is not None:
            handle.set_alpha(1)
            if hasattr(handle, "set_sizes"):
                handle.set_sizes([_LEGEND_AREA])


def _write_heading(axes: Axes, result: HarvestResult) -> None:
    count, volume = len(result.felled), sum(log.volume for log in result.logs)
    title = f"{count:,} tree{'s' * (count != 1)} felled"
    minutes = (result.scores.get("time_s", result.simulated_s) or 0) / SECONDS_PER_MINUTE
    kind = "machine" if len(result.machines) > 1 else "simulated"
    detail = f"{volume:,.1f} m³ of logs over bark in {minutes:,.1f} {kind} minutes"
    if haul := result.haul:
        loads, minutes = len(haul.loads), (haul.scores["time_s"] or 0) / SECONDS_PER_MINUTE
        title = f"{title}, " * result.has_harvest + f"{loads:,} load{'s' * (loads != 1)} forwarded"
        detail = f"{haul.volume:,.1f} m³ over bark at the landing, after {minutes:,.1f} minutes of forwarding"
    if result.ended != "finished":
        detail += f"; ended early: {result.ended}"
    write_title(axes, title, detail)


def write_title(axes: Axes, title: str, detail: str) -> None:
    axes.set_title(title, **_STYLES["title"])
    axes.annotate(detail, (0, 1), (0, _DETAIL_RISE), **_STYLES["detail"])


def _draw_overview(figure: Figure, bottom: float, standing: _Points, whole: Bounds, view: Bounds) -> None:
    width, height = figure.get_size_inches()
    side = _OVERVIEW
    axes = figure.add_axes((1 - (side + _OVERVIEW_GAP) / width, bottom, side / width, side / height), anchor="S")
    axes.scatter(
        standing[:, 0],
        standing[:, 1],
        s=min(_OVERVIEW_DOT, _OVERVIEW_INK / max(len(standing), 1)),
        c=_TREES[Species.SPRUCE][0],
        lw=0,
    )
    axes.add_patch(Rectangle(view[:2], view[2] - view[0], view[3] - view[1], **_STYLES["overview's frame"]))
    axes.set(xlim=whole[0::2], ylim=whole[1::2], aspect="equal", xticks=[], yticks=[], facecolor=_GROUND(0.5))
    axes.set_title("Place in the stand", **_STYLES["overview's title"])
