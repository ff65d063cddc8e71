"""A price list: what each log is worth, and which logs may be cut. Diameters are in mm and lengths in cm."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum

from worksite.errors import LONGEST_QUOTE
from worksite.timber.bark import Bark
from worksite.timber.species import Species
from worksite.timber.species_names import species_named

MAX_DIAMETER = 5000  # mm
MAX_LENGTH = 15_000  # cm, of a log or a stem
MAX_CLASSES = 200  # of diameter or length, in one product
MAX_PRODUCTS = 5000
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
    grades: frozenset[int] | None = None  # None permits all
    grade_tolerance: tuple[int, int] = (0, 0)  # at the butt and the top
    place: Place = Place.ANYWHERE
    user_id: str = ""  # the same in all its versions
    modified: datetime | None = None
    stem_type: str = ""
    unsupported: tuple[str, ...] = ()  # its rules that are not applied

    @property
    def proposals(self) -> list[int]:
        """The lengths at which the head would stop."""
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

    @property
    def species(self) -> Species | None:
        return species_named(self.name) or species_named(self.user_id)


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

    def group_for(self, species: Species | None, user_id: str = "") -> SpeciesGroup | None:
        """The group with that identity, or else the first of that species, in its last version that has products."""
        priced = {product.group for product in self.products.values()}
        groups = [group for group in self.groups.values() if group.key in priced]
        like = [group for group in groups if user_id and group.user_id == user_id]
        like = like or [group for group in groups if species is not None and group.species is species]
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
