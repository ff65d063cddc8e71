"""A harvester's own gauges: its head, and what it has cut."""

from worksite.cab.rounding import COARSE, FINE, VOLUME_DECIMALS, rounded
from worksite.forest.tables import mass_of
from worksite.kernel import Row, entry
from worksite.machines.harvester_head.tables import HeadRow
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.model.tables import NONE
from worksite.recording.frames import Json
from worksite.scoring.scorer import Scorer
from worksite.units import CM_PER_M, MM_PER_M

_LISTED = 6  # logs
_LOG_DECIMALS = 3  # of a m³


class HeadDials(Row):
    head: HeadRow

    opening: float
    tilt: float  # rad
    through: float
    feed_speed: float  # m/s
    diameter: float  # m. This and the rest are of the stem in the head.
    fed: float
    butt: float
    height: float
    mass: float  # kg, once it is carried


@entry
def read_head_dials(dials: HeadDials) -> None:
    head, skeleton = dials.head, dials.head.state.skeleton
    dials.opening, dials.tilt = rounded(head.opening, COARSE), rounded(skeleton.links[head.tilt].q, COARSE)
    dials.through, dials.feed_speed = rounded(head.through, COARSE), rounded(head.feed_speed, COARSE)
    if head.stem != NONE:
        stem = head.woods.stems[head.stem]
        dials.diameter, dials.fed = rounded(head.diameter, FINE), rounded(head.fed_length, FINE)
        dials.butt, dials.height = rounded(stem.butt, FINE), rounded(stem.top, FINE)
        dials.mass = 0.0 if head.feed_link == NONE else mass_of(head.woods, stem)


class HeadGauges:
    def __init__(self, machine: Vehicle, scorer: Scorer) -> None:
        self._head, self._scorer, self._dials = machine.head, scorer, HeadDials(head=machine.head.row)
        self._read_dials = read_head_dials.bound_to(self._dials)
        self._stems, self._works, self._counted = scorer.forest.woods.stems, scorer.meters.works, (-1, -1)
        self._production: dict[str, Json] = {}

    def read(self, controls: Controls) -> dict[str, Json]:
        self._read_dials()
        return {"head": self._read_head(controls), "production": self._produced()}

    def _read_head(self, controls: Controls) -> dict[str, Json]:
        dials = self._dials
        reading: dict[str, Json] = {
            "opening": dials.opening,
            "tilt": dials.tilt,
            "sawing": bool(controls["saw"]),
            "through": dials.through,
            "feed_speed": dials.feed_speed,
            "gathering": bool(controls["gather"]),
            "stems": len(self._head.row.holds),
            "blunt": rounded(self._head.row.bluntness, COARSE),
        }
        if (stem := self._head.stem) is not None:
            sizes = {"diameter": dials.diameter, "fed": dials.fed, "butt": dials.butt, "height": dials.height}
            reading["stem"] = {"species": stem.form.species, **sizes, "mass": round(dials.mass)}
        return reading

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
        forest, found = self._scorer.forest, []
        for tree in (forest.trees[work.tree] for work in self._scorer.works[-_LISTED:]):
            for piece, log in zip(forest.pricing.priced(tree), map(forest.stem, tree.pieces), strict=True):
                if log.is_log and log.row.cut_by == self._head.row.machine:
                    sizes = round(CM_PER_M * log.length), round(MM_PER_M * log.form.taper.diameter(log.row.top))
                    mark = forest.tally.kind_sold_as(piece.product)
                    found.append((log.number, (*sizes, round(log.volume, _LOG_DECIMALS), mark)))
        return [row for _, row in sorted(found, reverse=True)[:_LISTED]]
