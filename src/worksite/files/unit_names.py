"""Units as people spell them."""

import re
from collections.abc import Mapping

Units = Mapping[str, float]  # the SI value of each
METRES_PER: Units = {"mm": 0.001, "cm": 0.01, "dm": 0.1, "m": 1.0, "km": 1000.0, "in": 0.0254, "ft": 0.3048}
METRES_PER = {**METRES_PER, "ftus": 1200 / 3937}  # the US survey foot
_SPELLINGS = {
    "m": "meter meters metre metres",
    "dm": "decimeter decimeters decimetre decimetres",
    "cm": "centimeter centimeters centimetre centimetres",
    "mm": "millimeter millimeters millimetre millimetres",
    "km": "kilometer kilometers kilometre kilometres",
    "in": "inch inches in. \" ″ ” '' ′′",
    "ft": "foot feet ft. ' ′ ’",
    "ftus": "usft",
    "deg": "degree degrees grader ° º",
    "gon": "gons grads gradians",
    "rad": "radian radians",
    "s": "sec secs second seconds",
    "ms": "millisecond milliseconds",
    "m/s": "mps m_s",
    "km/h": "kmh kph km_h",
}
UNIT_WORDS = {word: unit for unit, others in _SPELLINGS.items() for word in (unit, *others.split())}
_LONGEST = 64  # characters
_WITH_UNIT = re.compile(r"(.*[0-9])\s?([^0-9\s]+)")
_FEET_AND_INCHES = re.compile(r"([0-9]+) ?(?:['′’]|ft)[ -]?([0-9]+(?:[.,][0-9]+)?) ?(?:[\"″”]|''|in)", re.IGNORECASE)


def split_measure(cell: str) -> tuple[str, str]:
    """A cell's number, and the unit after it. A cell with no unit is returned whole."""
    if len(cell) > _LONGEST or cell[-1:].isdigit():
        return cell, ""
    if both := _FEET_AND_INCHES.fullmatch(cell):
        inches = float(both[2].replace(",", "."))
        return f"{int(both[1]) + inches * METRES_PER['in'] / METRES_PER['ft']:.6f}", "ft"
    parts = _WITH_UNIT.fullmatch(cell)
    return (parts[1], unit) if parts and (unit := UNIT_WORDS.get(parts[2].lower())) else (cell, "")
