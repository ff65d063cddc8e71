"""The keys of a scene file, version 1. docs/scenes.md describes them."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, StrictBool, StrictInt, Tag

from worksite.dynamics.springs import Spring
from worksite.model.machine import STANDARD_GRAVITY
from worksite.model.machine_schema import MaterialTable, Paint, Pair, Parts, PartTable
from worksite.model.toml_tables import FileName, Name, NotNegative, Number, Positive, Section, Triple

VERSION = 1
MAX_BODIES = 20_000
MAX_MACHINES = 500

PerJoint = dict[Name, Number]
Amounts = Annotated[
    Annotated[NotNegative, Tag("*number")] | Annotated[dict[Name, NotNegative], Tag("*table")],
    Discriminator(lambda given: "*table" if isinstance(given, dict) else "*number"),
]
Controls = Annotated[
    Annotated[tuple[Number, ...], Tag("*list")] | Annotated[dict[Name, Number], Tag("*table")],
    Discriminator(lambda given: "*table" if isinstance(given, dict) else "*list"),
]
_ZERO = (0.0, 0.0, 0.0)


class WorldTable(Section):
    dt: Positive = 0.01
    gravity: Triple = tuple(STANDARD_GRAVITY)
    integrator: Literal["implicit", "explicit"] = "implicit"
    sleep: StrictBool = True


class TerrainTable(Section):
    """A level plane, unless it has a file, heights or a seed."""

    file: FileName | None = None
    heights: tuple[tuple[Number, ...], ...] | None = None
    cell: Positive | None = None
    seed: Annotated[StrictInt, Field(ge=0)] | None = None
    size: Pair | None = None
    position: Triple = _ZERO
    rpy: Triple = _ZERO
    material: Name | None = None
    colour: Paint | None = None


class BodyTable(PartTable):
    """One primitive, by the keys of a part, or else a tree of `parts`."""

    shape: Literal["box", "capsule", "cone", "cylinder", "extrusion", "mesh", "revolution", "sphere"] | None = None  # type: ignore[assignment]
    parts: Parts = ()
    velocity: Triple = _ZERO
    angular_velocity: Triple = _ZERO
    mass: Positive | None = None
    static: StrictBool = False


class ToolTable(Section):
    link: Name
    position: Triple = _ZERO  # of its working point
    rpy: Triple = _ZERO
    parts: Parts = ()
    mass: Positive | None = None


class MachineTable(Section):
    model: FileName
    name: Name | None = None
    xacro_args: dict[Name, str | StrictBool | StrictInt | Number] = Field(default_factory=dict)
    position: Triple = _ZERO
    rpy: Triple = _ZERO
    floating: StrictBool | None = None
    self_collision: StrictBool = True
    joints: Literal["rigid", "springs"] = "rigid"
    joint_stiffness: Positive = Spring.stiffness
    joint_damping: NotNegative = Spring.damping
    material: Name | None = None
    materials: dict[Name, Name] = Field(default_factory=dict)
    armature: Amounts | None = None
    kp: Amounts | None = None
    kd: Amounts | None = None
    keyframe: Name | None = None
    control: Controls | None = None
    tool: ToolTable | None = None
    passive: StrictBool = False
    q: PerJoint = Field(default_factory=dict)
    qd: PerJoint = Field(default_factory=dict)
    target: PerJoint = Field(default_factory=dict)
    speed: PerJoint = Field(default_factory=dict)
    torque: PerJoint = Field(default_factory=dict)


class SceneFile(Section):
    version: int
    name: Name | None = None
    package_path: tuple[FileName, ...] = ()
    world: WorldTable = WorldTable()
    materials: dict[Name, MaterialTable] = Field(default_factory=dict)
    terrain: TerrainTable | None = None
    bodies: Annotated[tuple[BodyTable, ...], Field(max_length=MAX_BODIES)] = ()
    machines: Annotated[tuple[MachineTable, ...], Field(max_length=MAX_MACHINES)] = ()

    # The layers above read these, from `Scene.sections`.
    frames: Any = None
    poses: Any = None
    programs: Any = None
    safety: Any = None
    exercise: Any = None
    people: Any = None
    doors: Any = None
    zones: Any = None
    walking: Any = None
