"""`worksite/Harvest-v0`: the whole job, with all of a trainee's controls."""

from functools import partial
from typing import Any, Unpack

from worksite.app.harvest_inputs import Work
from worksite.app.site import Site
from worksite.batch import environments
from worksite.batch.environments import File, StandOptions, as_path
from worksite.batch.picture import Picture, picture_of
from worksite.cab.senses import ACTIONS, SHAPES, Numbers, Observation, Senses, controls_of
from worksite.errors import SimulationError
from worksite.forest.lengths import LEAST_DBH
from worksite.forest.tract import load_tract
from worksite.machines.source import VehicleSource
from worksite.site.endings import ACCIDENTS
from worksite.site.seat import STEPS_PER_ACTION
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
        **reading: Unpack[StandOptions],
    ) -> None:
        super().__init__(tip_mode, seconds, render_mode)
        self.action_space = environments.levers(len(ACTIONS))
        self.observation_space = environments.named(SHAPES)
        self._tract = partial(load_tract, as_path(stand), as_path(terrain), generated_trees=generated_trees, **reading)
        self._prices = load_prices(as_path(prices), reading.get("species"))
        self._machine = VehicleSource.load(machine or "harvester")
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
        seat, forest, woods, ended = self._seat, self.site.forest, self.site.forest.woods, None
        seat.apply(controls_of(action, ACTIONS))
        stems, fellings, held = len(woods.stems), len(woods.felled), seat.machine.head.stem
        try:
            self.site.step(STEPS_PER_ACTION)
        except SimulationError:
            ended = "diverged"
        ended = ended or seat.accident or ("finished" if seat.scorer.is_cleared else None)
        self._actions += 1
        cut = map(forest.stem, range(stems, len(woods.stems)) if held and held.has_crown else ())  # A log counts once.
        felled = [forest.trees[woods.felled[place]] for place in range(fellings, len(woods.felled))]
        reward = float(sum(log.volume for log in cut if log.length >= _SHORTEST_LOG and forest.wanted[log.tree]))
        reward += sum(_FELLED if forest.wanted[k.tree] else _WRONG_TREE for k in felled if k.form.dbh >= LEAST_DBH)
        reward += _WRECKED if ended in ACCIDENTS else 0.0
        truncated, info = self._actions >= self._most, dict[str, Any]()
        if ended or truncated:
            scores = {name: float("nan") if value is None else float(value) for name, value in seat.scores.items()}
            info = {"ended": ended or "time", "scores": scores}
        return self._senses.observe(), reward, ended is not None, truncated, info

    def render(self) -> Picture | None:
        return picture_of(self._seat.machine) if self.render_mode else None

    def _begin(self, seed: int) -> None:
        self.site = Site.of(Work.on(self._tract(seed=seed), seed, prices=self._prices))
        self._seat = self.site.add_vehicle(self._machine)
        self._seat.set_controls(tip_mode=self._tip_mode)
        self._senses, self._actions = Senses(self._seat.machine), 0
