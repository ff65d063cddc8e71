"""Convex polygons in screen space, cut by planes."""

from worksite.geometry.vectors import Vec3, cross, dot, side_of
from worksite.kernel import Table, inner


@inner
def keep_side(corners: Table[Vec3], kept: Table[Vec3], normal: Vec3, level: float) -> None:
    """Append to `kept` the part of a polygon where normal · x ≥ level."""
    if len(corners) == 0:
        return
    before = corners[len(corners) - 1]
    over_before = dot(normal, before) - level
    for index in range(len(corners)):
        corner = corners[index]
        over = dot(normal, corner) - level
        if over * over_before < 0.0:
            kept.append(before + (corner - before) * (over_before / (over_before - over)))
        if over >= 0.0:
            kept.append(corner)
        before, over_before = corner, over


@inner
def copy_corners(source: Table[Vec3], first: int, target: Table[Vec3]) -> None:
    target.resize(len(source) - first)
    for index in range(len(target)):
        target[index] = source[first + index]


@inner
def trim(corners: Table[Vec3], spare: Table[Vec3], normal: Vec3, level: float) -> None:
    spare.resize(0)
    keep_side(corners, spare, normal, level)
    copy_corners(spare, 0, corners)


@inner
def area_from(corners: Table[Vec3], first: int) -> float:
    """On the screen, of the polygon that runs from `first` to the end of the table."""
    twice = 0.0
    for index in range(first + 2, len(corners)):
        twice += side_of(corners[first], corners[index - 1], corners[index])
    return 0.5 * abs(twice)


@inner
def shadow_plane(a: Vec3, b: Vec3, c: Vec3, which: int) -> tuple[Vec3, float]:
    """One of the four planes round what a triangle hides, facing inwards: its sides, then itself with z weighing −1."""
    if which == 3:
        normal = cross(b - a, c - a)
        normal *= -1.0 / normal.z
        return normal, dot(normal, a)
    start, end = (a, b) if which == 0 else (b, c) if which == 1 else (c, a)
    normal = Vec3(start.y - end.y, end.x - start.x, 0.0) * (1.0 if side_of(a, b, c) > 0.0 else -1.0)
    return normal, dot(normal, start)
