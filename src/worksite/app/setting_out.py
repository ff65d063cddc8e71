"""A site with piles of logs, and a forwarder that may be loaded, made without a harvest."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from worksite.errors import InputError
from worksite.forest.forest import Forest
from worksite.forest.set_out import Batch, Pile, cut_batches, lay_between_stakes, lay_pile
from worksite.forest.stem import Stem
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Vec3, norm
from worksite.kernel import NONE
from worksite.machines.source import VehicleSource
from worksite.machines.vehicle import Vehicle
from worksite.site.site import BareSite
from worksite.site.stored.document import Origin, work_of

_FROM_HEADBOARD = 0.1  # m
_STEPS_PER_LOOK, _MOST_LOOKS = 50, 40
_ROLLED, _INSIDE = 1.5, 0.06  # m
_STILL = 0.01  # m/s


def set_out(origin: Origin, forwarder: VehicleSource, piles: Sequence[Pile] = (), load: Sequence[Batch] = ()) -> Origin:
    """The logs come from the marked trees, in the stand's order, and those that are not needed lose their marks.

    The forwarder stands at the layout's start, or else at the landing. All has come to rest, and the clock is at 0.
    """
    stand = origin.tract.stand
    marked = np.flatnonzero(stand.is_marked).tolist()
    tract = replace(origin.tract, stand=replace(stand, cut=np.zeros(len(stand), bool)))
    site = BareSite[Any](replace(tract, layout=replace(tract.layout, walks=())), origin.seed, origin.prices)
    batches = cut_batches(site.forest, marked, [*(pile.batch for pile in piles), *load])
    for pile, logs in zip(piles, batches, strict=False):
        lay_pile(site.forest, logs, pile.place, pile.direction)
    machine = site.add_vehicle(forwarder).machine
    if load:
        _load(site.forest, machine, [log for logs in batches[len(piles) :] for log in logs])
    laid = {log: log.body.centre for logs in batches for log in logs}
    jammed = _overlapping(site.forest, laid)
    come_to_rest(site)
    for number, logs in enumerate(batches, 1):
        if any(log.row.body in jammed or norm(log.body.centre - laid[log]) > _ROLLED for log in logs):
            what = f"pile {number}" if number <= len(piles) else "the load"
            raise InputError(f"{what} is in something, or rolls away. Give it clear ground that is not too steep")
    return origin._replace(tract=tract, work=work_of(site) | {"time": 0.0})


def come_to_rest(site: BareSite[Any]) -> None:
    """Step until its loose wood lies still, or for 20 s."""
    for _ in range(_MOST_LOOKS):
        site.step(_STEPS_PER_LOOK)
        if all(norm(stem.body.velocity) < _STILL for stem in site.forest.loose_stems()):
            return


def _overlapping(forest: Forest, logs: Iterable[Stem]) -> set[int]:
    """The bodies that are well inside another."""
    for log in logs:
        forest.engine.store.let_emerge(log.row.body, NONE)  # The machine was set down on whatever lay there.
        for index in forest.standing_near(log.body.centre.x, log.body.centre.y, log.length):
            forest.build(forest.trees[index])
    forest.engine.store.search()
    space, depths = forest.engine.space, forest.engine.space.points.array["depth"]
    deep = (pair for pair in space.pairs if depths[pair.first : pair.first + pair.count].max(initial=0) > _INSIDE)
    return {body for pair in deep for body in (pair.body_a, pair.body_b)}


def _load(forest: Forest, machine: Vehicle, logs: Sequence[Stem]) -> None:
    bunk, frame = machine.bunk.figures, machine.bunk.body
    butts = frame.position + frame.rotation @ Vec3(bunk.headboard - _FROM_HEADBOARD, 0.0, bunk.floor)
    height = lay_between_stakes(forest, logs, butts, frame.rotation @ -X_AXIS, frame.rotation @ Z_AXIS, bunk.width)
    if height > bunk.height:
        raise InputError(f"a load of {len(logs)} such logs does not fit between the stakes of {machine.robot.name}")
    for log in logs:
        log.row.was_lifted = True
