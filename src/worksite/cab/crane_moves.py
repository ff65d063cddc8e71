"""The one function of the crane that best brings its tool towards a place."""

import cmath

from worksite.forest.plane import flat
from worksite.machines.vehicle import Vehicle

_LOYALTY = 2.5  # times as far that another function must have to go, before the one in use is left


def next_move(machine: Vehicle, place: complex, rise: float, last: str) -> tuple[str, float]:
    """Its step, and the m that it has to go. `rise` is how much higher the tool should be."""
    base = flat(machine.pillar.position)
    arm, wanted = flat(machine.tool_body.position) - base, place - base
    aside, out = cmath.phase(wanted / arm) * abs(arm), abs(wanted) - abs(arm)
    moves = {
        "slew_left": aside,
        "slew_right": -aside,
        "reach": out,
        "pull_in": -out,
        "raise": rise,
        "lower": -rise,
    }
    step = max(moves, key=lambda step: moves[step] * (_LOYALTY if step == last else 1.0))
    return step, moves[step]
