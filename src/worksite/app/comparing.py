"""Harvests the stems of a real machine's production file, and sets the two machines' times and volumes side by side."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from worksite.app.harvest import HarvestJob
from worksite.app.harvest_inputs import HarvestInputs
from worksite.errors import InputError, SimulationError
from worksite.forest.lengths import LEAST_DBH
from worksite.operators.skill import SkillSource
from worksite.timber.pace import Cycle, Stamp, cycles_of, median_seconds, stamp_of
from worksite.timber.stanford.reader import StanfordFile
from worksite.timber.stems import latest_records
from worksite.units import CM_PER_M

SIZES = (0.0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6, math.inf)  # m³: the ends of the classes of stem
_CUT_SHORT = ("stuck", "tipped", "bogged")  # endings before which the work was sound


@dataclass(frozen=True)
class Comparison:
    """Cycles are named by their trees' numbers, and all have the real stems' volumes."""

    real: list[Cycle]
    simulated: list[Cycle]
    real_m3: float
    simulated_m3: float
    stems: int  # that both sums are over
    notes: tuple[str, ...]
    ended: str = "finished"

    def by_size(self) -> list[tuple[float, float, list[Cycle], list[Cycle]]]:
        """The classes that have any stem: their ends, and their real and simulated cycles."""
        classes = (
            (
                low,
                high,
                [k for k in self.real if low <= k.volume < high],
                [k for k in self.simulated if low <= k.volume < high],
            )
            for low, high in pairwise(SIZES)
        )
        return [each for each in classes if each[2] or each[3]]

    @property
    def medians(self) -> tuple[float | None, float | None]:
        return median_seconds(self.real), median_seconds(self.simulated)


class RealHarvest:
    def __init__(
        self,
        path: Path,
        terrain: Path | None = None,
        plot: str | None = None,
        species: Mapping[str, str] | None = None,
        seed: int = 0,
        trees: int | None = None,
        machine: Path | None = None,
    ) -> None:
        records = ((stem, stem) for stem in StanfordFile(path).stems(profiles=False))
        self._stems = dict(enumerate(latest_records(records)[0], 1))
        if not self._stems:
            raise InputError(f"{path} has no stems to compare with.")
        inputs = HarvestInputs(path, terrain, machine, path, plot=plot, species=species, seed=seed, trees=trees)
        self.work = inputs.load()
        stand = self.work.origin.tract.stand
        self._rows, self._undergrowth = set(stand.row.tolist()), set(stand.row[~stand.is_timber].tolist())
        stamps = (stamp for row, stem in self._stems.items() for stamp in stamp_of(stem, row))
        self.cycles = [cycle for cycle in cycles_of(stamps) if cycle.name in self._rows]

    @property
    def notes(self) -> tuple[str, ...]:
        return *self.work.origin.tract.notes, *self.work.notes

    def compare(
        self,
        skill: SkillSource | None = None,
        watch: Callable[[HarvestJob], Callable[[int, float, str], None]] = lambda job: lambda *progress: None,
    ) -> Comparison:
        """Volumes are of the stems that the real machine cut logs from: all, or in a part run those felled."""
        job = HarvestJob(self.work, skill=skill)
        result = job.run(watch(job))
        ending = f"The simulated harvest ended as {result.ended}, after {len(result.felled)} trees."
        is_cut_short = result.ended in _CUT_SHORT and bool(result.felled)
        if result.ended != "finished" and not is_cut_short:
            raise SimulationError(ending)
        machine, rows = result.machines[0], set(result.felled) if self.work.trees or is_cut_short else self._rows
        left = [f"Tree {tree.tree} was left: {tree.reason}." for tree in result.skipped]
        stems = {int(stem.key): stem for stem in machine.stems}
        stamps = [
            Stamp("", machine.felled_at[k.key], self._stems[row].volume, row, k.bunch) for row, k in stems.items()
        ]
        processed = {row for row in rows if self._stems[row].logs}
        shortfalls = {
            f"are under {CM_PER_M * LEAST_DBH:g} cm, which the simulated machine leaves": processed & self._undergrowth,
            "were felled, and gave the simulated machine no log": {
                row for row in processed & stems.keys() if not stems[row].logs
            },
        }
        return Comparison(
            [cycle for cycle in self.cycles if cycle.name in rows],
            cycles_of(stamps),
            self._volume(processed),
            math.fsum(stem.volume for row, stem in stems.items() if row in processed),
            len(processed),
            (
                *([f"{ending} Only those are compared."] if is_cut_short else left),
                *(
                    f"{len(own):,} of the stems, with {self._volume(own):.3f} m3 of the real logs, {cause}."
                    for cause, own in shortfalls.items()
                    if own
                ),
            ),
            result.ended,
        )

    def _volume(self, rows: set[int]) -> float:
        return math.fsum(self._stems[row].volume for row in rows)
