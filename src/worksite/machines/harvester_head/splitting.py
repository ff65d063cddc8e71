"""A long log that hangs free from the head starts to drop before the saw is through, and cracks."""

import math

from worksite.collision.tables import Space
from worksite.forest.stem import Stem
from worksite.forest.strength import SEGMENT_POWER, breaking_moment
from worksite.geometry.vectors import ZERO, Vec3, cross, dot, norm

_HARMLESS = 0.1  # rad by which it may have dropped
_SPREAD, _LONGEST = 2.0, 0.6  # diameters of crack for each time that angle more; and m


def split_length(space: Space, stem: Stem, height: float, gravity: Vec3, rate: float) -> float:
    """m, in the log below a height that a saw has just cut through at so many m²/s."""
    log, pivot, diameter = (
        stem.form.stem_mass(stem.butt, height),
        stem.point_at(height),
        stem.form.taper.diameter(height),
    )
    lever = height - log.centre.z
    weight = cross(stem.axis * -lever, gravity * log.mass)
    moment = norm(weight) + dot(_support(space, stem, pivot), weight) / max(norm(weight), 1.0)
    if moment <= 0:
        return 0.0
    hinge = min(moment / breaking_moment(stem.form, height), 1.0) ** (1 / SEGMENT_POWER)  # its share of the section
    drop = 0.5 * moment / (log.inertia.x.x + log.mass * lever**2) * (hinge * math.pi / 4 * diameter**2 / rate) ** 2
    return min(max(_SPREAD * diameter * (drop / _HARMLESS - 1), 0.0), _LONGEST, (height - stem.butt) / 2)


def _support(space: Space, stem: Stem, pivot: Vec3) -> Vec3:
    """N·m about the saw, from what the log rests on."""
    pairs, moment = space.pairs.array, ZERO
    for index in ((pairs["body_a"] == stem.row.body) | (pairs["body_b"] == stem.row.body)).nonzero()[0].tolist():
        pair = space.pairs[index]
        for point in map(space.points.__getitem__, range(pair.first, pair.first + pair.count)):
            if dot(point.position - pivot, stem.axis) < 0:
                push = point.normal * (point.impulse if pair.body_a == stem.row.body else -point.impulse)
                moment += cross(point.position - pivot, push) * (1 / space.dt)
    return moment
