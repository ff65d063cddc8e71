"""The shortest way out of an overlap, by the expanding polytope algorithm (van den Bergen, 2001).

The polytope grows inside the set of all points of B's core less points of A's, always at the face
whose plane is least far out. Distances are signed, so it need not start round the origin.
"""

import math

from worksite.collision.gjk import PRECISION, vertex_along
from worksite.collision.points import HALF_WORD
from worksite.collision.support import rounding
from worksite.collision.tables import Space, Volume
from worksite.geometry.vectors import ZERO, Vec3, cross, dot, perpendicular, unit
from worksite.kernel import inner

_TETRAHEDRON = 4  # corners
_LOW_HALF = (1 << HALF_WORD) - 1
_STEPS = 64
_MOST_FACES = 512
_SEEN = 1e-12  # m by which a point must lie outside a face to replace it
_ROUGHLY = 1e-3  # of the depth; `minimise_overlap` finds the rest


@inner
def _reach(a: Volume, b: Volume, direction: Vec3) -> Vec3:
    return -vertex_along(a, b, direction, ZERO).apart


@inner
def _add_face(space: Space, i: int, j: int, k: int) -> None:
    points, face = space.polytope, space.polytope_faces.add()
    face.i, face.j, face.k = i, j, k
    face.normal = unit(cross(unit(points[j] - points[i], ZERO), unit(points[k] - points[i], ZERO)), ZERO)
    face.distance = dot(face.normal, points[i]) if dot(face.normal, face.normal) > 0.0 else math.inf


@inner
def _further(a: Volume, b: Volume, start: Vec3, direction: Vec3) -> Vec3:
    """The point that lies furthest from `start` along a line, either way."""
    one, other = _reach(a, b, direction), _reach(a, b, -direction)
    return one if dot(one - start, direction) > dot(start - other, direction) else other


@inner
def _start(space: Space, a: Volume, b: Volume, normal: Vec3) -> Vec3:
    """Make a tetrahedron. If the set is too flat for one, return the direction across it."""
    points = space.polytope
    points.resize(_TETRAHEDRON)
    space.polytope_faces.resize(0)
    points[0], direction = _reach(a, b, normal), normal
    for index in range(1, _TETRAHEDRON):
        points[index] = _further(a, b, points[0], direction)
        if abs(dot(points[index] - points[0], direction)) < PRECISION:
            return direction
        edge = unit(points[1] - points[0], normal)
        if index < 3:
            direction = perpendicular(edge) if index == 1 else unit(cross(edge, points[2] - points[0]), normal)
    if dot(points[3] - points[0], direction) > 0.0:
        points[1], points[2] = points[2], points[1]
    _add_face(space, 0, 1, 2)
    for index in range(3):
        _add_face(space, (index + 1) % 3, index, 3)
    return ZERO


@inner
def _cross_off(space: Space, i: int, j: int) -> None:
    """Add an edge to the horizon, unless the face across it has gone too."""
    horizon = space.horizon
    for index in range(len(horizon)):
        if horizon[index] == (j << HALF_WORD) | i:
            horizon[index] = horizon[len(horizon) - 1]
            horizon.resize(len(horizon) - 1)
            return
    horizon.append((i << HALF_WORD) | j)


@inner
def _take_in(space: Space, point: Vec3) -> None:
    faces, kept = space.polytope_faces, 0
    space.horizon.resize(0)
    for index in range(len(faces)):
        face = faces[index]
        if dot(face.normal, point) > face.distance + _SEEN:
            _cross_off(space, face.i, face.j)
            _cross_off(space, face.j, face.k)
            _cross_off(space, face.k, face.i)
        else:
            faces[kept] = face
            kept += 1
    faces.resize(kept)
    space.polytope.append(point)
    for index in range(len(space.horizon)):
        _add_face(space, space.horizon[index] >> HALF_WORD, space.horizon[index] & _LOW_HALF, len(space.polytope) - 1)


@inner
def expand(space: Space, a: Volume, b: Volume, normal: Vec3, depth: float) -> tuple[Vec3, float]:
    """A normal from `b` to `a` that is at least as good, and its depth. It stops once the cores are found apart."""
    grown = rounding(a) + rounding(b)
    flat = _start(space, a, b, normal)
    for step in range(_STEPS):
        trial, least = flat if step == 0 else -flat, math.inf
        for index in range(len(space.polytope_faces)):
            if space.polytope_faces[index].distance < least:
                trial, least = space.polytope_faces[index].normal, space.polytope_faces[index].distance
        if dot(trial, trial) == 0.0 or (step > 1 and least == math.inf):
            break
        point = _reach(a, b, trial)
        if dot(point, trial) + grown < depth:
            normal, depth = trial, dot(point, trial) + grown
        if least < math.inf:
            if (
                depth < grown
                or depth - grown - least < PRECISION + _ROUGHLY * least
                or len(space.polytope_faces) > _MOST_FACES
            ):
                break
            _take_in(space, point)
    return normal, depth
