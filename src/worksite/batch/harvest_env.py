"""`worksite/Harvest-v0`: the whole job, with all of a trainee's controls."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Unpack

import numpy as np

from worksite.app.harvest_inputs import Work
from worksite.app.seat import Seat
from worksite.app.site import Site
from worksite.batch import environments
from worksite.batch.environments import ACTION_TIME, WRECKED, File, Info, StandOptions, as_path
from worksite.batch.eyes import Eyes
from worksite.batch.randomising import SpreadsSource
from worksite.batch.shadow import Shadow
from worksite.batch.vector import ThreadedVectorEnv
from worksite.cab.senses import ACTIONS, SHAPES, SWITCHES, Numbers, Observation, Senses
from worksite.errors import InputError
from worksite.forest.lengths import LEAST_DBH
from worksite.forest.tract import load_tract
from worksite.geometry import checks
from worksite.machines.harvester_head.feed import speed_to_length
from worksite.machines.part import Controls
from worksite.machines.source import VehicleSource
from worksite.operators.automatic import AutomaticOperator
from worksite.site.endings import ACCIDENTS
from worksite.timber.price_files import load_prices

_SHORTEST_LOG = 2.5  # m
_FELLED, _WRONG_TREE = 0.1, -1.0  # rewards, beside 1 for each m³
_TREES = 30  # in a generated stand
_EPISODE = 600.0  # s


class HarvestEnv(environments.MachineEnv[Observation]):
    def __init__(
        self,
        stand: File = None,
        terrain: File = None,
        machine: File = None,
        prices: File = None,
        generated_trees: int = _TREES,
        tip_mode: bool = True,
        seconds: float = _EPISODE,
        render_mode: str | None = None,
        sensors: str | Iterable[str] | None = None,
        randomise: SpreadsSource = False,
        **reading: Unpack[StandOptions],
    ) -> None:
        super().__init__(ACTIONS, seconds, randomise, render_mode)
        self.eyes, self._tip_mode = Eyes(sensors), environments.flag("tip_mode", tip_mode)
        self.has_sensors = bool(self.eyes.spaces)
        self.observation_space = environments.named(SHAPES, **self.eyes.spaces)
        trees = checks.whole("generated_trees", generated_trees, 1)
        self._tract = partial(load_tract, as_path(stand), as_path(terrain), generated_trees=trees, **reading)
        self._prices = load_prices(as_path(prices), reading.get("species"))
        self._machine = VehicleSource.load(machine or "harvester")
        if self._machine.spec.is_forwarder:
            raise InputError(f"{machine} is a forwarder, and this work needs a harvester. Give it to Forward-v0")
        self._begin(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """With a seed, the site is that of `worksite harvest --seed`."""
        super().reset(seed=seed)
        site_seed = int(self.np_random.integers(environments.SEEDS)) if seed is None else seed
        self._begin(site_seed)
        return self._observation(), {"site_seed": site_seed}

    def take(self, controls: Controls) -> None:
        woods, held = self.site.forest.woods, self.seat.machine.head.stem
        self._before = len(woods.stems), len(woods.felled), bool(held and held.has_crown)
        super().take(controls)

    def outcome(self, has_diverged: bool) -> tuple[Observation, float, bool, bool, Info]:
        seat, forest, woods = self.seat, self.site.forest, self.site.forest.woods
        stems, fellings, held_tree = self._before
        ended = "diverged" if has_diverged else seat.accident or ("finished" if seat.scorer.is_cleared else None)
        cut = map(forest.stem, range(stems, len(woods.stems)) if held_tree else ())  # A log counts once.
        felled = [forest.trees[woods.felled[place]] for place in range(fellings, len(woods.felled))]
        reward = float(sum(log.volume for log in cut if log.length >= _SHORTEST_LOG and forest.wanted[log.tree]))
        reward += sum(_FELLED if forest.wanted[k.tree] else _WRONG_TREE for k in felled if k.form.dbh >= LEAST_DBH)
        reward += WRECKED if ended in ACCIDENTS else 0.0
        return self._observation(), reward, ended is not None, self._is_out_of_time, self._last_info(ended)

    def expert_action(self) -> Numbers:
        """An action cannot set the length at which the head stops feeding, so the operator eases that lever itself."""
        if not self._tip_mode:
            raise InputError("The built-in operator needs tip_mode")
        controls, head = dict(self._shadow.controls()), self.seat.machine.head
        if stem := head.stem:
            top, soon = head.figures.feed_speed, head.row.fed_length + head.row.feed_speed * ACTION_TIME
            controls["feed"] = speed_to_length(controls["feed"] * top, controls["length"], soon, stem.mass) / top
        values = [(1.0 if controls[name] else -1.0) if name in SWITCHES else controls[name] for name in ACTIONS]
        return np.clip(np.array(values, np.float32), -1, 1)

    def _begin(self, seed: int) -> None:
        self.site = Site.of(Work.on(self._tract(seed=seed), seed, prices=self._prices))
        self.seat = self.site.add_vehicle(self._machine)
        self.seat.set_controls(tip_mode=self._tip_mode)
        self.eyes.mount(self.seat, self._spreads.apply(self.seat.machine, np.random.default_rng(seed)), seed)
        self._senses, self._shadow, self._actions = Senses(self.seat.machine), Shadow(self.seat, _operator), 0

    def _observation(self) -> Observation:
        return self._senses.observe() | self.eyes.observe()


def _operator(seat: Seat) -> AutomaticOperator:
    return AutomaticOperator(seat.site, seat, gathers=False)  # An action has no control for that.


many = partial(ThreadedVectorEnv, HarvestEnv)
