"""The operator's hands on the controls, and the clock by which it acts."""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

from worksite.forestry.harvester.controls import Controls

T = TypeVar("T")
Task = Generator[None, None, T]
"""A piece of work. It yields whenever it has set the controls for one tick."""

TICK = 0.05  # s


class Hands:
    def __init__(self) -> None:
        self.controls = Controls()
        self.activity = "starting"

    def set(self, **controls: Any) -> None:
        self.controls = self.controls._replace(**controls)

    def rest_crane(self) -> None:
        self.set(slew=0.0, lift=0.0, reach=0.0, rotator=0.0)


def ticks(seconds: float) -> range:
    return range(round(seconds / TICK))


def wait(seconds: float, until: Callable[[], bool] = lambda: False) -> Task[bool]:
    """Returns whether `until` came true in time."""
    for _ in ticks(seconds):
        if until():
            return True
        yield
    return until()
