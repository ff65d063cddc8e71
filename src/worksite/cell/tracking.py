"""Follows a path of the tool with the joints."""

import math

from worksite.kernel import LANES, Table, entry, inner
from worksite.model.arm import Arm, count_rotation, fill_columns
from worksite.model.reaching import GOAL, REACHED, descend, invert_gram, read_goal

_MAX_JUMP = 0.3  # rad or m in one tick, which can only be a change of branch


@inner
def _dexterity(arm: Arm) -> float:
    """Nearly the Jacobian's least singular value, over the arm's length."""
    fill_columns(arm)
    invert_gram(arm, 0.0)
    trace = 0.0
    for k in range(LANES):
        trace += arm.inverse[k][k]
    return 1.0 / (math.sqrt(trace) * arm.length)


@inner
def _reaches(arm: Arm, path: Table[float], last: int) -> bool:
    """From the row that starts at `last`: within the limits if it can, and else past them."""
    width = len(arm.coordinates)
    for attempt in range(2):
        for index in range(width):
            arm.coordinates[index].q = path[last + index]
        close = descend(arm, attempt == 0) < REACHED
        for index in range(width):
            close &= abs(arm.coordinates[index].q - path[last + index]) < _MAX_JUMP
        if close:
            return True
    return False


@entry
def track(arm: Arm, goals: Table[float], path: Table[float], dexterities: Table[float]) -> int:
    """Fill `path` from its first row on, with a row for each goal. Returns how many it reached."""
    width = len(arm.coordinates)
    count_rotation(arm, True)
    for row in range(len(dexterities)):
        read_goal(arm, goals, GOAL * row)
        if not _reaches(arm, path, row * width):
            return row
        for index in range(width):
            path[(row + 1) * width + index] = arm.coordinates[index].q
        dexterities[row] = _dexterity(arm)
    return len(dexterities)
