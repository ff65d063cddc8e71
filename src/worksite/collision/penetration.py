"""The direction in which two convex volumes overlap least.

The usual separating axes give a first answer, which is exact for boxes. Where a rim or a round end
is involved it is improved by moving the volumes just apart along it and finding their closest
points with GJK (Gilbert, Johnson and Keerthi, 1988): each round can only lessen the overlap.
"""

import math
from typing import NamedTuple

from worksite.collision.support import extent, rounding, support
from worksite.collision.tables import BOX, CYLINDER, Volume
from worksite.geometry.closest import nearest_to_origin
from worksite.geometry.vectors import ZERO, Vec3, across, cross, dot, norm, unit
from worksite.kernel import inner

PRECISION = 1e-7  # m
SHALLOW = 2e-4  # m of overlap, below which any locally best way out will do
_PROMISING = 4.0  # times the best overlap so far
_CLEARANCE = 0.004  # m left between the cores for GJK
_ROUNDS = 8
_GJK_STEPS = 40
_NO_DIRECTION = 1e-6


class _Vertex(NamedTuple):
    apart: Vec3  # a point of A's core less a point of B's
    on_a: Vec3


@inner
def _overlap(a: Volume, b: Volume, normal: Vec3) -> float:
    return extent(a, normal) + extent(b, normal) - dot(a.centre - b.centre, normal)


@inner
def better_axis(a: Volume, b: Volume, line: Vec3, normal: Vec3, depth: float) -> tuple[Vec3, float]:
    """The normal so far, or the direction of `line` if they overlap clearly less along that."""
    length = norm(line)
    if length > _NO_DIRECTION:
        trial = line * ((-1.0 if dot(line, a.centre - b.centre) < 0.0 else 1.0) / length)
        trial_depth = _overlap(a, b, trial)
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


@inner
def _vertex(a: Volume, b: Volume, normal: Vec3, shift: Vec3) -> _Vertex:
    on_a = support(a, -normal) + normal * rounding(a)
    return _Vertex(on_a + shift - support(b, normal) + normal * rounding(b), on_a)


@inner
def _blend(p: _Vertex, q: _Vertex, r: _Vertex) -> _Vertex:
    """The point of a triangle nearest to the origin."""
    weights = nearest_to_origin(p.apart, q.apart, r.apart)
    return _Vertex(
        p.apart * weights.x + q.apart * weights.y + r.apart * weights.z,
        p.on_a * weights.x + q.on_a * weights.y + r.on_a * weights.z,
    )


@inner
def _closest(a: Volume, b: Volume, normal: Vec3, shift: Vec3) -> _Vertex:
    """GJK for cores known to be apart, which never needs more than a triangle."""
    p = q = r = best = _vertex(a, b, normal, shift)
    for _ in range(_GJK_STEPS):
        normal = unit(best.apart, normal)
        new, before = _vertex(a, b, normal, shift), dot(best.apart, best.apart)
        if dot(best.apart - new.apart, normal) < PRECISION:
            break
        keep_p, keep_q = p, q
        for _ in range(3):
            trial = _blend(new, p, q)
            if dot(trial.apart, trial.apart) < dot(best.apart, best.apart):
                best, keep_p, keep_q = trial, p, q
            p, q, r = q, r, p
        if dot(best.apart, best.apart) >= before:
            break
        p, q, r = new, keep_p, keep_q
    return best


@inner
def _descend(a: Volume, b: Volume, normal: Vec3, depth: float) -> tuple[Vec3, float, Vec3]:
    on_a = a.centre
    for _ in range(_ROUNDS):
        lift = depth - rounding(a) - rounding(b) + _CLEARANCE
        closest = _closest(a, b, normal, normal * (lift if lift > 0.0 else 0.0))
        on_a, trial = closest.on_a, unit(closest.apart, normal)
        trial_depth = _overlap(a, b, trial)
        gain = depth - trial_depth
        if gain > PRECISION:
            normal, depth = trial, trial_depth
        if gain < 10.0 * PRECISION or lift <= 0.0:
            break
    return normal, depth, on_a - normal * rounding(a)


@inner
def _edge(volume: Volume, index: int, point: Vec3) -> Vec3:
    """The directions of its edges near a point: a box's three, or a rod's axis and the tangent of its rim."""
    return cross(volume.axes.z, point - volume.centre) if index > 0 and volume.kind != BOX else own_axis(volume, index)


@inner
def _edge_count(volume: Volume) -> int:
    return 3 if volume.kind == BOX else 2 if volume.kind == CYLINDER else 1


@inner
def refine(a: Volume, b: Volume, normal: Vec3, depth: float) -> tuple[Vec3, float, Vec3]:
    """A normal from `b` to `a` that is at least as good, its depth, and the deepest point of `a`.

    Where a rim meets a corner there are several ways out, each the best of those near it. So the
    search starts again from every crossing of a rim with another edge there.
    """
    normal, depth, deepest = _descend(a, b, normal, depth)
    if depth > SHALLOW:
        meeting = deepest + normal * (0.5 * depth)
        for i in range(_edge_count(a)):
            for j in range(_edge_count(b)):
                if (i > 0 and a.kind == CYLINDER) or (j > 0 and b.kind == CYLINDER):
                    start, overlap = better_axis(
                        a, b, cross(_edge(a, i, meeting), _edge(b, j, meeting)), ZERO, math.inf
                    )
                    if overlap < _PROMISING * depth:
                        trial, overlap, point = _descend(a, b, start, overlap)
                        if overlap < depth - PRECISION:
                            normal, depth, deepest = trial, overlap, point
    return normal, depth, deepest
