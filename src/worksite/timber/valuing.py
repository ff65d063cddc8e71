"""The kernels that value one log, and that find the best logs of a stem. Diameters are in mm and lengths in cm."""

import math

from worksite.kernel import Row, Table, entry, inner
from worksite.timber.prices import Cutting, Place, VolumeDiameter, VolumeLength
from worksite.units import CM_PER_DM, MM_PER_CM

NO_CLASS = WASTE = -1
REFUSED = -1.0  # the value of a log that a product does not take
BUTT_ZONE = 50  # A log that starts below this is the butt log, so that sawing off a disc changes nothing.
_SOLID, _TOP, _MID = map(int, (VolumeDiameter.SOLID, VolumeDiameter.TOP, VolumeDiameter.MID))
_CLASS, _WHOLE_DM, _MID_DM = map(int, (VolumeLength.CLASS, VolumeLength.WHOLE_DM, VolumeLength.MID_DM))
_BUTT_ONLY, _NOT_BUTT = int(Place.BUTT_ONLY), int(Place.NOT_BUTT)
_MANUAL_ONLY = int(Cutting.MANUAL_ONLY)
_NORWEGIAN_TAPER = 0.1  # mm for each cm of length
_CYLINDER = math.pi / 4 * 1e-8  # m³ for each mm² of squared diameter and cm of length
_TIE = 1e-9  # of value, within which a log now is better than waste first


class Rules(Row):
    """A product, as tables to look up."""

    diameter_class: Table[int]  # for each mm up to the largest
    length_class: Table[int]  # for each cm up to the longest
    lengths: Table[int]  # lower limits of the classes
    proposals: Table[int]  # rising
    prices: Table[float]  # a row of length classes for each diameter class
    cutting: Table[int]
    grades: Table[int]  # those permitted; empty for all
    classed_by_mid: bool
    classed_under_bark: bool
    min_top: int
    max_butt: int
    top_position: int
    volume_diameter: int
    volume_length: int
    volume_top_position: int
    volume_in_whole_cm: bool
    volume_under_bark: bool
    butt_tolerance: int
    top_tolerance: int
    place: int
    free_top: int  # the least top diameter, which a top log of any length may reach; 0 if it may not
    free_top_end: int  # where such a log ends, in the stem on the bench


class Station(Row):
    """One cm of the stem."""

    over: float  # diameter
    under: float
    whole_over: int  # to the nearest mm, as a head measures
    whole_under: int
    solid_over: float  # m³ below here
    solid_under: float
    cut_product: int  # of the real log that starts here, or WASTE
    cut_length: int
    best: float  # the most that the stem is worth from here on,
    product: int  # with a first log of this product, or WASTE,
    length: int  # and of this length


class Bench(Row):
    """A stem laid out to be valued."""

    stations: Table[Station]
    grade_starts: Table[int]
    grade_numbers: Table[int]
    products: Table[Rules]


@inner
def _measured(bench: Bench, at: int, under_bark: bool) -> int:
    station = bench.stations[at]
    return station.whole_under if under_bark else station.whole_over


@inner
def _grades_allow(bench: Bench, rules: Rules, start: int, end: int) -> bool:
    count = len(bench.grade_starts) if len(rules.grades) > 0 else 0
    for index in range(count):
        ends_before = index + 1 < count and bench.grade_starts[index + 1] <= start + rules.butt_tolerance
        if not ends_before and bench.grade_starts[index] < end - rules.top_tolerance:
            permitted = False
            for place in range(len(rules.grades)):
                permitted = permitted or rules.grades[place] == bench.grade_numbers[index]
            if not permitted:
                return False
    return True


@inner
def _price_volume(bench: Bench, rules: Rules, start: int, length: int, length_class: int) -> float:
    paid = length
    if rules.volume_length == _CLASS:
        paid = rules.lengths[length_class]
    elif rules.volume_length == _WHOLE_DM:
        paid = length // CM_PER_DM * CM_PER_DM
    elif rules.volume_length == _MID_DM:
        paid = length // CM_PER_DM * CM_PER_DM + CM_PER_DM // 2
    if rules.volume_diameter == _SOLID:
        butt, top = bench.stations[start], bench.stations[min(start + paid, len(bench.stations) - 1)]
        return top.solid_under - butt.solid_under if rules.volume_under_bark else top.solid_over - butt.solid_over
    at = min(paid // 2, length) if rules.volume_diameter == _MID else max(length - rules.volume_top_position, 0)
    diameter = _measured(bench, start + at, rules.volume_under_bark)
    whole_cm = diameter // MM_PER_CM * MM_PER_CM
    if rules.volume_diameter in (_TOP, _MID):
        return _CYLINDER * paid * (whole_cm if rules.volume_in_whole_cm else diameter) ** 2
    # The Norwegian mid diameter: from the middle of the top's cm, by a fixed taper.
    paid = paid // CM_PER_DM * CM_PER_DM
    return _CYLINDER * paid * (whole_cm + MM_PER_CM / 2 + _NORWEGIAN_TAPER * paid / 2) ** 2


@inner
def _value(bench: Bench, rules: Rules, start: int, length: int, by_hand: bool) -> float:
    end = start + length
    if length >= len(rules.length_class) or end >= len(bench.stations):
        return REFUSED
    top = _measured(bench, max(end - rules.top_position, start), rules.classed_under_bark)
    classed = _measured(bench, start + length // 2, rules.classed_under_bark) if rules.classed_by_mid else top
    if top < rules.min_top or classed >= len(rules.diameter_class):
        return REFUSED
    row, column = rules.diameter_class[classed], rules.length_class[length]
    if row == NO_CLASS or column == NO_CLASS:
        return REFUSED
    cell = row * len(rules.lengths) + column
    if rules.cutting[cell] > (_MANUAL_ONLY if by_hand else 0):
        return REFUSED
    if _measured(bench, start, rules.classed_under_bark) > rules.max_butt:
        return REFUSED
    if rules.place == (_NOT_BUTT if start < BUTT_ZONE else _BUTT_ONLY) or not _grades_allow(bench, rules, start, end):
        return REFUSED
    return rules.prices[cell] * _price_volume(bench, rules, start, length, column)


@entry
def log_value(bench: Bench, product: int, start: int, length: int, by_hand: bool) -> float:
    """What a product pays for a log, or REFUSED."""
    return _value(bench, bench.products[product], start, length, by_hand)


@entry
def measure(bench: Bench) -> None:
    """From the diameters, fill in their whole mm and the volumes."""
    over = under = 0.0
    for at in range(len(bench.stations)):
        here, before = bench.stations[at], bench.stations[max(at - 1, 0)]
        if at > 0:
            over += _CYLINDER * (here.over**2 + before.over**2) / 2
            under += _CYLINDER * (here.under**2 + before.under**2) / 2
        here.solid_over, here.solid_under = over, under
        here.whole_over, here.whole_under = int(here.over + 0.5), int(here.under + 0.5)


@inner
def _free_top_end(bench: Bench, rules: Rules) -> int:
    """The last cm at which a log can end and keep the product's least top diameter. 0 if it has no free top log."""
    if rules.free_top > 0:
        for end in range(len(bench.stations) - 1, 0, -1):
            if _measured(bench, max(end - rules.top_position, 0), rules.classed_under_bark) >= rules.free_top:
                return end
    return 0


@inner
def _consider(bench: Bench, product: int, start: int, length: int, by_hand: bool) -> None:
    """Make this log the first from `start`, if it and the best after it are worth the most so far."""
    here, value = bench.stations[start], _value(bench, bench.products[product], start, length, by_hand)
    if value > 0.0 and value + bench.stations[start + length].best > here.best:
        here.best, here.product, here.length = value + bench.stations[start + length].best, product, length


@entry
def find_best(bench: Bench, first: int, thrifty: bool) -> None:
    """Work down from the top: the best from each cm is waste, or a log and the best from where that ends.

    A log has a proposed length, is a top log of free length, or is one that was really cut.
    If `thrifty`, waste is cut only where no log can start.
    """
    stations, last = bench.stations, len(bench.stations) - 1
    stations[last].best, stations[last].product = 0.0, WASTE
    for product in range(len(bench.products)):
        bench.products[product].free_top_end = _free_top_end(bench, bench.products[product])
    for start in range(last - 1, first - 1, -1):
        here = stations[start]
        here.best, here.product, here.length = 0.0, WASTE, 1
        for product in range(len(bench.products)):
            rules = bench.products[product]
            for place in range(len(rules.proposals)):
                if start + rules.proposals[place] > last:
                    break
                _consider(bench, product, start, rules.proposals[place], False)
            if rules.free_top_end > start:
                _consider(bench, product, start, rules.free_top_end - start, False)
        if here.cut_product != WASTE:
            _consider(bench, here.cut_product, start, here.cut_length, True)
        if here.product == WASTE or (not thrifty and stations[start + 1].best > here.best + _TIE):
            here.best, here.product, here.length = stations[start + 1].best, WASTE, 1
