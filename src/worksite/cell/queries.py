"""Questions that are put to a cell between its ticks: whether a way is free, and how near something is."""

import math

from worksite.cell.sweep import FINEST, begin_stretch, measure, measure_all, pose_robots, travel_of
from worksite.cell.tables import CollisionPair, Motion
from worksite.collision.distance import gap_to_body
from worksite.geometry.vectors import Z_AXIS, Vec3
from worksite.kernel import NONE, Table, entry, inner

_LONGEST_STRETCH = 0.3  # rad or m, summed over the joints
_EXACT = 100.0  # m, up to which a probe's distance is exact


@inner
def _stretches(motion: Motion, way: Table[float], first: int) -> int:
    """Into how many the leg is cut that begins with the row at `first`."""
    width, total = len(motion.drives), 0.0
    for index in range(width):
        total += abs(way[first + width + index] - way[first + index])
    return int(total / _LONGEST_STRETCH) + 1


@inner
def _set_stretch(motion: Motion, way: Table[float], first: int, stretch: int, stretches: int) -> None:
    width = len(motion.drives)
    for index in range(width):
        drive, start = motion.drives[index], way[first + index]
        stride = (way[first + width + index] - start) / stretches
        drive.before, drive.after = start + stretch * stride, start + (stretch + 1) * stride


@inner
def _suspects_touch(motion: Motion) -> bool:
    """At the end of the stretch, or half way."""
    for fraction in (1.0, 0.5):
        pose_robots(motion, fraction)
        for index in range(len(motion.pairs)):
            if motion.pairs[index].is_suspect and measure(motion, motion.pairs[index], fraction, False) < 0.0:
                return True
    return False


@inner
def _stays_apart(motion: Motion, pair: CollisionPair) -> bool:
    """They cannot meet if the slack at two places adds up to their travel between those."""
    travel, fraction, slack = travel_of(motion, pair), 0.0, pair.slack
    pair.slack = slack - travel if slack >= travel else measure(motion, pair, 1.0, False)
    while min(slack, pair.slack) >= 0.0 and slack < travel and slack + pair.slack < travel * (1.0 - fraction):
        fraction = min(fraction + max(slack, FINEST) / travel, 1.0)
        slack = measure(motion, pair, fraction, False)
    return min(slack, pair.slack) >= 0.0


@inner
def _any_meet(motion: Motion) -> bool:
    begin_stretch(motion, 0.0)
    for index in range(len(motion.pairs)):
        if not _stays_apart(motion, motion.pairs[index]):
            motion.pairs[index].is_suspect = True
            return True
    return False


@entry
def is_free(motion: Motion, way: Table[float]) -> bool:
    """Whether nothing meets on straight lines through rows of positions for all drives. It moves the robots.

    Most ways that a planner tries are barred by a pair that has barred another. So those pairs are first
    measured at a few poses, and only a way that passes is swept.
    """
    width = len(motion.drives)
    for thorough in (False, True):
        if thorough:
            for index in range(width):
                motion.drives[index].before = motion.drives[index].after = way[index]
            measure_all(motion)
        for first in range(0, len(way) - width, width):
            stretches = _stretches(motion, way, first)
            for stretch in range(stretches):
                _set_stretch(motion, way, first, stretch, stretches)
                if _any_meet(motion) if thorough else _suspects_touch(motion):
                    return False
    return True


@entry
def nearest_body(
    motion: Motion, bodies: Table[int], x: float, y: float, z: float, height: float, radius: float
) -> tuple[float, int]:
    """Its distance from an upright capsule that stands on a point, and its place among `bodies`, or NONE."""
    probe, least, nearest = motion.probe, math.inf, NONE
    probe.start, probe.span = Vec3(x, y, z + radius), Z_AXIS * max(height - 2.0 * radius, 0.0)
    probe.centre, probe.half = probe.start + probe.span * 0.5, probe.span * 0.5
    probe.radius = probe.bound_radius = radius
    for place in range(len(bodies)):
        gap = gap_to_body(motion.state.space, probe, bodies[place], _EXACT, least)
        if gap < least:
            least, nearest = gap, place
    return least, nearest
