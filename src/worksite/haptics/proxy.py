"""`Proxy`: force feedback for users with a loop of their own."""

import math
import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from worksite.dynamics.engine import Id
from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.shapes import Shape
from worksite.geometry.vectors import Array
from worksite.haptics.coupling import Coupling
from worksite.haptics.recipes import compiled_effect, effect_fields
from worksite.haptics.renderer import STIFFNESS, Effect, Feel, Renderer
from worksite.haptics.stills import still_figures
from worksite.model.machine import Machine

_SHORTEST, _LONGEST = 1e-9, 1e3  # s


class Proxy:
    """A point or ball that follows a device as closely as the surfaces allow. docs/touch.md describes it."""

    def __init__(
        self,
        source: World | Machine | Shape | str | os.PathLike[str],
        *,
        radius: float = 0.0,
        stiffness: float = STIFFNESS,
        friction: float | Sequence[float] = 0.0,
        mass: float = 0.0,
        damping: float = 0.0,
        shading: bool = True,
        method: str = "proxy",
    ) -> None:
        if method not in ("proxy", "penalty"):
            raise InputError(f"method must be 'proxy' or 'penalty', not {method!r}")
        pair = checks.numbers("friction, static and dynamic,", friction if np.iterable(friction) else [friction] * 2, 2)
        feel = Feel(radius, stiffness, pair[0], pair[1], mass, damping, bool(shading), method == "penalty")
        still = None if isinstance(source, World) else still_figures(source)
        self._renderer, self._steps = Renderer(feel), -1
        self._stylus = self._renderer.stylus
        self._world = source if isinstance(source, World) else None
        if still:
            self._renderer.show(*still)
        elif self._world:
            self._meet(self._world)
            self._world.hands.append(self._push)

    @property
    def position(self) -> Array:
        return np.array(self._stylus.shown)

    @property
    def touching(self) -> bool:
        return self._stylus.depth > 0

    def update(self, position: ArrayLike, dt: float, grab: bool = False) -> Array:
        """The force on the device, N, now that it is at `position`, `dt` seconds after the last call."""
        try:
            x, y, z = position.tolist() if isinstance(position, np.ndarray) else position  # type: ignore[misc, str-unpack]
            is_valid = math.hypot(x, y, z) < checks.FURTHEST and _SHORTEST < dt < _LONGEST  # type: ignore[arg-type]
        except (TypeError, ValueError):
            is_valid = False
        if not is_valid:
            raise InputError(f"update takes three finite numbers and a time above 0, not {position!r} and {dt!r}")
        if self._world and self._world.engine.steps != self._steps:
            self._catch_up(self._world)
        return np.array(self._renderer.update(x, y, z, dt, bool(grab)))  # type: ignore[arg-type]

    def reset(self) -> None:
        """Let it start again from the device's next position."""
        self._stylus.started = False
        self._stylus.loads.resize(0)

    def add_effect(self, effect: str | Effect, *values: float) -> None:
        """A built-in effect with its values, or a function of position, velocity, normal, depth and time to compile."""
        if isinstance(effect, str):
            self._stylus.effects.set(**effect_fields(effect, values))
        else:
            self._renderer.extras.append(compiled_effect(effect))

    def close(self) -> None:
        """Stop pushing the world's bodies."""
        if self._world:
            self._world.hands.remove(self._push)
        self._world = None

    def _meet(self, world: World) -> None:
        self._coupling = Coupling(world)
        self._renderer.show(self._coupling.figures, self._coupling.poses())
        self._steps = world.engine.steps

    def _catch_up(self, world: World) -> None:
        if not self._coupling.is_current:
            self._meet(world)
            self._renderer.review()
            return
        self._renderer.move(self._coupling.poses(), max(world.engine.steps - self._steps, 1) * world.dt)
        self._steps = world.engine.steps

    def _push(self, seconds: float) -> list[Id]:
        return self._coupling.pull(self._renderer.loads(), self._stylus.velocity, self._stylus.stiffness, seconds)
