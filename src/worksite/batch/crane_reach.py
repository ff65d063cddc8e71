"""`worksite/CraneReach-v0`: bring the swinging head to a target and hold it there."""

import cmath
from functools import partial
from typing import Any, Unpack

import numpy as np

from worksite.app.harvest_inputs import Work
from worksite.app.site import Site
from worksite.batch import environments
from worksite.batch.environments import ACTION_TIME, File, StandOptions, as_path
from worksite.batch.picture import Picture, picture_of
from worksite.batch.randomising import SpreadsSource
from worksite.batch.vector import ThreadedVectorEnv
from worksite.cab.senses import Numbers, Senses
from worksite.errors import InputError
from worksite.forest.plane import direction_of, flat
from worksite.forest.tract import load_tract
from worksite.geometry.vectors import X_AXIS, Vec3, norm

_SETTLING = 200  # steps
_REACHES = (0.4, 0.8)  # of the crane's full reach
_BEARING = 1.2  # rad to either side
_HEIGHTS = (1.5, 4.0)  # m over the ground
_THERE, _STILL = 0.3, 0.3  # m and m/s
_TIPPED = 100.0  # the cost
_TRIES = 100  # at placing a target
_TREES = 30  # in a generated stand
_OBSERVED = 19  # numbers
_CLEAR = 1.5  # m from a stem
_LEVER_GAIN, _EASY = 0.3, 0.5  # of a lever for each metre, and the most of it, for the expert
_EPISODE = 15.0  # s


class CraneReachEnv(environments.MachineEnv[Numbers]):
    def __init__(
        self,
        stand: File = None,
        terrain: File = None,
        machine: File = None,
        site_seed: int = 0,
        tip_mode: bool = True,
        seconds: float = _EPISODE,
        render_mode: str | None = None,
        randomise: SpreadsSource = False,
        **reading: Unpack[StandOptions],
    ) -> None:
        names = ("slew", "lift", "reach") if tip_mode else ("slew", "lift", "reach", "telescope")
        super().__init__(names, seconds, randomise, render_mode)
        self.observation_space = environments.observed(_OBSERVED)
        tract = load_tract(as_path(stand), as_path(terrain), seed=site_seed, generated_trees=_TREES, **reading)
        self._work = Work.on(tract, site_seed, as_path(machine))
        self._tip_mode = environments.flag("tip_mode", tip_mode)
        self._restart()
        self._target = self._machine.tool_body.position

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        self._restart()
        self._target = self._new_target()
        self._spreads.apply(self._machine, self.np_random)
        return self._observation(), self._info()

    def outcome(self, has_diverged: bool) -> tuple[Numbers, float, bool, bool, dict[str, Any]]:
        info, is_wrecked = self._info(), self._machine.has_tipped or has_diverged
        reward = ACTION_TIME * (info["is_success"] - info["distance"]) - _TIPPED * is_wrecked
        return self._observation(), reward, is_wrecked, self._is_out_of_time, info

    def expert_action(self) -> Numbers:
        """Straight towards the target."""
        if not self._tip_mode:
            raise InputError("The built-in operator needs tip_mode")
        way = self._senses.turned(self._target - self._machine.tool_body.position)
        level = flat(way) / direction_of(flat(self._senses.place(self._machine.tip.position)))
        return np.array(np.clip(np.multiply(_LEVER_GAIN, [level.imag, way.z, level.real]), -_EASY, _EASY), np.float32)

    def render(self) -> Picture | None:
        return picture_of(self._machine, self._target) if self.render_mode else None

    def _build(self) -> None:
        self.site = Site.of(self._work)
        self.seat = self.site.add()
        self.seat.set_controls(tip_mode=self._tip_mode)
        self._machine, self._senses = self.seat.machine, Senses(self.seat.machine)
        self.site.step(_SETTLING)

    def _new_target(self) -> Vec3:
        machine, forest, random = self._machine, self.site.forest, self.np_random
        pillar, ahead = machine.pillar.position, machine.front.rotation @ X_AXIS
        for _ in range(_TRIES):
            bearing = cmath.phase(complex(ahead.x, ahead.y)) + random.uniform(-_BEARING, _BEARING)
            spot = complex(pillar.x, pillar.y) + cmath.rect(
                random.uniform(*_REACHES) * machine.dimensions.full_reach, bearing
            )
            if not len(forest.standing_near(spot.real, spot.imag, _CLEAR)):
                break
        return Vec3(
            spot.real, spot.imag, float(forest.terrain.height_at(spot.real, spot.imag)) + random.uniform(*_HEIGHTS)
        )

    def _observation(self) -> Numbers:
        senses = self._senses
        *motion, _facing_x, _facing_y = senses.head()
        return np.array([*senses.place(self._target), *motion, *senses.crane()], np.float32)

    def _info(self) -> dict[str, Any]:
        head = self._machine.tool_body
        distance = norm(head.position - self._target)
        return {"distance": distance, "is_success": distance < _THERE and norm(head.velocity) < _STILL}


many = partial(ThreadedVectorEnv, CraneReachEnv)
