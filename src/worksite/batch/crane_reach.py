"""`worksite/CraneReach-v0`: bring the swinging head to a target and hold it there."""

import cmath
from functools import partial
from typing import Any

import numpy as np

from worksite.app.harvest_setup import HarvestSetup
from worksite.batch import environments
from worksite.batch.environments import ACTION_TIME, File, as_path
from worksite.batch.picture import Picture, picture_of
from worksite.dynamics.snapshot import Handles, WorldState
from worksite.forestry.cab.senses import STEPS_PER_ACTION, Numbers, Senses, controls_of
from worksite.forestry.harvester.controls import Controls
from worksite.forestry.site import load_site
from worksite.geometry.vectors import X_AXIS, Vec3, norm
from worksite.kernel import announce

_SETTLING = 200  # steps
_REACHES = (0.4, 0.8)  # of the crane's full reach
_BEARING = 1.2  # rad to either side
_HEIGHTS = (1.5, 4.0)  # m over the ground
_THERE, _STILL = 0.3, 0.3  # m and m/s
_TIPPED = 100.0  # the cost
_TRIES = 100  # at placing a target
_TREES = 30  # in a generated stand
_OBSERVED = 19  # numbers
_TOUCHABLE = 3  # times the crane's reach, within which trees are made solid at the start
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
    ) -> None:
        super().__init__(tip_mode, seconds, render_mode)
        self._names = ("slew", "lift", "reach") if tip_mode else ("slew", "lift", "reach", "telescope")
        self.action_space, self.observation_space = (
            environments.levers(len(self._names)),
            environments.observed(_OBSERVED),
        )
        site = load_site(as_path(stand), as_path(terrain), seed=site_seed, generated_trees=_TREES)
        self._harvest = harvest = HarvestSetup.load(site, as_path(machine), site_seed).build(announce)
        self._machine, self._senses = harvest.harvester, Senses(harvest.harvester, harvest.forest)
        for _ in range(_SETTLING):
            harvest.step(self._controls(np.zeros(len(self._names))))
        pillar, reach = self._machine.pillar.position, self._machine.build.full_reach
        for index in harvest.forest.standing_near(pillar.x, pillar.y, _TOUCHABLE * reach):
            harvest.engine.store.build_now(harvest.forest.trees[index].body)  # A saved state cannot undo that.
        self._start = WorldState(harvest.engine, Handles({}, []))
        self._drives = self._machine.saved_drives()
        self._target = self._machine.head_body.position

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        self._start._restore(self._harvest.engine, Handles({}, []))
        self._drives.restore()
        self._actions, self._target = 0, self._new_target()
        return self._observation(), self._info()

    def step(self, action: Numbers) -> tuple[Numbers, float, bool, bool, dict[str, Any]]:
        controls, machine = self._controls(action), self._machine
        for _ in range(STEPS_PER_ACTION):
            machine.control(controls)
            self._harvest.engine.step()
        self._actions += 1
        info, tipped = self._info(), machine.has_tipped
        reward = ACTION_TIME * (info["is_success"] - info["distance"]) - _TIPPED * tipped
        return self._observation(), reward, tipped, self._actions >= self._most, info

    def render(self) -> Picture | None:
        return picture_of(self._harvest, self._target) if self.render_mode else None

    def _controls(self, action: Any) -> Controls:
        return controls_of(action, self._names, self._machine, self._tip_mode)

    def _new_target(self) -> Vec3:
        machine, forest, random = self._machine, self._harvest.forest, self.np_random
        pillar, ahead = machine.pillar.position, machine.front.rotation @ X_AXIS
        for _ in range(_TRIES):
            bearing = cmath.phase(complex(ahead.x, ahead.y)) + random.uniform(-_BEARING, _BEARING)
            spot = complex(pillar.x, pillar.y) + cmath.rect(
                random.uniform(*_REACHES) * machine.build.full_reach, bearing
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
        head = self._machine.head_body
        distance = norm(head.position - self._target)
        return {"distance": distance, "is_success": distance < _THERE and norm(head.velocity) < _STILL}
