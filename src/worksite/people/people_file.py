"""Reads a table of people, each with a start and a goal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from scipy.spatial import KDTree

from worksite.errors import InputError
from worksite.geometry.vectors import Array
from worksite.navigation.areas import Area
from worksite.navigation.point_file import GOAL_X, GOAL_Y, START_X, START_Y, read_columns
from worksite.people.schema import FASTEST, SLOWEST, THINNEST, WIDEST
from worksite.people.walkers import RADIUS, SPEED

_REQUIRED = {"x": START_X, "y": START_Y, "goal_x": GOAL_X, "goal_y": GOAL_Y}
_OPTIONAL = {"speed": ("speed", "v", "v0", "desiredspeed"), "radius": ("radius", "r")}
_RANGES = {"speed": (SLOWEST, FASTEST, "m/s", SPEED), "radius": (THINNEST, WIDEST, "m", RADIUS)}
_ON_WALL = 1e-6  # m
_SAME_PLACE = 0.5  # of the distance at which two touch


@dataclass(frozen=True)
class Roster:
    starts: Array
    goals: Array
    speeds: Array
    radii: Array


def read_people(path: Path, area: Area, say: Callable[[str], None]) -> Roster:
    table, columns = read_columns(path, _REQUIRED, _OPTIONAL, say)
    places = [f"{path}, line {line}" for line in table.lines]
    for field, (least, most, unit, usual) in _RANGES.items():
        columns[field] = values = np.nan_to_num(columns[field], nan=usual)
        for row in np.flatnonzero((values < least) | (values > most))[:1]:
            raise InputError(f"{places[row]}: a {field} must be {least:g} to {most:g} {unit}, not {values[row]:g}.")
    starts, goals = (np.column_stack([columns[f"{which}x"], columns[f"{which}y"]]) for which in ("", "goal_"))
    check_places(area, starts, columns["radius"], places)
    for row in np.flatnonzero(~shapely.dwithin(area, shapely.points(goals), _ON_WALL))[:1]:
        raise InputError(f"{places[row]}: the goal {_point(goals[row])} is inside an obstacle or outside the map.")
    return Roster(starts, goals, columns["speed"], columns["radius"])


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
