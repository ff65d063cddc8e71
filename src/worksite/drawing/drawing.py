"""What `draw` returns."""

import copy
import json
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from worksite.drawing.page import Page
from worksite.drawing.picture import Picture
from worksite.drawing.svg import svg_of
from worksite.drawing.tables import CONTOUR, HIDDEN, VISIBLE
from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.geometry import checks
from worksite.geometry.vectors import Array

FORMATS = ("svg", "pdf", "png", "dxf", "json")
JSON_VERSION = 1
DPI, _LEAST_DPI = 300.0, 10
_DIGITS = 9  # decimals of a metre, in JSON


def format_of(path: Path) -> str:
    if (kind := path.suffix.lower()[1:]) not in FORMATS:
        raise InputError(f"{path}: a drawing's name must end in one of {', '.join('.' + each for each in FORMATS)}")
    return kind


class Drawing:
    """A finished drawing, which shows itself in a notebook. A sheet's lines are those of its isometric view."""

    def __init__(self, picture: Picture, lay_out: Callable[[], Page]) -> None:
        self.picture, self._lay_out = picture, lay_out

    def __repr__(self) -> str:
        return f"<Drawing of {len(self.visible)} visible lines>"

    @property
    def visible(self) -> list[Array]:
        """Polylines, each (n, 3), in the world's coordinates."""
        return self._lines(CONTOUR, VISIBLE)

    @property
    def hidden(self) -> list[Array]:
        """Likewise, if hidden lines were asked for."""
        return self._lines(HIDDEN)

    @property
    def links(self) -> list[str]:
        """The link or body that each visible polyline belongs to."""
        lines = self.picture.in_world
        return [self.picture.names[link] for link in lines.links[lines.kinds <= VISIBLE].tolist()]

    @property
    def stats(self) -> dict[str, Any]:
        """The tests that were made. Those on the three levels are there if it is shaded."""
        return copy.deepcopy(self.picture.stats)

    def svg(self) -> str:
        return svg_of(self.page)

    def save(self, path: str | os.PathLike[str], dpi: float = DPI) -> None:
        """As SVG, PDF, PNG, DXF or JSON, by the name's ending."""
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"save takes a path, not {path!r}")
        write_files({Path(path): self.encoded(format_of(Path(path)), dpi)})

    def _repr_svg_(self) -> str:
        return self.svg().replace("<svg ", '<svg style="background: white" ', 1)

    @cached_property
    def page(self) -> Page:
        return self._lay_out()

    def _lines(self, *kinds: int) -> list[Array]:
        lines = self.picture.in_world
        split = lines.split(lines.points.copy())
        return [line for line, kind in zip(split, lines.kinds.tolist(), strict=True) if kind in kinds]

    def encoded(self, kind: str, dpi: float = DPI) -> str | bytes:
        if kind == "svg":
            return self.svg()
        if kind == "json":
            return json.dumps(self._data(), separators=(",", ":")) + "\n"
        if kind == "dxf":
            from worksite.drawing.dxf import dxf_of

            return dxf_of(self.page)
        from worksite.drawing.plots import plot_of

        if not checks.number("dpi", dpi) >= _LEAST_DPI:
            raise InputError(f"dpi must be {_LEAST_DPI} or more, not {dpi!r}")
        return plot_of(self.page, kind, dpi)

    def _data(self) -> dict[str, Any]:
        camera, kinds = self.picture.camera, self.picture.in_world.kinds
        return {
            "version": JSON_VERSION,
            "view": dict(zip(("right", "up", "towards_eye"), camera.axes.tolist(), strict=True))
            | {"eye": camera.eye.tolist() if camera.convergence else None},
            "visible": [line.round(_DIGITS).tolist() for line in self.visible],
            "links": self.links,
            "contour": (kinds[kinds <= VISIBLE] == CONTOUR).tolist(),
            "hidden": [line.round(_DIGITS).tolist() for line in self.hidden],
        }
