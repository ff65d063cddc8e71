"""`worksite/Harvest-v0`: the whole job, with all of a trainee's controls."""

from dataclasses import replace
from functools import partial
from typing import Any

from worksite.app.harvest_setup import HarvestSetup
from worksite.batch import environments
from worksite.batch.environments import File, as_path
from worksite.batch.picture import Picture, picture_of
from worksite.errors import SimulationError
from worksite.forestry.cab.senses import (
    SHAPES,
    STEPS_PER_ACTION,
    SWITCHES,
    Numbers,
    Observation,
    Senses,
    controls_of,
)
from worksite.forestry.harvester.controls import LEVERS
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.site import load_site
from worksite.kernel import announce
from worksite.timber.price_files import load_prices

_SHORTEST_LOG = 2.5  # m
_FELLED, _WRONG_TREE, _WRECKED = 0.1, -1.0, -10.0  # rewards, beside 1 for each m³
_SEEDS = 2**31
_TREES = 30  # in a generated stand
_EPISODE = 600.0  # s

many = partial(environments.in_processes, "Harvest-v0")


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
    ) -> None:
        super().__init__(tip_mode, seconds, render_mode)
        self.action_space = environments.levers(len(LEVERS) + len(SWITCHES))
        self.observation_space = environments.named(SHAPES)
        self._site = partial(load_site, as_path(stand), as_path(terrain), generated_trees=generated_trees)
        price_list = None if prices is None else load_prices(as_path(prices))
        self._setup = HarvestSetup.load(self._site(seed=0), as_path(machine), 0, price_list)
        self._begin(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """With a seed, the site is that of `worksite harvest --seed`."""
        super().reset(seed=seed)
        site_seed = int(self.np_random.integers(_SEEDS)) if seed is None else seed
        self._begin(site_seed)
        return self._senses.observe(), {"site_seed": site_seed}

    def step(self, action: Numbers) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        harvest, forest = self._harvest, self._harvest.forest
        controls = controls_of(action, (*LEVERS, *SWITCHES), harvest.harvester, self._tip_mode)
        logs, sawn, ended = len(forest.logs), len(forest.sawn), None
        try:
            for _ in range(STEPS_PER_ACTION):
                harvest.step(controls)
        except SimulationError:
            ended = "diverged"
        is_cleared = harvest.scorer.is_cleared
        ended = ended or ("tipped" if harvest.harvester.has_tipped else "finished" if is_cleared else None)
        self._actions += 1
        whole = [log for log in forest.logs[logs:] if log.length >= _SHORTEST_LOG and forest.wanted[log.tree.index]]
        felled = [tree for tree in forest.sawn[sawn:] if tree.form.dbh >= LEAST_DBH]
        reward = sum(log.tree.form.taper.volume(log.start, log.start + log.length) for log in whole)
        reward += sum(_FELLED if forest.wanted[tree.index] else _WRONG_TREE for tree in felled)
        reward += _WRECKED if ended in ("tipped", "diverged") else 0.0
        truncated, info = self._actions >= self._most, dict[str, Any]()
        if ended or truncated:
            scores = {
                name: float("nan") if value is None else float(value) for name, value in harvest.scorer.scores().items()
            }
            info = {"ended": ended or "time", "scores": scores}
        return self._senses.observe(), reward, ended is not None, truncated, info

    def render(self) -> Picture | None:
        return picture_of(self._harvest) if self.render_mode else None

    def _begin(self, seed: int) -> None:
        self._harvest = replace(self._setup, site=self._site(seed=seed), seed=seed).build(announce)
        self._senses, self._actions = Senses(self._harvest.harvester, self._harvest.forest), 0
