"""The trees that a machine cannot take, whoever drives, and the record of a tree that was not taken."""

import math
from dataclasses import dataclass

from worksite.forest.stem import Stem
from worksite.machines.vehicle import Vehicle
from worksite.operators.statics import liftable_reach
from worksite.units import KILO, MM_PER_M

NEAREST_LIFT = 4.0  # m
_CUT_HEIGHT = 0.3  # m, at which a tree must fit the head


@dataclass(frozen=True)
class Skipped:
    tree: int  # data row of the stand file, from 1
    reason: str
    beyond_limits: bool  # the machine's stated limits rule it out, whoever drives
    was_felled: bool = False  # It jammed, and part of it was left on the ground.


def beyond_limits(tree: Stem, machine: Vehicle) -> str | None:
    diameter, widest = tree.form.taper.diameter(_CUT_HEIGHT), machine.head.figures.max_diameter
    if diameter > widest:
        thick = math.ceil(MM_PER_M * diameter)
        return f"{thick} mm thick at {_CUT_HEIGHT} m, and the head fells {MM_PER_M * widest:.0f} mm"
    if liftable_reach(machine.dimensions, tree.form.mass) < NEAREST_LIFT:
        return f"at {tree.form.mass:.0f} kg, too heavy for the crane's {machine.dimensions.lift_moment / KILO:.0f} kNm"
    return None
