"""What counts as timber, whatever the price list. The physics depends on these, and never on prices."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from worksite.forest.form import TreeForm

LEAST_DBH = 0.08  # m: thinner trees are undergrowth
LEAST_LOG = 0.5  # m: a shorter offcut is slash
ROOT_COLLAR = 0.02  # m, at which an uprooted tree parts from what stays in the ground
LEAST_SNAG = 1.0  # m of stump, which no wheel climbs, and which catches between wheels or bolsters
OVERRUN = 0.008  # m by which a log may measure over its length; never under
_LEAST_REST, _LEAST_TOP = 3.1, 0.05  # m long and m thick


def is_worth_keeping(form: "TreeForm", butt: float, top: float) -> bool:
    """Whether what is left of a tree, between two heights, is more than a top."""
    return form.dbh >= LEAST_DBH and top - butt >= _LEAST_REST and form.taper.diameter(butt + _LEAST_REST) >= _LEAST_TOP
