"""A harvester's own gauges: its head, and what it has cut."""

from itertools import chain

from worksite.cab.rounding import COARSE, FINE, VOLUME_DECIMALS, rounded
from worksite.forest.stem import Stem
from worksite.forest.tables import mass_of
from worksite.kernel import NONE, Row, entry
from worksite.machines.harvester_head.tables import HeadRow
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.recording.frames import Json
from worksite.scoring.scorer import Scorer
from worksite.units import CM_PER_M, MM_PER_M

_LISTED = 6  # logs
_LOG_DECIMALS = 3  # of a m³


class ToolDials(Row):
    opening: float
    tilt: float  # rad
    through: float
    feed_speed: float  # m/s
    blunt: float


class StemDials(Row):
    diameter: float  # m, as are the next three
    fed: float
    butt: float
    height: float
    mass: float  # kg, once it is carried


class HeadDials(Row):
    head: HeadRow
    tool: ToolDials
    stem: StemDials  # of the one in the head


@entry
def read_head_dials(dials: HeadDials) -> None:
    head, tool, held = dials.head, dials.tool, dials.stem
    tool.opening, tool.tilt = rounded(head.opening, COARSE), rounded(head.state.skeleton.links[head.tilt].q, COARSE)
    tool.through, tool.feed_speed = rounded(head.through, COARSE), rounded(head.feed_speed, COARSE)
    tool.blunt = rounded(head.bluntness, COARSE)
    if head.stem != NONE:
        stem = head.woods.stems[head.stem]
        held.diameter, held.fed = rounded(head.diameter, FINE), rounded(head.fed_length, FINE)
        held.butt, held.height = rounded(stem.butt, FINE), rounded(stem.top, FINE)
        held.mass = 0.0 if head.feed_link == NONE else rounded(mass_of(head.woods, stem), 1.0)


class HeadGauges:
    def __init__(self, machine: Vehicle, scorer: Scorer) -> None:
        dials = HeadDials(head=machine.head.row)
        self._head, self._scorer, self._holds = machine.head, scorer, machine.head.row.holds
        self._read_dials, self._tool, self._stem = read_head_dials.bound_to(dials), dials.tool, dials.stem
        self._stems, self._works, self._counted = scorer.forest.woods.stems, scorer.meters.works, (-1, -1)
        self._production: dict[str, Json] = {}
        self._logs: dict[tuple[int, int, float], list[tuple[int, Json]]] = {}  # by a tree, its pieces and its butt

    def read(self, controls: Controls) -> dict[str, Json]:
        self._read_dials()
        head: dict[str, Json] = self._tool.as_dict()
        head["sawing"], head["gathering"] = bool(controls["saw"]), bool(controls["gather"])
        head["stems"] = len(self._holds)
        if (stem := self._head.stem) is not None:
            head["stem"] = {"species": stem.form.species, **self._stem.as_dict()}
        return {"head": head, "production": self._produced()}

    def _produced(self) -> dict[str, Json]:
        """Until the verdict has fallen."""
        scorer, counts = self._scorer, (len(self._works), len(self._stems))
        if counts != self._counted and not (self._production and scorer.meters.is_closed):
            self._counted, works = counts, scorer.works
            self._production = {
                "trees": sum(work.felled_it for work in works),
                "logs": sum(len(scorer.yield_of(work.tree).length_errors) for work in works),
                "volume": round(scorer.volume, VOLUME_DECIMALS),
                "last": self._last_logs(),
            }
        return self._production

    def _last_logs(self) -> list[Json]:
        """The newest first, each with its cm, the mm at its top, its m³ and its mark."""
        trees = [self._scorer.forest.trees[work.tree] for work in self._scorer.works[-_LISTED:]]
        keys = {(tree.tree, tree.row.pieces, tree.butt): tree for tree in trees}
        self._logs = {key: self._logs.get(key) or self._logs_of(tree) for key, tree in keys.items()}
        return [row for _, row in sorted(chain(*self._logs.values()), reverse=True)[:_LISTED]]

    def _logs_of(self, tree: Stem) -> list[tuple[int, Json]]:
        forest, found = self._scorer.forest, []
        for piece, log in zip(forest.pricing.priced(tree), map(forest.stem, tree.pieces), strict=True):
            if log.is_log and log.row.cut_by == self._head.row.machine:
                sizes = round(CM_PER_M * log.length), round(MM_PER_M * log.form.taper.diameter(log.row.top))
                mark = forest.tally.kind_sold_as(piece.product)
                found.append((log.number, (*sizes, round(log.volume, _LOG_DECIMALS), mark)))
        return found
