"""A URDF <joint>, as one joint of the model, or three for a planar one."""

import math
from dataclasses import replace

from worksite.files.xml import Element
from worksite.geometry import checks
from worksite.geometry.vectors import IDENTITY, X_AXIS, Y_AXIS, ZERO, across, clamp, cross, norm
from worksite.model.links import Joint, Mimic
from worksite.model.tables import FIXED, FREE, PRISMATIC, REVOLUTE
from worksite.model.toml_tables import choices
from worksite.model.urdf.values import Warnings, number, origin, text, vector

_KINDS = {
    "revolute": REVOLUTE,
    "continuous": REVOLUTE,
    "prismatic": PRISMATIC,
    "fixed": FIXED,
    "floating": FREE,
    "planar": REVOLUTE,
}
_ALONG_X = 0.9  # cosine, above which a plane's first slide is taken from y
_TAGS = ("parent", "child", "origin", "axis", "limit", "dynamics", "mimic")
_ATTRIBUTES = {
    "axis": ("xyz",),
    "limit": ("lower", "upper", "effort", "velocity"),
    "dynamics": ("damping", "friction"),
    "mimic": ("joint", "multiplier", "offset"),
}


def read_joint(element: Element, warnings: Warnings) -> list[Joint]:
    name, kind = text(element, "name"), text(element, "type").lower()
    if kind not in _KINDS:
        raise element.error(f"joint {name!r} has the unknown type {kind!r}. {choices(kind, _KINDS)}")
    warnings.check_spelling(element, _TAGS)
    for each in element.children:
        warnings.check_spelling(each, attributes=_ATTRIBUTES.get(each.tag, ()))
    joint = Joint(name, _KINDS[kind], *origin(element, warnings))
    if not joint.has_coordinate:
        return [joint]
    if (axis := vector(element.first("axis"), "xyz", X_AXIS)) == ZERO:
        raise (element.first("axis") or element).error(f"the axis of joint {name!r} must not be zero")
    limit, dynamics = element.first("limit"), element.first("dynamics")
    joint = replace(
        joint,
        axis=checks.direction("axis", axis),
        effort=_bound(limit, "effort"),
        speed=_bound(limit, "velocity"),
        damping=_resistance(dynamics, "damping", name, warnings),
        friction=_resistance(dynamics, "friction", name, warnings),
    )
    if kind == "planar":
        return _planar(joint)
    if kind != "continuous":
        joint = _limited(joint, limit or element, warnings)
    if (mimic := element.first("mimic")) is not None:
        follows = Mimic(text(mimic, "joint"), number(mimic, "multiplier", 1.0), number(mimic, "offset", 0.0))
        joint = replace(joint, mimic=follows)
    return [joint]


def _bound(limit: Element | None, name: str) -> float:
    """Exporters write 0 or −1 where nobody gave a value."""
    value = number(limit, name, 0.0, math.inf)
    return value if value > 0 else math.inf


def _resistance(dynamics: Element | None, name: str, joint: str, warnings: Warnings) -> float:
    if (value := number(dynamics, name, 0.0)) < 0 and dynamics is not None:
        warnings.add(dynamics, f"joint {joint!r} has the negative {name} {value:g}, so it was given none")
    return max(value, 0.0)


def _limited(joint: Joint, limit: Element, warnings: Warnings) -> Joint:
    lower, upper = number(limit, "lower", 0.0, math.inf), number(limit, "upper", 0.0, math.inf)
    if lower > upper or (lower == upper and lower in (0, math.inf, -math.inf)):
        found = f"the limits {lower:g} to {upper:g}" if limit.tag == "limit" else "no <limit>"
        warnings.add(limit, f"joint {joint.name!r} has {found}, so it was left unlimited")
        return joint
    return replace(joint, lower=lower, upper=upper, start=clamp(0.0, lower, upper))


def _planar(joint: Joint) -> list[Joint]:
    """Two slides across the axis, and a turn about it."""
    first = across(X_AXIS if abs(joint.axis.x) < _ALONG_X else Y_AXIS, joint.axis)
    first *= 1 / norm(first)
    inner = replace(joint, position=ZERO, rotation=IDENTITY)
    return [
        replace(joint, name=f"{joint.name}_x", kind=PRISMATIC, axis=first),
        replace(inner, name=f"{joint.name}_y", kind=PRISMATIC, axis=cross(joint.axis, first)),
        replace(inner, name=f"{joint.name}_angle"),
    ]
