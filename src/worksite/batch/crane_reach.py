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
from worksite.cab.senses import Numbers, Senses, controls_of
from worksite.forest.tract import load_tract
from worksite.geometry.vectors import X_AXIS, Vec3, norm
from worksite.site.seat import STEPS_PER_ACTION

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
_EPISODE = 15.0  # s

many = partial(environments.in_processes, "CraneReach-v0")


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
        **reading: Unpack[StandOptions],
    ) -> None:
        super().__init__(tip_mode, seconds, render_mode)
        self._names = ("slew", "lift", "reach") if tip_mode else ("slew", "lift", "reach", "telescope")
        self.action_space, self.observation_space = (
            environments.levers(len(self._names)),
            environments.observed(_OBSERVED),
        )
        tract = load_tract(as_path(stand), as_path(terrain), seed=site_seed, generated_trees=_TREES, **reading)
        self.site = Site.of(Work.on(tract, site_seed, as_path(machine)))
        self._seat = self.site.add()
        self._seat.set_controls(tip_mode=self._tip_mode)
        self._machine, self._senses = self._seat.machine, Senses(self._seat.machine)
        self.site.step(_SETTLING)
        self._start = self.site.save_state()
        self._target = self._machine.tool_body.position

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        self.site.restore_state(self._start)
        self._actions, self._target = 0, self._new_target()
        return self._observation(), self._info()

    def step(self, action: Numbers) -> tuple[Numbers, float, bool, bool, dict[str, Any]]:
        self._seat.apply(controls_of(action, self._names))
        self.site.step(STEPS_PER_ACTION)
        self._actions += 1
        info, tipped = self._info(), self._machine.has_tipped
        reward = ACTION_TIME * (info["is_success"] - info["distance"]) - _TIPPED * tipped
        return self._observation(), reward, tipped, self._actions >= self._most, info

    def render(self) -> Picture | None:
        return picture_of(self._machine, self._target) if self.render_mode else None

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
