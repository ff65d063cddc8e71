"""Contact with planes and height fields.

The deepest point of a convex volume in a height field lies over a patch, over a ridge between two
patches, or over a peak. Each is tested only where it is truly the lowest point round about, so an
edge inside the surface catches nothing, and every push is upwards however deep the overlap.
"""

import math

from worksite.collision.points import add_point, share_stiffness
from worksite.collision.rays import MISS, enter_convex
from worksite.collision.support import box_corner, end_support, extent, list_feet, support
from worksite.collision.tables import BOX, SPHERE, Space, Volume
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, Vec3, cross, dot, unit
from worksite.kernel import inner

_FLAT = 1e-9  # m: a ridge or peak no higher than this is part of a plane
_PRECISION = 1e-6  # m
_RIDGE_STEPS = 12


@inner
def _clearance(volume: Volume, on_plane: Vec3, normal: Vec3) -> float:
    return dot(volume.centre - on_plane, normal) - extent(volume, normal)


@inner
def touch_plane(space: Space, volume: Volume, plane: Volume, margin: float) -> None:
    normal, feet = plane.axes.z, space.feature_a
    list_feet(volume, -normal, feet)
    for index in range(len(feet)):
        depth = dot(plane.centre - feet[index], normal)
        if depth > -margin:
            add_point(space, feet[index], normal, depth, 1.0)


@inner
def grid_point(space: Space, ground: Volume, column: int, row: int) -> Vec3:
    """A corner of the grid, which carries the heights of its edge on for ever."""
    field = space.fields[ground.field]
    i = 0 if column < 0 else column if column < field.columns else field.columns - 1
    j = 0 if row < 0 else row if row < field.rows else field.rows - 1
    return ground.centre + Vec3(column * field.cell, row * field.cell, space.heights[field.first + j * field.columns + i])


@inner
def upward(u: Vec3, v: Vec3) -> Vec3:
    """The upward normal of the plane that two directions span."""
    normal = unit(cross(u, v), Z_AXIS)
    return normal if normal.z > 0.0 else -normal


@inner
def _left_of(start: Vec3, end: Vec3, point: Vec3) -> float:
    """Positive if the point is to the left of a line, seen from above."""
    return (end.x - start.x) * (point.y - start.y) - (end.y - start.y) * (point.x - start.x)


@inner
def _touch_patch(space: Space, volume: Volume, a: Vec3, b: Vec3, c: Vec3, margin: float) -> bool:
    """Add the feet that stand over an anticlockwise triangle. Returns whether the volume is near its plane."""
    normal, feet = upward(b - a, c - a), space.feature_a
    if _clearance(volume, a, normal) > margin:
        return False
    list_feet(volume, -normal, feet)
    for index in range(len(feet)):
        foot = feet[index]
        depth = dot(a - foot, normal)
        if depth > -margin and _left_of(a, b, foot) > -_FLAT and _left_of(b, c, foot) > -_FLAT:  # noqa: SIM102
            if _left_of(c, a, foot) > -_FLAT:
                add_point(space, foot, normal, depth, 1.0)
    return True


@inner
def _add_crossing(space: Space, start: Vec3, end: Vec3, left: Vec3, right: Vec3, normal: Vec3, margin: float) -> None:
    """Add the point at which the chord from `left` to `right` passes over a ridge."""
    to_left = _left_of(start, end, left)
    point = left + (right - left) * (to_left / (to_left - _left_of(start, end, right)))
    depth, run = dot(start - point, normal), Vec3(end.x - start.x, end.y - start.y, 0.0)
    if depth > -margin and 0.0 <= dot(point - start, run) <= dot(run, run):
        add_point(space, point, normal, depth, 1.0)


@inner
def _lowest(volume: Volume, normal: Vec3, end: int) -> Vec3:
    return support(volume, -normal) if end == 0 else end_support(volume, -normal, end)


@inner
def _straddle_round(
    space: Space, volume: Volume, start: Vec3, end: Vec3, left_normal: Vec3, right_normal: Vec3, margin: float
) -> None:
    """A round volume, and each of its ends, rests on a ridge if its lowest point for each slope is over the other."""
    ends = 0 if volume.kind == SPHERE else 1
    for which in range(-ends, ends + 1):
        left, right = _lowest(volume, right_normal, which), _lowest(volume, left_normal, which)
        if _left_of(start, end, left) <= 0.0 or _left_of(start, end, right) >= 0.0:
            continue
        normal = left_normal
        for _ in range(_RIDGE_STEPS):
            normal = upward(end - start, left - right)
            lower = _lowest(volume, normal, which)
            if dot(left - lower, normal) < _PRECISION:
                break
            left, right = (lower, right) if _left_of(start, end, lower) > 0.0 else (left, lower)
        _add_crossing(space, start, end, left, right, normal, margin)


@inner
def _straddle_box(
    space: Space, box: Volume, start: Vec3, end: Vec3, left_normal: Vec3, right_normal: Vec3, margin: float
) -> None:
    for corner in range(8):
        left = box_corner(box, corner)
        if _left_of(start, end, left) > 0.0:
            for bit in range(3):
                right = box_corner(box, corner ^ (1 << bit))
                rises_off_both = dot(left - right, left_normal) > 0.0 and dot(right - left, right_normal) > 0.0
                if rises_off_both and _left_of(start, end, right) < 0.0:
                    _add_crossing(space, start, end, left, right, upward(end - start, left - right), margin)


@inner
def _touch_ridge(space: Space, volume: Volume, start: Vec3, end: Vec3, left: Vec3, right: Vec3, margin: float) -> None:
    """`left` and `right` are the third corners of the patches on either side of the edge."""
    left_normal = upward(end - start, left - start)
    if dot(right - start, left_normal) < -_FLAT:
        right_normal = upward(end - start, right - start)
        if volume.kind == BOX:
            _straddle_box(space, volume, start, end, left_normal, right_normal, margin)
        else:
            _straddle_round(space, volume, start, end, left_normal, right_normal, margin)


@inner
def _touch_peak(space: Space, volume: Volume, ground: Volume, column: int, row: int, margin: float) -> None:
    peak = grid_point(space, ground, column, row)
    rise, outward = enter_convex(volume, peak, Z_AXIS)
    if rise == MISS or rise * outward.z < -margin:
        return
    sharp = False
    for i in range(-1, 2):
        for j in range(-1, 2):
            if i != -j:  # the six corners that share an edge with it
                drop = dot(grid_point(space, ground, column + i, row + j) - peak, outward)
                if drop < -_FLAT:
                    return
                sharp |= drop > _PRECISION
    if sharp:
        add_point(space, peak + Z_AXIS * rise, -outward, rise * outward.z, 1.0)


@inner
def _touch_cell(space: Space, volume: Volume, ground: Volume, i: int, j: int, floor: float, margin: float) -> None:
    """A cell answers for its two patches, its south, west and diagonal edges, and its south-west corner."""
    south_west, south_east = grid_point(space, ground, i, j), grid_point(space, ground, i + 1, j)
    north_west, north_east = grid_point(space, ground, i, j + 1), grid_point(space, ground, i + 1, j + 1)
    if south_west.z < floor and south_east.z < floor and north_west.z < floor and north_east.z < floor:
        return
    near_south = _touch_patch(space, volume, south_west, south_east, north_east, margin)
    near_north = _touch_patch(space, volume, south_west, north_east, north_west, margin)
    if near_south:
        _touch_ridge(space, volume, south_west, south_east, north_east, grid_point(space, ground, i, j - 1), margin)
    if near_north:
        _touch_ridge(space, volume, south_west, north_west, grid_point(space, ground, i - 1, j), north_east, margin)
    if near_south and near_north:
        _touch_ridge(space, volume, south_west, north_east, north_west, south_east, margin)
        _touch_peak(space, volume, ground, i, j, margin)


@inner
def touch_field(space: Space, volume: Volume, ground: Volume, margin: float) -> None:
    first, per_metre = len(space.points), 1.0 / space.fields[ground.field].cell
    middle = volume.centre - ground.centre
    wide, deep = extent(volume, X_AXIS), extent(volume, Y_AXIS)
    floor = volume.centre.z - extent(volume, Z_AXIS) - margin
    for j in range(math.floor((middle.y - deep) * per_metre), math.floor((middle.y + deep) * per_metre) + 1):
        for i in range(math.floor((middle.x - wide) * per_metre), math.floor((middle.x + wide) * per_metre) + 1):
            _touch_cell(space, volume, ground, i, j, floor, margin)
    half = volume.half
    share_stiffness(space, first, min(half.x, half.y, half.z) if volume.kind == BOX else volume.radius)
