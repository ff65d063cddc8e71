"""`worksite/LogGrasp-v0`: take logs from a pile with the forwarder's crane, and lay them in its bunk."""

import cmath
import math
from functools import lru_cache, partial
from typing import Any

import numpy as np

from worksite.app.harvest_inputs import Work
from worksite.app.site import Site
from worksite.batch import environments
from worksite.batch.environments import ACTION_TIME, WRECKED, File, Info, as_path
from worksite.batch.eyes import AT_TIP, Eyes
from worksite.batch.grasp_script import scripted_action
from worksite.batch.randomising import SpreadsSource
from worksite.batch.vector import ThreadedVectorEnv
from worksite.cab.grasp_senses import GRASP_ACTIONS, LOG_NUMBERS, MACHINE_NUMBERS, MIDDLE, GraspSenses
from worksite.cab.senses import Numbers
from worksite.dynamics.arguments import chosen
from worksite.errors import InputError
from worksite.forest.plane import flat
from worksite.forest.set_out import Batch, cut_batches, lay_pile, recut
from worksite.forest.stands.stand import Stand
from worksite.forest.tract import Tract
from worksite.geometry import checks
from worksite.geometry.vectors import norm
from worksite.ground.generator import generate_terrain
from worksite.ground.terrain import Terrain
from worksite.timber.species import Species

MOST_LOGS = 12
_SIZE, _ROOM = 100.0, 25.0  # m from the ground's middle to its edge, and from there to a machine
_TREE = (0.37, 27.0)  # m thick and tall, of those that the logs come from
_BUTTS, _LENGTHS = (0.2, 13.0), (3.1, 5.2)  # m up that tree, and m
_DISTANCES, _BEARINGS = (4.2, 7.2), (1.05, 2.3)  # m from the pillar, and rad from straight ahead to either side
_BESIDE_WHEELS = 0.9  # m from their track to the end of a log
_SCATTER, _SKEW = 0.25, 0.15  # m and rad, within a pile
_SETTLING, _LONGEST_SETTLING, _STILL = 60, 6, 0.03  # steps, how many times over, and m/s
_RESTING = round(0.5 / ACTION_TIME)  # actions for which a log must lie
_LOADED, _NEARER, _HURRY = 10.0, 0.2, 0.02  # the rewards for a log, for a metre, and against a second
_FIRST_LOG, _EACH_MORE = 60.0, 40.0  # s
_TRIES = 1000  # at a place for the pile


class LogGraspEnv(environments.MachineEnv[Any]):
    _lying: list[int]  # how many logs lay in the bunk after each of the last actions
    _worth: float  # all the reward so far, but for the time and any wreck

    def __init__(
        self,
        logs: int = 1,
        observation: str = "states",
        fuel_cost: float = 0.0,
        randomise: SpreadsSource = False,
        machine: File = None,
        site_seed: int = 0,
        seconds: float | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._count = checks.whole("logs", logs, 1, MOST_LOGS)
        self._fuel_cost = checks.not_negative("fuel_cost", fuel_cost)
        usual = _FIRST_LOG + _EACH_MORE * (logs - 1)
        super().__init__(GRASP_ACTIONS, usual if seconds is None else seconds, randomise, render_mode)
        self.has_sensors = chosen("observation", observation, "states", "camera", "points") != "states"
        self.eyes = Eyes([observation] if self.has_sensors else [], AT_TIP)
        self.observation_space = (
            environments.named({"machine": (MACHINE_NUMBERS,)}, **self.eyes.spaces)
            if self.has_sensors
            else environments.observed(MACHINE_NUMBERS + LOG_NUMBERS * logs)
        )
        self._site_seed, self._machine_file = checks.whole("site_seed", site_seed, 0), as_path(machine)
        self._begin(np.random.default_rng(0))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self._begin(self.np_random)
        return self._observation(), self._info(0)

    def outcome(self, has_diverged: bool) -> tuple[Any, float, bool, bool, Info]:
        self._states, row, fuel = self._senses.observe(), self._senses.row, self._diesel.fuel
        self._lying = [*self._lying[1:], row.lying]
        ended = "diverged" if has_diverged else self.seat.machine.accident
        worth = _LOADED * (loaded := min(self._lying)) - _NEARER * row.way_to_go - self._fuel_cost * fuel
        reward, self._worth = worth - self._worth - _HURRY * ACTION_TIME + (WRECKED if ended else 0.0), worth
        is_over = bool(ended) or loaded == self._count
        return self._observation(), reward, is_over, self._is_out_of_time, self._info(loaded)

    def expert_action(self) -> Numbers:
        """It goes by the exact states, whatever is observed."""
        return scripted_action(self._states)

    def _build(self) -> None:
        self.site = Site.of(Work.as_laid_out(_tract(self._count, self._site_seed), self._site_seed, None, None))
        for tree in range(self._count):
            cut_batches(self.site.forest, [tree], [Batch(1)])
        self.seat = self.site.add(self._machine_file or "forwarder", (0, 0), 0.0)
        if not self.seat.is_forwarder:
            raise InputError(f"{self._machine_file} is no forwarder")
        self.seat.haul_scorer.period = 0  # It would take as long as the physics.
        self._senses = GraspSenses(self.seat.machine, self._count)
        self._diesel = self.seat.machine.hydraulics.row.diesel

    def _begin(self, random: np.random.Generator) -> None:
        self._restart()
        site, machine = self.site, self.seat.machine
        ahead = cmath.rect(1.0, random.uniform(-math.pi, math.pi))
        machine.set_down(complex(*random.uniform(_ROOM - _SIZE, _SIZE - _ROOM, 2)), cmath.phase(ahead))
        self._drop_logs(random, ahead)
        self._noise = self._spreads.apply(machine, random)
        for _ in range(_LONGEST_SETTLING):
            site.step(_SETTLING)
            if all(norm(log.body.velocity) < _STILL for log in site.forest.logs):
                break
        self._errors = np.random.default_rng(seed := int(random.integers(environments.SEEDS)))
        self.eyes.mount(self.seat, self._noise, seed)
        self._states, self._lying = self._senses.observe(), [0] * _RESTING
        self._first_fuel = self._diesel.fuel
        self._worth = -_NEARER * self._senses.row.way_to_go - self._fuel_cost * self._first_fuel

    def _drop_logs(self, random: np.random.Generator, ahead: complex) -> None:
        """Each from just over those before it."""
        forest, machine, height = self.site.forest, self.seat.machine, 0.0
        lengths, scatter = random.uniform(*_LENGTHS, self._count), _SCATTER * math.sqrt(self._count - 1)
        for _ in range(_TRIES):
            middle = cmath.rect(random.uniform(*_DISTANCES), random.uniform(*_BEARINGS) * random.choice((-1, 1)))
            way = cmath.rect(1.0, random.uniform(-math.pi, math.pi))
            room = abs(middle.imag) - abs(way.imag) * lengths.max() / 2 - scatter
            if room > machine.dimensions.half_track + _BESIDE_WHEELS:
                break
        for log, length in zip(forest.logs, lengths.tolist(), strict=True):
            recut(forest, log, butt := random.uniform(*_BUTTS), butt + length)
            offset = middle + way * complex(*random.uniform(-scatter, scatter, 2))
            place = flat(machine.pillar.position) + ahead * offset
            lay_pile(forest, [log], place, ahead * way * cmath.rect(1.0, random.uniform(-_SKEW, _SKEW)), height)
            height += log.form.taper.diameter(butt)

    def _observation(self) -> Any:
        if self.has_sensors:
            return {"machine": self._states[:MACHINE_NUMBERS].copy(), **self.eyes.observe()}
        seen = self._states.copy()
        if self._noise:
            logs = seen[MACHINE_NUMBERS:].reshape(self._count, LOG_NUMBERS)
            logs[:, MIDDLE] += self._errors.normal(0.0, self._noise, (self._count, 3))
        return seen

    def _info(self, loaded: int) -> Info:
        return {"is_success": loaded > 0, "logs_loaded": loaded, "fuel_l": self._diesel.fuel - self._first_fuel}


def _tract(trees: int, seed: int) -> Tract:
    """The trees stand in a corner, where the machine never comes."""
    each = np.ones(trees)
    places = 5.0 - _SIZE + 3.0 * np.arange(trees), (5.0 - _SIZE) * each
    stand = Stand(*places, _TREE[0] * each, _TREE[1] * each, np.arange(1, trees + 1), (Species.SPRUCE,) * trees)
    return Tract(stand, _ground(seed), (0.0, 0.0, 0.0), ())


@lru_cache(4)
def _ground(seed: int) -> Terrain:
    return generate_terrain(seed, (-_SIZE, -_SIZE, _SIZE, _SIZE))


many = partial(ThreadedVectorEnv, LogGraspEnv)
