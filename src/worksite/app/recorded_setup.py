"""Checks on the setup in a harvest's recording. It comes from a file, and kernels trust what they are given."""

import numpy as np
from numpy.typing import ArrayLike

from worksite.files.table import MAX_ROWS
from worksite.files.toml import parse_toml
from worksite.forestry.stands.stand import MAX_SPAN
from worksite.forestry.stands.units import MAX_DBH, MAX_HEIGHT
from worksite.forestry.training.exercise_schema import MAX_WORKERS
from worksite.geometry.checks import FURTHEST, SMALLEST
from worksite.ground.survey import CELL_RANGE
from worksite.recording.frames import Json, from_base64
from worksite.timber.prices import MAX_DIAMETER
from worksite.timber.taper import BREAST_HEIGHT
from worksite.units import MM_PER_M

_TALLEST = 2 * MAX_HEIGHT  # m: an estimated height may pass the limit for measured ones
_WIDEST = max(MAX_DBH, MAX_DIAMETER / MM_PER_M)  # m, in a tree list or a production file
_NEAR = 10 * MAX_SPAN  # m from the site's middle


def check_setup(setup: Json) -> None:
    """Raises ValueError."""
    trees, grid = setup["stand"], setup["terrain"]
    x, y, dbh, height = (from_base64(trees[name], "<f8") for name in ("x", "y", "dbh", "height"))
    lists = [x, y, dbh, height, from_base64(trees["row"], "<i8"), trees["species"], trees.get("measured") or x]
    lists += [from_base64(trees["cut"], "|b1")] if trees.get("cut") else []
    if not 0 < len(x) <= MAX_ROWS or {len(each) for each in lists} != {len(x)}:
        raise ValueError("the lists of its trees are not of one length")
    _require("a tree's position", [x, y], -_NEAR, _NEAR)
    _require("a tree's diameter", dbh, np.finfo(float).tiny, _WIDEST)
    _require("a tree's height", height, np.nextafter(BREAST_HEIGHT, _TALLEST), _TALLEST)
    for heights, diameters in filter(None, trees.get("measured", ())):
        _require("a stem's profile", [from_base64(heights, "<f8"), from_base64(diameters, "<f8")], 0.0, _TALLEST)
    ground = from_base64(grid["heights"], "<f8").reshape(-1, grid["columns"])
    _require("the ground's size", ground.shape, 2, np.inf)
    _require("the ground's height", ground, -_NEAR, _NEAR)
    _require("the ground's cell", grid["cell"], CELL_RANGE[0], 2 * CELL_RANGE[1])
    _require("the ground's origin", np.reshape(grid["origin"], 2), -_NEAR, _NEAR)
    _require("the offset", np.reshape(setup["offset"], 3), -FURTHEST, FURTHEST)
    _check_layout(setup.get("layout", {"roads": [], "start": []}))
    parse_toml(setup["machine"]["text"], "the recording's machine")  # If it were xacro, loading would run it.


def _check_layout(layout: Json) -> None:
    _require("a road", layout["roads"], -FURTHEST, FURTHEST)
    _require("the start", layout["start"], -_NEAR, _NEAR)
    roads, start = (np.reshape(layout[name], (len(layout[name]), 2, 2)) for name in ("roads", "start"))
    _require("a road's length", np.hypot(*(roads[:, 1] - roads[:, 0]).T), SMALLEST, np.inf)
    _require("the start's direction", np.hypot(*start[:, 1].T), 1 - SMALLEST, 1 + SMALLEST)
    _require("the number of workers", len(walks := layout.get("walks", ())), 0, MAX_WORKERS)
    for walk in walks:
        _require("a worker's route", np.reshape(walk["route"], (max(len(walk["route"]), 2), 2)), -_NEAR, _NEAR)
        _require("a worker's pace", [walk["after"], walk["pause"], walk["speed"]], 0.0, FURTHEST)


def _require(what: str, values: ArrayLike, least: float, most: float) -> None:
    numbers = np.asarray(values)
    if numbers.dtype.kind not in "if" or not ((numbers >= least) & (numbers <= most)).all():
        raise ValueError(f"{what} is out of range")
