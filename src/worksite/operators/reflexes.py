"""What an operator does without thinking, whatever its task."""

from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.operators.boom import Boom
from worksite.operators.limits import NEAREST_LIFT
from worksite.operators.statics import LEAST_MARGIN

_EASE, _SNATCH = 0.25, 0.5  # of full lever


def with_reflexes(controls: Controls, machine: Vehicle, boom: Boom) -> Controls:
    """Never prop the machine on the crane, and bring the load in when the wheels get light."""
    if machine.crane_load < 0:  # as when a falling tree's butt levers the head up
        return {**controls, "lift": max(controls["lift"], _EASE)}
    if machine.tipping_margin < LEAST_MARGIN:
        is_free = machine.head.stem is None or machine.head.carrying
        if is_free and abs(boom.head - boom.base) > NEAREST_LIFT:
            lift = controls["lift"] if machine.crane_pressure.z > 0 else min(controls["lift"], -_EASE)
            return {**controls, "reach": -_SNATCH, "lift": lift, "feed": 0.0}
    return controls
