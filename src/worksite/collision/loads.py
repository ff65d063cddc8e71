"""The load that contacts put on one body."""

from worksite.collision.tables import Space
from worksite.geometry.vectors import ZERO, Vec3, cross
from worksite.kernel import inner


@inner
def normal_load(space: Space, body: int, pivot: Vec3) -> tuple[Vec3, Vec3]:
    """The sum of the normal forces in the last step, N, and their moment about a point, N·m."""
    impulse = moment = ZERO
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        if pair.body_a == body or pair.body_b == body:
            for place in range(pair.first, pair.first + pair.count):
                point = space.points[place]
                push = point.normal * (point.impulse if pair.body_a == body else -point.impulse)
                impulse, moment = impulse + push, moment + cross(point.position - pivot, push)
    return impulse * (1.0 / space.dt), moment * (1.0 / space.dt)
