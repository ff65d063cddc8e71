"""The closest points of two convex volumes that are apart (Gilbert, Johnson and Keerthi, 1988).

A sphere or capsule takes part by its core, a point or a segment, which makes its answers exact.
"""

import math
from typing import NamedTuple

from worksite.collision.support import overlap_along, rounding, support
from worksite.collision.tables import Volume
from worksite.geometry.closest import nearest_to_origin
from worksite.geometry.vectors import ZERO, Vec3, dot, unit
from worksite.kernel import entry, inner

PRECISION = 1e-7  # m
_CLEARANCE = 0.004  # m left between the cores
_APART = 1e-5  # m between them, which is enough as it is
_LEAST_GAIN = 1e-6  # m, for another round to be worth it
_ROUNDS = 8
_STEPS = 40
_GLANCES = 6


class Vertex(NamedTuple):
    apart: Vec3  # a point of A's core less a point of B's
    on_a: Vec3


@inner
def vertex_along(a: Volume, b: Volume, normal: Vec3, shift: Vec3) -> Vertex:
    """The one that is least along the normal, with A moved by `shift`."""
    on_a = support(a, -normal) + normal * rounding(a)
    return Vertex(on_a + shift - support(b, normal) + normal * rounding(b), on_a)


@inner
def _blend(p: Vertex, q: Vertex, r: Vertex) -> Vertex:
    """The point of a triangle nearest to the origin."""
    weights = nearest_to_origin(p.apart, q.apart, r.apart)
    return Vertex(
        p.apart * weights.x + q.apart * weights.y + r.apart * weights.z,
        p.on_a * weights.x + q.on_a * weights.y + r.on_a * weights.z,
    )


@inner
def _closest(a: Volume, b: Volume, normal: Vec3, shift: Vec3, steps: int, enough: float) -> Vertex:
    """It never needs more than a triangle, since the cores are apart. It stops at a gap that is `enough`."""
    p = q = r = best = vertex_along(a, b, normal, shift)
    for step in range(steps):
        normal = unit(best.apart, normal)
        new, before = vertex_along(a, b, normal, shift), dot(best.apart, best.apart)
        if dot(best.apart - new.apart, normal) < PRECISION or dot(new.apart, normal) > enough:
            break
        keep_p, keep_q = p, q
        for _ in range(1 if step < 2 else 3):  # Until there are four points, they make one triangle.
            trial = _blend(new, p, q)
            if dot(trial.apart, trial.apart) < dot(best.apart, best.apart):
                best, keep_p, keep_q = trial, p, q
            p, q, r = q, r, p
        if dot(best.apart, best.apart) >= before:
            break
        p, q, r = new, keep_p, keep_q
    return best


@inner
def seek_separating_axis(a: Volume, b: Volume, normal: Vec3, margin: float) -> tuple[Vec3, float]:
    """A few steps' search for a direction in which they are apart, and their overlap along it."""
    normal = unit(_closest(a, b, normal, ZERO, _GLANCES, margin + rounding(a) + rounding(b)).apart, normal)
    return normal, overlap_along(a, b, normal)


@entry
def minimise_overlap(a: Volume, b: Volume, normal: Vec3, depth: float) -> tuple[Vec3, float, Vec3]:
    """The best way out near a given one, its depth, and the deepest point of `a`.

    The volumes are moved just apart along the normal and their closest points found: each round can
    only lessen the overlap.
    """
    on_a = a.centre
    for _ in range(_ROUNDS):
        cores = depth - rounding(a) - rounding(b)
        lift = 0.0 if cores < -_APART else cores + _CLEARANCE
        closest = _closest(a, b, normal, normal * lift, _STEPS, math.inf)
        on_a, trial = closest.on_a, unit(closest.apart, normal)
        trial_depth = overlap_along(a, b, trial)
        gain = depth - trial_depth
        if gain > (PRECISION if lift > 0.0 else 0.0):
            normal, depth = trial, trial_depth
        if lift == 0.0 or (gain < _LEAST_GAIN and depth - rounding(a) - rounding(b) >= -_APART):
            break
    return normal, depth, on_a - normal * rounding(a)
