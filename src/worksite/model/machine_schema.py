"""The keys of a machine file, version 1. docs/machines.md describes them."""

from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool

from worksite.geometry.checks import SMALLEST
from worksite.model.links import RIGID_DRIVE
from worksite.model.material import Material
from worksite.model.toml_tables import Name, NotNegative, Number, Positive, Section, Triple

VERSION = 1
MAX_LINKS = 256
MAX_PARTS = 256  # in one link
MAX_PART_DEPTH = 32
MAX_LENGTH = 1000.0  # m

Length = Annotated[float, Field(strict=True, ge=SMALLEST, le=MAX_LENGTH)]
_ORIGIN = (0.0, 0.0, 0.0)


class MaterialTable(Section):
    density: Positive = Material.density
    friction: NotNegative = Material.friction
    stiffness: Positive = Material.stiffness
    damping: NotNegative = Material.damping
    rolling_resistance: NotNegative = Material.rolling_resistance


class PartTable(Section):
    shape: Literal["box", "capsule", "cylinder", "sphere"]
    name: Name | None = None
    parent: Name | None = None
    material: Name | None = None
    position: Triple = _ORIGIN
    rpy: Triple = _ORIGIN
    size: Annotated[tuple[Length, ...], Field(min_length=3, max_length=3)] | None = None
    radius: Length | None = None
    length: Length | None = None


class JointTable(Section):
    type: Literal["fixed", "revolute", "prismatic", "free"] = "fixed"
    name: Name | None = None
    position: Triple = _ORIGIN
    rpy: Triple = _ORIGIN
    axis: Triple = (0.0, 0.0, 1.0)
    limits: Annotated[tuple[Number, ...], Field(min_length=2, max_length=2)] | None = None
    start: Number | None = None
    effort: NotNegative | None = None
    speed: Positive | None = None
    stiffness: Positive = RIGID_DRIVE
    damping: NotNegative = 0.0
    friction: NotNegative = 0.0
    kinematic: StrictBool = False


class LinkTable(Section):
    name: Name
    parent: Name | None = None
    joint: JointTable = JointTable()
    mass: NotNegative | None = None
    centre: Triple | None = None
    inertia: Annotated[tuple[Number, ...], Field(min_length=3, max_length=6)] | None = None
    parts: Annotated[tuple[PartTable, ...], Field(max_length=MAX_PARTS)] = ()


class MachineFile(Section):
    version: int
    name: Name
    materials: dict[Name, MaterialTable] = Field(default_factory=dict)
    links: Annotated[tuple[LinkTable, ...], Field(min_length=1, max_length=MAX_LINKS)]
    harvester: dict[str, Any] | None = None  # checked by the layer that uses it
