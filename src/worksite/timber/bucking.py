"""Optimal bucking. Real logs and proposed ones are valued by the same function."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.kernel import Entry, Table
from worksite.timber.bark import Bark
from worksite.timber.prices import Cutting, Product
from worksite.timber.stems import Grades
from worksite.timber.valuing import NO_CLASS, REFUSED, WASTE, Bench, Rules, find_best, log_value, measure

KERNELS: tuple[Entry[Any, Any], ...] = (measure, find_best, log_value)


class PricedLog(NamedTuple):
    product: Product | None  # None for one that no product takes
    start: int  # cm from the stump cut
    length: int  # cm
    value: float


class Bucker:
    """Values and bucks one stem at a time, for some products of its species."""

    def __init__(self, products: Sequence[Product], bark: Bark) -> None:
        self.products, self.bark = tuple(products), bark
        self._bench = Bench()
        self._rules = [self._bench.products.add() for _ in self.products]  # These keep their own tables alive.
        for product, rules in zip(self.products, self._rules, strict=True):
            _tabulate(product, rules)

    def lay_out(self, over: NDArray[np.float64], dbh: float, grades: Grades = ()) -> None:
        """Take a stem, by its diameters over bark in mm at every cm from the stump cut."""
        bench = self._bench
        bench.stations.resize(len(over))
        stations = bench.stations.array
        stations["over"], stations["under"] = over, self.bark.under(over, dbh)
        bench.grade_starts.fill([start for start, _ in grades])
        bench.grade_numbers.fill([number for _, number in grades])
        measure(bench)

    def best(self, start: int = 0, *, thrifty: bool = False, cut: Sequence[PricedLog] = ()) -> list[PricedLog]:
        """The most valuable logs from `start` on. Gaps are waste, which if `thrifty` is cut only where no log fits.

        The logs that were really `cut` compete with those that the head proposes, so the best is never below them.
        """
        bench, logs, start = self._bench, [], max(start, 0)
        stations = bench.stations.array
        stations["cut_product"] = WASTE
        for log in cut:
            if log.product is not None:
                stations["cut_product"][log.start], stations["cut_length"][log.start] = (
                    self.products.index(log.product),
                    log.length,
                )
        if start < len(bench.stations):
            find_best(bench, start, thrifty)
        begins = np.flatnonzero(stations["product"] != WASTE)
        while (place := int(begins.searchsorted(start))) < len(begins):
            start = int(begins[place])
            product, length = int(stations["product"][start]), int(stations["length"][start])
            value = log_value(bench, product, start, length, True)
            logs.append(PricedLog(self.products[product], start, length, value))
            start += length
        return logs

    def choices(self, start: int) -> list[PricedLog]:
        """Every length that the head could stop at for the next log, shortest first, each as its best product."""
        lengths = sorted({length for product in self.products for length in product.proposals})
        return [log for length in lengths if (log := self.price(start, length)).product is not None]

    def price(self, start: int, length: int, key: str | None = None) -> PricedLog:
        """A log that a driver has cut, as the product with this key, or else as the one that pays most."""
        best = PricedLog(None, start, length, 0.0)
        for index, product in enumerate(self.products):
            if (key == product.key or (key is None and not product.is_switched_off)) and start >= 0 and length > 0:
                value = log_value(self._bench, index, start, length, True)
                if value != REFUSED and (best.product is None or value > best.value):
                    best = PricedLog(product, start, length, value)
        return best

    def volumes(self, start: int, length: int) -> tuple[float, float]:
        """m³ over and under bark."""
        stations = self._bench.stations
        butt, top = stations[start], stations[start + length]
        return top.solid_over - butt.solid_over, top.solid_under - butt.solid_under

    def diameters(self, at: int) -> tuple[int, int]:
        """mm over and under bark."""
        station = self._bench.stations[at]
        return station.whole_over, station.whole_under


def _table(kind: type, values: Sequence[float]) -> Table[Any]:
    return Table.of(kind, np.array(values))


def _classes(limits: Sequence[int], largest: int, nearest: bool) -> Table[int]:
    """The class of every whole number up to `largest`. A value on a limit is in the class that starts there."""
    edges = np.array(limits, dtype=np.float64)
    if nearest:
        edges[1:] = (edges[1:] + edges[:-1]) / 2
    return Table.of(int, np.searchsorted(edges, np.arange(largest + 1), "right") + NO_CLASS)


def _tabulate(product: Product, rules: Rules) -> None:
    # A cutting window that opens below a class takes the class's edge with it.
    edges = [length + min(product.margins.get(length, 0) + product.window[0], 0) for length in product.lengths]
    rules.length_class = _classes(sorted(edges), product.max_length, product.nearest_length)
    rules.diameter_class = _classes(product.diameters, product.max_diameter, product.nearest_diameter)
    rules.lengths = _table(int, product.lengths)
    rules.proposals = _table(int, product.proposals)
    absent = (0.0, Cutting.FORBIDDEN)
    cells = [product.cells.get((row, column), absent) for row in product.diameters for column in product.lengths]
    rules.prices = _table(float, [price for price, _ in cells])
    rules.cutting = _table(int, [cutting for _, cutting in cells])
    rules.grades = _table(int, sorted(product.grades or ()))
    free = [diameter for (diameter, _), (price, cutting) in product.cells.items() if price and cutting is Cutting.FREE]
    has_free_top = product.free_top and free and not product.is_switched_off
    rules.free_top = max(min(free), product.min_top, 1) if has_free_top else 0
    rules.butt_tolerance, rules.top_tolerance = product.grade_tolerance
    rules.set(**{name: getattr(product, name) for name in Rules.FIELDS if name in _COPIED})


_COPIED = {
    *("classed_by_mid", "classed_under_bark", "min_top", "max_butt", "top_position", "place"),
    *("volume_diameter", "volume_length", "volume_top_position", "volume_in_whole_cm", "volume_under_bark"),
}
