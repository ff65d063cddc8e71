"""`worksite/Forward-v0`: bring all the logs to the landing, with all of a trainee's controls."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from worksite.app.harvest_inputs import FORWARDER, HarvestInputs
from worksite.app.seat import Seat
from worksite.app.site import Site
from worksite.batch import environments
from worksite.batch.environments import WRECKED, File, Info, as_path
from worksite.batch.eyes import Eyes
from worksite.batch.randomising import SpreadsSource
from worksite.batch.shadow import Shadow
from worksite.batch.vector import ThreadedVectorEnv
from worksite.cab.senses import FORWARDER_ACTIONS, FORWARDER_SHAPES, Numbers, Observation, Senses
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.operators.forwarding.operator import ForwarderOperator
from worksite.site.timber_places import BUNK, LANDING

_ABOARD = 0.5  # of a log's reward, once it lies in the bunk
_STILL = 0.1  # m/s
_EPISODE = 3600.0  # s


class ForwardEnv(environments.MachineEnv[Observation]):
    _worth: float

    def __init__(
        self,
        run: File = None,
        exercise: File = None,
        machine: File = None,
        sensors: str | Iterable[str] | None = None,
        fuel_cost: float = 0.0,
        randomise: SpreadsSource = False,
        seconds: float = _EPISODE,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(FORWARDER_ACTIONS, seconds, randomise, render_mode)
        if run and exercise:
            raise InputError("Give a run or an exercise, not both")
        self.eyes, self._fuel_cost = Eyes(sensors), checks.not_negative("fuel_cost", fuel_cost)
        self.has_sensors = bool(self.eyes.spaces)
        self.observation_space = environments.named(FORWARDER_SHAPES, **self.eyes.spaces)
        task = None if run else str(exercise or "whole-job")
        inputs = HarvestInputs(resume=as_path(run), exercise=task, machine=as_path(machine), task=FORWARDER)
        self._work = inputs.load()
        self._begin(np.random.default_rng(0))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self._begin(self.np_random)
        return self._observation(), {"is_success": False}

    def outcome(self, has_diverged: bool) -> tuple[Observation, float, bool, bool, Info]:
        worth, is_done = self._progress()
        wreck = "diverged" if has_diverged else self.seat.accident
        reward, self._worth = worth - self._worth + (WRECKED if wreck else 0.0), worth
        ended = wreck or ("finished" if is_done else None)
        info = {"is_success": ended == "finished"} | self._last_info(ended)
        return self._observation(), reward, ended is not None, self._is_out_of_time, info

    def expert_action(self) -> Numbers:
        controls = self._shadow.controls()
        return np.clip(np.array([controls[name] for name in self.controls], np.float32), -1, 1)

    def _build(self) -> None:
        self.site = Site.of(self._work)
        if (self.site.whereabouts().places == LANDING).all():
            raise InputError("The site has no logs to forward. Give a forwarder's exercise, or the run of a harvest")
        self.seat = next((seat for seat in self.site.seats if seat.is_forwarder), None) or self.site.add(FORWARDER)
        self._senses = Senses(self.seat.machine)

    def _begin(self, random: np.random.Generator) -> None:
        self._restart()
        noise, self.site.seed = self._spreads.apply(self.seat.machine, random), int(random.integers(environments.SEEDS))
        self.eyes.mount(self.seat, noise, self.site.seed)
        self._shadow, self._worth = Shadow(self.seat, _operator), self._progress()[0]

    def _progress(self) -> tuple[float, bool]:
        """All the reward so far, and whether the work is done and the scorer has counted the last logs."""
        found = self.site.whereabouts()
        goal, volumes = BUNK if self.site.tract.layout.stays_loaded else LANDING, found.logs.volumes * ~found.held
        worth = volumes[found.places == LANDING].sum() + _ABOARD * volumes[found.places == BUNK].sum()
        is_laid = ((found.places == goal) & ~found.held & (found.logs.speeds < _STILL)).all()
        haul = self.seat.haul_scorer.haul
        is_done = is_laid and self.seat.waypoints.is_done and not (haul.held or haul.falling)
        return float(worth) - self._fuel_cost * self.seat.machine.hydraulics.row.diesel.fuel, bool(is_done)

    def _observation(self) -> Observation:
        return self._senses.observe() | self.eyes.observe()


def _operator(seat: Seat) -> ForwarderOperator:
    assert isinstance(seat.site, Site)
    return ForwarderOperator(seat.site, seat, None, seat.site.skill)


many = partial(ThreadedVectorEnv, ForwardEnv)
