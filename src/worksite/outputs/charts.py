"""Small SVG charts for a page that stands alone. All text is escaped here."""

import math
from collections.abc import Mapping, Sequence
from html import escape

from matplotlib.ticker import MaxNLocator

COLOURS = BLUE, AMBER, RED, GREEN, GREY = "#2a62b5", "#e0a02b", "#b8452f", "#2f8060", "#a9a79c"
_WIDTH, _HEIGHT, _LEFT, _TOP, _BOTTOM = 440, 220, 44, 10, 36
_MOST_LABELS = 15
_FILLED, _WIDEST = 0.72, 56  # a column's share of its place, and its most pixels
_LABEL_DROP, _CAPTION_RISE = 15, 3  # pixels below the columns, and above the picture's edge
_TICK_GAP, _TICK_DROP = 6, 4  # pixels from a grid line's end to its number's
_TICKS, _ROUND_STEPS = 4, [1, 2, 5, 10]
_LEAST_TOP = 1e-3  # of the scale, for a chart of zeros
_CURVE_WIDTH, _CURVE_HEIGHT, _DOT = 230, 130, 4  # pixels
_MOST_TRIES = 8  # that are numbered under a curve


def legend(names: Sequence[str], colours: Sequence[str] = COLOURS) -> str:
    keys = (
        f'<span><i style="background:{c}"></i>{escape(name)}</span>' for name, c in zip(names, colours, strict=False)
    )
    return f'<p class="legend">{"".join(keys)}</p>'


def _grid_line(tick: float, y: float, width: int) -> str:
    number = f'<text x="{_LEFT - _TICK_GAP}" y="{y + _TICK_DROP:.1f}" text-anchor="end">{tick:g}</text>'
    return f'<path class="grid" d="M{_LEFT} {y:.1f}H{width}"/>{number}'


def curve(points: Sequence[tuple[int, float, bool]], limit: float | None, is_whole: bool) -> str:
    """A point is a try's number, its score and whether that is good. The limit is dashed."""
    values = [0.0, _LEAST_TOP, limit or 0.0, *(value for _, value, _ in points)]
    locator = MaxNLocator(_TICKS - 1, steps=_ROUND_STEPS, integer=is_whole)
    ticks = list(locator.tick_values(min(values), max(*values, is_whole)))
    floor, pitch = _CURVE_HEIGHT - _BOTTOM, (_CURVE_WIDTH - _LEFT) / len(points)

    def level(value: float) -> float:
        return float(floor - (floor - _TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0]))

    places = [(_LEFT + (index + 0.5) * pitch, level(value)) for index, (_, value, _) in enumerate(points)]
    parts = [_grid_line(tick, level(tick), _CURVE_WIDTH) for tick in ticks]
    parts += [f'<path class="level" d="M{_LEFT} {level(limit):.1f}H{_CURVE_WIDTH}"/>'] if limit is not None else []
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
    parts.append(f'<polyline fill="none" stroke="{BLUE}" points="{line}"/>')
    for index, ((x, y), (number, value, is_good)) in enumerate(zip(places, points, strict=True)):
        dot = f'cx="{x:.1f}" cy="{y:.1f}" r="{_DOT}" fill="{GREEN if is_good else RED}"'
        parts.append(f"<circle {dot}><title>Try {number}: {value:.4g}</title></circle>")
        if index % math.ceil(len(points) / _MOST_TRIES) == 0:
            parts.append(f'<text x="{x:.1f}" y="{floor + _LABEL_DROP + _DOT}" text-anchor="middle">{number}</text>')
    across = f'x="{(_LEFT + _CURVE_WIDTH) / 2}" y="{_CURVE_HEIGHT - _CAPTION_RISE}" text-anchor="middle"'
    parts.append(f"<text {across}>Try</text>")
    return f'<svg viewBox="0 0 {_CURVE_WIDTH} {_CURVE_HEIGHT}" role="img">{"".join(parts)}</svg>'


def columns(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float]],
    across: str,
    colours: Sequence[str] = COLOURS,
    line: tuple[str, float | None] = ("", None),
) -> str:
    """A column for each label, with the series stacked. `line` names a level to compare with."""
    totals = [sum(stack) for stack in zip(*series.values(), strict=True)]
    top = max([*totals, line[1] or 0, _LEAST_TOP])
    ticks = list(MaxNLocator(_TICKS, steps=_ROUND_STEPS).tick_values(0, top))
    scale, pitch, floor = (_HEIGHT - _TOP - _BOTTOM) / ticks[-1], (_WIDTH - _LEFT) / len(labels), _HEIGHT - _BOTTOM
    parts = [_grid_line(tick, floor - scale * tick, _WIDTH) for tick in ticks]
    width = min(_FILLED * pitch, _WIDEST)
    for index, label in enumerate(labels):
        middle, y = _LEFT + (index + 0.5) * pitch, float(floor)
        for (name, values), colour in zip(series.items(), colours, strict=False):
            y -= scale * values[index]
            box = f'x="{middle - width / 2:.1f}" y="{y:.1f}" width="{width:.1f}" height="{scale * values[index]:.1f}"'
            parts.append(f'<rect {box} fill="{colour}"><title>{escape(name)}: {values[index]:.3g}</title></rect>')
        if index % math.ceil(len(labels) / _MOST_LABELS) == 0:
            parts.append(
                f'<text x="{middle:.1f}" y="{floor + _LABEL_DROP}" text-anchor="middle">{escape(label)}</text>'
            )
    place = f'x="{(_LEFT + _WIDTH) / 2}" y="{_HEIGHT - _CAPTION_RISE}"'
    parts.append(f'<text {place} text-anchor="middle">{escape(across)}</text>')
    keys = legend(list(series), colours) if len(series) > 1 else ""
    if line[1] is not None:
        parts.append(f'<path class="level" d="M{_LEFT} {floor - scale * line[1]:.1f}H{_WIDTH}"/>')
        keys += f'<p class="legend"><span><i class="dash"></i>{escape(line[0])}</span></p>'
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img">{"".join(parts)}</svg>{keys}'
