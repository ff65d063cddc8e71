"""The saw. What it has sawn stays sawn: a cut that is left is a kerf, in which it can carry on."""

import math

from worksite.forest.tables import diameter_at
from worksite.geometry.vectors import clamp
from worksite.kernel import inner
from worksite.machines.harvester_head.tables import LEFT_KERF, SAWN, HeadRow, report
from worksite.machines.hydraulics.supply import ask_oil
from worksite.model.tables import NONE

THINNEST_DISC = 0.02  # m
_START_TIME = 0.2  # s for the chain to speed up and the bar to reach the stem
_SAWING_SPEED = 0.05  # m/s: the saw waits until the stem is slower


@inner
def _meets_wood(head: HeadRow) -> bool:
    """That it can get through."""
    stem = head.woods.stems[head.stem]
    in_wood = stem.butt + THINNEST_DISC <= head.at_saw <= stem.top - THINNEST_DISC
    return in_wood and head.diameter <= head.figures.max_diameter


@inner
def _kerf_at_saw(head: HeadRow) -> int:
    """An old one that the bar finds its way into, or else a new one."""
    kerfs, tree = head.woods.kerfs, head.woods.stems[head.stem].tree
    free = len(kerfs)
    for index in range(len(kerfs)):
        if kerfs[index].tree == tree and abs(kerfs[index].height - head.at_saw) < THINNEST_DISC:
            return index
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
    section = math.pi / 4 * diameter_at(head.woods, stem, kerf.height) ** 2
    kerf.sawn, kerf.machine = min(kerf.sawn + head.state.dt * rate / section, 1.0), head.machine
    head.through = kerf.sawn
    if kerf.sawn == 1.0:
        report(head, SAWN, head.stem)


@inner
def _sawn_at_saw(head: HeadRow) -> float:
    kerfs, tree = head.woods.kerfs, head.woods.stems[head.stem].tree
    for index in range(len(kerfs)):
        if kerfs[index].tree == tree and abs(kerfs[index].height - head.at_saw) < THINNEST_DISC:
            return kerfs[index].sawn
    return 0.0


@inner
def run_saw(head: HeadRow) -> None:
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
