"""What a machine may have beside its links and loops: tendons, actuators, keyframes and its own contact filter."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from worksite.geometry.vectors import X_AXIS, ZERO, Mat3, Vec3

Range = tuple[float, float]
UNLIMITED: Range = (-math.inf, math.inf)


@dataclass(frozen=True)
class Strand:
    """A joint's share of a length: c₁x + c₂x² + c₃x³ + c₄x⁴, where x is its position less `origin`."""

    joint: str
    coefficients: tuple[float, float, float, float]
    origin: float = 0.0


@dataclass(frozen=True)
class Tendon:
    """A length that is a sum over joints, with forces that act along it. One that is `held` couples those joints."""

    name: str
    strands: tuple[Strand, ...]
    stiffness: float = 0.0
    slack: Range = (0.0, 0.0)  # the lengths between which its spring gives no force
    damping: float = 0.0
    friction: float = 0.0
    limits: Range = UNLIMITED
    held: float | None = None  # the length at which it is kept rigidly


@dataclass(frozen=True)
class Actuator:
    """Its force is (g₀ + g₁·length + g₂·speed)·activation + b₀ + b₁·length + b₂·speed, along its strands.

    The activation is the control itself, unless it lags behind the control or integrates it.
    """

    name: str
    strands: tuple[Strand, ...]  # with its gear
    gain: Vec3 = X_AXIS
    bias: Vec3 = ZERO
    control_limits: Range = UNLIMITED
    force_limits: Range = UNLIMITED
    lag: float = 0.0  # s: the time constant of a first-order filter
    integrates: bool = False
    activation_limits: Range = UNLIMITED


@dataclass(frozen=True)
class FreeState:
    """Of a link with a free joint, in the machine's frame."""

    position: Vec3
    rotation: Mat3
    velocity: Vec3 = ZERO  # of its origin
    spin: Vec3 = ZERO


@dataclass(frozen=True)
class Keyframe:
    name: str
    q: tuple[float, ...]  # in the order of the machine's `joint_names`, as is
    qd: tuple[float, ...]
    controls: tuple[float, ...] = ()  # in the order of its actuators, as are
    activations: tuple[float, ...] = ()
    free: Mapping[str, FreeState] = field(default_factory=dict)  # by link


@dataclass(frozen=True)
class Mechanism:
    tendons: tuple[Tendon, ...] = ()
    actuators: tuple[Actuator, ...] = ()
    keyframes: tuple[Keyframe, ...] = ()
    exclusions: tuple[tuple[str, str], ...] | None = None
    """The pairs of links that never collide. With None, those are neighbours and links that start out overlapping."""
    is_mjcf: bool = False
    """Then, as in MuJoCo, it starts with its joints let go, and they may be put beyond their limits."""
