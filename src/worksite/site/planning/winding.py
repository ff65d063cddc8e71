"""Lets a thinning's strips wind a little, round the thickest trees."""

from typing import NamedTuple

import numpy as np

from worksite.forest.plane import Points, Values
from worksite.site.road_network import CLEARED

_SWAY = 1.0  # m to each side of a strip's line, at most
_GRAIN = 0.1  # m. From one point to the next, the sideways step changes by this much at most.
_OFFSETS = _GRAIN * np.arange(-round(_SWAY / _GRAIN), round(_SWAY / _GRAIN) + 1)
_DRIFTS = np.arange(-2, 3)  # grains from one point to the next
_SPARE = 0.1  # m
_TURNING, _LOST = 0.08, 100.0  # average trees, that a change of drift is as bad as, and a tree put out of reach


class Winding(NamedTuple):
    trees: Points  # that would stay but for a road
    basal_areas: Values  # relative to their mean

    def of(self, strip: Points, served: Points, reach: float) -> Points:
        """The line near a straight one that takes the least basal area, and keeps some trees within a reach."""
        if len(strip) < len(_DRIFTS):
            return strip
        step = complex(strip[1] - strip[0])
        costs = np.zeros((len(strip), len(_OFFSETS)))

        def beside(places: Points, aside: float) -> tuple[np.ndarray, np.ndarray, Values]:
            at = (places - strip[0]) / step
            stations, across = np.rint(at.real).astype(np.intp), at.imag * abs(step)
            own = (stations >= 0) & (stations < len(strip)) & (np.abs(across) <= aside)
            return own, stations[own], np.abs(across[own, None] - _OFFSETS)

        own, stations, apart = beside(self.trees, CLEARED + _SWAY + _SPARE)
        np.add.at(costs, stations, self.basal_areas[own, None] * (apart < CLEARED + _SPARE))
        _, stations, apart = beside(served, reach)
        np.add.at(costs, stations, _LOST * (apart > np.maximum(reach - _SPARE, apart[:, len(_OFFSETS) // 2, None])))
        return np.asarray(strip + 1j * step / abs(step) * _OFFSETS[_cheapest(costs)])


def _cheapest(costs: Values) -> list[int]:
    """An offset for each station, from the middle one, by dynamic programming over offsets and drifts."""
    offsets, drifts = np.indices((len(_OFFSETS), len(_DRIFTS)))
    turns = np.array([0, -1, 1])[:, None, None]
    rows, columns = offsets - _DRIFTS[drifts], drifts + turns
    is_possible = (rows >= 0) & (rows < len(_OFFSETS)) & (columns >= 0) & (columns < len(_DRIFTS))
    before = np.where(is_possible, rows * len(_DRIFTS) + columns, 0).reshape(len(turns), -1)
    turning = np.where(is_possible, _TURNING * np.abs(turns), np.inf).reshape(before.shape)
    states, choices = np.arange(offsets.size), []
    totals = np.where(states == offsets.size // 2, 0.0, np.inf)
    for here in costs[1:]:
        options = totals[before] + turning
        choices.append(before[options.argmin(axis=0), states])
        totals = options.min(axis=0) + np.repeat(here, len(_DRIFTS))
    way = [int(totals.argmin())]
    for choice in reversed(choices):
        way.append(int(choice[way[-1]]))
    return [state // len(_DRIFTS) for state in reversed(way)]
