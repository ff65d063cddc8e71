"""`Proxy`: force feedback for users with a loop of their own."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import numba
import numpy as np
from numpy.typing import ArrayLike

from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.geometry import checks, mesh_file
from worksite.geometry.shapes import Shape
from worksite.geometry.vectors import ZERO, Array
from worksite.haptics.coupling import Coupling
from worksite.haptics.recipes import effect_fields
from worksite.haptics.renderer import Effect, Feel, Renderer
from worksite.model.figures import Figure
from worksite.model.machine import Machine
from worksite.model.machine_file import load_machine
from worksite.model.material import Material
from worksite.model.parts import Part

_SHORTEST, _LONGEST = 1e-9, 1e3  # s


class Proxy:
    """A point or ball that follows a device as closely as the surfaces allow. docs/touch.md describes it."""

    def __init__(
        self,
        source: World | Machine | Shape | str | os.PathLike[str],
        *,
        radius: float = 0.0,
        stiffness: float = 1000.0,
        friction: float | Sequence[float] = 0.0,
        mass: float = 0.0,
        damping: float = 0.0,
        shading: bool = True,
        method: str = "proxy",
    ) -> None:
        if method not in ("proxy", "penalty"):
            raise InputError(f"method must be 'proxy' or 'penalty', not {method!r}")
        pair = checks.numbers("friction, static and dynamic,", friction if np.ndim(friction) else [friction] * 2, 2)
        feel = Feel(radius, stiffness, pair[0], pair[1], mass, damping, bool(shading), method == "penalty")
        still = None if isinstance(source, World) else still_figures(source)
        self._renderer, self._steps = Renderer(feel), -1
        self._stylus = self._renderer.stylus
        self._world = source if isinstance(source, World) else None
        if still:
            self._renderer.show(*still)
        elif self._world:
            self._meet(self._world)
            self._world._hands.append(self._push)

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
        if self._world and self._world._engine.steps != self._steps:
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
            self._world._hands.remove(self._push)
        self._world = None

    def _meet(self, world: World) -> None:
        self._coupling = Coupling(world)
        self._renderer.show(self._coupling.figures, self._coupling.poses())
        self._steps = world._engine.steps

    def _catch_up(self, world: World) -> None:
        if not self._coupling.is_current:
            self._meet(world)
            self._renderer.review()
            return
        self._renderer.move(self._coupling.poses(), max(world._engine.steps - self._steps, 1) * world.dt)
        self._steps = world._engine.steps

    def _push(self, seconds: float) -> None:
        self._coupling.pull(self._renderer.loads(), self._stylus.velocity, self._stylus.stiffness, seconds)


def compiled_effect(effect: Effect) -> Effect:
    if not callable(effect):
        raise InputError(f"an effect is a name or a function, not {effect!r}")
    compiled: Effect = effect if hasattr(effect, "py_func") else numba.njit(effect)
    try:
        checks.vector("an effect's result", compiled(ZERO, ZERO, ZERO, 0.0, 0.0))
    except (numba.core.errors.NumbaError, TypeError) as error:
        raise InputError(
            f"The effect cannot be compiled for position, velocity, normal, depth, time: {error}"
        ) from None
    return compiled


def still_figures(source: object) -> tuple[list[Figure], Array]:
    """Of a shape at the origin, or a machine in its starting pose, or a file of either."""
    if isinstance(source, str | os.PathLike):
        source = mesh_file.load_mesh(source) if is_mesh_file(source) else load_machine(source)
    if isinstance(source, Shape):
        return [Figure("", 0, (Part(source, Material()),), True)], np.eye(4)[None, :3]
    if not isinstance(source, Machine):
        raise InputError(f"Proxy takes a World, a Machine, a shape, or a mesh's or machine's file, not {source!r:.60}")
    figures = [Figure(link.name, index, link.looks, True) for index, link in enumerate(source._links)]
    return figures, source._kinematics.poses(source._full(source._start))[:, :3]


def is_mesh_file(source: str | os.PathLike[str]) -> bool:
    return Path(source).suffix.lower() in mesh_file.SUFFIXES
