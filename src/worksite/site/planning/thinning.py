"""Marks a thinning from below."""

import math

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.table import quote
from worksite.forest.centre_line import Branch, branches_of
from worksite.forest.plane import Points, Values
from worksite.site.road_network import on_roads

Mask = NDArray[np.bool_]
SHARES = 5.0, 95.0  # per cent of the basal area: the least and the most
_TOLERANCE = 0.03
_LONGEST_SPURS = 25.0, 50.0  # m, that may be left out: to meet the share, and to come within its tolerance


def read_share(given: str | float) -> float:
    """Of 1, from "30%", 30 or 0.3."""
    words = str(given).strip().replace(",", ".")
    try:
        number = float(words.removesuffix("%"))
    except ValueError:
        number = math.nan
    number *= 100 if number < 1 and not words.endswith("%") else 1
    if not SHARES[0] <= number <= SHARES[1]:
        limits = f"from {SHARES[0]:g}% to {SHARES[1]:g}%"
        raise InputError(f"--thin takes a share of the basal area {limits}, as in 30%, not {quote(str(given))}.")
    return number / 100


def within_share(branches: tuple[Branch, ...], places: Points, dbh: Values, share: float) -> tuple[Branch, ...]:
    """Without its shortest spurs, for as long as the roads alone take more than a share of these trees' basal area."""
    while (taken := float(np.sum(dbh[on_roads(branches, places)] ** 2) / (np.sum(dbh**2) or 1.0))) > share:
        spurs = set(range(1, len(branches))) - {branch.parent for branch in branches}
        lengths = {number: branches[number].route.length - branches[number].begins for number in sorted(spurs)}
        if min(lengths.values(), default=math.inf) > _LONGEST_SPURS[taken > share + _TOLERANCE / 2]:
            break
        shortest = min(lengths, key=lengths.__getitem__)
        branches = branches_of([branch.route for number, branch in enumerate(branches) if number != shortest])
    return branches


def thin_from_below(
    dbh: Values, counted: Mask, on_road: Mask, in_reach: Mask, is_served: Mask, share: float
) -> tuple[Mask, str]:
    """Those on the roads and then the thinnest in reach, up to a share of the counted trees' basal area; and a note.

    Trees are chosen from those that are well `in_reach`, and one `is_served` if the crane reaches it at all.
    """
    areas = np.where(counted, dbh**2, 0.0) / (np.sum(dbh[counted] ** 2) or 1.0)
    cut = on_road & counted
    if (roads := float(areas[cut].sum())) > share + _TOLERANCE:
        raise InputError(
            f"The roads alone take {roads:.0%} of the basal area, which is more than --thin {share:.0%}. "
            "Thin harder, or give a wider --road-spacing."
        )
    others = np.flatnonzero(counted & in_reach & ~cut)
    others = others[np.argsort(dbh[others], kind="stable")]
    cut[others[: int(np.abs(roads + np.cumsum(np.append(0.0, areas[others])) - share).argmin())]] = True
    taken = float(areas[cut].sum())
    note = f"Marked {cut.sum():,} of {counted.sum():,} trees: {taken:.1%} of the basal area, {roads:.1%} on the roads."
    near = counted & is_served
    if (in_reach_share := float(areas[cut].sum() / (areas[near].sum() or 1.0))) > taken + _TOLERANCE:
        note += f" That is {in_reach_share:.0%} of what stands within the crane's reach, so the thinning is uneven."
    return cut, note + " No more can be reached." * (taken < share - _TOLERANCE)
