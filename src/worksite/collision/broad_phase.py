"""Finds every contact of the bodies that move, without looking at those that do not.

Static and sleeping bodies sit in the settled tree, which is seldom rebuilt. Bodies that are awake,
or have changed since then, are listed, and their boxes are laid out afresh at every step.
"""

import math

from worksite.collision.bounds import ENDLESS, find_bodies_near, follow_body
from worksite.collision.hierarchy import bodies_overlap, touch_bodies
from worksite.collision.points import pair_key, remember_contacts
from worksite.collision.tables import AWAKE, Collider, Space
from worksite.geometry.box_tree import add_box, boxes_overlap, build_tree, find_boxes
from worksite.geometry.vectors import TINY, Vec3, dot, highest, lowest
from worksite.kernel import NONE, Table, entry, inner, lowest_bit

_FEW = 384  # bodies awake, up to which trying every pair is quicker than a tree
_COLUMNS = 7  # of `Space.sides`
_WORD = 64  # bits
_IDLE_LIMIT = 48  # listed bodies that do not move, above which the settled tree is rebuilt


@inner
def _needs_watching(collider: Collider) -> bool:
    return collider.state == AWAKE or collider.emerging_from != NONE or collider.is_cargo


@inner
def _resettle(space: Space) -> None:
    """Rebuild the settled tree, and leave only the moving bodies listed."""
    space.settled.items.resize(0)
    for index in range(len(space.colliders)):
        collider = space.colliders[index]
        if collider.count > 0 and not _needs_watching(collider):
            add_box(space.settled, collider.lower, collider.upper, index)
    build_tree(space.settled)
    kept = 0
    for place in range(len(space.listed)):
        index = space.listed[place]
        space.colliders[index].listed = _needs_watching(space.colliders[index])
        if space.colliders[index].listed:
            space.listed[kept] = index
            kept += 1
    space.listed.resize(kept)


@inner
def _rank(collider: Collider) -> int:
    """Among the recent boxes, those that are awake come first and cargo last."""
    return 0 if collider.state == AWAKE else 2 if collider.is_cargo else 1


@inner
def _list_recent(space: Space) -> int:
    """Returns how many are awake."""
    items, awake = space.recent.items, 0
    items.resize(0)
    for rank in range(3):
        awake, space.first_cargo = len(items) if rank == 1 else awake, len(items)
        for place in range(len(space.listed)):
            collider = space.colliders[space.listed[place]]
            if _rank(collider) == rank and collider.count > 0:
                add_box(space.recent, collider.lower, collider.upper, space.listed[place])
    return awake


@inner
def _update_trees(space: Space) -> None:
    idle = 0
    for place in range(len(space.listed)):
        follow_body(space, space.listed[place])
        idle += not _needs_watching(space.colliders[space.listed[place]])
    if idle > _IDLE_LIMIT:
        _resettle(space)
    awake = _list_recent(space)
    count, sides = len(space.recent.items), space.sides
    sides.resize(_COLUMNS * count)
    for place in range(count):
        item = space.recent.items[place]
        sides[place], sides[count + place], sides[2 * count + place] = item.lower
        sides[3 * count + place], sides[4 * count + place], sides[5 * count + place] = item.upper
        sides[6 * count + place] = space.colliders[item.name].group
    space.recent.nodes.resize(0)
    if awake > _FEW and space.first_cargo == count:  # It would change their order.
        build_tree(space.recent)


@inner
def _overlaps(sides: Table[float], first: int, count: int, lower: Vec3, upper: Vec3, group: float) -> int:
    """A bit for each of up to 64 boxes that are of another group. The compiler tests several at once."""
    bits, rows = 0, len(sides) // _COLUMNS
    for k in range(count):
        at = first + k
        starts = (sides[at] <= upper.x) & (sides[rows + at] <= upper.y) & (sides[2 * rows + at] <= upper.z)
        ends = (sides[3 * rows + at] >= lower.x) & (sides[4 * rows + at] >= lower.y) & (sides[5 * rows + at] >= lower.z)
        bits |= int(starts & ends & (sides[6 * rows + at] != group)) << k
    return bits


@inner
def _scan_recent(space: Space, collider: Collider, start: int, found: Table[int]) -> None:
    """Fill `found` with the bodies that its box overlaps, from one of the recent boxes on."""
    items, count, group = space.recent.items, 0, math.inf if collider.group == NONE else float(collider.group)
    found.resize(len(items))
    for first in range(start, len(items), _WORD):
        bits = _overlaps(space.sides, first, min(len(items) - first, _WORD), collider.lower, collider.upper, group)
        while bits != 0:
            found[count], count, bits = items[first + lowest_bit(bits)].name, count + 1, bits & (bits - 1)
    found.resize(count)


@inner
def _search_recent(space: Space, index: int, found: Table[int]) -> None:
    """The same by their tree, for a body that is awake. Each pair comes up once."""
    count = 0
    found.resize(0)
    find_boxes(space.recent, space.colliders[index].lower, space.colliders[index].upper, found)
    for place in range(len(found)):
        found[count] = found[place]
        count += found[place] > index or space.colliders[found[place]].state != AWAKE
    found.resize(count)


@inner
def _is_excluded(space: Space, key: int) -> bool:
    low, high = 0, len(space.excluded)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if space.excluded[middle] < key else (low, middle)
    return low < len(space.excluded) and space.excluded[low] == key


@inner
def _lie_apart(a: Collider, b: Collider) -> bool:
    """Whether one is wholly to a side of the other's axis. The boxes of logs that lie askew in a heap all overlap."""
    offset, axis = b.middle - a.middle, a.half_span
    aside = offset * dot(axis, axis) - axis * dot(offset, axis)
    gap = dot(offset, aside) - abs(dot(b.half_span, aside))  # times the length of `aside`
    return (gap > 0.0) & (gap * gap > (a.radius + b.radius) ** 2 * dot(aside, aside) + TINY)


@inner
def _meet(space: Space, body_a: int, body_b: int) -> None:
    a, b = space.colliders[body_a], space.colliders[body_b]
    root_a, root_b = space.volumes[a.first], space.volumes[b.first]
    if not (root_a.layers & root_b.masks and root_a.masks & root_b.layers):
        return
    if a.has_exclusions and b.has_exclusions and _is_excluded(space, pair_key(body_a, body_b)):
        return
    if _lie_apart(a, b):
        return
    loose, chain = (a, b.chain) if a.chain == NONE else (b, a.chain)
    if chain == NONE or loose.emerging_from != chain:
        touch_bodies(space, body_a, body_b)
    elif loose.overlapped_at != space.stamp and bodies_overlap(space, body_a, body_b):
        loose.overlapped_at = space.stamp


@inner
def _find_settled(space: Space, first: int) -> int:
    """Fill `nearby` for an awake item and the rest of its group, in one search. Returns their end."""
    items, group, end = space.recent.items, space.colliders[space.recent.items[first].name].group, first + 1
    lower, upper = items[first].lower, items[first].upper
    while group != NONE and end < len(items) and space.colliders[items[end].name].group == group:
        lower, upper, end = lowest(lower, items[end].lower), highest(upper, items[end].upper), end + 1
    space.nearby.resize(0)
    find_boxes(space.settled, lower, upper, space.nearby)
    return end


@inner
def _meet_neighbours(space: Space, item: int, group_end: int) -> None:
    index, found = space.recent.items[item].name, space.neighbours
    collider = space.colliders[index]
    if len(space.recent.nodes) > 0:
        _search_recent(space, index, found)
    else:
        _scan_recent(space, collider, group_end, found)
    for place in range(len(space.nearby)):
        other = space.colliders[space.nearby[place]]
        if not other.listed and boxes_overlap(collider.lower, collider.upper, other.lower, other.upper):
            found.append(space.nearby[place])
    for place in range(len(found)):
        if not space.colliders[found[place]].group == collider.group != NONE:
            _meet(space, index, found[place])


@inner
def _meet_cargo(space: Space, bay: int, index: int) -> None:
    _scan_recent(space, space.colliders[index], space.first_cargo, space.nearby)
    for place in range(len(space.nearby)):
        if space.colliders[space.nearby[place]].bay == bay:
            _meet(space, space.nearby[place], index)


@inner
def _meet_bystanders(space: Space, bay: int) -> None:
    """Cargo moves though it sleeps, so it can meet what stands or sleeps. Its vehicle keeps it off the ground."""
    lower, upper = Vec3(ENDLESS, ENDLESS, ENDLESS), Vec3(-ENDLESS, -ENDLESS, -ENDLESS)
    for place in range(space.first_cargo, len(space.recent.items)):
        item = space.recent.items[place]
        if space.colliders[item.name].bay == bay:
            lower, upper = lowest(lower, item.lower), highest(upper, item.upper)
    find_bodies_near(space, lower, upper)
    for place in range(len(space.neighbours)):
        other = space.colliders[space.neighbours[place]]
        if other.state != AWAKE and not (other.is_cargo and other.bay <= bay) and other.radius < ENDLESS:
            _meet_cargo(space, bay, space.neighbours[place])


@entry
def find_contacts(space: Space) -> int:
    """Fill `pairs` and `points`. Returns the number of `requests`, which must be met before searching again."""
    if space.solved:
        remember_contacts(space)
    space.stamp += 1
    space.rough_tests = space.detailed_tests = 0
    space.pairs.resize(0)
    space.points.resize(0)
    space.requests.resize(0)
    _update_trees(space)
    group_end = 0
    for item in range(len(space.recent.items)):
        if space.colliders[space.recent.items[item].name].state == AWAKE:
            group_end = group_end if item < group_end else _find_settled(space, item)
            _meet_neighbours(space, item, group_end)
    for bay in range(len(space.bays)):
        if space.bays[bay].cargo > 0:
            _meet_bystanders(space, bay)
    for place in range(len(space.listed)):
        collider = space.colliders[space.listed[place]]
        if collider.overlapped_at != space.stamp:
            collider.emerging_from = NONE
    return len(space.requests)
