"""The [exercise] section of a scene file. docs/training.md describes it."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from worksite.forest.layout import MAX_WORKERS, Walk
from worksite.forest.road_file import MAX_ROADS
from worksite.forest.set_out import MAX_LOGS, USUAL_LENGTH, Batch
from worksite.forest.stands.units import MAX_DBH, MAX_HEIGHT
from worksite.ground.survey import MAX_COORDINATE
from worksite.model.toml_tables import FileName, Name, Number, Section
from worksite.timber.taper import BREAST_HEIGHT
from worksite.units import CM_PER_M, SECONDS_PER_HOUR

MAX_ITEMS = 2000  # trees, gates or targets that are written in the file
MAX_ROUTE = 200  # points
MAX_GOAL = 1000  # characters
_LONGEST_WAIT = SECONDS_PER_HOUR
_LEAST_RADIUS, _MOST_RADIUS = 0.1, 20  # m, of a gate or a target
_LEAST_DBH_CM = 1
_SLOWEST, _FASTEST = 0.2, 5  # m/s, of a worker
_LEAST_ZONE, _MOST_ZONE = 1, 200  # m
_SHORTEST_LOG, _LONGEST_LOG = 2, 8  # m
_AFTER_THE_COURSE = 1000  # the place of an exercise that gives none

Coordinate = Annotated[float, Field(strict=True, ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = Annotated[tuple[Coordinate, ...], Field(min_length=2, max_length=2)]
Target = Annotated[tuple[Coordinate, ...], Field(min_length=3, max_length=3)]
Road = Annotated[tuple[Point, ...], Field(min_length=2, max_length=2)]
Seconds = Annotated[float, Field(strict=True, ge=0, le=_LONGEST_WAIT)]
Radius = Annotated[float, Field(strict=True, ge=_LEAST_RADIUS, le=_MOST_RADIUS)]


class TreeTable(Section):
    at: Point
    dbh_cm: Annotated[float, Field(strict=True, ge=_LEAST_DBH_CM, le=CM_PER_M * MAX_DBH)]
    species: Literal["pine", "spruce", "birch"] = "spruce"
    height: Annotated[float, Field(strict=True, gt=BREAST_HEIGHT, le=MAX_HEIGHT)] | None = None
    cut: StrictBool = True


class WorkerTable(Section):
    route: Annotated[tuple[Point, ...], Field(min_length=2, max_length=MAX_ROUTE)]
    after: Seconds = Walk.after
    pause: Seconds = Walk.pause
    speed: Annotated[float, Field(strict=True, ge=_SLOWEST, le=_FASTEST)] = Walk.speed


class BatchTable(Section):
    logs: Annotated[StrictInt, Field(ge=1, le=MAX_LOGS)]
    product: Name | None = None
    length: Annotated[float, Field(strict=True, ge=_SHORTEST_LOG, le=_LONGEST_LOG)] = USUAL_LENGTH

    @property
    def batch(self) -> Batch:
        return Batch(self.logs, self.product, self.length)


class PileTable(BatchTable):
    at: Point
    heading_deg: Number = 0.0


class PatchTable(Section):
    at: Point
    radius: Annotated[float, Field(strict=True, gt=0, le=MAX_COORDINATE)]
    soil: Name | Number


class MarkTable(Section):
    at_least: Number | None = None
    at_most: Number | None = None

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give at_least, at_most or both")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError("at_least is more than at_most")
        return self


class ExerciseTable(Section):
    goal: Annotated[str, Field(min_length=1, max_length=MAX_GOAL)]
    order: StrictInt = _AFTER_THE_COURSE
    seed: Annotated[StrictInt, Field(ge=0)] = 0
    prices: FileName | None = None
    soil: FileName | Number | None = None
    soil_patches: Annotated[tuple[PatchTable, ...], Field(max_length=MAX_ROUTE)] = ()
    stand: FileName | None = None
    plot: Name | None = None
    layer: Name | None = None
    crs: FileName | None = None
    columns: dict[Name, Name | Literal[""]] | None = None
    species: dict[Name, Name] | None = None
    generate: Annotated[StrictInt, Field(ge=1, le=MAX_ITEMS)] | None = None
    trees: Annotated[tuple[TreeTable, ...], Field(max_length=MAX_ITEMS)] = ()
    start: Point | None = None
    heading_deg: Number = 0.0
    roads: Annotated[tuple[Road, ...], Field(max_length=MAX_ROADS)] = ()
    gates: Annotated[tuple[Point, ...], Field(max_length=MAX_ITEMS)] = ()
    gate_radius: Radius = 1.0
    targets: Annotated[tuple[Target, ...], Field(max_length=MAX_ITEMS)] = ()
    target_radius: Radius = 0.5
    felling_direction_deg: Number | None = None
    workers: Annotated[tuple[WorkerTable, ...], Field(max_length=MAX_WORKERS)] = ()
    danger_zone: Annotated[float, Field(strict=True, ge=_LEAST_ZONE, le=_MOST_ZONE)] | None = None
    piles: Annotated[tuple[PileTable, ...], Field(max_length=MAX_LOGS)] = ()
    load: Annotated[tuple[BatchTable, ...], Field(max_length=MAX_LOGS)] = ()
    landing: Point | None = None
    stays_loaded: StrictBool = False
    marks: dict[Name, MarkTable] = Field(default_factory=dict)
