"""The furthest corners, faces and feet of a convex hull."""

import math

from worksite.collision.form_tables import BANDS, Form
from worksite.collision.tables import Volume
from worksite.geometry.vectors import ZERO, Vec3, cross, dot, perpendicular, unrotate
from worksite.kernel import Table, inner

_MOST_FEET = 12  # of those that touch, and again of those that soon may
_AROUND = 8  # directions in which the outermost of more feet than that are taken
_ASKEW = 0.1  # rad by which those are turned, so that no two corners of a regular face tie
_LEVEL = 2e-5  # m


@inner
def _band(part: float) -> int:
    """Of one part of a unit direction. Whatever else it is given, NaN too, it stays in range."""
    band = (part + 1.0) * (0.5 * BANDS)
    return BANDS - 1 if band >= BANDS else int(band) if band > 0.0 else 0


@inner
def furthest_corner(form: Form, direction: Vec3) -> int:
    """Climb from neighbour to neighbour, along a unit direction in the form's frame."""
    best = form.starts[BANDS * (BANDS * _band(direction.x) + _band(direction.y)) + _band(direction.z)]
    most, here = dot(form.corners[best].place, direction), -1
    while here != best:
        here, corner = best, form.corners[best]
        for place in range(corner.first, corner.first + corner.count):
            reach = dot(form.corners[form.neighbours[place]].place, direction)
            if reach > most:
                best, most = form.neighbours[place], reach
    return best


@inner
def corner_place(volume: Volume, index: int) -> Vec3:
    return volume.centre + unrotate(volume.axes, volume.form.corners[index].place)


@inner
def hull_face(volume: Volume, direction: Vec3, corners: Table[Vec3]) -> Vec3:
    """List the face at its furthest corner that looks most nearly in a direction, and return its normal."""
    form, along = volume.form, volume.axes @ direction
    corner = form.corners[furthest_corner(form, along)]
    face = form.faces[form.beside[corner.first]]
    for place in range(corner.first + 1, corner.first + corner.count):
        if dot(form.faces[form.beside[place]].normal, along) > dot(face.normal, along):
            face = form.faces[form.beside[place]]
    for place in range(face.first, face.first + face.count):
        corners.append(corner_place(volume, form.outlines[place]))
    return unrotate(volume.axes, face.normal)


@inner
def _add_new(feet: Table[Vec3], foot: Vec3) -> None:
    for index in range(len(feet)):
        if feet[index] == foot:
            return
    feet.append(foot)


@inner
def _add_beyond(volume: Volume, down: Vec3, level: float, feet: Table[Vec3]) -> None:
    """Add the corners that lie further along `down` than a level, or the outermost if they are many."""
    corners, count = volume.form.corners, 0
    for index in range(len(corners)):
        count += dot(corners[index].place, down) > level
    if count <= _MOST_FEET:
        for index in range(len(corners) if count > 0 else 0):
            if dot(corners[index].place, down) > level:
                _add_new(feet, corner_place(volume, index))
        return
    u = perpendicular(down)
    for turn in range(_AROUND):
        angle = _ASKEW + turn * (math.tau / _AROUND)
        aside, best, most = u * math.cos(angle) + cross(down, u) * math.sin(angle), 0, -math.inf
        for index in range(len(corners)):
            if dot(corners[index].place, down) > level and dot(corners[index].place, aside) > most:
                best, most = index, dot(corners[index].place, aside)
        _add_new(feet, corner_place(volume, best))


@inner
def hull_feet(volume: Volume, down: Vec3, on_plane: Vec3, margin: float, feet: Table[Vec3]) -> None:
    along, level = volume.axes @ down, dot(on_plane - volume.centre, down)
    lowest = furthest_corner(volume.form, along)
    reach = dot(volume.form.corners[lowest].place, along)
    if reach > level - margin:
        _add_beyond(volume, along, min(level, reach) - _LEVEL, feet)
        _add_beyond(volume, along, level - margin, feet)
        listed = -math.inf
        for index in range(len(feet)):
            listed = max(listed, dot(feet[index] - volume.centre, down))
        if reach > listed + _LEVEL:
            feet.append(corner_place(volume, lowest))


@inner
def enter_hull(volume: Volume, origin: Vec3, direction: Vec3) -> tuple[float, Vec3]:
    """The distance at which a ray's line enters, or infinity, and the outward normal there."""
    start, along = volume.axes @ (origin - volume.centre), volume.axes @ direction
    enter, leave, normal = -math.inf, math.inf, ZERO
    for index in range(len(volume.form.faces)):
        face = volume.form.faces[index]
        room, climb = face.offset - dot(start, face.normal), dot(along, face.normal)
        if climb > 0.0:
            leave = min(leave, room / climb)
        elif climb < 0.0 and room / climb > enter:
            enter, normal = room / climb, face.normal
        elif climb == 0.0 and room < 0.0:
            leave = -math.inf
    return enter if enter <= leave else math.inf, unrotate(volume.axes, normal)
