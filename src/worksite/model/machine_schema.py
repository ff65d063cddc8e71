"""The keys of a machine file, version 2. docs/machines.md describes them."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictBool
from pydantic_core import PydanticCustomError

from worksite.geometry.checks import SMALLEST
from worksite.geometry.edits import Edges
from worksite.geometry.profiles import MAX_POINTS
from worksite.model.links import RIGID_DRIVE, RIGID_LOOP
from worksite.model.material import Material
from worksite.model.parts import Colour
from worksite.model.toml_tables import FileName, Name, NotNegative, Number, Positive, Section, Triple
from worksite.units import FULL_BYTE

VERSION = 2
MAX_LINKS = 256
MAX_LOOPS = 256
MAX_PARTS = 256  # in one link
MAX_PART_DEPTH = 32
MAX_LENGTH = 1000.0  # m


def _colour(given: Any) -> Any:
    if isinstance(given, str) and (digits := re.fullmatch(r"#?((?:[0-9a-fA-F]{2}){3,4})", given.strip())):
        given = [byte / FULL_BYTE for byte in bytes.fromhex(digits[1])]
    listed = isinstance(given, list | tuple) and len(given) in (3, 4)
    if not (listed and all(type(value) in (int, float) and 0 <= value <= 1 for value in given)):
        raise PydanticCustomError("colour", 'Give "#rrggbb", or red, green, blue and optionally opacity from 0 to 1')
    return (*given, 1.0)[:4]


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


Paint = Annotated[Colour, BeforeValidator(_colour)]
Pair = Annotated[tuple[Number, ...], Field(min_length=2, max_length=2)]
Length = Annotated[float, Field(strict=True, ge=SMALLEST, le=MAX_LENGTH)]
_ORIGIN = (0.0, 0.0, 0.0)


class MaterialTable(Section):
    density: Positive = Material.density
    friction: NotNegative = Material.friction
    stiffness: Positive = Material.stiffness
    damping: NotNegative = Material.damping
    rolling_resistance: NotNegative = Material.rolling_resistance
    restitution: Annotated[float, Field(strict=True, ge=0, le=1)] = Material.restitution
    colour: Paint | None = Field(default=None, exclude=True)  # The other keys are those of `Material`.


class PartTable(Section):
    shape: Literal["box", "capsule", "cone", "cylinder", "extrusion", "mesh", "revolution", "sphere"]
    name: Name | None = None
    parent: Name | None = None
    material: Name | None = None
    position: Triple = _ORIGIN
    rpy: Triple = _ORIGIN
    size: Annotated[tuple[Length, ...], Field(min_length=3, max_length=3)] | None = None
    radius: Length | None = None
    length: Length | None = None
    top_radius: Annotated[float, Field(strict=True, ge=0, le=MAX_LENGTH)] | None = None
    profile: Annotated[tuple[Pair, ...], Field(min_length=3, max_length=MAX_POINTS)] | None = None
    file: FileName | None = None
    scale: Annotated[tuple[Number, ...], Field(min_length=1, max_length=3), BeforeValidator(_listed)] | None = None
    decompose: StrictBool | None = None
    chamfer: Length | None = None
    chamfer_edges: Edges = "all"
    taper: Annotated[tuple[NotNegative, ...], Field(min_length=1, max_length=2), BeforeValidator(_listed)] | None = None
    colour: Paint | None = None


Parts = Annotated[tuple[PartTable, ...], Field(max_length=MAX_PARTS)]


class MimicTable(Section):
    joint: Name
    multiplier: Number = 1.0
    offset: Number = 0.0


class JointTable(Section):
    type: Literal["fixed", "revolute", "prismatic", "ball", "free"] = "fixed"
    name: Name | None = None
    position: Triple = _ORIGIN
    rpy: Triple = _ORIGIN
    axis: Triple = (0.0, 0.0, 1.0)
    limits: Pair | None = None
    start: Number | None = None
    effort: NotNegative | None = None
    speed: Positive | None = None
    stiffness: Positive = RIGID_DRIVE
    damping: NotNegative = 0.0
    friction: NotNegative = 0.0
    armature: NotNegative = 0.0
    spring: NotNegative = 0.0
    rest: Number = 0.0
    swing: Positive | None = None
    kinematic: StrictBool = False
    mimic: MimicTable | None = None


class LinkTable(Section):
    name: Name
    parent: Name | None = None
    joint: JointTable = JointTable()
    mass: NotNegative | None = None
    centre: Triple | None = None
    inertia: Annotated[tuple[Number, ...], Field(min_length=3, max_length=6)] | None = None
    parts: Parts = ()
    visuals: Parts | None = None
    colour: Paint | None = None


class LoopTable(Section):
    name: Name | None = None
    link: Name
    position: Triple = _ORIGIN
    to: Name
    to_position: Triple | None = None
    axis: Triple | None = None
    stiffness: Positive = RIGID_LOOP


class MachineFile(Section):
    version: int
    name: Name
    materials: dict[Name, MaterialTable] = Field(default_factory=dict)
    links: Annotated[tuple[LinkTable, ...], Field(min_length=1, max_length=MAX_LINKS)]
    loops: Annotated[tuple[LoopTable, ...], Field(max_length=MAX_LOOPS)] = ()
    vehicle: dict[Name, Any] | None = None  # a table for each part, which the layer that uses it checks
