"""What an operator does without thinking, whatever its task."""

from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.operators.boom import Boom
from worksite.operators.limits import NEAREST_LIFT
from worksite.operators.statics import LEAST_MARGIN

_EASE, _SNATCH = 0.25, 0.5  # of full lever
_UNEASY = 0.15  # of margin over the least, within which it slows down,
_CREEPING, _ALARMED = 0.5, 0.25  # to this share of its levers; and the share of that at which it draws the load in


def with_reflexes(controls: Controls, machine: Vehicle, boom: Boom) -> Controls:
    """Never prop the machine on the crane, and slow down and bring the load in as the wheels get light."""
    if machine.crane_load < 0:  # as when a falling tree's butt levers the head up
        return {**controls, "lift": max(controls["lift"], _EASE)}
    spare = (machine.tipping_margin - LEAST_MARGIN) / _UNEASY
    if spare < 1.0 and controls["drive"]:
        return {**controls, "drive": controls["drive"] * max(spare, _CREEPING)}
    if spare < _ALARMED:
        is_free = machine.head.stem is None or machine.head.carrying
        if is_free and abs(boom.head - boom.base) > NEAREST_LIFT:
            is_jacked = machine.crane_pressure.z > 0 and not _leans_to_head(machine, boom)
            lift = controls["lift"] if is_jacked else min(controls["lift"], -_EASE)
            return {**controls, "reach": -_SNATCH, "lift": lift, "feed": 0.0}
    if spare < 1.0 and machine.head.carrying:
        return {**controls, **{lever: controls[lever] * max(spare, _CREEPING) for lever in ("reach", "slew", "lift")}}
    return controls


def _leans_to_head(machine: Vehicle, boom: Boom) -> bool:
    """Then lifting a stem that is caught would only pull it further over."""
    to_the_left = sum(wheel.load * wheel.left for wheel in machine.carrier.row.wheels)
    return bool(to_the_left * ((boom.head - boom.base) / boom.forward).imag > 0)
