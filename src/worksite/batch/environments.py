"""What the environments share."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict, TypeVar

import gymnasium
import numpy as np

from worksite.app.seat import Seat
from worksite.app.site import Site
from worksite.batch.picture import Picture, picture_of
from worksite.batch.randomising import Spreads, SpreadsSource
from worksite.cab.senses import Numbers, controls_of
from worksite.errors import LONGEST_QUOTE, InputError, SimulationError
from worksite.geometry import checks
from worksite.machines.part import Controls
from worksite.site.seat import STEPS_PER_ACTION
from worksite.site.site import DT, SiteState

ACTION_TIME = STEPS_PER_ACTION * DT  # s
METADATA = {"render_modes": ["rgb_array"], "render_fps": round(1 / ACTION_TIME)}
WRECKED = -10.0  # the reward
SEEDS = 2**31  # that a reset draws from
_FOR_EVER = 1e12  # s
_BOUND = 1e4  # for every observed number

File = str | os.PathLike[str] | None
Seen = TypeVar("Seen")
Info = dict[str, Any]


def flag(name: str, value: object) -> bool:
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r:.{LONGEST_QUOTE}}")
    return bool(value)


def as_path(file: File) -> Path | None:
    if not isinstance(file, str | os.PathLike | None):
        raise InputError(f"A file is given by its name or its path, not {file!r:.{LONGEST_QUOTE}}")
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


def named(shapes: Mapping[str, tuple[int, ...]], **others: gymnasium.Space[Any]) -> gymnasium.Space[Any]:
    return gymnasium.spaces.Dict({name: observed(*shape) for name, shape in shapes.items()} | others)


class MachineEnv(gymnasium.Env[Seen, Numbers]):
    """A step is `take`, the site's steps, and `outcome`. So a vector of them can step all its sites in one call."""

    metadata = METADATA
    site: Site
    seat: Seat
    has_sensors = False
    _start: SiteState | None = None

    def __init__(
        self, controls: tuple[str, ...], seconds: float, randomise: SpreadsSource, render_mode: str | None
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be None or 'rgb_array', not {render_mode!r}")
        self.render_mode, self.controls, self._spreads = render_mode, controls, Spreads.of(randomise)
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (len(controls),), np.float32)
        self._most, self._actions = max(round(min(checks.positive("seconds", seconds), _FOR_EVER) / ACTION_TIME), 1), 0

    def __getstate__(self) -> dict[str, Any]:
        """Its first state may no longer fit a site that has been randomised, so a copy builds that again."""
        return vars(self) | {"_start": None}

    def step(self, action: Numbers) -> tuple[Seen, float, bool, bool, Info]:
        self.take(controls_of(action, self.controls))
        try:
            self.site.step(STEPS_PER_ACTION)
        except SimulationError:
            return self.outcome(has_diverged=True)
        return self.outcome(has_diverged=False)

    def take(self, controls: Controls) -> None:
        self.seat.apply(controls)
        self._actions += 1

    def outcome(self, has_diverged: bool) -> tuple[Seen, float, bool, bool, Info]:
        raise NotImplementedError

    def expert_action(self) -> Numbers:
        """What the built-in operator would do now. Asking changes nothing on the site."""
        raise NotImplementedError

    def render(self) -> Picture | None:
        return picture_of(self.seat.machine) if self.render_mode else None

    def _build(self) -> None:
        """The site on which every episode starts, if they share one."""
        raise NotImplementedError

    def _restart(self) -> None:
        if self._start is None:
            self._build()
            self._start = self.site.save_state()
        self.site.restore_state(self._start)
        self._actions = 0

    @property
    def _is_out_of_time(self) -> bool:
        return self._actions >= self._most

    def _last_info(self, ended: str | None) -> Info:
        """With the run's scores, if the episode is over."""
        if not (ended or self._is_out_of_time):
            return {}
        scores = {name: float("nan") if value is None else float(value) for name, value in self.seat.scores.items()}
        return {"ended": ended or "time", "scores": scores}
