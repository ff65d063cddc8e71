"""What a part's kernels call to use the oil. Each is asked afresh at every step, and answers as of the last."""

import math

from worksite.kernel import inner
from worksite.machines.hydraulics.tables import HydraulicsRow, Pump, Spools


@inner
def metered(spools: Spools, lever: float) -> float:
    """The share of a function's whole speed that a lever asks for."""
    beyond = (abs(lever) - spools.dead_band) / (1.0 - spools.dead_band)
    return math.copysign(beyond**spools.curve, lever) if beyond > 0.0 else 0.0


@inner
def ask_pump(pump: Pump, flow: float, pressure: float) -> float:
    if flow > 0.0:
        pump.asked, pump.highest_load = pump.asked + flow, max(pump.highest_load, min(pressure, pump.pressure))
    return pump.share


@inner
def ask_oil(oil: HydraulicsRow, flow: float, pressure: float) -> float:
    """For a tool: m³/s against a load of so many Pa. Returns the share of that flow which it gets."""
    return ask_pump(oil.pumps[oil.tool_pump], flow, pressure) if oil.is_fitted else 1.0


@inner
def ask_motor(oil: HydraulicsRow, speed: float, force: float, greatest_force: float) -> float:
    """The same for a tool's motor, which is sized to give `greatest_force` at the relief pressure."""
    if not oil.is_fitted:
        return 1.0
    displacement = greatest_force / oil.pumps[oil.tool_pump].pressure
    return ask_oil(oil, abs(speed) * displacement, (force if speed > 0.0 else -force) / displacement)
