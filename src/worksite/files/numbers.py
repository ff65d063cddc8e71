"""Numbers as people write them: decimal commas, grouped thousands and many words for "none"."""

import math
import re
import unicodedata
from typing import NamedTuple

_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "null", "<null>", "none", "nil", "nd", "n.d."}
    | {"-", "--", "---", "–", "—", ".", "..", "?", "\\n", "missing", "unknown", "#nv", "k.a.", "#saknas!", "#puuttuu!"}
)
_LONGEST = 64  # characters
_PLAIN = re.compile(r"[+-]?(?:[0-9]+([.,])?[0-9]*|([.,])[0-9]+)(?:[eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([., '])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)([.,])[0-9]*)?")
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


class Reading(NamedTuple):
    """One way to read a number."""

    value: float
    decimal_mark: str  # "" if it has none
    group_mark: str  # "" if it has none


def written(value: object) -> str:
    """A workbook's or layer's value as a table's cell. A number is written so that it has one reading."""
    if not isinstance(value, float):
        return "" if value is None else unicodedata.normalize("NFC", str(value).strip())
    if math.isnan(value):
        return ""
    text = repr(value).removesuffix(".0")
    return text + "0" * (len(readings(text)) > 1)


def plain(label: str) -> str | float:
    """For comparing labels: in any case, and with 7 the same as 7.0."""
    return found[0].value if len(found := readings(label)) == 1 else label.casefold()


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING


def readings(text: str) -> list[Reading]:
    """Every finite number that `text` can mean: none for a word, and two for the likes of 1,234."""
    if len(text) > _LONGEST:
        return []
    if not text.isascii():
        text = text.translate(_LOOKALIKES).translate(_FULL_WIDTH)
    found = []
    if plain := _PLAIN.fullmatch(text):
        found.append(Reading(float(text.replace(",", ".")), plain[1] or plain[2] or "", ""))
    if grouped := _GROUPED.fullmatch(text):
        found.append(Reading(float(text.replace(grouped[1], "").replace(",", ".")), grouped[2] or "", grouped[1]))
    return [reading for reading in found if math.isfinite(reading.value)]
