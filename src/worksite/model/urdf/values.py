"""The attributes of URDF elements, with errors that give the line."""

import difflib
import math
import re
from collections.abc import Collection

from worksite.errors import LONGEST_LIST
from worksite.files.numbers import readings
from worksite.files.xml import Element
from worksite.geometry.rotations import from_rpy
from worksite.geometry.vectors import IDENTITY, ZERO, Mat3, Vec3, matrix_of
from worksite.model.toml_tables import LARGEST

_LONGEST_NAME = 500
_MOST_WARNINGS = 20_000
_MOST_COMPARISONS = 50_000  # of spellings, which are slow
_LIKE_A_TAG, _LIKE_AN_ATTRIBUTE = 0.8, 0.65  # by difflib's measure
_SINGLE = ("origin", "inertial", "axis", "limit")
_NO_QUATERNION = 1e-9  # its length


class Warnings(list[str]):
    _comparisons = 0

    def add(self, element: Element, text: str) -> None:
        if len(self) < _MOST_WARNINGS:
            self.append(f"{element.place}: {text}")

    def check_spelling(self, element: Element, tags: Collection[str] = (), attributes: Collection[str] = ()) -> None:
        """Other programs add elements of their own, so only near misses and repeats are reported."""
        seen = set()
        for child in element.children:
            if child.tag not in tags and (close := self._closest(child.tag, tags, _LIKE_A_TAG)):
                self.add(child, f"<{child.tag}> is not URDF, and was ignored. Did you mean <{close}>?")
            elif child.tag in _SINGLE and child.tag in seen:
                self.add(child, f"this second <{child.tag}> in one <{element.tag}> was ignored")
            seen.add(child.tag)
        absent = [each for each in attributes if each not in element.attributes]
        for name in element.attributes:
            if name not in attributes and (close := self._closest(name, absent, _LIKE_AN_ATTRIBUTE)):
                self.add(element, f"<{element.tag} {name}> is not URDF, and was ignored. Did you mean {close}?")

    def _closest(self, name: str, names: Collection[str], likeness: float) -> str | None:
        self._comparisons += bool(names)
        if not names or self._comparisons > _MOST_COMPARISONS:
            return None
        return next(iter(difflib.get_close_matches(name[:_LONGEST_NAME], names, 1, likeness)), None)


def text(element: Element, name: str) -> str:
    if not (value := element.attributes.get(name, "").strip()):
        raise element.error(f"<{element.tag}> needs a {name} attribute")
    if len(value) > _LONGEST_NAME:
        raise element.error(f"<{element.tag} {name}> is longer than {_LONGEST_NAME} characters")
    return value


def child(element: Element, tag: str) -> Element:
    if (found := element.first(tag)) is None:
        raise element.error(f"this <{element.tag}> needs a <{tag}>")
    return found


def numbers(element: Element, name: str, counts: Collection[int], largest: float = LARGEST) -> list[float]:
    """Separated by spaces, or else by commas or semicolons. A decimal comma is read where it is unambiguous."""
    given = text(element, name)
    words = [word for word in re.split(r"[,;]?\s+|;", given) if word]
    if len(words) not in counts:
        words = re.split(r"\s*,\s*", given)
    values = [_number(word) for word in words]
    if len(values) not in counts or not all(abs(value) <= largest for value in values):
        wanted = "a number" if max(counts) == 1 else f"{max(counts)} numbers"
        hint = " with a decimal point" if "," in given else ""
        hint += f" of at most {largest:g}" if any(abs(value) > largest for value in values) else ""
        hint += " (only .xacro files have expressions)" if "$" in given else ""
        raise element.error(f"<{element.tag} {name}> must be {wanted}{hint}, not {given!r:.{LONGEST_LIST}}")
    return values


def _number(word: str) -> float:
    try:
        return math.nan if "_" in word else float(word)
    except ValueError:
        return found[0].value if len(found := readings(word)) == 1 else math.nan


def number(element: Element | None, name: str, default: float | None = None, largest: float = LARGEST) -> float:
    if default is not None and (element is None or name not in element.attributes):
        return default
    assert element is not None
    return numbers(element, name, (1,), largest)[0]


def vector(element: Element | None, name: str, default: Vec3 = ZERO) -> Vec3:
    return default if element is None or name not in element.attributes else Vec3(*numbers(element, name, (3,)))


def origin(element: Element, warnings: Warnings) -> tuple[Vec3, Mat3]:
    if (found := element.first("origin")) is None:
        return ZERO, IDENTITY
    warnings.check_spelling(found, attributes=("xyz", "rpy"))
    if "quat_xyzw" not in found.attributes:
        return vector(found, "xyz"), from_rpy(*vector(found, "rpy"))
    from scipy.spatial.transform import Rotation

    if not math.hypot(*(quaternion := numbers(found, "quat_xyzw", (4,)))) > _NO_QUATERNION:
        raise found.error("<origin quat_xyzw> must not be zero")
    return vector(found, "xyz"), matrix_of(Rotation.from_quat(quaternion).as_matrix())
