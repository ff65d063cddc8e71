"""A map from above, with its grown obstacles, its graph and paths."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from worksite.errors import InputError
from worksite.files.atomic import check_writable, write_files
from worksite.geometry.vectors import Array
from worksite.navigation.areas import Area, polygons_of
from worksite.navigation.planner import Planner, Route
from worksite.navigation.turning import outline_at

_SUFFIXES = (".svg", ".png", ".pdf")
_SOLID, _MARGIN, _GRAPH, _PATH = "#59626b", "#f6dcae", "#7fb2d9", "#d6204b"
_ROUND = 3.0  # m
_WIDTH = 9.0  # inches
_MOST_LINES = 50_000  # of the graph; the shortest are drawn
_SHAPES = (0.2, 1.4)  # the least and most height, over the width
_BORDER = 0.02  # of the area's longer side
_DPI = 130
_HAIRLINE, _THIN, _BOLD = 0.4, 0.7, 1.8  # points
_MOST_BOLD = 8  # paths
_END_AREA, _LINE_OVER_RIM = 20, 1.5  # of a path's ends: points² for each point of its width, and that over their rims'
_PATH_LAYER, _END_LAYER = 3, 4


def check_picture(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a picture's name must end in one of {', '.join(_SUFFIXES)}")
    check_writable(path)


def draw_routes(path: Path, planner: Planner, routes: Sequence[Route], size: tuple[float, float] | None) -> None:
    figure, axes = plan_of(planner.area, _MARGIN)
    _fill(axes, planner.graph.area, "white", "free")
    lines = planner.graph.lines
    lines = lines[np.argsort(np.hypot(*(lines[:, 0] - lines[:, 1]).T))[:_MOST_LINES]]
    broken = np.concatenate([lines, np.full((len(lines), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    axes.plot(*broken.T, color=_GRAPH, linewidth=_HAIRLINE, gid="graph")
    for route in routes:
        if size and route.headings is not None:
            outlines = [
                point + outline_at(size, angle) for point, angle in zip(route.points, route.headings, strict=True)
            ]
            axes.add_collection(PolyCollection(outlines, facecolors="none", edgecolors=_PATH, linewidths=_HAIRLINE))
    width = _BOLD if len(routes) <= _MOST_BOLD else _THIN
    draw_tracks(axes, [route.points for route in routes if len(route.points)], [_PATH], width)
    save(figure, path)


def plan_of(area: Area, colour: str = "white") -> tuple[Figure, Axes]:
    west, south, east, north = area.bounds
    border, shape = _BORDER * max(east - west, north - south), (north - south) / (east - west)
    figure = Figure(figsize=(_WIDTH, _WIDTH * np.clip(shape, *_SHAPES)), layout="constrained")
    axes = figure.add_subplot(aspect="equal", facecolor=_SOLID, xlabel="x, m", ylabel="y, m")
    axes.set(xlim=(west - border, east + border), ylim=(south - border, north + border))
    _fill(axes, area, colour, "area")
    return figure, axes


def frame_round(axes: Axes, points: Array) -> None:
    (west, south), (east, north) = points.min(axis=0) - _ROUND, points.max(axis=0) + _ROUND
    axes.set(xlim=(west, east), ylim=(south, north))


def draw_tracks(axes: Axes, tracks: Sequence[Array], colours: Sequence[str], width: float) -> None:
    """Each starts at a ring and ends at a dot."""
    axes.add_collection(LineCollection(tracks, colors=colours, linewidths=width, gid="paths", zorder=_PATH_LAYER))
    for end, face in ((0, "white"), (-1, colours)):
        x, y = np.reshape([track[end] for track in tracks], (-1, 2)).T
        area, rim = _END_AREA * width, width / _LINE_OVER_RIM
        axes.scatter(x, y, s=area, facecolors=face, edgecolors=colours, linewidths=rim, zorder=_END_LAYER)


def save(figure: Figure, path: Path) -> None:
    data = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "worksite"}):
        figure.savefig(data, format=path.suffix.lower()[1:], dpi=_DPI, bbox_inches="tight")
    write_files({path: data.getvalue()})


def _fill(axes: Axes, area: Area, colour: str, name: str) -> None:
    rings = shapely.get_rings(shapely.orient_polygons(polygons_of(area)))
    outline = Outline.make_compound_path(*(Outline(shapely.get_coordinates(ring), closed=True) for ring in rings))
    axes.add_artist(PathPatch(outline, facecolor=colour, linewidth=0, gid=name))
