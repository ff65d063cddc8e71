"""Link labels and joint axes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from worksite.drawing.camera import Camera
from worksite.drawing.page import LETTER_WIDTH, Text
from worksite.drawing.picture import Picture
from worksite.drawing.spans import narrowed
from worksite.geometry.vectors import Array

_SIZE, _SPACING, _REACH = 2.8, 4.0, 7.0  # mm: of the letters, between labels, and from the picture to them
_LONGEST = 40  # letters
_DOT_RADIUS = 0.3  # mm
_TURNS = np.linspace(0, 3 * np.pi * 2, 37)  # rad, of the spiral that fills a dot
_DOT = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]) * (_DOT_RADIUS * _TURNS / _TURNS[-1])[:, None]
_BASELINE = 0.3  # of the letters' size, below their leader


class Axis(NamedTuple):
    name: str
    ends: Array  # (2, 3), in the world


def axis_lines(camera: Camera, axes: Sequence[Axis]) -> list[tuple[str, Array]]:
    """On the page, in m. They are cut at the near plane."""
    lines = []
    for name, (a, b) in axes:
        start, end = 0.0, 1.0
        if camera.convergence:
            start, end = narrowed(start, end, *(((camera.eye - [a, b]) @ camera.axes[2]) - camera.near).tolist())
        if start < end:
            lines.append((name, camera.on_page(a + np.outer([start, end], b - a))))
    return lines


def _anchors(picture: Picture) -> tuple[list[tuple[str, Array]], list[tuple[str, Array]]]:
    """The names for the left and the right, each with its link's spot."""
    spots = sorted(picture.spots.items(), key=lambda each: each[1][0])
    named = [(picture.names[link][:_LONGEST], picture.camera.in_world(point)) for link, point in spots]
    return named[: len(named) // 2], named[len(named) // 2 :]


def label_room(picture: Picture) -> tuple[float, float, float]:
    """The mm that labels need on the left, on the right and in height."""
    left, right = _anchors(picture)
    widths = [
        max((_REACH + 1 + LETTER_WIDTH * _SIZE * len(name) for name, _ in side), default=0) for side in (left, right)
    ]
    return widths[0], widths[1], _SPACING * len(right)


def labels(
    picture: Picture, placed: Callable[[Array], Array], sides: Array, span: tuple[float, float]
) -> tuple[list[Array], list[Text]]:
    """Two columns of names, each as near the height of its link as the others allow, and their leaders."""
    leaders, texts = [], []
    for column, edge, way in zip(_anchors(picture), sides, (-1, 1), strict=True):
        if not column:
            continue
        points = placed(np.array([point for _, point in column]))
        order = np.argsort(points[:, 1])
        spacing = min(_SPACING, (span[1] - span[0]) / len(column))
        steps = spacing * np.arange(len(column))
        wanted = points[order, 1] - steps
        heights = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
        heights = heights.clip(span[0] + spacing / 2, span[1] - spacing / 2 - steps[-1]) + steps
        for index, y in zip(order.tolist(), heights.tolist(), strict=True):
            x, size = edge + way * _REACH, _SIZE * spacing / _SPACING
            leaders += [points[index] + _DOT, np.array([points[index], (x - way * _REACH / 2, y), (x, y)])]
            texts.append(Text((x + way, y - _BASELINE * size), column[index][0], size, "start" if way > 0 else "end"))
    return leaders, texts
