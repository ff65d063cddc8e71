"""The closest points of a sphere's or a capsule's core and a box or a cylinder, without a search over directions.

Along a segment, the squared distance to a convex solid is convex. So its slope rises, and has one root.
"""

import math

from worksite.collision.tables import BOX, Volume
from worksite.geometry.vectors import Vec3, clamp, dot, unrotate
from worksite.kernel import inner

_STEPS = 30
_LEVEL = 1e-9  # the cosine between segment and gap, at which they count as square to each other


@inner
def _gap_to(solid: Volume, point: Vec3) -> Vec3:
    """From the solid's nearest point, in its own frame."""
    half = solid.half
    z = point.z - clamp(point.z, -half.z, half.z)
    if solid.kind == BOX:
        return Vec3(point.x - clamp(point.x, -half.x, half.x), point.y - clamp(point.y, -half.y, half.y), z)
    radius = math.sqrt(point.x * point.x + point.y * point.y)
    outside = 1.0 - solid.radius / radius if radius > solid.radius else 0.0
    return Vec3(point.x * outside, point.y * outside, z)


@inner
def _nearest_share(solid: Volume, start: Vec3, span: Vec3) -> float:
    """Of the span, by false position in its Illinois form. NaN if that does not settle."""
    low, high, at_low, at_high = 0.0, 1.0, dot(_gap_to(solid, start), span), dot(_gap_to(solid, start + span), span)
    if at_low >= 0.0 or at_high <= 0.0:
        return 0.0 if at_low >= 0.0 else 1.0
    last = 0.0
    for _ in range(_STEPS):
        share = (low * at_high - high * at_low) / (at_high - at_low)
        gap = _gap_to(solid, start + span * share)
        slope = dot(gap, span)
        if slope * slope <= _LEVEL * _LEVEL * dot(gap, gap) * dot(span, span):
            return share
        if slope < 0.0:
            low, at_low, at_high = share, slope, at_high * (0.5 if last < 0.0 else 1.0)
        else:
            high, at_high, at_low = share, slope, at_low * (0.5 if last > 0.0 else 1.0)
        last = slope
    return math.nan


@inner
def gap_from_core(rod: Volume, solid: Volume) -> tuple[Vec3, Vec3]:
    """The core's nearest point, and the way there from the solid: zero if they meet, and NaN if it was not found."""
    span = rod.axes.z * (2.0 * rod.half.z)
    start = rod.centre - span * 0.5
    own_start, own_span = solid.axes @ (start - solid.centre), solid.axes @ span
    share = _nearest_share(solid, own_start, own_span)
    return start + span * share, unrotate(solid.axes, _gap_to(solid, own_start + own_span * share))
