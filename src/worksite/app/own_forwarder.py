"""A user's class in a forwarder's seat, whose levers are not a harvester's."""

from collections.abc import Callable, Mapping
from typing import Any

from worksite.cab.own_operator import OwnOperator, maker_of
from worksite.cab.senses import Observation, controls_of
from worksite.errors import InputError
from worksite.machines.part import Controls
from worksite.model.toml_tables import choices
from worksite.site.seat import BareSeat

ACTIONS = ("drive", "steer", "slew", "lift", "reach", "telescope", "rotator", "grapple")


def maker_for_either(kind: type) -> Callable[[BareSeat], OwnOperator]:
    in_harvester = maker_of(kind, {})
    return lambda seat: OwnForwarder(kind, seat) if seat.machine.spec.is_forwarder else in_harvester(seat)


class OwnForwarder(OwnOperator):
    """It takes each action from the class before that is read as a harvester's."""

    def __init__(self, kind: Any, seat: BareSeat) -> None:
        def act(own: object, observation: Observation) -> Controls:
            self._action = kind.act(own, observation)
            return {}

        self._kind = kind.__name__
        super().__init__(type(self._kind, (kind,), {"act": act}), {}, seat)

    def controls(self) -> Controls:
        tip_mode, action = super().controls()["tip_mode"], self._action
        if isinstance(action, Mapping):
            for name in action.keys() - set(ACTIONS):
                raise InputError(f"{self._kind}.act gave the control {name!r}. {choices(str(name), ACTIONS)}")
            action = [action.get(name, 0.0) for name in ACTIONS]
        return {**controls_of(action, ACTIONS), "tip_mode": tip_mode}
