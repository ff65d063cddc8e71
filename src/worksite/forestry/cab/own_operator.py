"""A user's class at the controls, by way of the observations and actions of the learning environment."""

import traceback
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from worksite.errors import InputError
from worksite.forestry.cab.guest import OperatorSource
from worksite.forestry.cab.senses import STEPS_PER_ACTION, SWITCHES, Senses, controls_of
from worksite.forestry.harvest import Harvest
from worksite.forestry.harvester.controls import LEVERS, Controls
from worksite.model.toml_tables import choices

T = TypeVar("T")

_NAMES = (*LEVERS, *SWITCHES)


def source_of(kind: type, settings: Mapping[str, Any]) -> OperatorSource:
    if not callable(getattr(kind, "act", None)):
        raise InputError(f"The operator {kind.__name__} needs a method act(self, observation).")
    return partial(_OwnOperator, kind, settings)


class _OwnOperator:
    def __init__(self, kind: type, settings: Mapping[str, Any], harvest: Harvest) -> None:
        self._name, self._harvest, self._senses = kind.__name__, harvest, Senses(harvest.harvester, harvest.forest)
        self._own, self._controls = self._guarded(lambda: kind(**settings)), Controls()

    @property
    def ended(self) -> bool:
        return bool(getattr(self._own, "done", False))

    def controls(self) -> Controls:
        if self._harvest.engine.steps % STEPS_PER_ACTION == 0:
            action = self._guarded(lambda: self._own.act(self._senses.observe()))
            if isinstance(action, Mapping):
                for name in action.keys() - set(_NAMES):
                    raise InputError(f"{self._name}.act gave the control {name!r}. {choices(str(name), _NAMES)}")
                action = [action.get(name, 0.0) for name in _NAMES]
            tip_mode = bool(getattr(self._own, "tip_mode", True))
            self._controls = controls_of(action, _NAMES, self._harvest.harvester, tip_mode)
        return self._controls

    def _guarded(self, call: Callable[[], T]) -> T:
        try:
            return call()
        except Exception as error:  # It is the user's code.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = "" if frame.filename == __file__ else f", in {frame.filename}, line {frame.lineno}"
            when = f"at {self._harvest.time:.2f} s{place}"
            raise InputError(f"The operator {self._name} failed {when}: {type(error).__name__}: {error}") from error
