"""The description of one link and of its joint to its parent."""

import math
from dataclasses import dataclass, field

from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import IDENTITY, Z_AXIS, ZERO, Mat3, Vec3
from worksite.model.parts import Part
from worksite.model.tables import FIXED, PRISMATIC, REVOLUTE

RIGID_DRIVE = 1e9  # N/m or N·m/rad
RIGID_LOOP = 1e10  # N/m, and N·m/rad across a hinge


@dataclass(frozen=True)
class Mimic:
    """The joint stands at `multiplier` times another's position, plus `offset`. That other mimics none itself."""

    joint: str
    multiplier: float = 1.0
    offset: float = 0.0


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
    mimic: Mimic | None = None

    @property
    def has_coordinate(self) -> bool:
        return self.kind in (REVOLUTE, PRISMATIC)


@dataclass(frozen=True)
class Link:
    name: str
    parent: str | None = None
    joint: Joint = field(default_factory=Joint)
    parts: tuple[Part, ...] = ()  # what collides
    mass: MassProperties = field(default_factory=MassProperties)
    visuals: tuple[Part, ...] | None = None  # what is seen, where that differs

    @property
    def looks(self) -> tuple[Part, ...]:
        return self.parts if self.visuals is None else self.visuals


@dataclass(frozen=True)
class Loop:
    """A joint that closes a loop, by pinning a point of one link to a point of another."""

    name: str
    link_a: str
    link_b: str
    anchor_a: Vec3  # m, each in its link's frame
    anchor_b: Vec3
    axis_a: Vec3 = ZERO  # a hinge's unit axis in each link's frame; zero for a ball joint
    axis_b: Vec3 = ZERO
    stiffness: float = RIGID_LOOP
