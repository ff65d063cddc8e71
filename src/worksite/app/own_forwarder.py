"""A user's class in a forwarder's seat, whose levers are not a harvester's."""

from collections.abc import Callable, Mapping

from worksite.cab.own_operator import OwnOperator, maker_of
from worksite.cab.senses import controls_of
from worksite.errors import InputError
from worksite.machines.part import Controls
from worksite.model.toml_tables import choices
from worksite.site.seat import BareSeat

ACTIONS = ("drive", "steer", "slew", "lift", "reach", "telescope", "rotator", "grapple")


def maker_for_either(kind: type) -> Callable[[BareSeat], OwnOperator]:
    in_harvester = maker_of(kind, {})
    return lambda seat: OwnForwarder(kind, {}, seat) if seat.machine.spec.is_forwarder else in_harvester(seat)


class OwnForwarder(OwnOperator):
    def controls(self) -> Controls:
        action = self._guarded(lambda: self._own.act(self._senses.observe()))
        if isinstance(action, Mapping):
            for name in action.keys() - set(ACTIONS):
                raise InputError(f"{self._name}.act gave the control {name!r}. {choices(str(name), ACTIONS)}")
            action = [action.get(name, 0.0) for name in ACTIONS]
        return {**controls_of(action, ACTIONS), "tip_mode": bool(getattr(self._own, "tip_mode", True))}
