"""Every log of a forest, with its product, as arrays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.lengths import LEAST_LOG
from worksite.geometry.vectors import Array
from worksite.timber.prices import Product
from worksite.timber.species import Species

if TYPE_CHECKING:
    from worksite.forest.forest import Forest


class Assortment(NamedTuple):
    """What is kept apart in loads and stacks: one product, or the logs that do not sell."""

    label: str  # such as "Spruce sawlog"
    species: Species | None
    product: Product | None


class Logs(NamedTuple):
    """At one moment, in the order in which they were cut. Places are local."""

    numbers: NDArray[np.intp]  # of their stems
    kinds: NDArray[np.intp]  # indices of their assortments
    volumes: Array  # m³ over bark
    lengths: Array  # m
    radii: Array  # m, as they collide
    masses: Array  # kg
    middles: Array  # (n, 3), m: halfway along
    balances: Array  # m from there along the axis to the centre of mass
    axes: Array  # (n, 3), from butt to top
    speeds: Array  # m/s

    def only(self, which: "NDArray[np.intp] | NDArray[np.bool_]") -> "Logs":
        return Logs._make(column[which] for column in self)

    @property
    def places(self) -> NDArray[np.complex128]:
        return np.asarray(self.middles[:, 0] + 1j * self.middles[:, 1])

    @property
    def headings(self) -> NDArray[np.complex128]:
        """The level part of their axes."""
        return np.asarray(self.axes[:, 0] + 1j * self.axes[:, 1])


class Tally:
    def __init__(self, forest: "Forest") -> None:
        self._forest, present = forest, [kind for kind in Species if kind in forest.stand.species]
        sold = {product.key: (kind, product) for kind in present for product in forest.pricing.buckers[kind].products}
        self._kind_of = {key: index for index, key in enumerate(sold)}
        labelled = (Assortment(_label(kind, product), kind, product) for kind, product in sold.values())
        self.assortments = (*labelled, Assortment("Does not sell", None, None))
        self.forget()

    def forget(self) -> None:
        """Trees may have been cut otherwise than it remembers."""
        self._known: dict[int, tuple[int, float]] = {}  # by stem: its kind and its volume
        self._stems_seen = len(self._forest.trees)
        self._numbers, self._kinds, self._volumes = np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0)

    def logs(self, among: Sequence[int] | None = None) -> Logs:
        """All, or those `among` some stems."""
        self._catch_up()
        numbers, kinds, volumes, stems = self._numbers, self._kinds, self._volumes, self._forest.woods.stems.array
        if among is not None:
            chosen = (numbers[:, None] == np.array(among, np.intp)).any(axis=1)
            numbers, kinds, volumes = numbers[chosen], kinds[chosen], volumes[chosen]
        butts, tops, bodies = (stems[name][numbers] for name in ("butt", "top", "body"))
        rows = self._forest.engine.bodies.array
        axes, lengths = rows["rotation"][bodies, :, 2], tops - butts
        middles = rows["position"][bodies] + axes * ((butts + tops) / 2)[:, None]
        radii, speeds = np.sqrt(volumes / lengths / np.pi), np.linalg.norm(rows["velocity"][bodies], axis=1)
        masses, balances = rows["mass"][bodies], rows["own_centre"][bodies, 2] - (butts + tops) / 2
        return Logs(numbers, kinds, volumes, lengths, radii, masses, middles, balances, axes, speeds)

    def kind_of(self, number: int) -> int:
        """Of a log, by the number of its stem."""
        self._catch_up()
        return self._known[number][0]

    def kind_sold_as(self, product: Product | None) -> int:
        """The index of its assortment."""
        return self._kind_of[product.key] if product else len(self.assortments) - 1

    def _catch_up(self) -> None:
        forest, stems = self._forest, self._forest.woods.stems
        if self._stems_seen == len(stems):
            return
        for tree in map(forest.stem, dict.fromkeys(stems.array["tree"][self._stems_seen :].tolist())):
            for log, piece in zip(map(forest.stem, tree.pieces), forest.pricing.priced(tree), strict=True):
                self._known[log.number] = self.kind_sold_as(piece.product), log.volume
        rows, self._stems_seen = stems.array[len(forest.trees) :], len(stems)
        self._numbers = len(forest.trees) + np.flatnonzero(rows["top"] - rows["butt"] >= LEAST_LOG)
        known = [self._known[number] for number in self._numbers.tolist()]
        self._kinds, self._volumes = np.array([k for k, _ in known], np.intp), np.array([v for _, v in known], float)


def _label(species: Species, product: Product) -> str:
    if species.value in product.name.lower():
        return product.name
    return f"{species.capitalize()} {product.name.lower() if product.name.istitle() else product.name}"
