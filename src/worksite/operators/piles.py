"""Where each log is dropped: every product of a stem has a pile of its own, so that a forwarder can load it unmixed."""

import numpy as np

from worksite.forest.lengths import LEAST_DBH
from worksite.forest.plane import direction_of, distance_to_segment, flat
from worksite.forest.stem import Stem
from worksite.machines.vehicle import Vehicle

_ROW = (0.0, 0.7, -0.7, 0.35, -0.35)  # log widths to the side, for each log in turn: a row, and then its hollows
_WIDEST_STEP = 0.35  # m, so that the pile keeps to the room that was planned for it
_GAP = 0.8  # m between two piles
_PLACES = (0, 1, -1, 2)  # of the piles, in widths towards the roomier side. Any further product shares the last.
_BUTT_SWING = 5.0  # m
_ROOM = 2.5  # m to a stem or to the machine's side, beyond which more is no better


class Piles:
    """Of one stem, side by side across it."""

    def __init__(self, machine: Vehicle, tree: Stem, middle: complex) -> None:
        self._machine, self._tree = machine, tree
        self._step = min(tree.form.dbh, _WIDEST_STEP)
        self.width = 2 * self._step + _GAP  # m from one pile's middle to the next
        self._side = max((1j, -1j), key=lambda side: self._room(middle + side * self._along * self.width))

    @property
    def _along(self) -> complex:
        return direction_of(flat(self._tree.axis))

    def _room(self, place: complex) -> float:
        machine, forest, butt = self._machine, self._machine.forest, place - self._along * _BUTT_SWING
        near = forest.standing_near(place.real, place.imag, _BUTT_SWING + _ROOM)
        stems = distance_to_segment(forest.places[near[forest.stand.dbh[near] >= LEAST_DBH]], place, butt)
        frames = np.array([flat(machine.pillar.position), flat(machine.front.position)])
        to_machine = distance_to_segment(frames, place, butt).min() - machine.dimensions.half_track
        return float(min(stems.min(initial=_ROOM), to_machine))

    def next_place(self) -> complex:
        """Of the next log, from the first pile's middle. Logs dropped on one line would balance on each other."""
        pricing = self._machine.forest.pricing
        pieces = [*pricing.priced(self._tree), *pricing.plan(self._tree)[:1]]
        products = [piece.product.key for piece in pieces if piece.product] or [""]
        pile = _PLACES[min(list(dict.fromkeys(products)).index(products[-1]), len(_PLACES) - 1)]
        in_row = _ROW[products[:-1].count(products[-1]) % len(_ROW)]
        return self._side * self._along * (pile * self.width + in_row * self._step)
