"""What has to be watched at every step, because it can be over between two looks."""

from worksite.collision.tables import Space
from worksite.geometry.vectors import Vec3, norm, transpose
from worksite.kernel import Row, Table, entry, inner
from worksite.model.tables import NONE, Skeleton

_IN_USE = 0.05  # of a joint's top speed


class Meters(Row):
    skeleton: Skeleton
    space: Space
    chain: int  # the machine's
    crane_joints: Table[int]  # links
    tip: int  # bodies
    carrier: int
    tree_of: Table[int]  # for each of the first bodies, the standing tree that it is, or NONE
    hardest: Table[float]  # N, for each tree: the greatest force at one place

    work: float  # J that the drives have given
    tip_path: float  # m, as seen from the carrier
    tip_place: Vec3
    crane_time: float  # s in which any of its joints moved
    function_time: float  # s, summed over those joints


@inner
def _note_knock(meters: Meters, body: int, force: float) -> None:
    if 0 <= body < len(meters.tree_of) and meters.tree_of[body] != NONE:
        tree = meters.tree_of[body]
        meters.hardest[tree] = max(meters.hardest[tree], force)


@inner
def _watch_trees(meters: Meters) -> None:
    space = meters.space
    for index in range(len(space.pairs)):
        pair, impulse = space.pairs[index], 0.0
        for place in range(pair.first, pair.first + pair.count):
            impulse += space.points[place].impulse
        _note_knock(meters, pair.body_a, impulse / space.dt)
        _note_knock(meters, pair.body_b, impulse / space.dt)


@inner
def _watch_crane(meters: Meters, dt: float) -> None:
    skeleton, moving = meters.skeleton, 0
    for index in range(len(meters.crane_joints)):
        link = skeleton.links[meters.crane_joints[index]]
        moving += 1 if abs(link.qd) > _IN_USE * link.top_speed else 0
    carrier = skeleton.bodies[meters.carrier]
    place = transpose(carrier.rotation) @ (skeleton.bodies[meters.tip].position - carrier.position)
    if moving > 0:
        meters.crane_time += dt
        meters.function_time += moving * dt
        meters.tip_path += norm(place - meters.tip_place)
    meters.tip_place = place


@entry
def read_meters(meters: Meters) -> None:
    """Call this after every step. It changes nothing in the world."""
    links, dt = meters.skeleton.links, meters.space.dt
    for index in range(len(links)):
        if links[index].chain == meters.chain:
            meters.work += max(links[index].effort * links[index].qd, 0.0) * dt
    _watch_crane(meters, dt)
    _watch_trees(meters)
