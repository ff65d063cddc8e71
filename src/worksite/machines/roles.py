"""Checks that the joints which a machine file names for a part can do that part's work."""

import math
from collections.abc import Iterable, Mapping

from worksite.errors import InputError
from worksite.geometry.shapes import Cylinder, Sphere
from worksite.geometry.vectors import Vec3, dot
from worksite.model.links import Link
from worksite.model.machine import Machine
from worksite.model.parts import flattened
from worksite.model.tables import PRISMATIC, REVOLUTE
from worksite.model.toml_tables import choices

_ALIGNED = 0.95  # cosine


class Roles:
    def __init__(self, machine: Machine, places: Mapping[str, str]) -> None:
        """`places` gives the name in the file of each part's table."""
        self.source, self._places = machine.source, places
        self.links = {link.name: link for link in machine.links}
        self._by_joint = {link.joint.name: link for link in machine.moving_links}
        self._claimed: set[str] = set()

    def link_of(self, joint: str) -> Link:
        return self._by_joint[joint]

    def is_below(self, link: Link, joint: str) -> bool:
        """Whether a joint moves a link."""
        while link.joint.name != joint and link.parent is not None:
            link = self.links[link.parent]
        return link.joint.name == joint

    def radius_of(self, joint: str) -> float:
        """Of a wheel or a roller."""
        shapes = [part.shape for part in flattened(self.link_of(joint).parts)]
        return max((shape.radius for shape in shapes if isinstance(shape, Cylinder | Sphere)), default=0.0)

    def fault(self, key: str, cause: str) -> InputError:
        """`key` is a part, or such as "crane.slew"."""
        part, dot, field = key.partition(".")
        return InputError(f"{self.source}: {self._places[part]}{dot}{field}: {cause}")

    def claim(self, key: str, name: str | None, *needs: str, axis: Vec3 | None = None) -> None:
        """A joint has one role. It `needs` any of: prismatic, kinematic, mimic, limits, speed and round."""
        if name is None:
            return
        if name not in self._by_joint:
            raise self.fault(key, f"no moving joint is named {name!r}. {choices(name, self._by_joint)}")
        if name in self._claimed:
            raise self.fault(key, f"the parts' tables name joint {name!r} more than once")
        self._claimed.add(name)
        joint, kind = self._by_joint[name].joint, PRISMATIC if "prismatic" in needs else REVOLUTE
        faults = {
            f"be {'prismatic' if kind == PRISMATIC else 'revolute'}": joint.kind != kind,
            "be kinematic" if "kinematic" in needs else "not be kinematic": joint.kinematic != ("kinematic" in needs),
            "have an effort above 0": not (joint.kinematic or "mimic" in needs or 0 < joint.effort < math.inf),
            "have limits that differ": "limits" in needs and not 0 < joint.upper - joint.lower < math.inf,
            "have a speed": "speed" in needs and joint.speed == math.inf,
            "turn a cylinder or a sphere": "round" in needs and self.radius_of(name) == 0,
            f"turn about {[round(k) for k in axis or ()]} of its parent": axis is not None
            and dot(joint.rotation @ joint.axis, axis) < _ALIGNED,
        }
        for rule, broken in faults.items():
            if broken:
                raise self.fault(key, f"joint {name!r} must {rule}")

    def require_carried(self, part: str, pairs: Iterable[tuple[str, str]]) -> None:
        for above, below in pairs:
            if not self.is_below(self.link_of(below), above):
                raise self.fault(part, f"joint {below!r} must be carried by joint {above!r}")
