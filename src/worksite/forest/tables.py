"""The forest's wood, as kernels see it. Heights are along the tree as it stood, from the ground under it."""

import math

from worksite.collision.height_field import grid_point
from worksite.dynamics.tables import State
from worksite.forest.form import PROFILE_SPANS
from worksite.geometry.vectors import Z_AXIS, Array, Vec3, clamp, dot
from worksite.kernel import NONE, Row, Table, entry, inner

EARLIER = -2  # in place of a machine's number: it was done before the site was stored

PUSHED, STILL, OVERLOADED, STRAIGHTENED, FREED, LEVERED = range(6)
"""The forest's events, each about a stem: a rigid tree is pushed; a swaying one has come to rest; a hinge has failed;
the lowest hinge has come to a grip; one that had has left it again; or its snag has been levered out."""


class StemRow(Row):
    """A tree, a log or a top. The first rows are the stand's trees, and each of those keeps its tree's crown."""

    tree: int  # the row of the tree that it grew in
    body: int  # NONE once it has become slash
    butt: float  # m
    top: float  # m
    below: int  # the piece of the same tree that it was cut from at its butt, or NONE
    owner: int  # the number of the machine that holds it, or NONE
    cut_by: int  # of the one that felled this tree or cut this log, or NONE
    is_rooted: bool
    above: float  # kg in its sections that are bodies of their own
    measured: float  # m that a head took a log of a bunch to be, by the wheel on another; or 0
    split: float  # m of a log's top end that cracked as it was sawn off
    was_lifted: bool  # A grapple has had it,
    lifted_by: int  # and this machine's was the last.
    held_to: float  # m: the height up to which its owner keeps it straight, or 0

    # Only a tree's own row has the rest.
    profile: int  # its first diameter in `Woods.profiles`, or NONE until something has reached it
    height: float  # m, as it grew. Its `top` is lower if that has broken off.
    sags: int  # the same for `Beam.sags`, until it has bent
    give: float  # about how far its top moves, m, for each N of a push and each m² of that push's height
    resting_time: float  # s for which it has hardly swayed
    is_touched: bool  # as it stands, in this step
    spare_hinge: float  # m, the height of the highest that it lacks though it bends
    is_broken: bool  # As it stood, it was broken or uprooted with no saw,
    broken_by: int  # while this machine held it; or NONE.
    is_timber: bool  # and not undergrowth
    branches_cut: int
    next_branch: float  # m, the height of the lowest that it still has
    whorl_work: float  # J that shearing those at that height takes
    knifed_to: float  # m: the height up to which a head has passed along it, and measured it
    bunch: int  # If it was in a head with others, one more than the number of the first of them; else 0.
    pieces: int  # that have been cut from it
    stump: int  # body, or NONE
    stump_height: float  # m, at which it parted from that,
    stump_left: float  # and how much of the stump still stands
    strength: float  # N·m of bending at which it snaps while it is rooted, if it is undergrowth or partly sawn,
    weak_height: float  # m: and where.


class Hinge(Row):
    """The spring joint at the foot of one section of a bending tree. That of section 0 holds a rooted one."""

    stem: int
    section: int
    height: float  # m
    body: int  # the section's
    joint: int
    generation: int  # the joint's
    sag: float  # s², from the wood that it and those below it stand for
    lever: float  # kg·m²: its share of that, over its compliance
    strength: float  # N·m
    slack: float  # from 1, if it is free, to 0 in a grip
    stiffness: float  # N·m/rad
    angle: float  # rad


class Snag(Row):
    """A stump that is tall enough to be levered out."""

    tree: int
    body: int
    strength: float  # N·m about the ground
    moment: Vec3  # N·m, while a step's are summed
    overloaded_time: float  # s


class Kerf(Row):
    """A cut that the saw has begun."""

    tree: int
    height: float  # m
    sawn: float  # the share of the section that is gone
    machine: int


class Woods(Row):
    state: State
    plugin: int  # the forest's number among the world's
    ground: int  # body
    stems: Table[StemRow]
    stem_of: Table[int]  # for each body, the stem that it is, or NONE. It may be shorter than the table of bodies.
    profiles: Table[float]  # diameters over bark and then a measuring wheel's errors, m; and sags
    hinges: Table[Hinge]  # in order of stem, and then of height
    kerfs: Table[Kerf]
    snags: Table[Snag]
    felled: Table[int]  # the trees that have left their stumps since the site was opened, in order
    trees_left: int  # that are to be felled and still stand


@inner
def stem_in(woods: Woods, body: int) -> int:
    return woods.stem_of[body] if 0 <= body < len(woods.stem_of) else NONE


@inner
def mass_of(woods: Woods, stem: StemRow) -> float:
    return woods.state.skeleton.bodies[stem.body].mass + stem.above


@inner
def body_beside(woods: Woods, number: int, point: Vec3) -> int:
    """That of a stem's sections which a point is level with."""
    bodies, found = woods.state.skeleton.bodies, woods.stems[number].body
    for index in range(len(woods.hinges)):
        hinge = woods.hinges[index]
        if hinge.stem == number and dot(point - bodies[found].position, bodies[found].rotation @ Z_AXIS) > hinge.height:
            found = hinge.body
    return found


def add_profile(woods: Woods, values: Array) -> int:
    """Returns where it starts."""
    woods.profiles.resize((first := len(woods.profiles)) + len(values))
    woods.profiles.array[first:] = values
    return first


@inner
def _read_profile(woods: Woods, first: int, share_of_height: float) -> float:
    place = PROFILE_SPANS * math.sqrt(clamp(share_of_height, 0.0, 1.0))
    span = min(int(place), PROFILE_SPANS - 1)
    share = (place * place - span * span) / (2 * span + 1)
    return woods.profiles[first + span] * (1.0 - share) + woods.profiles[first + span + 1] * share


@inner
def diameter_at(woods: Woods, stem: StemRow, height: float) -> float:
    """m, over bark. Its tree must have a profile."""
    return _read_profile(woods, woods.stems[stem.tree].profile, height / woods.stems[stem.tree].height)


@inner
def measured_height(woods: Woods, stem: StemRow, height: float) -> float:
    """m that a measuring wheel would count up to there."""
    tree = woods.stems[stem.tree]
    return height + _read_profile(woods, tree.profile + PROFILE_SPANS + 1, height / tree.height)


@inner
def sag_below(woods: Woods, tree: StemRow, height: float) -> float:
    """s²: how far the wood below a height lets its top sag, for each m/s² of gravity."""
    return _read_profile(woods, tree.sags, height / tree.height)


@entry
def ground_height(woods: Woods, x: float, y: float) -> float:
    """m, on the triangles that bodies collide with."""
    space = woods.state.space
    ground = space.volumes[space.colliders[woods.ground].first + 1]
    at = (Vec3(x, y, 0.0) - space.bodies[woods.ground].position) * (1.0 / ground.field.cell)
    u, v = clamp(at.x, 0.0, ground.field.columns - 1.0), clamp(at.y, 0.0, ground.field.rows - 1.0)
    i, j = math.floor(u), math.floor(v)
    south = 1 if u - i >= v - j else 0
    first, corner = grid_point(ground, i, j).z, grid_point(ground, i + south, j + 1 - south).z
    along, across = max(u - i, v - j), min(u - i, v - j)
    return first + along * (corner - first) + across * (grid_point(ground, i + 1, j + 1).z - corner)
