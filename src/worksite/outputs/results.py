"""What a run leaves behind, in SI units. All but its logs are in the site's local coordinates."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points
from worksite.forest.soil import Tiles
from worksite.scoring.catalogue import Scores, TreeRow
from worksite.site.costs import Cost
from worksite.site.landing import Landing
from worksite.site.timber_places import FOREST, PLACES
from worksite.timber.loads import ForwardedLoad
from worksite.timber.prices import Product, SpeciesGroup
from worksite.timber.species import Species
from worksite.timber.stems import CutStem
from worksite.training.exercise import Verdict

if TYPE_CHECKING:
    from worksite.forest.forest import Forest
    from worksite.operators.limits import Skipped


@dataclass(frozen=True, eq=False)
class Log:
    """As it lies at one moment, in the coordinates of the site's files."""

    tree: int  # data row of the stand file, from 1
    species: Species
    start: float  # m, height of the butt end on the standing stem
    length: float  # m
    top_diameter: float  # m, over bark
    volume: float  # m³, over bark
    product: str  # its name in the price list, or "" for a log that does not sell
    position: NDArray[np.float64]  # m, of its middle
    direction: NDArray[np.float64]  # unit vector from butt to top
    machine: int | None  # that cut it, from 1; None if it was there when the site was loaded
    place: str = PLACES[FOREST]  # "forest", "bunk" or "landing"


def logs_of(forest: "Forest", offset: tuple[float, float, float], places: NDArray[np.intp]) -> list[Log]:
    logs, products = forest.logs, dict[int, str]()
    for tree in map(forest.stem, dict.fromkeys(log.tree for log in logs)):
        priced = zip(tree.pieces, forest.pricing.priced(tree), strict=True)
        products |= {number: piece.product.name if piece.product else "" for number, piece in priced}
    return [
        Log(
            tree=int(forest.stand.row[log.tree]),
            species=log.form.species,
            start=log.butt,
            length=log.length,
            top_diameter=log.form.taper.diameter(log.row.top),
            volume=log.volume,
            product=products[log.number],
            position=np.add(log.point_at(log.butt + log.length / 2), offset),
            direction=np.array(log.axis),
            machine=log.row.cut_by + 1 if log.row.cut_by >= 0 else None,
            place=PLACES[place],
        )
        for log, place in zip(logs, places.tolist(), strict=True)
    ]


class HauledLog(NamedTuple):
    log: Log
    assortment: str  # its label
    load: int | None  # in which this run brought it to the landing, from 1
    is_missorted: bool
    why_left: str  # "" for one at the landing


class StackResult(NamedTuple):
    assortment: str  # of which it has most
    logs: tuple[int, ...]  # indices among the haul's
    unevenness: float  # m


@dataclass(frozen=True)
class HaulResult:
    """The work of all the forwarders."""

    scores: Scores
    logs: tuple[HauledLog, ...]  # every one on the site
    loads: tuple[TreeRow, ...]  # as loads.csv
    stacks: tuple[StackResult, ...]
    landing: Landing

    @property
    def left(self) -> list[HauledLog]:
        return [each for each in self.logs if each.why_left]

    @property
    def volume(self) -> float:
        """m³ at the landing."""
        return math.fsum(each.log.volume for each in self.logs if not each.why_left)


@dataclass(frozen=True)
class MachineResult:
    name: str
    ended: str | None  # how its operator stopped, if it did, or its accident, or "halted" by another's
    scores: Scores
    trace: NDArray[np.float64]  # a row every 0.1 s, with TRACE_COLUMNS; angles in radians
    stems: tuple[CutStem, ...]  # as its head measured them; their groups are species
    felled_at: Mapping[str, float] = field(default_factory=dict)  # s, by a stem's key: when it felled or took it
    loads: tuple[ForwardedLoad, ...] | None = None  # None for a harvester
    seat: int = 0


@dataclass(frozen=True)
class HarvestResult:
    ended: str  # "finished", "interrupted", or a key of FAILURES
    simulated_s: float
    wall_s: float  # the loop alone
    felled: tuple[int, ...]  # data rows, in the order of felling
    seconds_per_tree: tuple[float, ...]  # simulated, from the end of one tree to the end of the next
    logs: tuple[Log, ...]  # that this run cut
    skipped: tuple["Skipped", ...]
    slash: NDArray[np.float64]  # a row for each branch or top, with SLASH_COLUMNS
    machines: tuple[MachineResult, ...]
    bodies_start: int
    bodies_peak: int
    bodies_lost: int  # found under the ground or far off the site at the end
    step_ms: dict[str, float]  # mean, p99 and max of the whole cycle
    mass_error: float  # relative
    least_tipping_margin: float  # 1 with the load centred, 0 when a side of either frame carries nothing
    state_hash: str
    cleared: tuple[int, ...] = ()  # data rows of the other stumps: undergrowth, and trees of earlier runs
    damaged: tuple[int, ...] = ()  # data rows of the trees that any machine bruised or knocked over
    scores: Scores = field(default_factory=dict)  # flat, by the keys of scoring.catalogue.SCORES
    trees: tuple[TreeRow, ...] = ()  # as trees.csv, in local coordinates
    earlier_logs: tuple[Log, ...] = ()  # that lay there already
    assortment: Mapping[str, tuple[SpeciesGroup, tuple[Product, ...]]] = field(default_factory=dict)  # by species
    verdict: Verdict | None = None  # of an exercise
    notes: tuple[str, ...] = ()  # on the prices and the roads
    roads: tuple[Points, ...] = ()  # their middles
    haul: HaulResult | None = None  # if forwarders worked. `scores` are theirs only if no harvester did.
    costs: tuple[Cost, ...] = ()  # that add up to the `cost_per_m3` of its scores
    ruts: Tiles | None = None

    @property
    def handled_logs(self) -> tuple[Log, ...]:
        """Those that it cut or, if forwarders worked, all on the site."""
        return tuple(each.log for each in self.haul.logs) if self.haul else self.logs

    @property
    def has_harvest(self) -> bool:
        return any(machine.loads is None for machine in self.machines)
