"""The other machines, as the forwarder's operator minds them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, flat
from worksite.machines.vehicle import Vehicle
from worksite.operators.crew import Crew
from worksite.site.seat import BareSeat
from worksite.site.site import BareSite


class Company(Crew):
    def __init__(self, site: BareSite[Any], seat: BareSeat) -> None:
        super().__init__(site, seat)
        self._tallest = float(site.forest.stand.height.max())

    def fellers(self) -> list[Vehicle]:
        """The harvesters whose operators have not finished, and those that someone is driving."""
        seats = [seat for seat in self.others if not seat.machine.spec.is_forwarder]
        return [seat.machine for seat in seats if (not seat.driver.ended if seat.driver else self._is_at_work(seat))]

    def is_anyone_busy(self) -> bool:
        return any(seat.driver and not seat.driver.ended for seat in self.others)

    def danger_zones(self) -> list[tuple[complex, float]]:
        """Round each harvester at work: as far as a tree that it fells could reach."""
        return [(flat(each.pillar.position), each.dimensions.full_reach + self._tallest) for each in self.fellers()]

    def is_safe(self, places: Points, beyond: float = 0.0) -> NDArray[np.bool_]:
        is_safe = np.ones(len(places), bool)
        for place, radius in self.danger_zones():
            is_safe &= np.abs(places - place) > radius + beyond
        return is_safe

    def is_in_danger(self) -> bool:
        return not self.is_safe(np.array([flat(self._seat.machine.pillar.position)]))[0]

    def products_taken(self) -> list[int]:
        """The assortments that other forwarders' operators are loading."""
        products = (getattr(seat.driver, "product", None) for seat in self.others)
        return [product for product in products if product is not None]
