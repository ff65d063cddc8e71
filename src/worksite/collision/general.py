"""What cones, hulls and single triangles answer in place of the four simple solids.

These are entry points, so that a world without such shapes never compiles them.
"""

from worksite.collision.cones import cone_feature, cone_feet, cone_support, enter_cone
from worksite.collision.hulls import corner_place, enter_hull, furthest_corner, hull_face, hull_feet
from worksite.collision.tables import CONE, TRIANGLE, Volume
from worksite.geometry.vectors import Vec3, dot
from worksite.kernel import Table, entry


@entry
def general_support(volume: Volume, direction: Vec3) -> Vec3:
    """A fixed mesh answers for its hull."""
    if volume.kind == CONE:
        return cone_support(volume, direction)
    if volume.kind == TRIANGLE:
        a, b, c = volume.axes
        best = a if dot(a - b, direction) > 0.0 else b
        return volume.centre + (best if dot(best - c, direction) > 0.0 else c)
    return corner_place(volume, furthest_corner(volume.form, volume.axes @ direction))


@entry
def general_feature(volume: Volume, direction: Vec3, corners: Table[Vec3]) -> Vec3:
    return cone_feature(volume, direction, corners) if volume.kind == CONE else hull_face(volume, direction, corners)


@entry
def general_feet(volume: Volume, down: Vec3, on_plane: Vec3, margin: float, feet: Table[Vec3]) -> None:
    if volume.kind == CONE:
        cone_feet(volume, down, feet)
    else:
        hull_feet(volume, down, on_plane, margin, feet)


@entry
def enter_general(volume: Volume, origin: Vec3, direction: Vec3) -> tuple[float, Vec3]:
    return enter_cone(volume, origin, direction) if volume.kind == CONE else enter_hull(volume, origin, direction)
