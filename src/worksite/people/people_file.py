"""Reads a table of people, each with a start and a goal."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from scipy.spatial import KDTree

from worksite.errors import InputError
from worksite.files.columns import SPEEDS, Columns, read_columns
from worksite.files.unit_names import METRES_PER
from worksite.geometry.checks import FURTHEST
from worksite.geometry.vectors import Array
from worksite.navigation.areas import Area
from worksite.navigation.point_file import GOAL_X, GOAL_Y, START_X, START_Y, points_in
from worksite.people.schema import FASTEST, SLOWEST, THINNEST, WIDEST
from worksite.people.walkers import RADIUS, SPEED

_REQUIRED = {"x": START_X, "y": START_Y, "goal_x": GOAL_X, "goal_y": GOAL_Y}
_OPTIONAL = {"speed": ("speed", "v", "v0", "desiredspeed"), "radius": ("radius", "r"), "id": ("id",)}
_RANGES = {"speed": (SLOWEST, FASTEST, "m/s", SPEEDS, SPEED), "radius": (THINNEST, WIDEST, "m", METRES_PER, RADIUS)}
_ID = re.compile(r"([0-9]{1,15})(?:[.,]0{1,2})?")
_ON_WALL = 1e-6  # m
_SAME_PLACE = 0.5  # of the distance at which two touch


@dataclass(frozen=True)
class Roster:
    starts: Array
    goals: Array
    speeds: Array
    radii: Array
    ids: list[int]


def read_people(path: Path, area: Area, say: Callable[[str], None]) -> Roster:
    columns = read_columns(path, _REQUIRED | _OPTIONAL)
    columns.require(_REQUIRED)
    for note in (*columns.table.notes, *([f"Not used: {columns.unused}."] if columns.unused else [])):
        say(f"{path}: {note}")
    places = [f"{path}, line {line}" for line in columns.table.lines]
    speeds, radii = (_in_range(columns, field, places) for field in ("speed", "radius"))
    starts, goals = points_in(columns, "x", "y"), points_in(columns, "goal_x", "goal_y")
    check_places(area, starts, radii, places)
    for row in np.flatnonzero(~shapely.dwithin(area, shapely.points(goals), _ON_WALL))[:1]:
        raise InputError(f"{places[row]}: the goal {_point(goals[row])} is inside an obstacle or outside the map.")
    return Roster(starts, goals, speeds, radii, _ids(columns, say))


def _in_range(columns: Columns, field: str, places: Sequence[str]) -> Array:
    least, most, unit, units, usual = _RANGES[field]
    values = columns.measures(field, units, FURTHEST, usual)
    for row in np.flatnonzero((values < least) | (values > most))[:1]:
        raise InputError(f"{places[row]}: a {field} must be {least:g} to {most:g} {unit}, not {values[row]:g}.")
    return values


def _ids(columns: Columns, say: Callable[[str], None]) -> list[int]:
    """The file's own if they can serve in the tracks, and else the rows' numbers."""
    ids = whole_ids(columns.texts("id")) if "id" in columns.places else None
    if ids is None and "id" in columns.places:
        say(f"{columns.table.path}: its ids are not distinct whole numbers, so the tracks count people from 1 instead.")
    return ids or list(range(1, len(columns.table.rows) + 1))


def whole_ids(names: Sequence[str]) -> list[int] | None:
    """None unless all are whole numbers, and no two the same."""
    ids = [int(found[1]) for found in map(_ID.fullmatch, names) if found]
    return ids if len(set(ids)) == len(names) else None


def check_places(area: Area, starts: Array, radii: Array, places: Sequence[str]) -> None:
    """People who only touch a wall or each other may start so, and will move apart."""
    shapely.prepare(area)
    for row in np.flatnonzero(~shapely.dwithin(area, shapely.points(starts), _ON_WALL))[:1]:
        raise InputError(f"{places[row]}: the start {_point(starts[row])} is inside an obstacle or outside the map.")
    if len(starts) > 1:
        distances, nearest = KDTree(starts).query(starts, k=2)
        others = np.where(nearest[:, 1] == np.arange(len(starts)), nearest[:, 0], nearest[:, 1])
        for row in np.flatnonzero(distances[:, 1] < _SAME_PLACE * (radii + radii[others]))[:1]:
            raise InputError(
                f"{places[row]} and {places[others[row]]}: these two start {distances[row, 1]:.2f} m apart, "
                f"and need {radii[row] + radii[others[row]]:g} m."
            )


def _point(point: Array) -> str:
    return f"({point[0]:.10g}, {point[1]:.10g})"
