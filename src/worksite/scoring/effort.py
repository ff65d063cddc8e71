"""What is measured of any machine at every step. Only the meters change: nothing in the world does."""

import numpy as np

from worksite.dynamics.tables import State
from worksite.forest.forest import Forest
from worksite.forest.tables import Woods, stem_in
from worksite.geometry.vectors import Vec3, norm, unrotate
from worksite.kernel import NONE, Row, Table, entry, inner
from worksite.machines.crane import CraneRow
from worksite.machines.vehicle import Vehicle

STEPS_PER_LOOK = 10  # of a time study
DRIVING, TIP_MOVING = 0.1, 0.05  # m/s, above which that takes the carrier, and the tip, to be moving
BRUISING = 8000.0  # N at one place on a stem, taken to break its bark
OTHERS = {"state", "woods", "crane"}  # what it refers to, and others save

_IN_USE = 0.05  # of a joint's top speed


class EffortMeters(Row):
    state: State
    woods: Woods
    crane: CraneRow
    machine: int
    chain: int  # the machine's
    peak_forces: Table[float]  # N, for each tree: the greatest force at one place that this machine is to blame for
    work: float  # J that the drives have given since the last look,
    tip_path: float  # and m that the tip has gone, as seen from the carrier
    tip_place: Vec3
    crane_time: float  # s in which any of its joints moved
    function_time: float  # s, summed over those joints


def effort_of(machine: Vehicle) -> EffortMeters:
    forest = machine.forest
    effort = EffortMeters(state=forest.engine.state, woods=forest.woods, crane=machine.crane.row)
    effort.set(machine=machine.number, chain=machine.assembly.chain).peak_forces.resize(len(forest.trees))
    return effort


def damaged_by(effort: EffortMeters, forest: Forest, spared: int | None = None) -> list[int]:
    """Timber trees that it broke or uprooted, or bruised and left standing. Bruises on one may be `spared`."""
    rows, peak_forces = forest.woods.stems.array[: len(forest.trees)], effort.peak_forces.array
    hurt = (peak_forces > BRUISING) & forest.standing & (np.arange(len(peak_forces)) != spared)
    hurt |= (rows["is_broken"] != 0) & ((peak_forces > 0) | (rows["broken_by"] == effort.machine))
    return np.flatnonzero(hurt & forest.is_timber).tolist()


@inner
def _is_to_blame(effort: EffortMeters, body: int) -> bool:
    """For its own links, and for wood that it holds, or has cut or lifted last."""
    number = stem_in(effort.woods, body)
    if number == NONE:
        return effort.state.space.colliders[body].chain == effort.chain
    stem = effort.woods.stems[number]
    last = stem.lifted_by if stem.was_lifted else stem.cut_by
    return (last if stem.owner == NONE else stem.owner) == effort.machine


@inner
def _note_knock(effort: EffortMeters, index: int, body: int, other: int) -> None:
    space, tree = effort.state.space, stem_in(effort.woods, body)
    if tree != NONE and effort.woods.stems[tree].is_rooted and _is_to_blame(effort, other):
        pair, impulse = space.pairs[index], 0.0
        for place in range(pair.first, pair.first + pair.count):
            impulse += space.points[place].impulse
        effort.peak_forces[tree] = max(effort.peak_forces[tree], impulse / space.dt)


@inner
def _is_in_use(effort: EffortMeters, index: int) -> int:
    links = effort.state.skeleton.links
    return 1 if index != NONE and abs(links[index].qd) > _IN_USE * links[index].top_speed else 0


@inner
def _watch_crane(effort: EffortMeters) -> None:
    skeleton, own, dt = effort.state.skeleton, effort.crane.links, effort.state.dt
    moving = _is_in_use(effort, own.slew) + _is_in_use(effort, own.boom) + _is_in_use(effort, own.outer_boom)
    moving += _is_in_use(effort, own.telescope) + _is_in_use(effort, own.rotator)
    carrier = skeleton.bodies[effort.crane.carrier.front]
    place = unrotate(carrier.rotation, skeleton.bodies[skeleton.links[own.tip].body].position - carrier.position)
    if moving > 0:
        effort.crane_time += dt
        effort.function_time += moving * dt
        effort.tip_path += norm(place - effort.tip_place)
    effort.tip_place = place


@entry
def read_effort(effort: EffortMeters) -> None:
    """At every step, for what can be over between two looks."""
    skeleton, space = effort.state.skeleton, effort.state.space
    chain = skeleton.chains[effort.chain]
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        effort.work += max(link.effort * link.qd, 0.0) * space.dt
    _watch_crane(effort)
    for index in range(len(space.pairs)):
        _note_knock(effort, index, space.pairs[index].body_a, space.pairs[index].body_b)
        _note_knock(effort, index, space.pairs[index].body_b, space.pairs[index].body_a)
