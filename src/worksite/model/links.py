"""The description of one link and of its joint to its parent."""

import math
from dataclasses import dataclass, field, replace

from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import IDENTITY, X_AXIS, Y_AXIS, Z_AXIS, ZERO, Mat3, Vec3
from worksite.model.parts import Part
from worksite.model.tables import BALL, BALL_AXIS, FIXED, FREE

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
    armature: float = 0.0  # a geared motor's inertia, as the joint feels it
    spring: float = 0.0  # the stiffness of a passive spring,
    rest: float = 0.0  # which is slack at this position
    swing: float = math.inf  # of a ball joint: the greatest angle by which it turns, about any axis

    @property
    def has_coordinate(self) -> bool:
        return self.kind not in (FIXED, FREE)


@dataclass(frozen=True)
class Link:
    name: str
    parent: str | None = None
    joint: Joint = field(default_factory=Joint)
    parts: tuple[Part, ...] = ()  # what collides
    mass: MassProperties = field(default_factory=MassProperties)
    visuals: tuple[Part, ...] | None = None  # what is seen, where that differs
    is_virtual: bool = False  # It has no mass, and only lies between two joints of one body. Users do not see it.

    @property
    def looks(self) -> tuple[Part, ...]:
        return self.parts if self.visuals is None else self.visuals


def ball_links(link: Link) -> list[Link]:
    """The three links that stand for one with a ball joint. Their joints are its own, with _x, _y and _z."""
    joint, centred = link.joint, replace(link.joint, position=ZERO, rotation=IDENTITY)
    about_x = replace(joint, name=f"{joint.name}_x", kind=BALL_AXIS, axis=X_AXIS)
    about_y = replace(centred, name=f"{joint.name}_y", kind=BALL_AXIS, axis=Y_AXIS)
    first = Link(f"{link.name}/{about_x.name}", link.parent, about_x, is_virtual=True)
    second = Link(f"{link.name}/{about_y.name}", first.name, about_y, is_virtual=True)
    about_z = replace(centred, name=f"{joint.name}_z", kind=BALL, axis=Z_AXIS)
    return [first, second, replace(link, parent=second.name, joint=about_z)]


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
    weld: Mat3 | None = None  # If it holds every turn too: the first link's rotation in the second's frame
