"""Somebody's own program at the controls."""

from collections.abc import Callable
from typing import Protocol, cast

from worksite.errors import InputError
from worksite.forestry.harvest import Harvest
from worksite.forestry.harvester.controls import Controls


class Operator(Protocol):
    def controls(self) -> Controls:
        """Is called before every step."""


OperatorSource = Operator | Callable[[Harvest], Operator]


class Guest:
    """An operator may also have `activity`, a few words to show, and `ended`, which it sets when it has finished."""

    def __init__(self, source: OperatorSource, harvest: Harvest) -> None:
        is_maker = isinstance(source, type) or not hasattr(source, "controls")
        self.operator = cast("Operator", cast("Callable[[Harvest], object]", source)(harvest) if is_maker else source)

    @property
    def activity(self) -> str:
        return str(getattr(self.operator, "activity", "working"))

    @property
    def ended(self) -> str | None:
        ended = getattr(self.operator, "ended", None)
        return "stuck" if ended == "stuck" else "finished" if ended else None

    def controls(self) -> Controls:
        controls: object = self.operator.controls()
        if not isinstance(controls, Controls):
            raise InputError(f"An operator's controls() must return Controls, not {type(controls).__name__}.")
        return controls
