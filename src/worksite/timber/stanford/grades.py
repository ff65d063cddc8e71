"""A stem's grades, with the ways in which machines misplace them undone."""

import re
from collections.abc import Mapping, Sequence

from worksite.timber.prices import Product
from worksite.timber.stanford.elements import Element, children, value
from worksite.timber.stems import CutLog, Grades
from worksite.units import CM_PER_DM

_WRITES_DM = re.compile(r"timbermatic ?h\W*0?1\.", re.IGNORECASE)  # a control system and its version
_NEAR_A_CUT = 10  # cm


def read_grades(body: Element | None, logs: Sequence[CutLog], products: Mapping[str, Product], program: str) -> Grades:
    """Of two that start at one place, the later in the file holds, unless the log there was sold as the earlier."""
    cuts = [log.start + log.length for log in logs]
    values = (each for grade in children(body, "StemGrade") for each in children(grade, "GradeValue"))
    written = sorted(
        ((round(value(each, "gradeStartPosition")), round(value(each))) for each in values), key=lambda grade: grade[0]
    )
    if written and cuts and _WRITES_DM.search(program) and CM_PER_DM * written[-1][0] <= 2 * cuts[-1]:
        written = [(CM_PER_DM * at, grade) for at, grade in written]  # unless that puts one far past the tree's top
    sold = {log.start: products[log.product].grades or () for log in logs if log.product in products}
    grades: dict[int, int] = {}
    for at, grade in written:
        permitted = sold.get(start := _at_cut(at, cuts), ())
        if grade in permitted or grades.get(start) not in permitted:
            grades[start] = grade
    return tuple(grades.items())


def _at_cut(at: int, cuts: Sequence[int]) -> int:
    """A driver changes the grade at a cut, but it is noted where the head stood, or is rounded down to a dm.

    Left there, it would spoil a log that was sold.
    """
    nearest = min((0, *cuts), key=lambda cut: abs(cut - at)) if cuts else at
    return nearest if abs(nearest - at) <= _NEAR_A_CUT else at
