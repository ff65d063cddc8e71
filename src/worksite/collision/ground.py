"""Contact with planes and height fields.

The deepest point of a convex volume in a height field lies over a patch, over a ridge between two
patches, or over a peak. No normal leans further than the patches that meet there, so an edge
inside the surface catches nothing, and every push is upwards however deep the overlap.
"""

from typing import NamedTuple

from worksite.collision.edges import touch_ridge
from worksite.collision.height_field import cells_under, grid_point, roof_over, unevenness, upward
from worksite.collision.points import add_point, share_stiffness, thin_out
from worksite.collision.rays import MISS, enter_convex
from worksite.collision.ruts import bed_of
from worksite.collision.soles import Sole, cells_near, passes_over, sole_of
from worksite.collision.support import BOX_CORNERS, box_corner, clearance, from_axis, list_feet, sign, thickness
from worksite.collision.tables import BOX, SPHERE, Space, Volume
from worksite.geometry.vectors import Z_AXIS, ZERO, Vec3, dot, norm, side_of, unit
from worksite.kernel import NONE, inner

_FLAT = 1e-9  # m: a ridge or peak no higher than this is part of a plane
_PRECISION = 1e-6  # m
_RIDGE_STEPS = 12
_LEANING_MARGINS = 3.0  # A margin is along a patch's normal, so it may be this much more along another.
_DIAGONAL = 1.5  # a little over √2


@inner
def touch_plane(space: Space, volume: Volume, plane: Volume, margin: float) -> None:
    normal, feet = plane.axes.z, space.feature_a
    list_feet(volume, -normal, plane.centre, margin, feet)
    for index in range(len(feet)):
        depth = dot(plane.centre - feet[index], normal)
        if depth > -margin:
            add_point(space, feet[index], normal, depth, 1.0)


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
def _rest_end(space: Space, volume: Volume, end: Vec3, ridge: _Ridge, left: Vec3, right: Vec3, margin: float) -> None:
    """A round end rests on a ridge if its lowest point for each patch is over the other. Close in on the ridge."""
    if side_of(ridge.start, ridge.end, left) > 0.0 > side_of(ridge.start, ridge.end, right):
        for _ in range(_RIDGE_STEPS):
            normal = _chord_normal(ridge, left, right)
            lower = end + from_axis(volume, -normal)
            if dot(left - lower, normal) < _PRECISION:
                break
            left, right = (lower, right) if side_of(ridge.start, ridge.end, lower) > 0.0 else (left, lower)
        _add_crossing(space, ridge, left, right, margin)


@inner
def _rest_side(space: Space, rod: Volume, ridge: _Ridge, margin: float) -> None:
    """A rod's lowest line may cross a ridge."""
    to_left = sign(side_of(ridge.start, ridge.end, ridge.start + rod.axes.z))
    down = -_chord_normal(ridge, rod.axes.z * to_left, ZERO)
    middle, half = rod.centre + from_axis(rod, down), rod.axes.z * (to_left * rod.half.z)
    _add_crossing(space, ridge, middle + half, middle - half, margin)


@inner
def _touch_ridge(space: Space, volume: Volume, start: Vec3, end: Vec3, left: Vec3, right: Vec3, margin: float) -> None:
    """`left` and `right` are the third corners of the patches on either side of the edge."""
    if left.z + right.z > start.z + end.z - _FLAT:  # The two patches make a parallelogram from above.
        return
    ridge = _Ridge(start, end, upward(end - start, left - start), upward(end - start, right - start))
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
    to_left, to_right = from_axis(volume, -ridge.right_normal), from_axis(volume, -ridge.left_normal)
    for which in range(1 if volume.kind == SPHERE else 2):
        middle = volume.centre + volume.axes.z * ((1.0 - 2.0 * which) * volume.half.z)
        _rest_end(space, volume, middle, ridge, middle + to_left, middle + to_right, margin)
    if volume.kind != SPHERE:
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
def _touch_cell(space: Space, volume: Volume, ground: Volume, i: int, j: int, sole: Sole, margin: float) -> None:
    """A cell answers for its two patches, its south, west and diagonal edges, and its south-west corner."""
    south_west, south_east = grid_point(ground, i, j), grid_point(ground, i + 1, j)
    north_west, north_east = grid_point(ground, i, j + 1), grid_point(ground, i + 1, j + 1)
    floor, one, other = sole.floor, sole.start - south_west, sole.end - south_west
    if south_west.z < floor and south_east.z < floor and north_west.z < floor and north_east.z < floor:
        return
    near_south = max(one.x - one.y, other.x - other.y) > -_DIAGONAL * sole.width
    near_south = near_south and _touch_patch(space, volume, south_west, south_east, north_east, margin)
    near_north = min(one.x - one.y, other.x - other.y) < _DIAGONAL * sole.width
    near_north = near_north and _touch_patch(space, volume, south_west, north_east, north_west, margin)
    on_south, on_west = min(one.y, other.y) < sole.width, min(one.x, other.x) < sole.width
    is_high = south_west.z >= floor
    if near_south and on_south and (is_high or south_east.z >= floor):
        _touch_ridge(space, volume, south_west, south_east, north_east, grid_point(ground, i, j - 1), margin)
    if near_north and on_west and (is_high or north_west.z >= floor):
        _touch_ridge(space, volume, south_west, north_west, grid_point(ground, i - 1, j), north_east, margin)
    if near_south and near_north and (is_high or north_east.z >= floor):
        _touch_ridge(space, volume, south_west, north_east, north_west, south_east, margin)
    if near_south and near_north and on_south and on_west and is_high:
        _touch_peak(space, volume, ground, i, j, margin)


@inner
def _touch_grid(space: Space, volume: Volume, ground: Volume, margin: float) -> None:
    first, cells = len(space.points), cells_under(volume, ground)
    on_roof, normal = roof_over(ground, cells)
    if clearance(volume, on_roof, normal) > _LEANING_MARGINS * margin:
        return
    sole = sole_of(volume, normal, unevenness(ground, cells, normal), margin)
    cells = cells_near(sole, ground, cells)
    for j in range(cells.south, cells.north + 1):
        for i in range(cells.west, cells.east + 1):
            if passes_over(sole, ground, i, j):
                _touch_cell(space, volume, ground, i, j, sole, margin)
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
