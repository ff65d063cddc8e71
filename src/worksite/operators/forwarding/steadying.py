"""What the operator does to the levers on feeling one side of the machine grow light."""

from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle

_UNEASY, _STEADYING = 0.22, 4.0  # the tipping margin that it keeps, and lever for each unit above that
_CREEPING, _SNATCH, _EARLY = 0.4, 0.6, 0.5  # of its levers as they were; of full lever, at most and at that margin


def steadied(machine: Vehicle, controls: Controls) -> Controls:
    """It drives more slowly. At a stop it lifts a crane that is jacking the machine up, and else draws it in."""
    spare = _STEADYING * (machine.tipping_margin - _UNEASY)
    if spare >= 1.0:
        return controls
    if controls["drive"]:
        return {**controls, "drive": controls["drive"] * max(spare, _CREEPING)}
    if machine.carrier.row.prop > 0.0:
        return {**controls, "lift": max(controls["lift"], min(_EARLY - spare, _SNATCH))}
    slowing = max(spare, _CREEPING)
    reach = min(controls["reach"], max(spare, -_SNATCH))
    return {**controls, "reach": reach, "slew": controls["slew"] * slowing, "lift": controls["lift"] * slowing}
