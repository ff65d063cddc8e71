"""The saw. What it has sawn stays sawn: a cut that is left is a kerf, in which it can carry on."""

import math

from worksite.forest.tables import diameter_at, ground_height
from worksite.geometry.vectors import Vec3, clamp
from worksite.kernel import NONE, inner
from worksite.machines.harvester_head.tables import LEFT_KERF, SAWN, HeadRow, height_at_saw, report
from worksite.machines.hydraulics.supply import ask_oil

THINNEST_DISC = 0.02  # m
_START_TIME = 0.2  # s for the chain to speed up and the bar to reach the stem
_SAWING_SPEED = 0.05  # m/s: the saw waits until the stem is slower
_BAR_PAST_STEM, _BAR_SWEEP = 0.15, 0.2  # m beyond the stem, and to each side
_GRAZING = 0.08  # m over the ground, where the bar is in the humus. A head that rests on the ground saws at 0.07.
_HUMUS = 0.05  # m below that, at which it is wholly in mineral soil
_BLUNTEST, _BLUNTING_TIME = 0.6, 3.0  # the share of its speed that a chain can lose, and s in mineral soil to lose most


@inner
def _meets_wood(head: HeadRow) -> bool:
    """That it can get through."""
    stem = head.woods.stems[head.stem]
    in_wood = stem.butt + THINNEST_DISC <= head.at_saw <= stem.top - THINNEST_DISC
    return in_wood and head.diameter <= head.figures.max_diameter


@inner
def _old_kerf(head: HeadRow) -> int:
    """One that the bar would find its way into, or NONE."""
    kerfs, tree = head.woods.kerfs, head.woods.stems[head.stem].tree
    for index in range(len(kerfs)):
        if kerfs[index].tree == tree and abs(kerfs[index].height - head.at_saw) < THINNEST_DISC:
            return index
    return NONE


@inner
def _kerf_at_saw(head: HeadRow) -> int:
    """An old one, or else a new one."""
    old, kerfs, tree = _old_kerf(head), head.woods.kerfs, head.woods.stems[head.stem].tree
    if old != NONE:
        return old
    free = len(kerfs)
    for index in range(len(kerfs)):
        free = index if kerfs[index].tree == NONE else free
    kerfs.resize(max(free + 1, len(kerfs)))
    kerf = kerfs[free]
    kerf.tree, kerf.height, kerf.sawn = tree, head.at_saw, 0.0
    return free


@inner
def _deepen_kerf(head: HeadRow) -> None:
    if head.kerf == NONE:
        head.kerf = _kerf_at_saw(head)
    kerf, stem = head.woods.kerfs[head.kerf], head.woods.stems[head.stem]
    rate = head.figures.felling_rate if stem.is_rooted else head.figures.cross_cut_rate
    rate *= ask_oil(head.oil, head.figures.saw_flow, head.figures.saw_pressure)
    rate, section = rate * (1.0 - head.bluntness), math.pi / 4 * diameter_at(head.woods, stem, kerf.height) ** 2
    for index in range(0 if stem.is_rooted else len(head.holds)):
        hold = head.holds[index]
        if hold.stem != head.stem:
            section += (
                math.pi / 4 * diameter_at(head.woods, head.woods.stems[hold.stem], height_at_saw(head, hold)) ** 2
            )
    kerf.sawn, kerf.machine = min(kerf.sawn + head.state.dt * rate / section, 1.0), head.machine
    head.through = kerf.sawn
    if kerf.sawn == 1.0:
        report(head, SAWN, head.stem)


@inner
def _sawn_at_saw(head: HeadRow) -> float:
    old = _old_kerf(head)
    return 0.0 if old == NONE else head.woods.kerfs[old].sawn


@inner
def _lowest_clearance(head: HeadRow) -> float:
    """m of its bar above the ground. It sweeps across the stem and a little past it, or with no stem all the way."""
    figures, body, lowest = head.figures, head.state.skeleton.bodies[head.body], math.inf
    far = figures.face + (figures.max_diameter if head.stem == NONE else head.packed + head.diameter) + _BAR_PAST_STEM
    for side in range(2):
        end = body.position + body.rotation @ Vec3(far, (2 * side - 1) * _BAR_SWEEP, figures.saw_height)
        lowest = min(lowest, end.z - ground_height(head.woods, end.x, end.y))
    return lowest


@inner
def is_bar_in_ground(head: HeadRow) -> bool:
    return _lowest_clearance(head) < _GRAZING


@inner
def run_saw(head: HeadRow) -> None:
    if head.saw and not head.is_saw_spent:
        depth = clamp((_GRAZING - _lowest_clearance(head)) / _HUMUS, 0.0, 1.0)
        head.bluntness += (_BLUNTEST - head.bluntness) * depth * head.state.dt / _BLUNTING_TIME
    is_held = head.is_gripped and (head.feed_link != NONE or head.woods.stems[head.stem].is_rooted)
    is_ready = head.saw and not head.is_saw_spent and is_held and abs(head.feed_speed) < _SAWING_SPEED
    head.through = 0.0 if head.stem == NONE else _sawn_at_saw(head)
    if is_ready and (head.kerf != NONE or _meets_wood(head)):
        head.saw_time += head.state.dt
        if head.saw_time > _START_TIME:
            _deepen_kerf(head)
    else:
        if head.kerf != NONE:
            report(head, LEFT_KERF, head.woods.kerfs[head.kerf].tree)
        head.saw_time, head.kerf, head.is_saw_spent = 0.0, NONE, head.is_saw_spent and head.saw


@inner
def swing_bar(head: HeadRow) -> None:
    if head.bar != NONE:
        bar = head.state.skeleton.links[head.bar]
        bar.target = bar.lower + (bar.upper - bar.lower) * clamp(head.through if head.kerf != NONE else 0.0, 0.0, 1.0)
