"""Bucking a machine's stems again, to see what they could have been worth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from worksite.errors import LONGEST_QUOTE
from worksite.timber.bark import Bark
from worksite.timber.bucking import Bucker, PricedLog
from worksite.timber.prices import SOUND_KNOTS, PriceList, Product, SpeciesGroup, unsupported_rules
from worksite.timber.species import Species
from worksite.timber.stanford.reader import StanfordFile
from worksite.timber.stems import CutStem, latest_records, profile_of

_KEPT_BUCKERS = 256


@dataclass(frozen=True)
class Rebucked:
    key: str
    species: str
    estimated: bool  # Its profile was rebuilt from its logs.
    as_cut: list[PricedLog]
    optimal: list[PricedLog]
    m3sob: float  # of the real logs, from the profile
    m3sub: float


class Rebucking:
    """By the file's own prices, or by another list, under which each real log is sold as whatever pays most."""

    def __init__(self, path: Path, prices: PriceList | None = None) -> None:
        self._file, self._other = StanfordFile(path), prices
        self._buckers: dict[tuple[tuple[Product, ...], Bark], Bucker] = {}
        self._last_used: dict[tuple[str, str], dict[str, None]] = {}  # product keys in order, by machine and group
        self._groups: dict[SpeciesGroup, SpeciesGroup | None] = {}  # the price list's group for each of the file's
        self._products: dict[Product, None] = {}
        self.skipped: list[tuple[str, str]] = []  # the key of a stem, and why
        self.repeats = 0

    def __iter__(self) -> Iterator[Rebucked]:
        """A stem that is in the file twice is taken once."""
        results, self.repeats = latest_records((stem, (stem.key, self._buck(stem))) for stem in self._file.stems())
        self.skipped = [(key, result) for key, result in results if isinstance(result, str)]
        return (result for _, result in results if isinstance(result, Rebucked))

    @property
    def unsupported(self) -> list[str]:
        """Among the rules that applied to the stems so far. Another list's bark functions never do."""
        priced = [group for group in self._groups.values() if group and SOUND_KNOTS in group.unsupported]
        graded = [replace(group, unsupported=(SOUND_KNOTS,)) for group in priced]
        return unsupported_rules([*self._groups, *graded], self._products)

    def _buck(self, stem: CutStem) -> Rebucked | str:
        """Or else why it cannot be."""
        group = self._file.definitions.group_of(stem)
        profile = stem.profile or profile_of(stem, group.species or Species.SPRUCE, group.dbh_height)
        if profile is None:
            cause = "it was processed in a bunch" if stem.is_bunched else "it has no diameters"
            return cause if stem.logs else "it was only felled"
        if not (products := self._products_for(stem, group)):
            return f"the price list has no product for {group.name[:LONGEST_QUOTE]!r}"
        bucker = self._bucker(products, group.bark)
        start_grade = () if group.start_grade is None else ((0, group.start_grade),)
        bucker.lay_out(profile.every_cm(stem.end), stem.dbh, stem.grades or start_grade)
        as_cut = [bucker.price(log.start, log.length, None if self._other else log.product) for log in stem.logs]
        return Rebucked(
            stem.key, group.name, profile.estimated, as_cut, bucker.best(cut=as_cut), *bucker.volumes(0, stem.end)
        )

    def _products_for(self, stem: CutStem, group: SpeciesGroup) -> tuple[Product, ...]:
        if group not in self._groups:
            self._groups[group] = self._group_in(self._other, group) if self._other else group
        if (priced := self._groups[group]) is None:
            return ()
        if self._other:
            return self._other.in_force(priced.key)
        prices, own = self._file.definitions.prices, [log.product for log in stem.logs]
        used = self._last_used.setdefault((stem.machine, group.key), {})
        dates = {product.user_id: product.modified for product in prices.in_force(group.key, stem.harvested)}
        # Versions of one date are told apart by which the machine used last.
        current = [
            k for k in used if (was := prices.products[k]).modified == dates.get(was.user_id) or not stem.harvested
        ]
        for key in own:
            if key in prices.products:
                used.pop(key, None)
                used[key] = None
        products = prices.in_force(group.key, stem.harvested, [*current, *own])
        # A stem's own logs keep their products, even if the list changed while it was in the head.
        return tuple(dict.fromkeys([*products, *(prices.products[key] for key in own if key in prices.products)]))

    def _group_in(self, other: PriceList, group: SpeciesGroup) -> SpeciesGroup | None:
        species = self._file.definitions.prices.species_of(group)
        if (found := other.group_for(species, group.user_id)) is None and species:
            other.require([species])
        return found

    def _bucker(self, products: tuple[Product, ...], bark: Bark) -> Bucker:
        if (products, bark) not in self._buckers:
            if len(self._buckers) >= _KEPT_BUCKERS:
                self._buckers.clear()
            self._buckers[products, bark] = Bucker(products, bark)
            self._products |= dict.fromkeys(products)
        return self._buckers[products, bark]
