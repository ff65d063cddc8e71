"""Closest points on segments and triangles."""

from worksite.geometry.vectors import Vec3, clamp, cross, dot
from worksite.kernel import inner

_PARALLEL = 1e-12  # squared sine below which two directions count as one
_NO_LENGTH = 1e-24  # m²


@inner
def nearest_on_segment(start: Vec3, span: Vec3, point: Vec3) -> float:
    """The fraction of `span`, from 0 to 1, at which a segment comes nearest to `point`."""
    squared = dot(span, span)
    return clamp(dot(point - start, span) / squared, 0.0, 1.0) if squared > _NO_LENGTH else 0.0


@inner
def nearest_between_segments(start_a: Vec3, span_a: Vec3, start_b: Vec3, span_b: Vec3) -> tuple[Vec3, Vec3]:
    """The closest pair of points, one on each segment."""
    normal = cross(span_a, span_b)
    squared = dot(normal, normal)
    along_a = 0.5
    if squared > _PARALLEL * dot(span_a, span_a) * dot(span_b, span_b):
        along_a = clamp(dot(cross(start_b - start_a, span_b), normal) / squared, 0.0, 1.0)
    on_b = start_b + span_b * nearest_on_segment(start_b, span_b, start_a + span_a * along_a)
    return start_a + span_a * nearest_on_segment(start_a, span_a, on_b), on_b


@inner
def nearest_to_origin(a: Vec3, b: Vec3, c: Vec3) -> Vec3:
    """The weights of the corners of a triangle, which may be flat, at its point nearest to the origin."""
    ab, bc, ca = b - a, c - b, a - c
    normal = cross(ab, bc)
    squared = dot(normal, normal)
    if squared > _PARALLEL * dot(ab, ab) * dot(bc, bc):
        weights = Vec3(dot(cross(b, bc), normal), dot(cross(c, ca), normal), dot(cross(a, ab), normal))
        if weights.x >= 0.0 and weights.y >= 0.0 and weights.z >= 0.0:
            return weights * (1.0 / (weights.x + weights.y + weights.z))
    origin = Vec3(0.0, 0.0, 0.0)
    s, t, u = nearest_on_segment(a, ab, origin), nearest_on_segment(b, bc, origin), nearest_on_segment(c, ca, origin)
    on_ab, on_bc, on_ca = a + ab * s, b + bc * t, c + ca * u
    if dot(on_ab, on_ab) <= dot(on_bc, on_bc) and dot(on_ab, on_ab) <= dot(on_ca, on_ca):
        return Vec3(1.0 - s, s, 0.0)
    return Vec3(0.0, 1.0 - t, t) if dot(on_bc, on_bc) <= dot(on_ca, on_ca) else Vec3(u, 0.0, 1.0 - u)
