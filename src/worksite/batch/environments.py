"""What the two environments share."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypedDict, TypeVar

import gymnasium
import numpy as np
from gymnasium.vector import AsyncVectorEnv

from worksite.cab.senses import Numbers
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.site.seat import STEPS_PER_ACTION
from worksite.site.site import DT

ACTION_TIME = STEPS_PER_ACTION * DT  # s
METADATA = {"render_modes": ["rgb_array"], "render_fps": round(1 / ACTION_TIME)}
_BOUND = 1e4  # for every observed number

File = str | os.PathLike[str] | None
Seen = TypeVar("Seen")


def as_path(file: File) -> Path | None:
    return None if file is None else Path(file)


class StandOptions(TypedDict, total=False):
    """How a stand's file is read, as by the flags of `worksite harvest`."""

    plot: str | None
    columns: Mapping[str, str] | None
    dbh_unit: str | None
    layer: str | None
    crs: str | None
    species: Mapping[str, str] | None


def observed(*shape: int) -> gymnasium.Space[Any]:
    return gymnasium.spaces.Box(-_BOUND, _BOUND, shape, np.float32)


def named(shapes: Mapping[str, tuple[int, ...]]) -> gymnasium.Space[Any]:
    return gymnasium.spaces.Dict({name: observed(*shape) for name, shape in shapes.items()})


def levers(count: int) -> gymnasium.Space[Any]:
    return gymnasium.spaces.Box(-1.0, 1.0, (count,), np.float32)


class MachineEnv(gymnasium.Env[Seen, Numbers]):
    """It counts the actions of an episode."""

    metadata = METADATA

    def __init__(self, tip_mode: bool, seconds: float, render_mode: str | None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be None or 'rgb_array', not {render_mode!r}")
        self.render_mode, self._tip_mode = render_mode, bool(tip_mode)
        self._most, self._actions = max(round(checks.positive("seconds", seconds) / ACTION_TIME), 1), 0


def in_processes(name: str, num_envs: int, **options: Any) -> AsyncVectorEnv:
    """One process for each. The first is built here before they start, so the kernels are compiled once."""
    make = partial(gymnasium.make, f"{__package__}:worksite/{name}", **options)
    return AsyncVectorEnv([make] * num_envs, context="spawn")
