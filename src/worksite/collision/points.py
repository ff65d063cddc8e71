"""Making contact points, and carrying their state from one step to the next."""

import math

from worksite.collision.tables import Pair, Space
from worksite.geometry.vectors import ZERO, Vec3, across, clamp, dot, norm
from worksite.kernel import NONE, entry, inner

HALF_WORD = 32  # bits: two indices make one key
_FADE = 0.25  # fraction of its depth by which an extra point must stand out to count in full
_DEPTH_NOISE = 1e-6  # m
_MOST_POINTS = 32  # between a convex volume and a mesh
_UNTOUCHED = 0.1  # what a point across a gap is worth
_TAKEN = 1e-4  # m by which a point that has an old one already counts as further off, so that twins get one each
_ALIKE = 2.0  # ratio of shares within which a stretch is handed on whole, so that their wavering causes no creep
_FEWEST_SLOTS = 16  # a power of two
_MIXER = 0x2545F4914F6CDD1D  # any odd number with well-spread bits


@inner
def pair_key(a: int, b: int) -> int:
    return (a << HALF_WORD) | b if a < b else (b << HALF_WORD) | a


@inner
def add_point(space: Space, surface: Vec3, normal: Vec3, depth: float, share: float) -> None:
    """`surface` is on the pair's first volume."""
    point = space.points.add()
    point.position, point.normal = surface + normal * (0.5 * depth), normal
    point.depth, point.share = depth, share
    point.impulse, point.energy, point.stretch = 0.0, 0.0, ZERO


@inner
def prominence(depth: float, rival: float) -> float:
    """From 0 for a point no deeper than a rival, to 1 for one that is clearly deeper."""
    return clamp((depth - rival - _DEPTH_NOISE) / (_FADE * abs(depth) + _DEPTH_NOISE), 0.0, 1.0)


@inner
def add_deepest(space: Space, first: int, surface: Vec3, normal: Vec3, depth: float) -> None:
    """Add the deepest point to those from `first` on, fading it in as it gets deeper than they are.

    A point that came and went at full stiffness would keep a resting body shaking.
    """
    share = 1.0
    for index in range(first, len(space.points)):
        share = min(share, prominence(depth, space.points[index].depth))
    if share > 0.0:
        add_point(space, surface, normal, depth, share)


@inner
def share_stiffness(space: Space, first: int, spread: float) -> None:
    """Let points within `spread` of each other act as one spring, so that a seam between patches is not felt."""
    for index in range(first, len(space.points)):
        point, crowd = space.points[index], 0.0
        for other_index in range(first, len(space.points)):
            other = space.points[other_index]
            nearness = clamp(1.0 - norm(other.position - point.position) / spread, 0.0, 1.0)
            if other.depth >= point.depth:
                crowd += nearness
            elif other.depth > 0.0:
                crowd += nearness * other.depth / point.depth
        point.share = 1.0 / crowd


@entry
def thin_out(space: Space, first: int, spread: float) -> None:
    """Of very many points keep the deepest, then always the one least like those kept. Touching ones come first."""
    points = space.points
    if len(points) <= first + _MOST_POINTS:
        return
    for index in range(first, len(points)):
        points[index].share = math.inf  # how unlike the kept ones it is, for now
    for kept in range(first, first + _MOST_POINTS):
        best, most = kept, -math.inf
        for index in range(kept, len(points)):
            point = points[index]
            worth = point.depth if kept == first else point.share * (1.0 if point.depth > 0.0 else _UNTOUCHED)
            best, most = (index, worth) if worth > most else (best, most)
        chosen, other = points[best], points[kept]
        position, normal, depth = chosen.position, chosen.normal, chosen.depth
        points[best] = other
        other.position, other.normal, other.depth = position, normal, depth
        for index in range(kept + 1, len(points)):
            unlike = norm(points[index].position - position) + spread * norm(points[index].normal - normal)
            points[index].share = min(points[index].share, unlike)
    points.resize(first + _MOST_POINTS)


@inner
def hash_of(key: int) -> int:
    return (key * _MIXER) >> HALF_WORD


@inner
def _slot_of(space: Space, key: int) -> int:
    """Where the key is in the hash table, or where it would go."""
    wrap = len(space.slots) - 1
    slot = hash_of(key) & wrap
    while space.slots[slot] != NONE and space.old_pairs[space.slots[slot]].key != key:
        slot = (slot + 1) & wrap
    return slot


@inner
def find_old_pair(space: Space, key: int) -> int:
    return space.slots[_slot_of(space, key)]


@inner
def remember_contacts(space: Space) -> None:
    """Make the last step's contacts the old ones."""
    slots = _FEWEST_SLOTS
    while slots < 2 * len(space.pairs):
        slots *= 2
    space.slots.resize(slots)
    space.old_pairs.resize(len(space.pairs))
    space.old_points.resize(len(space.points))
    for slot in range(slots):
        space.slots[slot] = NONE
    for index in range(len(space.points)):
        space.old_points[index] = space.points[index]
    for index in range(len(space.pairs)):
        space.old_pairs[index] = space.pairs[index]
        space.slots[_slot_of(space, space.pairs[index].key)] = index
    space.solved = False


@inner
def inherit(space: Space, pair: Pair, old: Pair) -> None:
    """Hand each old point's load and friction spring to the nearest new one, whichever patch that lies on.

    A far stiffer heir takes less of the stretch, or it would hold energy that nothing gave it.
    """
    pair.twist, pair.expected_depth = old.twist, old.expected_depth
    for old_index in range(old.first, old.first + old.count):
        giver = space.old_points[old_index]
        if giver.impulse > 0.0:
            heir, least = space.points[pair.first], -1.0
            for index in range(pair.first, pair.first + pair.count):
                point = space.points[index]
                apart = point.position - giver.position
                cost = dot(apart, apart) + (_TAKEN * _TAKEN if point.impulse > 0.0 else 0.0)
                if least < 0.0 or cost < least:
                    heir, least = point, cost
            heir.impulse, heir.energy = heir.impulse + giver.impulse, heir.energy + giver.energy
            heir.stretch += across(giver.stretch, heir.normal) * min(_ALIKE * giver.share / heir.share, 1.0)
