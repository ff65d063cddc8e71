"""A page as PDF or PNG, through Matplotlib."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from worksite.drawing.page import SEAL, STYLES, Page, printable
from worksite.errors import InputError
from worksite.geometry.vectors import Array

MAX_PIXELS = 100_000_000

_INCH = 25.4  # mm
_POINTS = 72 / _INCH  # to the mm
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}
_SETTINGS = {"pdf.fonttype": 42, "path.simplify": False, "path.snap": False, "savefig.bbox": None, "text.usetex": False}


def plot_of(page: Page, kind: str, dpi: float) -> bytes:
    if kind == "png" and page.width * page.height * (dpi / _INCH) ** 2 > MAX_PIXELS:
        raise InputError(f"at {dpi:g} dpi the picture would have over {MAX_PIXELS:,} pixels. Choose a lower dpi")
    with _plotting():
        file = io.BytesIO()
        metadata = {"Title": printable(page.title)} | ({"CreationDate": None} if kind == "pdf" else {})
        seal = max(SEAL, _INCH / dpi) if kind == "png" else SEAL
        _figure(page, seal).savefig(file, format=kind, dpi=dpi, facecolor="white", metadata=metadata)
    return file.getvalue()


def book_of(pages: Sequence[Page]) -> bytes:
    """One PDF."""
    file = io.BytesIO()
    with _plotting(), PdfPages(file, metadata={"Title": printable(pages[0].title), "CreationDate": None}) as book:
        for page in pages:
            book.savefig(_figure(page, SEAL), facecolor="white")
    return file.getvalue()


@contextmanager
def _plotting() -> Iterator[None]:
    with rc_context(_SETTINGS), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _figure(page: Page, seal: float) -> Figure:
    figure = Figure(figsize=(page.width / _INCH, page.height / _INCH))
    mm = Affine2D().scale(1 / _INCH) + figure.dpi_scale_trans
    for fill in page.fills:
        look = {"color": fill.colour, "linewidth": seal * _POINTS}
        figure.add_artist(PathPatch(_path(fill.polygons, closed=True), transform=mm, joinstyle="round", **look))
    for kind, style in STYLES.items():
        if polylines := [each for lines in page.lines if lines.style == kind for each in lines.polylines]:
            patch = PathPatch(_path(polylines, closed=False), transform=mm, fill=False, edgecolor=style.colour)
            dashes = (0, tuple(dash / style.width for dash in style.dashes)) if style.dashes else "solid"
            patch.set(linewidth=style.width * _POINTS, linestyle=dashes, capstyle="round", joinstyle="round")
            figure.add_artist(patch)
    for text in page.texts:
        drawn = figure.text(*text.at, printable(text.words), transform=mm, parse_math=False)
        drawn.set(fontsize=text.size * _POINTS, horizontalalignment=_ALIGNMENTS[text.anchor], color=text.colour)
    return figure


def _path(polylines: Sequence[Array], closed: bool) -> Path:
    points, counts = np.concatenate(polylines), np.array([*map(len, polylines)])
    ends = np.cumsum(counts)
    codes = np.full(len(points), Path.LINETO)
    codes[ends - counts] = Path.MOVETO
    if closed:
        points, codes = np.insert(points, ends, points[ends - counts], axis=0), np.insert(codes, ends, Path.CLOSEPOLY)
    return Path(points, codes)
