"""The operator's hands on the controls, and the clock by which it acts."""

import math
from collections.abc import Callable, Generator
from typing import TypeVar

import numpy as np

from worksite.operators.skill import Skill

T = TypeVar("T")
Task = Generator[None, None, T]
"""A piece of work. It yields whenever it has set the controls for one tick."""

TICK = 0.05  # s
_STREAM = 20  # keeps these random numbers apart from others that come from the same seed


class Hands:
    def __init__(self, controls: dict[str, float], skill: Skill, seed: tuple[int, ...] = ()) -> None:
        self.controls, self.skill, self.activity = controls, skill, "starting"
        self._seed, self.chances = seed, 0  # and how many have been taken
        self.care = 1.0  # the share of its pace at which it drives with the present load
        self.held: dict[str, float] = {}  # the crane's levers, as shares of full speed,
        self.held_until = 0.0  # and the time at which they are next thought about

    def chance(self) -> np.random.Generator:
        """A fresh one each time, so that a count is all there is to save."""
        self.chances += 1
        return np.random.default_rng([_STREAM, *self._seed, self.chances])

    def react(self) -> Task[None]:
        """Something has just happened, which has to be seen before the next thing is done."""
        yield from wait(self.skill.reaction_time)

    def set(self, **controls: float) -> None:
        self.controls.update(controls)

    def rest_crane(self) -> None:
        self.set(slew=0.0, lift=0.0, reach=0.0, rotator=0.0)
        self.held_until = 0.0


def ticks(seconds: float) -> range:
    return range(round(seconds / TICK))


def wait(seconds: float, until: Callable[[], bool] = lambda: False) -> Task[bool]:
    """Returns whether `until` came true in time."""
    for _ in ticks(seconds):
        if until():
            return True
        yield
    return until()


class Patience:
    """Runs out when something has not got on for a while."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._nearest = seconds, math.inf
        self.waited = 0.0

    def tick(self, getting_on: bool) -> bool:
        """Returns whether there is any left."""
        self.waited = 0.0 if getting_on else self.waited + TICK
        return self.waited < self._seconds

    def closing(self, distance: float, headway: float) -> bool:
        """A tick in which getting on means being `headway` nearer than ever before."""
        nearer = distance < self._nearest - headway
        self._nearest = distance if nearer else self._nearest
        return self.tick(nearer)
