"""The engine: a flywheel under a proportional governor, which burns fuel along a Willans line."""

from worksite.geometry.vectors import clamp
from worksite.kernel import inner
from worksite.machines.hydraulics.tables import Diesel

FUEL_HEAT = 35.8e6  # J in a litre of diesel


@inner
def _full_torque(diesel: Diesel) -> float:
    return min(diesel.torque, diesel.power / diesel.revs)


@inner
def spare_power(diesel: Diesel) -> float:
    """W that the pumps' controls let them take. Below its working speed they leave it torque to get there."""
    pace = diesel.revs / diesel.speed
    return max(_full_torque(diesel) * min(pace, 1.0) - diesel.accessories * pace, 0.0) * diesel.revs


@inner
def run_diesel(diesel: Diesel, power: float, is_needed: bool, dt: float) -> None:
    """It gives `power` W for a step. The governor is implicit, so a light flywheel is stable too."""
    diesel.unused_for = 0.0 if is_needed else diesel.unused_for + dt
    governed = diesel.idle_speed if diesel.unused_for > diesel.idle_delay else diesel.speed * (1.0 + diesel.droop)
    pace, full, flywheel = diesel.revs / diesel.speed, _full_torque(diesel), diesel.inertia / dt
    friction, load = diesel.friction * pace, power / diesel.revs + diesel.accessories * pace
    gain = full / (diesel.droop * diesel.speed)  # N·m for each rad/s too slow
    wanted = gain * (flywheel * (governed - diesel.revs) + load) / (flywheel + gain)
    torque = clamp(wanted, -friction, full)
    diesel.burning = (torque + friction) * diesel.revs / (diesel.efficiency * FUEL_HEAT)
    diesel.fuel, diesel.work, diesel.load = diesel.fuel + diesel.burning * dt, diesel.work + power * dt, torque / full
    diesel.revs += (torque - load) / flywheel
