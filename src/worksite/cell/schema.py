"""The keys of a cell's sections and of a program, version 1. docs/programs.md describes them."""

from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, StrictBool, StrictInt, Tag, model_validator

from worksite.model.toml_tables import FileName, Name, NotNegative, Number, Positive, Section, Triple

VERSION = 1
MAX_STEPS = 10_000  # as written
MAX_DEPTH = 8
MAX_PROGRAMS = 50  # in one cell
_MOST_JOINTS = 1000

_ZERO = (0.0, 0.0, 0.0)
_MOVE = {"offset", "speed", "acceleration", "avoid"}
_OPTIONS = {
    "joint": _MOVE,
    "line": _MOVE | {"turn_speed"},
    "arc": _MOVE | {"turn_speed", "via"},
    "grip": set(),
    "release": set(),
    "wait": set(),
    "repeat": {"steps", "shift"},
}


class FrameTable(Section):
    position: Triple = _ZERO
    rpy: Triple = _ZERO
    parent: Name | None = None  # a frame or a body


def _form(target: object) -> str:
    return "*name" if isinstance(target, str) else "*list" if isinstance(target, list | tuple) else "*frame"


Target = Annotated[
    Annotated[Name, Tag("*name")]
    | Annotated[tuple[Number, ...], Field(max_length=_MOST_JOINTS), Tag("*list")]
    | Annotated[FrameTable, Tag("*frame")],
    Discriminator(_form),
]
"""A frame or a pose by name, a position for each joint, or a frame of its own."""


class Step(Section):
    joint: Target | None = None
    line: Target | None = None
    arc: Target | None = None
    grip: StrictBool | Name | None = None
    release: StrictBool | None = None
    wait: NotNegative | None = None
    repeat: Annotated[StrictInt, Field(ge=0)] | None = None

    via: Target | None = None
    offset: Triple = _ZERO
    speed: Positive | None = None
    acceleration: Positive | None = None
    turn_speed: Positive | None = None
    avoid: StrictBool = False
    steps: Annotated[tuple["Step", ...], Field(max_length=MAX_STEPS)] = ()
    shift: dict[Name, Triple] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        actions = [name for name in _OPTIONS if getattr(self, name) is not None]
        if len(actions) != 1:
            raise ValueError(f"a step has exactly one of {', '.join(_OPTIONS)}")
        if spare := sorted(self.model_fields_set - _OPTIONS[actions[0]] - set(_OPTIONS)):
            raise ValueError(f"{actions[0]} takes no {spare[0]}")
        if getattr(self, actions[0]) is False:
            raise ValueError(f"{actions[0]} cannot be false")
        if self.arc is not None and self.via is None:
            raise ValueError("an arc needs a via, through which it passes")
        return self

    @property
    def action(self) -> str:
        return next(name for name in _OPTIONS if getattr(self, name) is not None)

    @property
    def target(self) -> Any:
        return getattr(self, self.action)

    @property
    def places(self) -> list[Target]:
        """The target and the via of a move, and nothing for another step."""
        return [each for each in (self.joint, self.line, self.arc, self.via) if each is not None]


class ProgramTable(Section):
    robot: Name | None = None
    link: Name | None = None
    start: Target | None = None
    steps: Annotated[tuple[Step, ...], Field(max_length=MAX_STEPS)] = ()


class ProgramFile(ProgramTable):
    version: int


class ListedProgram(ProgramTable):
    file: FileName | None = None


class SafetyTable(Section):
    """The terms of the separation in ISO/TS 15066."""

    reaction_time: NotNegative = 0.1  # s
    stopping_time: Positive = 0.3  # s
    intrusion: NotNegative = 0.2  # m
    person_uncertainty: NotNegative = 0.05  # m
    robot_uncertainty: NotNegative = 0.01  # m
    person_speed: NotNegative = 1.6  # m/s


class CellSections(Section):
    frames: Annotated[dict[Name, FrameTable], Field(max_length=MAX_STEPS)] = Field(default_factory=dict)
    poses: Annotated[dict[Name, dict[Name, Number]], Field(max_length=MAX_STEPS)] = Field(default_factory=dict)
    programs: Annotated[tuple[ListedProgram, ...], Field(max_length=MAX_PROGRAMS)] = ()
    safety: SafetyTable = SafetyTable()
