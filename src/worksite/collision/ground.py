"""Contact with planes and height fields.

The deepest point of a convex volume in a height field lies over a patch, over a ridge between two
patches, or over a peak. No normal leans further than the patches that meet there, so an edge
inside the surface catches nothing, and every push is upwards however deep the overlap.
"""

import math
from typing import NamedTuple

from worksite.collision.edges import touch_ridge
from worksite.collision.points import add_point, share_stiffness, thin_out
from worksite.collision.rays import MISS, enter_convex
from worksite.collision.ruts import bed_of
from worksite.collision.support import (
    BOX_CORNERS,
    box_corner,
    clearance,
    end_support,
    extent,
    list_feet,
    sign,
    thickness,
)
from worksite.collision.tables import BOX, SPHERE, Space, Volume
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Vec3, cross, dot, norm, side_of, unit
from worksite.kernel import inner
from worksite.model.tables import NONE

_FLAT = 1e-9  # m: a ridge or peak no higher than this is part of a plane
_PRECISION = 1e-6  # m
_RIDGE_STEPS = 12
_LEANING_MARGINS = 3.0  # A margin is along a patch's normal, so it may be this much more along another.
_FEW_CORNERS = 100.0


@inner
def touch_plane(space: Space, volume: Volume, plane: Volume, margin: float) -> None:
    normal, feet = plane.axes.z, space.feature_a
    list_feet(volume, -normal, plane.centre, margin, feet)
    for index in range(len(feet)):
        depth = dot(plane.centre - feet[index], normal)
        if depth > -margin:
            add_point(space, feet[index], normal, depth, 1.0)


@inner
def grid_point(ground: Volume, column: int, row: int) -> Vec3:
    """A corner of the grid, which carries the heights of its edge on for ever."""
    field = ground.field
    i = 0 if column < 0 else column if column < field.columns else field.columns - 1
    j = 0 if row < 0 else row if row < field.rows else field.rows - 1
    return ground.centre + Vec3(column * field.cell, row * field.cell, field.heights[j * field.columns + i])


@inner
def upward(u: Vec3, v: Vec3) -> Vec3:
    """The upward normal of the plane that two directions span."""
    normal = unit(cross(u, v), Z_AXIS)
    return normal if normal.z > 0.0 else -normal


@inner
def _touch_patch(space: Space, volume: Volume, a: Vec3, b: Vec3, c: Vec3, margin: float) -> bool:
    """Add the feet that stand over an anticlockwise triangle. Returns whether the volume is near its plane."""
    normal, feet = upward(b - a, c - a), space.feature_a
    if clearance(volume, a, normal) > margin:
        return False
    list_feet(volume, -normal, a, margin, feet)
    for index in range(len(feet)):
        foot = feet[index]
        depth = dot(a - foot, normal)
        if depth > -margin and min(side_of(a, b, foot), side_of(b, c, foot), side_of(c, a, foot)) > -_FLAT:
            add_point(space, foot, normal, depth, 1.0)
    return True


class _Ridge(NamedTuple):
    start: Vec3
    end: Vec3
    left_normal: Vec3  # of the patch on its left, seen from above
    right_normal: Vec3


@inner
def _chord_normal(ridge: _Ridge, left: Vec3, right: Vec3) -> Vec3:
    """The normal at which a chord rests on a ridge. It never leans further than the patches do."""
    if dot(left - right, ridge.left_normal) <= 0.0:
        return ridge.left_normal
    if dot(right - left, ridge.right_normal) <= 0.0:
        return ridge.right_normal
    return upward(ridge.end - ridge.start, left - right)


@inner
def _add_crossing(space: Space, ridge: _Ridge, left: Vec3, right: Vec3, margin: float) -> None:
    """Add the point at which a chord passes over a ridge, if it does so from left to right."""
    start, end = ridge.start, ridge.end
    to_left, to_right = side_of(start, end, left), -side_of(start, end, right)
    if to_left > 0.0 and to_right > 0.0:
        point, normal = left + (right - left) * (to_left / (to_left + to_right)), _chord_normal(ridge, left, right)
        depth, run = dot(start - point, normal), Vec3(end.x - start.x, end.y - start.y, 0.0)
        if depth > -margin and 0.0 <= dot(point - start, run) <= dot(run, run):
            add_point(space, point, normal, depth, 1.0)


@inner
def _rest_end(space: Space, volume: Volume, which: int, ridge: _Ridge, margin: float) -> None:
    """A round end rests on a ridge if its lowest point for each patch is over the other. Close in on the ridge."""
    left, right = end_support(volume, -ridge.right_normal, which), end_support(volume, -ridge.left_normal, which)
    if side_of(ridge.start, ridge.end, left) > 0.0 > side_of(ridge.start, ridge.end, right):
        for _ in range(_RIDGE_STEPS):
            normal = _chord_normal(ridge, left, right)
            lower = end_support(volume, -normal, which)
            if dot(left - lower, normal) < _PRECISION:
                break
            left, right = (lower, right) if side_of(ridge.start, ridge.end, lower) > 0.0 else (left, lower)
        _add_crossing(space, ridge, left, right, margin)


@inner
def _rest_side(space: Space, rod: Volume, ridge: _Ridge, margin: float) -> None:
    """A rod's lowest line may cross a ridge."""
    to_left = sign(side_of(ridge.start, ridge.end, ridge.start + rod.axes.z))
    down = -_chord_normal(ridge, rod.axes.z * to_left, ZERO)
    _add_crossing(space, ridge, end_support(rod, down, to_left), end_support(rod, down, -to_left), margin)


@inner
def _touch_ridge(space: Space, volume: Volume, start: Vec3, end: Vec3, left: Vec3, right: Vec3, margin: float) -> None:
    """`left` and `right` are the third corners of the patches on either side of the edge."""
    left_normal = upward(end - start, left - start)
    if dot(right - start, left_normal) > -_FLAT:
        return
    ridge = _Ridge(start, end, left_normal, upward(end - start, right - start))
    if volume.kind > BOX:
        general = space.ridge
        general.start, general.end, general.left, general.right = ridge
        general.outward = unit(general.left + general.right, Z_AXIS)
        touch_ridge(space, volume, NONE, margin)
        return
    if volume.kind == BOX:
        for corner in range(BOX_CORNERS):
            for bit in range(3):
                _add_crossing(space, ridge, box_corner(volume, corner), box_corner(volume, corner ^ (1 << bit)), margin)
        return
    _rest_end(space, volume, 1, ridge, margin)
    if volume.kind != SPHERE:
        _rest_end(space, volume, -1, ridge, margin)
        _rest_side(space, volume, ridge, margin)


@inner
def _touch_peak(space: Space, volume: Volume, ground: Volume, column: int, row: int, margin: float) -> None:
    peak = grid_point(ground, column, row)
    for way in range(3):  # Most corners lie in a hollow along one of the three edges through them.
        i, j = 1 if way < 2 else 0, 1 if way > 0 else 0
        beside = grid_point(ground, column + i, row + j).z + grid_point(ground, column - i, row - j).z
        if beside > 2.0 * peak.z + _PRECISION:
            return
    rise, outward = enter_convex(volume, peak, Z_AXIS)
    if rise == MISS or rise * outward.z < -margin:
        return
    sharp = False
    for i in range(-1, 2):
        for j in range(-1, 2):
            if i != -j:  # the six corners that share an edge with it
                drop = dot(grid_point(ground, column + i, row + j) - peak, outward)
                if drop < -_FLAT:
                    return
                sharp |= drop > _PRECISION
    if sharp:
        add_point(space, peak + Z_AXIS * rise, -outward, rise * outward.z, 1.0)


@inner
def _touch_cell(space: Space, volume: Volume, ground: Volume, i: int, j: int, floor: float, margin: float) -> None:
    """A cell answers for its two patches, its south, west and diagonal edges, and its south-west corner."""
    south_west, south_east = grid_point(ground, i, j), grid_point(ground, i + 1, j)
    north_west, north_east = grid_point(ground, i, j + 1), grid_point(ground, i + 1, j + 1)
    if south_west.z < floor and south_east.z < floor and north_west.z < floor and north_east.z < floor:
        return
    near_south = _touch_patch(space, volume, south_west, south_east, north_east, margin)
    near_north = _touch_patch(space, volume, south_west, north_east, north_west, margin)
    is_high = south_west.z >= floor
    if near_south and (is_high or south_east.z >= floor):
        _touch_ridge(space, volume, south_west, south_east, north_east, grid_point(ground, i, j - 1), margin)
    if near_north and (is_high or north_west.z >= floor):
        _touch_ridge(space, volume, south_west, north_west, grid_point(ground, i - 1, j), north_east, margin)
    if near_south and near_north and (is_high or north_east.z >= floor):
        _touch_ridge(space, volume, south_west, north_east, north_west, south_east, margin)
    if near_south and near_north and is_high:
        _touch_peak(space, volume, ground, i, j, margin)


@inner
def _cells_under(volume: Volume, middle: Vec3, axis: Vec3, per_metre: float) -> tuple[int, int]:
    low, high = dot(middle, axis) - extent(volume, -axis), dot(middle, axis) + extent(volume, axis)
    return math.floor(low * per_metre), math.floor(high * per_metre)


@inner
def _passes_over(volume: Volume, ground: Volume, i: int, j: int, margin: float) -> bool:
    """False for a cell that lies wholly to one side of a long volume, seen from above."""
    cell, span = ground.field.cell, volume.span
    middle = ground.centre + Vec3((i + 0.5) * cell, (j + 0.5) * cell, 0.0)
    aside = abs(side_of(volume.start, volume.start + span, middle)) - 0.5 * cell * (abs(span.x) + abs(span.y))
    return aside <= (volume.bound_radius + margin) * math.sqrt(span.x * span.x + span.y * span.y)


@inner
def _highest(ground: Volume, west: int, east: int, south: int, north: int) -> float:
    """m, of the corners of some cells."""
    field, top = ground.field, -math.inf
    for j in range(min(max(south, 0), field.rows - 1), min(max(north + 1, 0), field.rows - 1) + 1):
        for i in range(min(max(west, 0), field.columns - 1), min(max(east + 1, 0), field.columns - 1) + 1):
            height = field.heights[j * field.columns + i]
            top = height if height > top else top
    return ground.centre.z + top


@inner
def is_above_field(ground: Volume, lower: Vec3, upper: Vec3) -> bool:
    """Whether a box is. Only a small one is worth trying, so this is False for a large one."""
    per_metre = 1.0 / ground.field.cell
    low, high = (lower - ground.centre) * per_metre, (upper - ground.centre) * per_metre
    if not (high.x - low.x + 2.0) * (high.y - low.y + 2.0) < _FEW_CORNERS:
        return False
    return lower.z > _highest(ground, math.floor(low.x), math.floor(high.x), math.floor(low.y), math.floor(high.y))


@inner
def _roof(ground: Volume, west: int, east: int, south: int, north: int) -> tuple[Vec3, Vec3]:
    """A point and the normal of a plane that leans like some cells, and just covers them."""
    corner = grid_point(ground, west, south)
    diagonal = grid_point(ground, east + 1, north + 1) - corner
    normal = upward(diagonal, grid_point(ground, west, north + 1) - grid_point(ground, east + 1, south))
    most = 0.0
    for j in range(south, north + 2):
        for i in range(west, east + 2):
            above = dot(grid_point(ground, i, j) - corner, normal)
            most = above if above > most else most
    return corner + normal * most, normal


@inner
def _cells_within(middle: float, reach: float, least: int, most: int, per_metre: float) -> tuple[int, int]:
    return max(math.floor((middle - reach) * per_metre), least), min(math.floor((middle + reach) * per_metre), most)


@inner
def _touch_grid(space: Space, volume: Volume, ground: Volume, margin: float) -> None:
    first, per_metre = len(space.points), 1.0 / ground.field.cell
    middle = volume.centre - ground.centre
    west, east = _cells_under(volume, middle, X_AXIS, per_metre)
    south, north = _cells_under(volume, middle, Y_AXIS, per_metre)
    on_roof, normal = _roof(ground, west, east, south, north)
    if clearance(volume, on_roof, normal) > _LEANING_MARGINS * margin:
        return
    floor, half_axis = volume.centre.z - extent(volume, -Z_AXIS) - margin, volume.axes.z * volume.half.z
    above = dot(volume.centre - on_roof, normal) - abs(dot(half_axis, normal)) - _LEANING_MARGINS * margin
    if volume.kind < BOX and 0.0 < above < volume.radius:  # Only a narrow strip of a wheel or a crown is low enough.
        width, middle = math.sqrt(volume.radius * volume.radius - above * above), middle - normal * above
        west, east = _cells_within(middle.x, abs(half_axis.x) + width, west, east, per_metre)
        south, north = _cells_within(middle.y, abs(half_axis.y) + width, south, north, per_metre)
    for j in range(south, north + 1):
        for i in range(west, east + 1):
            if _passes_over(volume, ground, i, j, margin):
                _touch_cell(space, volume, ground, i, j, floor, margin)
    if volume.kind > BOX:
        thin_out(space, first, thickness(volume))
    share_stiffness(space, first, thickness(volume))


@inner
def touch_field(space: Space, volume: Volume, ground: Volume, margin: float) -> None:
    """For a volume in a rut, the whole field is lowered by the rut's depth."""
    first, centre, depth, lean = len(space.points), ground.centre, 0.0, ZERO
    if ground.body == space.ruts.ground and volume.layer & space.ruts.layers != 0:
        depth, lean = bed_of(space.ruts, volume.body, volume.centre, volume.bound_radius + 0.5 * norm(volume.span))
    ground.centre = centre - Z_AXIS * depth
    _touch_grid(space, volume, ground, margin)
    ground.centre = centre
    for index in range(first, len(space.points) if dot(lean, lean) > 0.0 else first):
        space.points[index].normal = unit(space.points[index].normal + lean, Z_AXIS)
