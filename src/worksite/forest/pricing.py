"""The head's computer: it measures each stem, proposes its cuts, and values the logs."""

import math
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from worksite.errors import InputError
from worksite.forest.lengths import LEAST_DBH
from worksite.forest.prognosis import Prognosis
from worksite.forest.stands.stand import Stand
from worksite.forest.stem import Stem
from worksite.timber.bark import TYPICAL_BARK
from worksite.timber.bucking import Bucker, PricedLog
from worksite.timber.prices import PriceList, Product, SpeciesGroup, unsupported_rules
from worksite.timber.species import Species
from worksite.timber.stems import CutLog, CutStem, Grades, Profile
from worksite.units import CM_PER_M, MM_PER_M

_STEP = 10  # cm between measurements
_THINNEST, _HELD = 0.02, 0.7  # m: the rollers hold no thinner stem, and need this much of it behind the saw
_LEAST_WASTE = 10  # cm
_HOPE = 1.5  # times the length expected above the last measurement
_STILL_THICK = 0.07  # m: a thinner top holds no log


def check_prices(prices: PriceList, stand: Stand) -> None:
    """Refuse a list by which no log would be cut."""
    present = [species for species in Species if species in stand.species]
    prices.require(present)
    groups = filter(None, map(prices.group_for, present))
    if present and not any(product.proposals for group in groups for product in prices.in_force(group.key)):
        raise InputError(
            f"{prices.name} has no product for {' or '.join(present)}, so no logs would be cut from this stand."
        )


def price_notes(prices: PriceList, stand: Stand) -> list[str]:
    """What a list will not do for a stand."""
    groups = {species: prices.group_for(species) for species in Species if species in stand.species}
    known = [group for group in groups.values() if group]
    products = [product for group in known for product in prices.in_force(group.key)]
    lacking = [species for species, group in groups.items() if group is None]
    unpriced = [f"{prices.name} has no product for {species}, so no logs are proposed in it." for species in lacking]
    return [*prices.notes, *unsupported_rules(known, products), *unpriced]


class Pricing:
    """Positions are in cm from the stump cut. As in a real head, they are the sum of the measured lengths.

    It plans by what has been measured and a prognosis of the rest. The optimum that judges it knows the whole stem.
    """

    def __init__(self, prices: PriceList, stand: Stand) -> None:
        check_prices(prices, stand)
        self.prices, self._stand = prices, stand
        self.groups: dict[Species, SpeciesGroup] = {}
        self.buckers: dict[Species, Bucker] = {}
        self._grades: dict[Species, int] = {}
        for species in Species:
            unpriced = SpeciesGroup("", species.capitalize(), species.value, TYPICAL_BARK[species])
            self.groups[species] = group = prices.group_for(species) or unpriced
            self.buckers[species] = Bucker(prices.in_force(group.key) if group.key else (), group.bark)
            self._grades[species] = prices.usual_grade(group)
        self._laid_out: tuple[float, ...] | None = None  # the tree, its pieces, its top, and its prognosis
        self._plans: dict[int | None, list[PricedLog]] = {}
        self._lengths: list[float] | None = None

    def forget(self) -> None:
        """Trees may have been cut otherwise than it remembers."""
        self._laid_out = None

    def lengths(self, tree: Stem) -> list[float]:
        """m: the proposal for the next cut, and then the other lengths that would sell.

        Where it expects no log but there may be one, it proposes the shortest, so that the stem is fed on and measured.
        """
        bucker = self._lay_out(tree, _known_to(tree))
        if self._lengths is None:
            if plan := self.plan(tree):
                first = plan[0].length
                others = [log.length for log in bucker.choices(plan[0].start) if log.length != first]
                self._lengths = [cm / CM_PER_M for cm in (first, *sorted(others, key=lambda cm: cm < first))]
            else:
                bucker = self._lay_out(tree, _known_to(tree), _HOPE)
                hoped = bucker.choices(sum(_measured_lengths(tree))) if tree.form.dbh >= LEAST_DBH else []
                self._lay_out(tree, _known_to(tree))
                self._lengths = sorted(log.length / CM_PER_M for log in hoped)[:1]
        return self._lengths

    def plan(self, tree: Stem, first: int | None = None) -> list[PricedLog]:
        """The pieces that are still to be cut, waste too. `first` is the driver's own length for the next, in cm."""
        bucker = self._lay_out(tree, _known_to(tree))
        if first not in self._plans:
            at = sum(_measured_lengths(tree))
            pieces = [] if first is None else [bucker.price(at, first)]
            at += first or 0
            while tree.form.dbh >= LEAST_DBH and (logs := bucker.best(at, thrifty=True)):
                if logs[0].start > at:
                    logs = [PricedLog(None, at, max(logs[0].start - at, _LEAST_WASTE), 0.0)]
                for log in logs:
                    if log.start == at:
                        pieces.append(log)
                        at += log.length
            self._plans[first] = pieces
        return self._plans[first]

    def priced(self, tree: Stem) -> list[PricedLog]:
        """The pieces that have been cut."""
        bucker, lengths = self._lay_out(tree), _measured_lengths(tree)
        return [bucker.price(sum(lengths[:k]), length) for k, length in enumerate(lengths)]

    def last_product(self, tree: Stem, cuts: Sequence[float]) -> Product | None:
        """What the last piece would be, if an uncut tree were parted at these heights, from its stump's up."""
        lengths = [math.floor(CM_PER_M * length) for length in np.diff(tree.form.measured(cuts)).tolist()]
        return self._lay_out(tree).price(sum(lengths[:-1]), lengths[-1]).product

    def values(self, tree: Stem) -> tuple[list[PricedLog], float]:
        """Those, and the most that the whole stem could have given."""
        pieces = self.priced(tree)
        return pieces, sum(log.value for log in self._lay_out(tree).best(cut=pieces))

    def record(self, tree: Stem, own: Sequence[bool]) -> CutStem:
        """The stem as a production file has it. Its group is its species. `own` picks among its pieces."""
        bucker, logs, guess = self._lay_out(tree), [], "Estimated" if tree.row.bunch else ""
        for piece, (lower, upper) in compress(zip(self.priced(tree), pairwise(tree.cuts), strict=True), own):
            end, solid = piece.start + piece.length, tree.form.taper.volume(lower, upper)
            over, under = bucker.volumes(piece.start, piece.length)
            volumes = {f"m3sob{guess}": solid, f"m3sub{guess}": solid * under / over if over else 0.0}
            places = {"Butt": piece.start, "Mid": (piece.start + end) // 2}
            places["Top"] = max(end - (piece.product.top_position if piece.product else 0), piece.start)
            diameters = {
                f"{name} {bark}": float(diameter)
                for name, at in places.items()
                for bark, diameter in zip(("ob", "ub"), bucker.diameters(at), strict=True)
            }
            logs.append(
                CutLog(piece.product.key if piece.product else "", piece.start, piece.length, volumes, diameters)
            )
        key, dbh, species = str(self._stand.row[tree.tree]), round(MM_PER_M * tree.form.dbh), tree.form.species
        grades, profile = self._grades_of(tree), self._profile(tree)
        kind, bunch = ("MultiTreeProcessing", str(tree.row.bunch)) if tree.row.bunch else ("SingleTreeProcessing", "")
        return CutStem("", "", key, species, kind, None, dbh, grades, tuple(logs), {}, profile, None, bunch=bunch)

    def _grades_of(self, tree: Stem) -> Grades:
        measured = self._stand.measured[tree.tree] if self._stand.measured else None
        return (measured and measured.grades) or ((0, self._grades[tree.form.species]),)

    def _sound_to(self, tree: Stem) -> float:
        """m. A real head that dropped a stem while it was still thick had come to a break, a fork or rot.

        A measured profile runs on past the last cut by what that head held. An estimated one ends at the cut.
        """
        measured = self._stand.measured[tree.tree] if self._stand.measured else None
        if not measured or measured.diameters[-1] <= _STILL_THICK:
            return math.inf
        last, before = measured.heights[-1], measured.heights[-2]
        return float(last - _HELD if last - before < 2 * _STEP / CM_PER_M else last + _STEP / CM_PER_M)

    def _profile(self, tree: Stem, known_to: float = math.inf, stretch: float = 1.0) -> Profile:
        taper = tree.form.taper if known_to >= tree.row.top else Prognosis(tree.form, known_to, stretch)
        usable = min(min(taper.height_at(_THINNEST), tree.row.top) - _HELD, self._sound_to(tree)) - tree.stump_height
        positions = np.arange(0.0, max(CM_PER_M * usable, sum(_measured_lengths(tree)) + _STEP, 2 * _STEP), _STEP)
        return Profile(positions, np.round(MM_PER_M * taper.diameters(tree.stump_height + positions / CM_PER_M)))

    def _lay_out(self, tree: Stem, known_to: float = math.inf, stretch: float = 1.0) -> Bucker:
        bucker = self.buckers[tree.form.species]
        if self._laid_out != (state := (tree.tree, tree.row.pieces, tree.row.top, known_to, stretch)):
            self._laid_out, self._plans, self._lengths = state, {}, None
            bucker.lay_out(
                self._profile(tree, known_to, stretch).every_cm(),
                round(MM_PER_M * tree.form.dbh),
                self._grades_of(tree),
            )
        return bucker


def _measured_lengths(tree: Stem) -> list[int]:
    lengths = zip(tree.bunch_lengths, np.diff(tree.form.measured(tree.cuts)).tolist(), strict=True)
    return [max(math.floor(CM_PER_M * (shared or own)), 1) for shared, own in lengths]


def _known_to(tree: Stem) -> float:
    """m: how far up it has been measured. It plans again for each metre more."""
    return float(max(math.floor(tree.row.knifed_to), tree.butt))
