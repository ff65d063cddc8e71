"""The people, doors and zones of a scene file. docs/people.md describes them."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from worksite.model.machine_schema import Paint, Pair
from worksite.model.toml_tables import FileName, Name, NotNegative, Number, Positive, Section
from worksite.people.gait import ONE_STRIDE
from worksite.people.human import HEIGHT
from worksite.people.walkers import RADIUS

MAX_PEOPLE = 1000  # with bodies
MAX_DOORS = 200
MAX_ZONES = 200
MAX_GOALS = 1000
MAX_CORNERS = 1000  # of a zone
FASTEST, SLOWEST = 7.0, 0.05  # m/s
WIDEST, THINNEST = 2.0, 0.05  # m, of a radius

Speed = Annotated[float, Field(strict=True, ge=SLOWEST, le=FASTEST)]
_STRIDES = Field(strict=True, ge=0.2, le=4.0)  # m
_CADENCES = Field(strict=True, ge=45, le=260)  # steps a minute
_HEIGHTS = Field(strict=True, ge=1.2, le=2.1)  # m
_SHOULDERS = Field(strict=True, ge=0.3, le=2.0)  # m across
_CARRIED = Field(strict=True, ge=0.5, le=12.0)  # m long
_SWINGS, _USUAL_SWING = Field(strict=True, ge=1.3, le=3.1), 1.66  # rad
_DOOR_HEIGHTS, _USUAL_DOOR_HEIGHT = Field(strict=True, ge=1.2, le=4.0), 2.05  # m
_SLOPES, _USUAL_SLOPE = Field(strict=True, gt=0, le=1.5), 0.61  # rad, the steepest that is walked
_KINDS = ("go", "wait", "follow", "chase", "patrol")
_GOES_WITH = {
    "distance": ("go", "follow", "chase"),
    "seconds": ("follow", "chase", "patrol"),
    "rounds": ("patrol",),
    "face": ("wait",),
}


class GoalTable(Section):
    go: Pair | None = None
    wait: NotNegative | None = None
    follow: Name | None = None
    chase: Name | None = None
    patrol: Annotated[tuple[Pair, ...], Field(min_length=2, max_length=MAX_GOALS)] | None = None
    speed: Speed | None = None
    distance: Positive | None = None
    seconds: Positive | None = None
    rounds: Annotated[StrictInt, Field(ge=1)] | None = None
    face: Pair | None = None

    @model_validator(mode="after")
    def _is_one_goal(self) -> Self:
        kinds = [kind for kind in _KINDS if getattr(self, kind) is not None]
        if len(kinds) != 1:
            raise ValueError(f"a goal has exactly one of {', '.join(_KINDS)}")
        for key, owners in _GOES_WITH.items():
            if getattr(self, key) is not None and kinds[0] not in owners:
                raise ValueError(f"{key} only goes with {' or '.join(owners)}")
        return self

    @property
    def places(self) -> tuple[Pair, ...]:
        """The fixed points that it leads to."""
        return self.patrol or ((self.go,) if self.go else ())


class PersonTable(Section):
    name: Name | None = None
    position: Pair
    heading: Number | None = None
    speed: Speed | None = None
    stride: Annotated[float, _STRIDES] | None = None
    cadence: Annotated[float, _CADENCES] | None = None
    radius: Annotated[float, Field(strict=True, ge=THINNEST, le=WIDEST)] = RADIUS
    height: Annotated[float, _HEIGHTS] = HEIGHT
    colour: Paint | None = None
    shoulders: Annotated[float, _SHOULDERS] | None = None
    carries: Annotated[float, _CARRIED] | None = None
    goals: Annotated[tuple[GoalTable, ...], Field(max_length=MAX_GOALS)] = ()
    repeat: StrictBool = False
    leave: StrictBool = False
    keep_out: tuple[Name, ...] = ()
    avatar: StrictBool = False

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if self.stride and self.cadence:
            if self.speed:
                raise ValueError("give two of speed, stride and cadence at most, since they fix the third")
            if self.stride * self.cadence / ONE_STRIDE > FASTEST:
                raise ValueError(f"this stride and cadence make more than {FASTEST:g} m/s")
        if self.avatar and (self.goals or self.shoulders or self.carries):
            raise ValueError("an avatar only obeys, so it takes no goals, shoulders or carries")
        if (self.shoulders or self.carries) and any(goal.follow or goal.chase for goal in self.goals):
            raise ValueError("with shoulders or carries, a person can go, wait and patrol, but not follow or chase")
        return self


class DoorTable(Section):
    name: Name | None = None
    hinge: Pair
    latch: Pair
    opens: Literal["anticlockwise", "clockwise"] = "anticlockwise"
    swing: Annotated[float, _SWINGS] = _USUAL_SWING
    angle: NotNegative = 0.0
    height: Annotated[float, _DOOR_HEIGHTS] = _USUAL_DOOR_HEIGHT
    locked: StrictBool = False
    closes: Positive | None = None
    colour: Paint | None = None

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if self.angle > (0 if self.locked else self.swing):
            raise ValueError(
                "a locked door is shut" if self.locked else f"angle is beyond its swing of {self.swing} rad"
            )
        return self


class ZoneTable(Section):
    name: Name
    outline: Annotated[tuple[Pair, ...], Field(min_length=3, max_length=MAX_CORNERS)] | None = None
    centre: Pair | None = None
    radius: Positive | None = None

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.centre is None, self.radius is None) != (self.outline is not None,) * 2:
            raise ValueError("give either an outline, or a centre and a radius")
        return self


class WalkingTable(Section):
    map: FileName | None = None
    max_slope: Annotated[float, _SLOPES] = _USUAL_SLOPE


class PeopleSections(Section):
    people: Annotated[tuple[PersonTable, ...], Field(max_length=MAX_PEOPLE)] = ()
    doors: Annotated[tuple[DoorTable, ...], Field(max_length=MAX_DOORS)] = ()
    zones: Annotated[tuple[ZoneTable, ...], Field(max_length=MAX_ZONES)] = ()
    walking: WalkingTable = WalkingTable()
