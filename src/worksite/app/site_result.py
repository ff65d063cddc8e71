"""Sums up a site's work, for its files."""

import math
from collections.abc import Mapping

import numpy as np

from worksite.app.haul_result import forwarded_by, haul_of
from worksite.app.seat import Seat
from worksite.app.site import Site
from worksite.forest.lengths import LEAST_DBH
from worksite.forest.soil import tiles_of
from worksite.kernel import NONE
from worksite.operators.limits import Skipped
from worksite.outputs.results import HarvestResult, MachineResult
from worksite.scoring.catalogue import Scores
from worksite.scoring.common import effort_in
from worksite.scoring.summary import scores_of, tidy
from worksite.site.costs import KINDS, Cost, cost_per_m3
from worksite.site.endings import ACCIDENTS
from worksite.site.starts import road_lines
from worksite.timber.stems import CutStem

UNTIMED = dict.fromkeys(("mean", "p99", "max"), math.nan)


def result_of(site: Site, ended: str, wall: float = math.nan, step_ms: Mapping[str, float] = UNTIMED) -> HarvestResult:
    """A forwarder that has stood parked beside harvesters is left out."""
    forest, stand, logs = site.forest, site.tract.stand, site.logs
    seats = [seat for seat in site.seats if not seat.is_forwarder]
    forwarders = [seat for seat in site.seats if seat.is_forwarder and (seat.row.has_begun or not seats)]
    haul = haul_of(site, forwarders, logs) if forwarders else None
    sawn = {work.tree for seat in seats for work in seat.scorer.works if work.felled_it}
    fallen = [tree for tree in forest.felled if tree.form.dbh >= LEAST_DBH]
    felled = [tree.tree for tree in fallen if tree.tree in sawn or not tree.row.is_broken]
    hurt = [seat.own_scorer.damaged() for seat in (*seats, *forwarders)]
    damaged = {tree.tree for tree in fallen}.difference(felled).union(*hurt)
    gone, assessment = ~forest.standing, next((seat.assessment for seat in site.seats if seat.assessment), None)
    gone[felled] = False
    if haul and not seats:
        scores = haul.scores
    else:
        scores = seats[0].scores if len(seats) == 1 else scores_of([seat.scorer for seat in seats])
    costs = _costs(site, scores if seats else None, haul.scores if haul else None)
    scores = scores | {"cost_per_m3": tidy(cost_per_m3(costs))}
    is_standing = dict(zip(stand.row.tolist(), forest.standing.tolist(), strict=True))
    skipped = {tree.tree: tree for seat in seats for tree in seat.skipped if is_standing[tree.tree] or tree.was_felled}
    for tree in forest.felled:
        if tree.row.is_broken and forest.wanted[tree.tree] and tree.row.owner == NONE and not tree.row.pieces:
            row = int(stand.row[tree.tree])
            skipped[row] = Skipped(row, "knocked over, and left where it fell", False, was_felled=True)
    return HarvestResult(
        ended=ended,
        simulated_s=site.world.time,
        wall_s=wall,
        felled=tuple(stand.row[felled].tolist()),
        seconds_per_tree=tuple(time for seat in seats for time in np.diff([0.0, *seat.scorer.finish_times]).tolist()),
        logs=tuple(log for log in logs if log.machine is not None),
        earlier_logs=tuple(log for log in logs if log.machine is None),
        skipped=tuple(skipped.values()),
        slash=forest.slash.table(),
        machines=tuple(_machine_result(site, seat, ended) for seat in site.seats if seat in (*seats, *forwarders)),
        bodies_start=site.bodies_start,
        bodies_peak=site.engine.most_bodies,
        bodies_lost=site.bodies_lost(),
        step_ms=dict(step_ms),
        mass_error=forest.mass_error(),
        least_tipping_margin=min(
            [
                *(seat.scorer.meters.least_margin for seat in seats),
                *(k.haul_scorer.haul.least_margin for k in forwarders),
            ]
        ),
        state_hash=site.state_hash,
        cleared=tuple(stand.row[gone].tolist()),
        damaged=tuple(stand.row[sorted(damaged)].tolist()),
        scores=scores,
        trees=tuple(row for seat in seats for row in seat.tree_rows),
        assortment={
            kind: (group, forest.pricing.buckers[kind].products) for kind, group in forest.pricing.groups.items()
        },
        verdict=assessment.verdict(ended) if assessment else None,
        notes=site.notes,
        roads=tuple(road_lines(site.tract.layout, site.seats[0].roads, forest.places)),
        haul=haul,
        costs=costs,
        ruts=tiles_of(forest.soil.row.ruts.depths),
    )


def _costs(site: Site, harvest: Scores | None, haul: Scores | None) -> tuple[Cost, ...]:
    """The work of earlier runs on the site counts too."""
    costs = []
    for kind, scores in zip(KINDS, (harvest, haul), strict=True):
        if (earlier := site.earlier_efforts.get(kind)) and (earlier.volume or (scores and earlier.seconds)):
            costs.append(Cost(kind, earlier, site.rates, is_earlier=True))
        if scores:
            costs.append(Cost(kind, effort_in([scores]), site.rates))
    return tuple(costs)


def _machine_result(site: Site, seat: Seat, ended: str) -> MachineResult:
    ending = seat.ended or (seat.share_of(ended) if ended in ACCIDENTS else None)
    own, number = (seat.name, ending, seat.scores), seat.machine.number
    if seat.is_forwarder:
        return MachineResult(*own, seat.haul_scorer.trace(), (), {}, forwarded_by(site, seat), number)
    times = {str(site.tract.stand.row[work.tree]): work.felled_at for work in seat.scorer.works}
    return MachineResult(*own, seat.scorer.trace(), _stems_of(site, seat), times, None, number)


def _stems_of(site: Site, seat: Seat) -> tuple[CutStem, ...]:
    """The timber trees that it felled, and any other that it cut a piece from. Each has its own logs alone."""
    forest, number = site.forest, seat.machine.number
    pieces = forest.woods.stems.array[len(forest.trees) :]
    cut_from = dict.fromkeys(pieces["tree"][pieces["cut_by"] == number].tolist())
    worked = [work.tree for work in seat.scorer.works if work.felled_it or work.tree in cut_from]
    return tuple(
        forest.pricing.record(tree, [forest.stem(piece).row.cut_by == number for piece in tree.pieces])
        for tree in map(forest.stem, dict.fromkeys([*worked, *cut_from]))
    )
