"""Stems as a harvester measures them. Diameters are in mm, and positions in cm from the stump cut."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from worksite.timber.height_curve import TYPICAL_CURVES
from worksite.timber.species import Species
from worksite.timber.taper import BREAST_HEIGHT, Taper
from worksite.units import CM_PER_M, MM_PER_M

STUMP = 0.2  # m from the ground to the cut, which no file records
Grades = tuple[tuple[int, int], ...]  # where each starts, and its number
_SWELL = np.array([0.0, 20.0, 45.0, 75.0])  # cm: where an estimated profile follows the species' butt swell
_TRIAL_RISES = np.geomspace(0.3, 40.0, 64)  # m from the last measurement to the tip
_TAPER_ERROR = 8.0  # mm by which a real stem departs from its species' taper
_CORRELATED = 2.0  # m of stem along which that departure is much the same
_HEIGHT_SPREAD = 0.15  # standard deviation of the logarithm of height, among trees of one dbh
T = TypeVar("T")


@dataclass(frozen=True)
class Profile:
    positions: NDArray[np.float64]  # rising
    diameters: NDArray[np.float64]  # over bark
    estimated: bool = False

    def every_cm(self, at_least: int = 0) -> NDArray[np.float64]:
        """To its end, or to `at_least` with its last diameter."""
        count = max(int(self.positions[-1]), at_least) + 1
        return np.interp(np.arange(count, dtype=np.float64), self.positions, self.diameters)


@dataclass(frozen=True, slots=True)
class CutLog:
    product: str  # its key
    start: int
    length: int
    volumes: dict[str, float]  # m³, by StanForD's category
    diameters: dict[str, float]  # likewise, such as "Top ob"


@dataclass(frozen=True, slots=True)
class CutStem:
    machine: str
    site: str  # the ObjectKey
    key: str
    group: str  # the key of its species group
    category: str  # such as SingleTreeProcessing
    harvested: datetime | None
    dbh: float
    grades: Grades
    logs: tuple[CutLog, ...]
    volumes: dict[str, float]  # estimates for a stem that was only felled
    profile: Profile | None
    position: tuple[float, float] | None  # degrees east and north, of the crane's tip at the felling
    machine_position: tuple[float, float] | None = None  # likewise
    altitude: float = 0.0  # m
    bunch: str = ""  # the key of the stems that were in the head with it

    @property
    def end(self) -> int:
        return self.logs[-1].start + self.logs[-1].length if self.logs else 0

    @property
    def volume(self) -> float:
        """m³ of its logs over bark, measured or estimated."""
        return sum(log.volumes.get("m3sob", log.volumes.get("m3sobEstimated", 0.0)) for log in self.logs)

    @property
    def is_bunched(self) -> bool:
        """Its logs were measured together with those of other stems."""
        return self.category.startswith("MultiTree")


def profile_of(stem: CutStem, species: Species, dbh_height: int) -> Profile | None:
    """The measured one, or else one through the dbh and the logs' diameters. None if there is nothing to go by."""
    if stem.profile is not None or stem.is_bunched or not stem.logs:
        return stem.profile
    known = {float(dbh_height): stem.dbh} if stem.dbh > 0 and dbh_height < stem.end else {}
    for log in stem.logs:
        for name, share in (("Butt ob", 0.0), ("Mid ob", 0.5), ("Top ob", 1.0)):
            if log.diameters.get(name, 0.0) > 0:
                known.setdefault(log.start + share * log.length, log.diameters[name])
    if not known:
        return None
    lowest, dbh = min(known), stem.dbh or max(known.values())
    taper = Taper(species, dbh / MM_PER_M, fitted_height(species, dbh / MM_PER_M, _through(known)))
    swell = _SWELL[lowest > _SWELL]
    shape = taper.diameters(STUMP + swell / CM_PER_M) / taper.diameter(STUMP + lowest / CM_PER_M)
    return _through(known | dict(zip(swell.tolist(), (known[lowest] * shape).tolist(), strict=True)))


def _through(known: dict[float, float]) -> Profile:
    positions = sorted(known)
    return Profile(np.array(positions), np.array([known[at] for at in positions]), estimated=True)


def fitted_height(species: Species, dbh: float, profile: Profile, usual: float | None = None) -> float:
    """m: the likeliest height of a stem with this dbh in m, given a profile and the `usual` height for that dbh.

    A butt log says little of the top, so there the usual height prevails. A long profile outweighs it.
    """
    heights = STUMP + profile.positions / CM_PER_M
    trials = max(float(heights[-1]), BREAST_HEIGHT) + _TRIAL_RISES
    misfits = np.array(
        [np.mean((MM_PER_M * Taper(species, dbh, top).diameters(heights) - profile.diameters) ** 2) for top in trials]
    )
    misfits = misfits / (_TAPER_ERROR**2 + misfits.min())  # A stem that no taper fits says less.
    independent = min(len(heights), 1 + np.ptp(heights) / _CORRELATED)
    usual = usual or BREAST_HEIGHT + float(TYPICAL_CURVES[species].rise(dbh))
    return float(trials[np.argmin(independent * misfits + (np.log(trials / usual) / _HEIGHT_SPREAD) ** 2)])


def latest_records(records: Iterable[tuple[CutStem, T]]) -> tuple[list[T], int]:
    """What goes with one record of each stem, in their order, and how many records were repeats.

    A stem is known by its machine, object and key. The record with more logs counts, and otherwise the later one.
    """
    latest: dict[tuple[str, str, str], tuple[int, T]] = {}
    count = 0
    for stem, item in records:
        count += 1
        earlier = latest.get(identity := (stem.machine, stem.site, stem.key))
        if earlier is None or len(stem.logs) >= earlier[0]:
            latest[identity] = len(stem.logs), item
    return [item for _, item in latest.values()], count - len(latest)


def repeats_note(repeats: int) -> list[str]:
    return [f"Merged {repeats:,} repeated records of stems."] * (repeats > 0)
