"""What a map shows of forwarding: the landing, the logs that are left, and a close-up of the stacks."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Polygon, Rectangle

from worksite.forest.plane import Points, plain
from worksite.outputs.results import HauledLog, HaulResult
from worksite.site.landing import FACE, HALF_WIDTH

_GRAVEL, _LANE, _EDGE, _LEFT = "#ddd8cc", "#c4beb0", "#55524a", "#c81e3c"
_PRODUCTS = ("#8c6d46", "#e8d04a", "#d9822b", "#3f8fd0", "#5aa850", "#9a6fc0", "#49bfb5", "#e590c0")
_LANE_WIDTH, _USUAL_LOG = 4.0, 4.5  # m
_LEAST_CLOSE_UP = 50.0  # m along the lane
_LABELS, _ROOMY = 8.0, 65.0  # pt; and m of lane, beyond which labels of that size would run into each other


def draw_landing(axes: Axes, haul: HaulResult, shift: complex, under: int) -> None:
    """On the map, whose coordinates are `shift` from the local ones."""
    corners = plain(outline(haul) + shift)
    axes.add_patch(Polygon(corners, fc=_GRAVEL, ec=_EDGE, lw=0.8, ls="--", label="Landing", zorder=under))


def draw_left(axes: Axes, haul: HaulResult, width: float, over: int) -> None:
    if left := [each for each in haul.left if np.isfinite(each.log.position).all()]:
        label, ends = f"Log left ({len(left):,})", list(plain(_ends(left)))
        axes.add_collection(LineCollection(ends, colors=_LEFT, linewidths=width, label=label, zorder=over))


def outline(haul: HaulResult) -> Points:
    """The landing's corners, in local coordinates."""
    first, last = haul.landing.ends
    return haul.landing.world(np.array([first, last, last, first]) + HALF_WIDTH * np.array([-1j, -1j, 1j, 1j]))


def draw_stacks(axes: Axes, haul: HaulResult, shift: complex) -> None:
    """The landing from above, turned so that its lane is level. A log has its product's colour."""
    landing, (first, last) = haul.landing, haul.landing.ends
    spare, labels = max(_LEAST_CLOSE_UP - (last - first), 0.0) / 2, sorted({each.assortment for each in haul.logs})
    colours = dict(zip(labels, cycle(_PRODUCTS)))
    axes.axhspan(-_LANE_WIDTH / 2, _LANE_WIDTH / 2, color=_LANE, lw=0)
    for lot in landing.lots:
        corner, size = (lot.start, lot.side * FACE), (lot.end - lot.start, lot.side * _USUAL_LOG)
        axes.add_patch(Rectangle(corner, *size, fill=False, ec=_EDGE, lw=0.5, ls=":"))
    if logs := sorted((each for each in haul.logs if not each.why_left), key=lambda each: each.log.position[2]):
        ends = landing.local(_ends(logs) - shift)
        radii = np.sqrt([each.log.volume / each.log.length / np.pi for each in logs])
        aside = (1j * radii * np.exp(1j * np.angle(ends[:, 1] - ends[:, 0])))[:, None]
        shapes, faces = plain(np.hstack([ends + aside, ends[:, ::-1] - aside])), [colours[k.assortment] for k in logs]
        axes.add_collection(PolyCollection(list(shapes), fc=faces, ec="#2b2b28", lw=0.25))
    points = _LABELS * min(1.0, _ROOMY / (last - first))
    for stack in haul.stacks:
        own = [haul.logs[index] for index in stack.logs]
        rivals = (len(other.logs) for other in haul.stacks if other.assortment == stack.assortment)
        if len(own) == max(rivals):
            at = complex(landing.local(_ends(own).mean() - shift))
            words = f"{stack.assortment}\n{sum(each.log.volume for each in own):.1f} m³"
            place = at.real, np.copysign(FACE + _USUAL_LOG + 1.9, at.imag)
            axes.text(*place, words, ha="center", va="center", fontsize=points, parse_math=False, clip_on=True)
    axes.set(xlim=(first - spare, last + spare), ylim=(-HALF_WIDTH, HALF_WIDTH), aspect="equal", facecolor=_GRAVEL)
    axes.set(xlabel="m along the lane", yticks=[])
    axes.set_title("Stacks at the landing", loc="left", fontsize=10)


def _ends(logs: Sequence[HauledLog]) -> Points:
    """(n, 2): butt and top, in the coordinates of the site's files."""
    middles = np.array([complex(*each.log.position[:2]) for each in logs])
    halves = np.array([complex(*each.log.direction[:2]) * each.log.length / 2 for each in logs])
    return np.column_stack([middles - halves, middles + halves])
