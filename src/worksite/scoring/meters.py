"""What is measured of one machine as it works. Only the meters change: nothing in the world does."""

from worksite.dynamics.tables import State
from worksite.forest.tables import Woods, stem_in
from worksite.geometry.vectors import Vec3, norm, unrotate
from worksite.kernel import Row, Table, inner
from worksite.machines.crane import CraneRow
from worksite.machines.harvester_head.tables import HeadRow
from worksite.model.tables import NONE
from worksite.site.seat import SeatRow
from worksite.site.waypoints import Progress

_IN_USE = 0.05  # of a joint's top speed


class TreeWork(Row):
    """What a machine has spent on one tree, from letting go of the one before."""

    tree: int
    felled_it: bool  # It did, rather than take it up from the ground.
    felled_at: float  # s
    reach: float  # m from the crane's pillar
    aimed: Vec3  # the direction in which it was to fall
    fell: Vec3  # and that in which it did, once it is down
    has_fallen: bool
    dropped_at: float  # s, when the head first let it go; or 0
    moving_s: float
    boom_out_s: float
    felling_s: float
    processing_s: float
    other_s: float
    tip_path_m: float
    energy_j: float
    fuel_l: float
    ground_cuts: float


class Meters(Row):
    state: State
    woods: Woods
    crane: CraneRow
    head: HeadRow
    seat: SeatRow
    progress: Progress
    plugin: int
    chain: int  # the machine's
    direction: Vec3  # in which trees are to fall, or zero for wherever the head faces

    hardest: Table[float]  # N, for each tree: the greatest force at one place that this machine is to blame for
    work: float  # J that the drives have given since the last look,
    tip_path: float  # and m that the tip has gone, as seen from the carrier
    tip_place: Vec3
    fuel: float  # l on the engine's meter, at the last look
    crane_time: float  # s in which any of its joints moved
    function_time: float  # s, summed over those joints
    least_margin: float

    time: float  # s on the clock of the work
    automatic_time: float  # s
    works: Table[TreeWork]
    pending: TreeWork  # what was spent with no felled tree in the head. It goes to the next that is.
    fellings_seen: int
    is_in_ground: bool  # the running saw
    has_work: bool
    stems_when_cleared: int  # that the forest had, when no gate, target or standing tree was left; else NONE
    is_done: bool  # Nor is any log left in a felled tree. The clock then stands still.
    is_closed: bool
    trace: Table[float]  # its latest rows


@inner
def _is_to_blame(meters: Meters, body: int) -> bool:
    """For its own links, and for wood that it holds or has cut."""
    number = stem_in(meters.woods, body)
    if number == NONE:
        return meters.state.space.colliders[body].chain == meters.chain
    stem = meters.woods.stems[number]
    return (stem.cut_by if stem.owner == NONE else stem.owner) == meters.head.machine


@inner
def _note_knock(meters: Meters, index: int, body: int, other: int) -> None:
    space, tree = meters.state.space, stem_in(meters.woods, body)
    if tree != NONE and meters.woods.stems[tree].is_rooted and _is_to_blame(meters, other):
        pair, impulse = space.pairs[index], 0.0
        for place in range(pair.first, pair.first + pair.count):
            impulse += space.points[place].impulse
        meters.hardest[tree] = max(meters.hardest[tree], impulse / space.dt)


@inner
def _is_in_use(meters: Meters, index: int) -> int:
    links = meters.state.skeleton.links
    return 1 if index != NONE and abs(links[index].qd) > _IN_USE * links[index].top_speed else 0


@inner
def _watch_crane(meters: Meters) -> None:
    skeleton, own, dt = meters.state.skeleton, meters.crane.links, meters.state.dt
    moving = _is_in_use(meters, own.slew) + _is_in_use(meters, own.boom) + _is_in_use(meters, own.outer_boom)
    moving += _is_in_use(meters, own.telescope) + _is_in_use(meters, own.rotator)
    carrier = skeleton.bodies[meters.crane.carrier.front]
    place = unrotate(carrier.rotation, skeleton.bodies[skeleton.links[own.tip].body].position - carrier.position)
    if moving > 0:
        meters.crane_time += dt
        meters.function_time += moving * dt
        meters.tip_path += norm(place - meters.tip_place)
    meters.tip_place = place


@inner
def read_meters(meters: Meters) -> None:
    """At every step, for what can be over between two looks."""
    skeleton, space = meters.state.skeleton, meters.state.space
    chain = skeleton.chains[meters.chain]
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        meters.work += max(link.effort * link.qd, 0.0) * space.dt
    _watch_crane(meters)
    for index in range(len(space.pairs)):
        _note_knock(meters, index, space.pairs[index].body_a, space.pairs[index].body_b)
        _note_knock(meters, index, space.pairs[index].body_b, space.pairs[index].body_a)
