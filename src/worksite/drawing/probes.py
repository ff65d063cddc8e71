"""What is seen at one point of the screen."""

from worksite.drawing.tables import FAR_BEHIND, Pen, Shot, corners_of, pop, push_children
from worksite.geometry.vectors import Vec3, side_of
from worksite.kernel import NONE, inner


@inner
def surface_at(shot: Shot, pen: Pen, point: Vec3) -> tuple[int, float]:
    """The nearest primitive there, and its depth."""
    part, depth = NONE, FAR_BEHIND
    pen.stack.resize(0)
    pen.stack.append(0)
    while len(pen.stack) > 0:
        index = pop(pen.stack)
        lower, upper = shot.nodes[index].lower, shot.nodes[index].upper
        if not (lower.x <= point.x <= upper.x and lower.y <= point.y <= upper.y and upper.z > depth):
            continue
        if shot.nodes[index].size > 1:
            push_children(shot, pen.stack, index)
        for triangle in range(shot.nodes[index].first, shot.nodes[index + 1].first):
            a, b, c = corners_of(shot, triangle)
            u, v, w = side_of(b, c, point), side_of(c, a, point), side_of(a, b, point)
            if min(u, v, w) >= 0.0 or max(u, v, w) <= 0.0:
                z = (u * a.z + v * b.z + w * c.z) / (u + v + w)
                if z > depth:
                    part, depth = shot.owners[shot.triangles[triangle].a], z
    return part, depth
