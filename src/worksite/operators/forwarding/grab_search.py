"""Where to set the grapple down, and how wide, to take the most logs of one product and nothing else.

Each log that may be taken is tried as the one that the grapple lines up with, at a few places along it and beside it.
"""

import math

from worksite.geometry.closest import nearest_between_segments, nearest_on_segment
from worksite.geometry.vectors import TINY, X_AXIS, Z_AXIS, ZERO, Vec3, across, clamp, cross, dot, norm, unit
from worksite.kernel import Row, Table, entry, inner

_ASIDE, _WIDTHS = 4, 5  # tries: to each side of the log; and of the gap
_ASIDE_STEP, _NARROWEST, _WIDTH_STEP = 0.12, 0.25, 0.6  # m, m from the middle to a point, and of a tong's length
_RETRY, _FAILED = 0.4, -0.08  # for each earlier try: steps of width, and m³ of worth
_RIB = 0.32  # m along the logs, from the grapple's middle to its outside
_UNDER, _SCOOP = 0.05, 0.08  # m: the points go so far below the log, and as they close a little further
_AIM = 0.07  # m by which a point may miss its place
_BACK, _TREE_ROOM = 0.2, 0.25  # m from a point to the back of its tong; and m more from a standing stem
_FURTHEST_HOLD, _MOST_SKEW = 1.2, 0.75  # m from a log's middle, and a sine, at which it is no longer worth having
_PACKING = 0.72  # of the grapple's area, that is wood when it is full
_NEIGHBOURHOOD = 2.2  # m from a log's middle to another's axis
# What each is worth, as m³ in the grapple
_EACH_LOG, _WRONG, _ON_OWN, _ON_WRONG, _BESIDE_WRONG, _BURIED = 0.04, -1.0, -0.02, -0.4, -0.05, -0.07
_LOPSIDED, _OVERFULL, _WIDE, _OFF_CENTRE = -3.0, -8.0, -0.02, -0.002  # for each m², each m², each m and each step


class Piece(Row):
    """A log, as the operator sees it."""

    middle: Vec3
    axis: Vec3
    length: float  # m
    radius: float
    mass: float  # kg
    balance: float  # m along the axis to its centre of mass
    kind: int
    leeway: float  # m from its middle at which it may be held; negative if the grapple is not to line up with it
    most_mass: float  # kg that the crane can lift there
    tries: float  # that have been made at it. Each makes the next a little wider.
    bias: float  # m³ that is added to the worth of a grab there
    is_taken: bool  # by the grab in hand


class Post(Row):
    """A stump, a stone, a stake or a standing tree."""

    top: Vec3
    radius: float  # m
    is_tree: bool


class Grab(Row):
    point: Vec3  # between the tongs' points
    sure_level: float  # m: the z that those are sure to reach
    axis: Vec3  # level
    half_gap: float  # m
    seed: int  # the piece that it lines up with
    worth: float  # m³, with all that speaks for and against it
    section: float  # m² of the logs in it
    wrong: int  # logs of other products that it would or might take


class GrabSearch(Row):
    pieces: Table[Piece]
    posts: Table[Post]
    base: Vec3  # the crane's,
    reach: float  # and m from there
    throat: float  # m from the points up to the frame
    area: float  # m²
    holds: int  # that are tried to each side of a log's middle
    narrowest: float  # m from the middle to a point
    widest: float
    in_hand: float  # m² of logs that it holds already
    near: Table[int]  # pieces, round the seed
    uppers: Table[int]  # of those, each of these
    lowers: Table[int]  # lies on this one
    trial: Grab
    best: Grab


@inner
def _ends(piece: Piece) -> tuple[Vec3, Vec3]:
    return piece.middle - piece.axis * (0.5 * piece.length), piece.axis * piece.length


@inner
def _look_round(search: GrabSearch, seed: Piece) -> None:
    pieces = search.pieces
    search.near.resize(0)
    search.uppers.resize(0)
    search.lowers.resize(0)
    for index in range(len(pieces)):
        start, span = _ends(pieces[index])
        on_own, on_other = nearest_between_segments(seed.middle - seed.axis, seed.axis * 2.0, start, span)
        if norm(on_own - on_other) < _NEIGHBOURHOOD and on_other.z > on_own.z - search.throat:
            search.near.append(index)
    for one in range(len(search.near)):
        for other in range(one):
            a, b = pieces[search.near[one]], pieces[search.near[other]]
            on_a, on_b = nearest_between_segments(_ends(a)[0], _ends(a)[1], _ends(b)[0], _ends(b)[1])
            if norm(on_a - on_b) < a.radius + b.radius + _AIM and abs(on_a.z - on_b.z) > 0.5 * (a.radius + b.radius):
                search.uppers.append(search.near[one if on_a.z > on_b.z else other])
                search.lowers.append(search.near[other if on_a.z > on_b.z else one])


@inner
def _crossing(grab: Grab, piece: Piece) -> tuple[float, float, float, float]:
    """Of the part of a log that is between the ribs: m from its middle, its height, and its least and most m aside."""
    side, offset = cross(Z_AXIS, grab.axis), piece.middle - grab.point
    along, rate, half = dot(offset, grab.axis), dot(piece.axis, grab.axis), 0.5 * piece.length
    rate = rate if abs(rate) > TINY else TINY
    one, other = (-_RIB - along) / rate, (_RIB - along) / rate
    first, last = max(min(one, other), -half), min(max(one, other), half)
    if first > last:
        return 0.0, -math.inf, math.inf, math.inf
    aside, slant, middle = dot(offset, side), dot(piece.axis, side), 0.5 * (first + last)
    least, most = aside + min(slant * first, slant * last), aside + max(slant * first, slant * last)
    return middle, piece.middle.z + piece.axis.z * middle, least, most


@inner
def _stopping_height(piece: Piece, height: float, outside: float, lean: float) -> float:
    """m: z at which a log stops a point, whose tong leans outwards by so much for each metre up."""
    if outside > 0.0:
        return height + min((piece.radius * math.hypot(1.0, lean) - outside) / lean, 0.7 * piece.radius)
    if -outside < piece.radius + 0.5 * _AIM:
        return height + (0.7 if -outside < 0.6 * piece.radius else -0.3) * piece.radius
    return -math.inf


@inner
def _sink(search: GrabSearch, grab: Grab) -> None:
    """The points get no deeper than the frame lets them, and are only sure to get past what they can push aside."""
    level, stopped, lean = grab.point.z, -math.inf, max(1.0 - grab.half_gap / search.throat, 0.15)
    for place in range(len(search.near)):
        piece = search.pieces[search.near[place]]
        _, height, least, most = _crossing(grab, piece)
        if least < grab.half_gap and most > -grab.half_gap:
            level = max(level, height + piece.radius - search.throat)
        if height > -math.inf:
            outside = max(least, -most) - grab.half_gap
            outside = outside if outside > 0.0 else min(max(most, -least) - grab.half_gap, 0.0)
            stopped = max(stopped, _stopping_height(piece, height, outside, lean))
    grab.point, grab.sure_level = Vec3(grab.point.x, grab.point.y, level), max(level, stopped - _SCOOP)


@inner
def _worth_of(grab: Grab, piece: Piece, is_own: bool) -> tuple[float, float]:
    """And m along the grapple to the log's centre of mass. This notes whether it is taken."""
    hold, height, least, most = _crossing(grab, piece)
    outside = max(least, -most) - grab.half_gap  # m beyond a point
    piece.is_taken = height > grab.point.z and max(most, -least) < grab.half_gap - 0.3 * piece.radius
    if piece.is_taken and is_own:
        skew, volume = cross(piece.axis, grab.axis).z, math.pi * piece.radius**2 * piece.length
        quality = max(1.0 - (hold / _FURTHEST_HOLD) ** 2 - (skew / _MOST_SKEW) ** 2, -2.0)
        chance = clamp(0.4 + (height - grab.sure_level) / (2.0 * _SCOOP), 0.1, 1.0) if quality > 0.0 else 1.0
        return chance * quality * (volume + _EACH_LOG), dot(
            piece.middle + piece.axis * piece.balance - grab.point, grab.axis
        )
    if piece.is_taken:
        return _WRONG, 0.0
    if height + 0.5 * piece.radius < grab.point.z - _SCOOP or outside > piece.radius + _BACK:
        return 0.0, 0.0
    if outside < 0.5 * piece.radius + _AIM:
        is_across = max(abs(hold) / _FURTHEST_HOLD, abs(cross(piece.axis, grab.axis).z) / _MOST_SKEW) > 1.0
        return _ON_WRONG if not is_own else _ON_OWN * (8.0 if is_across else 1.0), 0.0
    return 0.0 if is_own else _BESIDE_WRONG, 0.0


@inner
def _is_in_booms_way(search: GrabSearch, grab: Grab, tree: Post) -> bool:
    boom, stem = across(grab.point - search.base, Z_AXIS), across(tree.top - search.base, Z_AXIS)
    return norm(stem - boom * nearest_on_segment(ZERO, boom, stem)) < tree.radius + _TREE_ROOM


@inner
def _meets_post(search: GrabSearch, grab: Grab) -> bool:
    for index in range(len(search.posts)):
        post = search.posts[index]
        offset, room = post.top - grab.point, post.radius + (_TREE_ROOM if post.is_tree else 0.0)
        is_beside = abs(dot(offset, cross(Z_AXIS, grab.axis))) < grab.half_gap + _BACK + room
        if offset.z > 0.0 and is_beside and abs(dot(offset, grab.axis)) < _RIB + _AIM + room:
            return True
        if post.is_tree and _is_in_booms_way(search, grab, post):
            return True
    return False


@inner
def _judge(search: GrabSearch, grab: Grab) -> None:
    pieces, seed, mass, moment = search.pieces, search.pieces[grab.seed], 0.0, 0.0
    grab.worth, grab.section, grab.wrong = seed.bias + _FAILED * seed.tries + _WIDE * grab.half_gap, search.in_hand, 0
    for place in range(len(search.near)):
        piece = pieces[search.near[place]]
        worth, lever = _worth_of(grab, piece, piece.kind == seed.kind)
        grab.worth, grab.wrong = grab.worth + worth, grab.wrong + (piece.kind != seed.kind and worth <= _ON_WRONG)
        if piece.is_taken:
            mass, moment = mass + piece.mass, moment + piece.mass * lever
            grab.section += math.pi * piece.radius**2
    for place in range(len(search.uppers)):
        grab.worth += _BURIED * (pieces[search.lowers[place]].is_taken and not pieces[search.uppers[place]].is_taken)
    grab.worth += _LOPSIDED * grab.section / search.area * (moment / max(mass, TINY)) ** 2 + _OVERFULL * max(
        grab.section - _PACKING * search.area, 0.0
    )
    if not seed.is_taken or mass > max(seed.most_mass, seed.mass):
        grab.worth = -math.inf


@inner
def _try_along(search: GrabSearch, number: int, hold: Vec3) -> None:
    seed, grab = search.pieces[number], search.trial
    grab.axis, grab.seed = unit(across(seed.axis, Z_AXIS), X_AXIS), number
    for width in range(_WIDTHS):
        half_gap = clamp(
            _NARROWEST + (width + _RETRY * seed.tries) * _WIDTH_STEP * search.throat / (_WIDTHS - 1),
            search.narrowest,
            search.widest,
        )
        for aside in range(-_ASIDE, _ASIDE + 1):
            grab.half_gap = max(half_gap, seed.radius + 2.0 * _AIM)
            grab.point = hold + cross(Z_AXIS, grab.axis) * (aside * _ASIDE_STEP) - Z_AXIS * (seed.radius + _UNDER)
            is_spanned = abs(aside) * _ASIDE_STEP + seed.radius + _AIM < grab.half_gap
            is_reached = norm(across(grab.point - search.base, Z_AXIS)) < search.reach
            if is_spanned and is_reached and not _meets_post(search, grab):
                _sink(search, grab)
                _judge(search, grab)
                grab.worth += _OFF_CENTRE * abs(aside)
                if grab.worth > search.best.worth:
                    _keep(search.best, grab)


@inner
def _keep(best: Grab, grab: Grab) -> None:
    best.point, best.axis, best.half_gap, best.seed = grab.point, grab.axis, grab.half_gap, grab.seed
    best.sure_level = grab.sure_level
    best.worth, best.section, best.wrong = grab.worth, grab.section, grab.wrong


@entry
def find_grab(search: GrabSearch) -> None:
    """Leaves it in `best`, whose worth is −inf if there is none."""
    search.best.worth = -math.inf
    for number in range(len(search.pieces)):
        seed = search.pieces[number]
        if seed.leeway >= 0.0:
            _look_round(search, seed)
            for along in range(-search.holds, search.holds + 1):
                _try_along(
                    search, number, seed.middle + seed.axis * (seed.balance + seed.leeway * along / search.holds)
                )
