"""The direction in which two convex volumes overlap least.

For the simple solids, the usual separating axes give a first answer, which is exact for boxes.
Any first answer can be made exact by `refine`.
"""

import math

from worksite.collision.gjk import PRECISION, minimise_overlap, seek_separating_axis
from worksite.collision.polytope import expand
from worksite.collision.support import overlap_along, rounding
from worksite.collision.tables import BOX, Space, Volume
from worksite.geometry.vectors import ZERO, Vec3, across, cross, dot, norm
from worksite.kernel import entry, inner

SHALLOW = 2e-4  # m of overlap, below which any locally best way out will do
_NO_DIRECTION = 1e-6


@inner
def better_axis(a: Volume, b: Volume, line: Vec3, normal: Vec3, depth: float) -> tuple[Vec3, float]:
    """The normal so far, or the direction of `line` if they overlap clearly less along that."""
    length = norm(line)
    if length > _NO_DIRECTION:
        trial = line * ((-1.0 if dot(line, a.centre - b.centre) < 0.0 else 1.0) / length)
        trial_depth = overlap_along(a, b, trial)
        if trial_depth < depth - PRECISION:
            return trial, trial_depth
    return normal, depth


@inner
def own_axis(volume: Volume, index: int) -> Vec3:
    return volume.axes.z if index == 0 else volume.axes.x if index == 1 else volume.axes.y


@inner
def best_axis(a: Volume, b: Volume, margin: float) -> tuple[Vec3, float]:
    """The best of the face normals, the directions from each axis to the other volume, and the crossings of edges."""
    count_a, count_b = 3 if a.kind == BOX else 1, 3 if b.kind == BOX else 1
    normal, depth = ZERO, math.inf
    for j in range(count_b):
        normal, depth = better_axis(a, b, own_axis(b, j), normal, depth)
    for i in range(count_a):
        normal, depth = better_axis(a, b, own_axis(a, i), normal, depth)
    if depth < -margin:
        return normal, depth
    for i in range(count_a):
        for j in range(count_b):
            normal, depth = better_axis(a, b, cross(own_axis(a, i), own_axis(b, j)), normal, depth)
    for end in range(-1, 2):
        to_a, to_b = (
            a.centre - b.centre + a.axes.z * (end * a.half.z),
            b.centre - a.centre + b.axes.z * (end * b.half.z),
        )
        normal, depth = better_axis(a, b, across(to_a, b.axes.z), normal, depth)
        normal, depth = better_axis(a, b, across(to_b, a.axes.z), normal, depth)
    return normal, depth


@entry
def search_widely(space: Space, a: Volume, b: Volume, normal: Vec3, depth: float) -> tuple[Vec3, float]:
    """From any normal from `b` to `a` and its depth, to one that is near the best."""
    return expand(space, a, b, normal, depth) if depth - rounding(a) - rounding(b) > PRECISION else (normal, depth)


@inner
def refine(space: Space, a: Volume, b: Volume, normal: Vec3, depth: float) -> tuple[Vec3, float, Vec3]:
    """From any normal and its depth: the best normal, its depth, and the deepest point of `a`."""
    normal, depth = search_widely(space, a, b, normal, depth)
    return minimise_overlap(a, b, normal, depth)


@entry
def guess_normal(a: Volume, b: Volume, normal: Vec3, margin: float) -> tuple[Vec3, float]:
    """A guess at the normal, or a better one if they are well apart, and the depth along it."""
    depth = overlap_along(a, b, normal)
    if depth > SHALLOW:
        trial, trial_depth = seek_separating_axis(a, b, normal, margin)
        if trial_depth < depth:
            return trial, trial_depth
    return normal, depth


@inner
def separate(space: Space, a: Volume, b: Volume, guess: Vec3, margin: float) -> tuple[Vec3, float, Vec3]:
    """As `refine`, except that it gives up as soon as they are known to be further apart than `margin`."""
    normal, depth = guess_normal(a, b, guess, margin)
    return refine(space, a, b, normal, depth) if depth > -margin else (normal, depth, a.centre)
