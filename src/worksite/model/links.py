"""The description of one link and of its joint to its parent."""

import math
from dataclasses import dataclass, field

from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import IDENTITY, Z_AXIS, ZERO, Mat3, Vec3
from worksite.model.parts import Part
from worksite.model.tables import FIXED, PRISMATIC, REVOLUTE

RIGID_DRIVE = 1e9  # N/m or N·m/rad


@dataclass(frozen=True)
class Joint:
    """Units are radians and N·m, or metres and N."""

    name: str = ""
    kind: int = FIXED
    position: Vec3 = ZERO  # of the link's frame at q = 0, in its parent's
    rotation: Mat3 = IDENTITY
    axis: Vec3 = Z_AXIS  # in the link's frame
    lower: float = -math.inf
    upper: float = math.inf
    start: float = 0.0
    effort: float = math.inf  # the drive's limit; 0 for a joint that has none
    speed: float = math.inf
    stiffness: float = RIGID_DRIVE
    damping: float = 0.0
    friction: float = 0.0  # resists whenever the drive is not holding the joint
    kinematic: bool = False

    @property
    def has_coordinate(self) -> bool:
        return self.kind in (REVOLUTE, PRISMATIC)


@dataclass(frozen=True)
class Link:
    name: str
    parent: str | None = None
    joint: Joint = field(default_factory=Joint)
    parts: tuple[Part, ...] = ()
    mass: MassProperties = field(default_factory=MassProperties)
