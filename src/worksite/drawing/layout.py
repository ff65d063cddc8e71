"""Putting pictures on a page: one alone, or four on a sheet."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from worksite.drawing.fills import fills_of
from worksite.drawing.notes import Axis, axis_lines, label_room, labels
from worksite.drawing.page import RED, Lines, Page, Text
from worksite.drawing.picture import Picture
from worksite.drawing.tables import CONTOUR, GHOST, HIDDEN, VISIBLE
from worksite.errors import InputError
from worksite.geometry.vectors import Array
from worksite.units import MM_PER_M

PAPERS = {
    "A4": (297, 210),
    "A3": (420, 297),
    "A2": (594, 420),
    "A1": (841, 594),
    "A0": (1189, 841),
    "LETTER": (279, 216),
}
SHEET_VIEWS = ("top", "iso", "right", "front")  # as they lie, row by row, in third-angle projection
SIZE, MAX_PAGE = 160.0, 5000.0  # mm: the usual longer side of a picture, and the longest

_KINDS = {CONTOUR: "contour", VISIBLE: "visible", GHOST: "ghost", HIDDEN: "hidden"}
_MARGIN, _BORDER, _TITLE, _CAPTION = 4.0, 10.0, 12.0, 8.0  # mm
_SCALES = [step * 10.0**power for power in range(4, -7, -1) for step in (5, 2, 1)]
_NOTHING = 1e-9  # m or mm, the size of an empty picture
_AXIS_ROOM = 12.0  # mm to the right of a picture, for the names of axes
_MOST_NAMED, _SHORTEST_NAMED = 12, 1.0  # axes, and mm
_NAME_OFFSET = (0.8, -0.6)  # mm from the end of an axis
_TITLE_TEXT, _CELL_TEXT, _CAPTION_TEXT, _AXIS_TEXT = 5.0, 3.5, 3.2, 2.2  # mm
_TITLE_LETTERS = 50
_CELLS = (110, 70, 22)  # mm from the title block's right end to where each cell begins
_BASELINE = 0.36  # of a text's size, from the middle of its capitals down


@dataclass(frozen=True)
class Notes:
    axes: Sequence[Axis] = ()
    labels: bool = False


def _bounds(picture: Picture, notes: Notes) -> Array:
    """Its lower and upper corner, in m."""
    camera = picture.camera
    points = [camera.on_page(picture.on_page.points), *(line for _, line in axis_lines(camera, notes.axes))]
    found = np.concatenate(points)
    lower, upper = (found.min(axis=0), found.max(axis=0)) if len(found) else (np.zeros(2), np.zeros(2))
    return np.array(camera.framed(lower, upper))


def single(title: str, picture: Picture, notes: Notes, scale: float | None, size: float) -> Page:
    """At `scale`, or else with its longer side `size` mm long."""
    lower, upper = _bounds(picture, notes)
    scale = scale or size / MM_PER_M / max(float((upper - lower).max()), _NOTHING)
    margin = 0.0 if picture.camera.is_framed else _MARGIN
    left, right, tall = label_room(picture) if notes.labels else (0.0, 0.0, 0.0)
    right = max(right, _AXIS_ROOM if notes.axes and margin else 0.0)
    width, height = MM_PER_M * scale * (upper - lower)
    if max(width, height) > MAX_PAGE:
        raise InputError(f"at {scale_text(scale)} the page would be over {MAX_PAGE:g} mm. Choose a smaller scale")
    page = Page(title, scale, width + left + right + 2 * margin, max(height, tall) + 2 * margin)
    corner = np.array([margin + left, (page.height - height) / 2])
    _add(page, picture, notes, corner - MM_PER_M * scale * lower, (margin, page.height - margin))
    return page


def sheet(title: str, pictures: Mapping[str, Picture], notes: Notes, scale: float | None, paper: str) -> Page:
    """The views line up with each other. Only the isometric one has labels."""
    width, height = PAPERS[paper]
    bounds = np.array([_bounds(pictures[view], notes) for view in SHEET_VIEWS]).reshape(2, 2, 2, 2)
    sizes = MM_PER_M * (bounds[:, :, 1] - bounds[:, :, 0])
    columns, rows = sizes[..., 0].max(axis=0), sizes[..., 1].max(axis=1)
    left, right, _ = label_room(pictures["iso"]) if notes.labels else (0.0, 0.0, 0.0)
    room = np.array([width - 2 * _BORDER - left - right, height - 2 * _BORDER - _TITLE - 2 * _CAPTION])
    largest = min((room - 3 * _MARGIN) / np.maximum([columns.sum(), rows.sum()], _NOTHING))
    fitting = next((each for each in _SCALES if each <= largest), _SCALES[-1])
    if scale is not None and scale > largest:
        raise InputError(
            f"the views do not fit on {paper} at {scale_text(scale)}. Choose {scale_text(fitting)}, or a larger paper"
        )
    page = Page(title, scale := scale or fitting, width, height)
    gap_x, gap_y = (room - scale * np.array([columns.sum(), rows.sum()])) / 3
    columns, rows = scale * columns, scale * rows
    xs = _BORDER + gap_x + columns[0] / 2, width - _BORDER - gap_x - right - columns[1] / 2
    ys = height - _BORDER - gap_y - rows[0] / 2, _BORDER + _TITLE + _CAPTION + gap_y + rows[1] / 2
    for view, (row, column) in zip(SHEET_VIEWS, np.ndindex(2, 2), strict=True):
        origin = np.array([xs[column], ys[row]]) - MM_PER_M * scale * bounds[row, column].mean(axis=0)
        span = ys[row] - rows[row] / 2, height - _BORDER - _MARGIN
        _add(page, pictures[view], Notes(notes.axes, notes.labels and view == "iso"), origin, span, named=view == "iso")
        caption = "Isometric" if view == "iso" else view.capitalize()
        page.texts.append(Text((xs[column], ys[row] - rows[row] / 2 - _CAPTION + 1), caption, _CAPTION_TEXT, "middle"))
    _add_title_block(page, paper)
    return page


def scale_text(scale: float) -> str:
    return f"{scale:.4g}:1" if scale > 1 else f"1:{1 / scale:.6g}"


def _add_title_block(page: Page, paper: str) -> None:
    left, right, bottom, top = _BORDER, page.width - _BORDER, _BORDER, page.height - _BORDER
    line, cells = bottom + _TITLE, [right - offset for offset in _CELLS]
    frame = [
        [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)],
        [(left, line), (right, line)],
    ]
    page.lines.append(
        Lines("", "frame", [np.array(each) for each in frame + [[(x, bottom), (x, line)] for x in cells]])
    )
    words = page.title[:_TITLE_LETTERS], f"Scale {scale_text(page.scale)}", "Third-angle projection", paper.capitalize()
    for x, text, size in zip((left, *cells), words, (_TITLE_TEXT, *[_CELL_TEXT] * len(cells)), strict=True):
        page.texts.append(Text((x + _MARGIN, bottom + _TITLE / 2 - _BASELINE * size), text, size))


def _add(
    page: Page, picture: Picture, notes: Notes, origin: Array, span: tuple[float, float], named: bool = True
) -> None:
    """`origin` is where the camera's target goes, and labels may stand over the heights of `span`."""

    def placed(world: Array) -> Array:
        return origin + MM_PER_M * page.scale * picture.camera.on_page(world)

    if picture.faces is not None:
        page.fills += fills_of(picture, placed(picture.faces.corners))
    strokes = picture.on_page
    groups: dict[tuple[int, int], list[Array]] = {}
    keys = zip(strokes.links.tolist(), strokes.kinds.tolist(), strict=True)
    for key, polyline in zip(keys, strokes.split(placed(strokes.points)), strict=True):
        groups.setdefault(key, []).append(polyline)
    page.lines += [Lines(picture.names[link], _KINDS[kind], groups[link, kind]) for link, kind in sorted(groups)]
    if axes := [(name, origin + MM_PER_M * page.scale * line) for name, line in axis_lines(picture.camera, notes.axes)]:
        page.lines.append(Lines("", "axis", [line for _, line in axes]))
        if named and len(axes) <= _MOST_NAMED:
            ends = [
                (name, max((line + _NAME_OFFSET).tolist())) for name, line in axes if math.dist(*line) > _SHORTEST_NAMED
            ]
            page.texts += [Text((x, y), name, _AXIS_TEXT, colour=RED) for name, (x, y) in ends]
    if notes.labels:
        sides = origin[0] + MM_PER_M * page.scale * _bounds(picture, notes)[:, 0]
        leaders, texts = labels(picture, placed, sides, span)
        page.lines.append(Lines("", "leader", leaders))
        page.texts += texts
