"""A price list: what each log is worth, and which logs may be cut. Diameters are in mm and lengths in cm."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum

from worksite.errors import LONGEST_QUOTE, InputError
from worksite.files.numbers import plain
from worksite.files.table import quote, quoted
from worksite.timber.bark import Bark
from worksite.timber.species import Species
from worksite.timber.species_codes import mapping_advice
from worksite.timber.species_names import species_in_products, species_named

MAX_DIAMETER = 5000  # mm
MAX_LENGTH = 15_000  # cm, of a log or a stem
MAX_CLASSES = 200  # of diameter or length, in one product
MAX_PRODUCTS = 5000
_MOST_NAMED = 6  # groups or products in one message
SOUND_KNOTS = "the sound-knot function, so only the grades in the file count"
_STEM_TYPES = "stem types, which the driver chooses, so the products of every type compete"


class Cutting(IntEnum):
    """Who may cut the logs of a cell."""

    FREE = 0
    MANUAL_ONLY = 1
    FORBIDDEN = 2


class VolumeDiameter(IntEnum):
    SOLID = 0
    TOP = 1
    MID = 2
    NORWEGIAN_MID = 3


class VolumeLength(IntEnum):
    PHYSICAL = 0
    CLASS = 1
    WHOLE_DM = 2
    MID_DM = 3


class Place(IntEnum):
    """Where in the stem a product may be cut."""

    ANYWHERE = 0
    BUTT_ONLY = 1
    NOT_BUTT = 2


@dataclass(frozen=True, eq=False)
class Product:
    key: str
    name: str
    group: str  # the key of its species group
    diameters: tuple[int, ...]  # lower limits of the classes, rising
    lengths: tuple[int, ...]
    cells: Mapping[tuple[int, int], tuple[float, Cutting]]  # by those limits: price for a m³. Others are forbidden.
    max_diameter: int
    max_length: int
    margins: Mapping[int, int] = field(default_factory=dict)  # by length class
    window: tuple[int, int] = (0, 0)  # the cutting window, from a class and its margin
    nearest_diameter: bool = False  # A log is in the nearest class, rather than the one below.
    nearest_length: bool = False
    classed_by_mid: bool = False
    classed_under_bark: bool = False
    min_top: int = 0
    max_butt: int = MAX_DIAMETER
    top_position: int = 0  # below the top, where the top diameter is read
    volume_diameter: VolumeDiameter = VolumeDiameter.SOLID
    volume_length: VolumeLength = VolumeLength.PHYSICAL
    volume_top_position: int = 0
    volume_in_whole_cm: bool = False  # of diameter
    volume_under_bark: bool = False
    grades: frozenset[int] | None = None  # None permits all. A product that permits none is switched off.
    grade_tolerance: tuple[int, int] = (0, 0)  # at the butt and the top
    place: Place = Place.ANYWHERE
    free_top: bool = False  # The top log may have any length, so as to reach the least top diameter.
    labels: str = ""  # its other names, which may tell its species
    user_id: str = ""  # the same in all its versions
    modified: datetime | None = None
    stem_type: str = ""
    unsupported: tuple[str, ...] = ()  # its rules that are not applied

    @property
    def is_switched_off(self) -> bool:
        return self.grades is not None and not self.grades

    @property
    def proposals(self) -> list[int]:
        """The lengths at which the head would stop."""
        if self.is_switched_off:
            return []
        lengths = (length + self.margins.get(length, 0) + self.window[0] for length in self.lengths)
        return sorted({length for length in lengths if 0 < length <= self.max_length})


@dataclass(frozen=True)
class SpeciesGroup:
    key: str
    name: str
    user_id: str = ""
    bark: Bark = field(default_factory=Bark)
    dbh_height: int = 110  # from the stump cut
    start_grade: int | None = None
    unsupported: tuple[str, ...] = ()
    given_species: Species | None = None  # by the user, for a group whose names tell none

    @property
    def species(self) -> Species | None:
        return species_named(self.name) or species_named(self.user_id) or self.given_species


@dataclass(eq=False)
class PriceList:
    name: str
    groups: dict[str, SpeciesGroup] = field(default_factory=dict)  # by key
    products: dict[str, Product] = field(default_factory=dict)  # by key, in every version
    notes: list[str] = field(default_factory=list)

    def in_force(self, group: str, when: datetime | None = None, used: Iterable[str] = ()) -> tuple[Product, ...]:
        """One version of each of a group's products: the newest by `when`, or else the oldest.

        `used` are the keys of products that the machine had in use, which is better evidence than their dates.
        """
        chosen: dict[str, Product] = {}
        for product in self.products.values():
            if product.group == group:
                name = product.user_id or product.key
                if name not in chosen or _standing(product, when) >= _standing(chosen[name], when):
                    chosen[name] = product
        for key in used:
            if (known := self.products.get(key)) and known.group == group:
                chosen[known.user_id or known.key] = known
        return tuple(chosen.values())

    def species_of(self, group: SpeciesGroup) -> Species | None:
        """By its own names, or else by its products'."""
        names = (f"{each.name} {each.labels}" for each in self.products.values() if each.group == group.key)
        return group.species or species_in_products(names)

    def name_groups(self, given: Mapping[str | float, Species]) -> None:
        """Take what the user says that the groups' codes mean."""
        for key, group in self.groups.items():
            if species := given.get(plain(group.user_id)) or given.get(plain(group.name)):
                self.groups[key] = replace(group, given_species=species)

    def require(self, species: Collection[Species]) -> None:
        """Refuse to leave one unpriced if a group of unknown species may be for it, and the user has named none."""
        lacking = [each for each in species if self.group_for(each) is None]
        unknown = [group for group in self._priced_groups() if self.species_of(group) is None]
        if lacking and unknown and not any(group.given_species for group in self.groups.values()):
            products = {
                group.user_id or group.name: [each.name for each in self.in_force(group.key)] for group in unknown
            }
            held = "; ".join(
                f"{quote(code)} has {quoted(names, _MOST_NAMED)}"
                for code, names in list(products.items())[:_MOST_NAMED]
            )
            raise InputError(
                f"{self.name} prices no {' or '.join(lacking)}, and does not say which species some of its groups are: "
                f"{held}. {mapping_advice(products)}"
            )

    def _priced_groups(self) -> list[SpeciesGroup]:
        priced = {product.group for product in self.products.values()}
        return [group for group in self.groups.values() if group.key in priced]

    def group_for(self, species: Species | None, user_id: str = "") -> SpeciesGroup | None:
        """The group with that identity, or else the first of that species, in its last version that has products."""
        groups = self._priced_groups()
        like = [group for group in groups if user_id and group.user_id == user_id]
        like = like or [group for group in groups if species is not None and group.species is species]
        like = like or [group for group in groups if species is not None and self.species_of(group) is species]
        return [group for group in like if group.name == like[0].name][-1] if like else None

    def usual_grade(self, group: SpeciesGroup) -> int:
        """Of a stem that nobody has graded: the group's start grade, or else the one that most products permit."""
        if group.start_grade is not None:
            return group.start_grade
        counts = Counter(grade for product in self.in_force(group.key) for grade in sorted(product.grades or ()))
        return counts.most_common(1)[0][0] if counts else 1


def _standing(product: Product, when: datetime | None) -> tuple[bool, float]:
    if product.modified is None:
        return True, float("-inf")
    is_due = when is None or product.modified <= when
    return is_due, product.modified.timestamp() * (1 if is_due else -1)


def unsupported_rules(groups: Iterable[SpeciesGroup], products: Collection[Product]) -> list[str]:
    """A sentence for each rule that is not applied, naming what has it."""
    holders: dict[str, dict[str, None]] = {}
    found = [(each.unsupported, each.name) for each in groups] + [(each.unsupported, each.name) for each in products]
    types = Counter(group for group, _ in {(each.group, each.stem_type) for each in products if each.stem_type})
    found += [((_STEM_TYPES,), each.name) for each in products if each.stem_type and types[each.group] > 1]
    for rules, name in found:
        for rule in rules:
            holders.setdefault(rule, {})[repr(name[:LONGEST_QUOTE])] = None
    return [f"Not supported: {rule}. It is set for {', '.join(names)}." for rule, names in holders.items()]
