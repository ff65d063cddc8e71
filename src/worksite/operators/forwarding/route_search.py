"""The cheapest way to drive over a map of costs, forwards and in reverse, by hybrid A* (Dolgov et al., 2008).

A pose is that of the point halfway between the axles. Each move is a short arc, and the estimate of what is left is the
cost of the cheapest way for something that could turn on the spot. The search goes in slices of a few
milliseconds, so that no step of a cab has to wait for it.
"""

import math

from worksite.forest.tables import Woods, ground_height
from worksite.geometry.closest import nearest_on_segment
from worksite.geometry.vectors import Vec3, clamp, dot, norm
from worksite.kernel import NONE, Row, Table, entry, inner

CELL = 0.5  # m
BLOCKED = 1e3  # the cost of a cell that cannot be entered
STRIDE = 1.5  # m of one move
UNFINISHED = -2
MOST_CLIMB, BRINK_SPAN = 0.58, 2.0  # rise for each metre; m to each side of an end, over which a brink is judged

_HEADINGS = 60  # that are told apart in a cell, each by one bit
_BENDS = 3  # to each side, as the squares of thirds of the tightest
_EAGERNESS = 1.7  # times the estimate, which gives a way that is nearly the cheapest much sooner
MOST_POSES = 2_000_000
_ROOMY, _FEW_POSES = 4, 100_000  # With fewer free cells at the goal it gives up early, rather than try the whole map.
_SLICE, _SPREADING, _EXPANDING = 250_000, 14, 900  # in the work of painting one cell: a slice, a cell and a pose
_CROWDED = 0.6  # by which a cell costs more than open ground
_ESCAPE = 4.5  # m from the start, within which it may leave a blocked place
_MOST_LEAN, _MOST_TWIST = 0.36, 0.4  # rise for each metre: across, and between the frames
_MOST_SAG = 0.7  # m over the line of the wheels, at which the tail grounds
_SWEEP = 0.25  # of its half length
_EASY, _WORSE = 0.4, 0.05  # shares of those
# What each costs for a metre, against 1 on a road; and for a change of gear
_REVERSING, _BENDING, _STEERING, _STEEPNESS, _TRAPPED, _CHANGING_GEAR = 1.2, 0.3, 0.5, 120.0, 20.0, 12.0
_TURNING_STEEPLY = 12.0
_TURNING_ROUND = 30.0  # m of road


class Stroke(Row):
    """A cost that is added to the cells round a line."""

    start: Vec3
    end: Vec3
    radius: float  # m
    cost: float
    is_bump: bool  # Only a wheel pays it.
    is_road: bool  # Where several of these cover a cell, only the first counts.


class Goal(Row):
    """To have a place at so many metres ahead and to either side, and to face a direction."""

    place: Vec3
    ahead: float
    ahead_leeway: float
    least_aside: float
    most_aside: float
    direction: Vec3
    alignment: float  # the least cosine with that
    either_way: bool


class Pose(Row):
    place: Vec3
    heading: float  # rad
    way: float  # of the move that led here: 1 or −1
    bend: float  # its share of the tightest
    cost: float
    parent: int


class Queued(Row):
    priority: float
    item: int


class Search(Row):
    woods: Woods
    corner: Vec3  # of the map's first cell
    columns: int
    rows: int
    half_track: float  # m
    half_length: float  # m to the point at the leading end that must stay clear too
    overhang: float  # m from the rear axle to the tail
    curvature: float  # 1/m, the tightest
    open_ground: float  # the cost of a metre off the roads, where nothing is in the way
    shunting: float  # the cost of changing gear in a turn, for each unit by which the ground round it is dearer
    goal: Goal
    strokes: Table[Stroke]
    costs: Table[float]  # for each metre
    bumps: Table[float]
    estimates: Table[float]
    visited: Table[int]
    poses: Table[Pose]  # The caller gives the first.
    queue: Table[Queued]  # a binary heap
    dearest: float  # the cost above which a way is of no interest

    painted: int  # strokes so far
    seeded: int  # rows so far
    free_cells: int  # in which it could stand at the goal, counted up to `_ROOMY`
    has_estimates: bool
    work: int  # left in this slice


@inner
def _push(queue: Table[Queued], priority: float, item: int) -> None:
    place = len(queue)
    queue.resize(place + 1)
    while place > 0 and queue[(place - 1) >> 1].priority > priority:
        queue[place] = queue[(place - 1) >> 1]
        place = (place - 1) >> 1
    queue[place].priority, queue[place].item = priority, item


@inner
def _pop(queue: Table[Queued]) -> int:
    first, last, place = queue[0].item, len(queue) - 1, 0
    while 2 * place + 1 < last:
        child = 2 * place + 1
        child += 1 if child + 1 < last and queue[child + 1].priority < queue[child].priority else 0
        if queue[child].priority >= queue[last].priority:
            break
        queue[place] = queue[child]
        place = child
    queue[place] = queue[last]
    queue.resize(last)
    return first


@inner
def _cell_at(search: Search, point: Vec3) -> int:
    column, row = math.floor((point.x - search.corner.x) / CELL), math.floor((point.y - search.corner.y) / CELL)
    return row * search.columns + column if 0 < column < search.columns - 1 and 0 < row < search.rows - 1 else NONE


@inner
def _paint(search: Search, stroke: Stroke) -> None:
    start, span = (stroke.start - search.corner) * (1.0 / CELL), (stroke.end - stroke.start) * (1.0 / CELL)
    reach, cells = stroke.radius / CELL, search.bumps if stroke.is_bump else search.costs
    west, east = start.x + min(span.x, 0.0) - reach, start.x + max(span.x, 0.0) + reach
    south, north = start.y + min(span.y, 0.0) - reach, start.y + max(span.y, 0.0) + reach
    for row in range(max(int(south), 0), min(int(north) + 1, search.rows)):
        for column in range(max(int(west), 0), min(int(east) + 1, search.columns)):
            search.work -= 1
            middle = Vec3(column + 0.5, row + 0.5, 0.0)
            if norm(start + span * nearest_on_segment(start, span, middle) - middle) < reach:
                cell = row * search.columns + column
                cells[cell] += 0.0 if stroke.is_road and search.visited[cell] else stroke.cost
                search.visited[cell] |= int(stroke.is_road)


@inner
def _could_end_at(search: Search, place: Vec3) -> bool:
    """Facing any way, and having come forwards or in reverse."""
    search.work -= _EXPANDING // 4
    for turn in range(_HEADINGS):
        heading = turn * (math.tau / _HEADINGS)
        cost = min(_cost_at(search, place, heading, 1.0), _cost_at(search, place, heading, -1.0))
        if cost < BLOCKED and _has_arrived(search.goal, place, heading):
            return True
    return False


@inner
def _seed_estimates(search: Search, row: int) -> None:
    goal = search.goal
    nearest = math.hypot(max(abs(goal.ahead) - goal.ahead_leeway, 0.0), goal.least_aside) - CELL
    furthest = math.hypot(abs(goal.ahead) + goal.ahead_leeway, goal.most_aside) + CELL
    search.work -= search.columns
    for column in range(search.columns):
        cell, middle = row * search.columns + column, search.corner + Vec3(column + 0.5, row + 0.5, 0.0) * CELL
        is_goal = nearest <= norm(middle - goal.place) <= furthest and search.costs[cell] < BLOCKED
        search.estimates[cell], search.visited[cell] = 0.0 if is_goal else math.inf, 0
        if is_goal:
            _push(search.queue, 0.0, cell)
            search.free_cells += search.free_cells < _ROOMY and _could_end_at(search, middle)


@inner
def _spread_estimates(search: Search) -> None:
    """A step of Dijkstra's method, from the goal. A blocked cell is only dear, since the machine may stand in one."""
    priority, cell = search.queue[0].priority, _pop(search.queue)
    column, row = cell % search.columns, cell // search.columns
    search.work -= _SPREADING
    if priority == search.estimates[cell] and 0 < column < search.columns - 1 and 0 < row < search.rows - 1:
        for neighbour in range(9):
            east, north = neighbour % 3 - 1, neighbour // 3 - 1
            other = cell + north * search.columns + east
            cost = priority + CELL * math.sqrt(east * east + north * north) * min(search.costs[other], BLOCKED / 10)
            if cost < search.estimates[other] and cost < search.dearest:
                search.estimates[other] = cost
                _push(search.queue, cost, other)


@inner
def _has_arrived(goal: Goal, place: Vec3, heading: float) -> bool:
    ahead, offset = Vec3(math.cos(heading), math.sin(heading), 0.0), goal.place - place
    aside, alignment = abs(ahead.x * offset.y - ahead.y * offset.x), dot(ahead, goal.direction)
    is_facing = (abs(alignment) if goal.either_way else alignment) >= goal.alignment
    is_level = abs(dot(ahead, offset) - goal.ahead) <= goal.ahead_leeway
    return is_facing and is_level and goal.least_aside <= aside <= goal.most_aside


@inner
def _rise(search: Search, place: Vec3, half_span: Vec3) -> float:
    one, other = place + half_span, place - half_span
    rise = ground_height(search.woods, one.x, one.y) - ground_height(search.woods, other.x, other.y)
    return rise / (2.0 * norm(half_span))


@inner
def _peril(search: Search, place: Vec3, heading: float) -> float:
    """The worst of its lean, climb, twist and sag, each as a share of the most that it may be."""
    ahead = Vec3(math.cos(heading), math.sin(heading), 0.0)
    left, axle = Vec3(-ahead.y, ahead.x, 0.0) * search.half_track, ahead * (search.half_length - 1.0)
    front, rear = _rise(search, place + axle, left), _rise(search, place - axle, left)
    lean = 0.75 * max(abs(front), abs(rear)) + 0.25 * abs(_rise(search, place, left))
    climb, overhang = _rise(search, place, axle), ahead * (0.5 * search.overhang)
    sag = (climb - _rise(search, place - axle - overhang, overhang)) * search.overhang
    return max(lean / _MOST_LEAN, abs(climb) / MOST_CLIMB, abs(front - rear) / _MOST_TWIST, sag / _MOST_SAG)


@inner
def _is_over_brink(search: Search, place: Vec3, heading: float, way: float) -> bool:
    """Whether the leading end comes to a fall that it could not get back up, and the other is not on one yet."""
    onward = Vec3(math.cos(heading), math.sin(heading), 0.0) * way
    end, span = onward * search.half_length, onward * BRINK_SPAN
    return _rise(search, place + end, span) < -MOST_CLIMB <= _rise(search, place - end, span)


@inner
def _slope_cost(search: Search, place: Vec3, heading: float, bend: float) -> float:
    """For each metre. From a place that is too steep it may go only where it is less so.

    In a turn on a slope the tyres fight each other, and lift a side of the rear frame.
    """
    peril, start = _peril(search, place, heading), search.poses[0]
    is_escaping = peril > 1.0 and norm(place - start.place) < _ESCAPE
    if peril > (_peril(search, start.place, start.heading) + _WORSE if is_escaping else 1.0):
        return math.inf
    excess = max(peril - _EASY, 0.0)
    return _STEEPNESS * excess * excess * excess + _TURNING_STEEPLY * bend * bend * excess


@inner
def _cost_at(search: Search, place: Vec3, heading: float, way: float) -> float:
    """For each metre, but for the slope. BLOCKED or more where it cannot be."""
    ahead = Vec3(math.cos(heading), math.sin(heading), 0.0)
    left = Vec3(-ahead.y, ahead.x, 0.0) * search.half_track
    middle, end = _cell_at(search, place), _cell_at(search, place + ahead * (way * search.half_length))
    wheel, other = _cell_at(search, place + left), _cell_at(search, place - left)
    if min(middle, end, wheel, other) == NONE:
        return math.inf
    if max(search.costs[middle], search.costs[end]) >= BLOCKED:
        return BLOCKED
    ground = 0.5 * (search.costs[middle] + search.costs[end]) + search.bumps[wheel] + search.bumps[other]
    return min(ground, 0.5 * BLOCKED)


@inner
def _gear_change_cost(search: Search, pose: Pose, bend: float) -> float:
    """Both ends sweep aside while it is steered from one lock to the other."""
    swept, ahead = 0.0, Vec3(math.cos(pose.heading), math.sin(pose.heading), 0.0) * search.half_length
    aside = Vec3(-ahead.y, ahead.x, 0.0) * _SWEEP
    for corner in range(4):
        cell = _cell_at(search, pose.place + ahead * (corner % 2 * 2.0 - 1.0) + aside * (corner // 2 * 2.0 - 1.0))
        if cell != NONE:
            swept += clamp(search.costs[cell] - search.open_ground, 0.0, _TRAPPED)
    return _CHANGING_GEAR + search.shunting * swept * max(abs(pose.bend), abs(bend))


@inner
def _heading_bit(heading: float) -> int:
    return 1 << (math.floor(heading / math.tau * _HEADINGS + 0.5) % _HEADINGS)


@inner
def _bin_of(search: Search, cell: int) -> int:
    """Four cells count as one, except where it is crowded."""
    if search.costs[cell] > search.open_ground + _CROWDED:
        return cell
    return cell - cell % search.columns % 2 - cell // search.columns % 2 * search.columns


@inner
def _estimate(search: Search, cell: int, place: Vec3, heading: float) -> float:
    """Where the way on leads backwards, it must reverse along it or turn round."""
    left, step = search.estimates[cell], Vec3(math.cos(heading), math.sin(heading), 0.0) * (2.0 * CELL)
    ahead, behind = _cell_at(search, place + step), _cell_at(search, place - step)
    if min(ahead, behind) == NONE or max(search.estimates[ahead], search.estimates[behind]) == math.inf:
        return left
    slope = (search.estimates[ahead] - search.estimates[behind]) / (4.0 * CELL * search.costs[cell])
    return left + 0.5 * (1.0 + clamp(slope, -1.0, 1.0)) * clamp(left - _TURNING_ROUND / 3.0, 0.0, _TURNING_ROUND)


@inner
def _try_move(search: Search, parent: int, way: float, bend: float) -> None:
    last, turn = search.poses[parent], way * bend * search.curvature * STRIDE
    heading, midway = last.heading + turn, last.heading + 0.5 * turn
    place = last.place + Vec3(math.cos(midway), math.sin(midway), 0.0) * (way * STRIDE)
    cell = _cell_at(search, place)
    if (
        cell == NONE
        or search.visited[_bin_of(search, cell)] & _heading_bit(heading)
        or search.estimates[cell] == math.inf
    ):
        return
    rate = _cost_at(search, place, heading, way)
    if rate == BLOCKED and norm(place - search.poses[0].place) < _ESCAPE:
        rate = _TRAPPED
    rate += _slope_cost(search, place, heading, bend) if rate < BLOCKED else 0.0
    if rate < BLOCKED and not _is_over_brink(search, place, heading, way):
        rate += _REVERSING * (way < 0.0) + _BENDING * bend * bend + _STEERING * (bend - last.bend) ** 2
        cost = last.cost + STRIDE * rate
        cost += _gear_change_cost(search, last, bend) if way != last.way and parent > 0 else 0.0
        if cost + search.estimates[cell] > search.dearest:
            return
        pose = search.poses.add()
        pose.place, pose.heading, pose.way, pose.bend, pose.cost, pose.parent = place, heading, way, bend, cost, parent
        _push(search.queue, cost + _EAGERNESS * _estimate(search, cell, place, heading), len(search.poses) - 1)


@inner
def _prepare(search: Search) -> None:
    """Paint the map, and then work out the estimates."""
    while search.work > 0 and not search.has_estimates:
        if search.painted < len(search.strokes):
            _paint(search, search.strokes[search.painted])
            search.painted += 1
        elif search.seeded < search.rows:
            _seed_estimates(search, search.seeded)
            search.seeded += 1
        elif len(search.queue) > 0:
            _spread_estimates(search)
        else:
            search.has_estimates = True
            _push(search.queue, 0.0, 0)


@entry
def find_route(search: Search) -> int:
    """One slice. Returns the last of `poses` on the way, NONE if there is no way, or UNFINISHED."""
    search.work = _SLICE
    _prepare(search)
    most = MOST_POSES if search.free_cells >= _ROOMY else _FEW_POSES
    while search.work > 0:
        if len(search.queue) == 0 or len(search.poses) + 2 * (2 * _BENDS + 1) > most:
            return NONE
        search.work -= _SPREADING
        index = _pop(search.queue)
        if _has_arrived(search.goal, search.poses[index].place, search.poses[index].heading):
            return index
        cell, bit = _cell_at(search, search.poses[index].place), _heading_bit(search.poses[index].heading)
        if cell != NONE and not search.visited[_bin_of(search, cell)] & bit:
            search.visited[_bin_of(search, cell)] |= bit
            search.work -= _EXPANDING
            for bend in range(-_BENDS, _BENDS + 1):
                _try_move(search, index, 1.0, bend * abs(bend) / _BENDS**2)
                if abs(bend) != 1:
                    _try_move(search, index, -1.0, bend * abs(bend) / _BENDS**2)
    return UNFINISHED
