"""What a load does to the machine's balance, and how much of one the ground will bear."""

import numpy as np

from worksite.forest.plane import Points, Values
from worksite.forest.tally import Logs
from worksite.machines import terramechanics as laws
from worksite.machines.vehicle import Vehicle
from worksite.model.machine import STANDARD_GRAVITY
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.lookout import side_slope
from worksite.operators.statics import centre_height
from worksite.units import KILO

_JOLT = 0.18  # of side slope, that a stump or a log under one bogie may add
_PULL = 0.17  # of their load, that the rear wheels must still be able to pull with
_SOFTEST = 10  # the percentile of the way's cone indices that counts. A shorter soft stretch is crossed all the same.
_SHARES = np.linspace(1.0, 0.15, 18)  # of its payload
_REAR = 0.8  # of an even share of the empty machine, that a rear wheel carries


def laden_height(machine: Vehicle, load: Logs) -> float:
    """m of the centre of mass over the ground."""
    sizes, masses = machine.dimensions, load.masses
    heights = BunkView(machine).local_points(load.middles)[:, 2] - sizes.ground
    return float((sizes.mass * centre_height(sizes, sizes.tool_mass) + masses @ heights) / (sizes.mass + masses.sum()))


def laden_margin(machine: Vehicle, height: float, axles: Points, headings: Points) -> Values:
    """The tipping margin, if the machine leant as an axle does at each place, and met a stump."""
    lean = np.abs(side_slope(machine.forest.terrain, machine.dimensions, axles, headings)) + _JOLT
    return np.asarray(1 - lean * height / machine.dimensions.half_track)


def bearable_load(machine: Vehicle, way: Points) -> float:
    """kg with which it will not bog down on some ground."""
    cone_index = float(np.percentile(machine.forest.soil.map.cone_index_at(way.real, way.imag), _SOFTEST))
    tyres, wheels, gravity = machine.carrier.row.tyres, machine.carrier.row.wheels, -STANDARD_GRAVITY.z
    rear = [tyre for tyre, wheel in zip(tyres.tyres, wheels, strict=True) if not wheel.ahead]
    for load in (_SHARES * machine.bunk.figures.payload).tolist():
        each = (_REAR * machine.dimensions.mass / len(wheels) + load / len(rear)) * gravity / KILO
        if laws.net_traction(laws.wheel_numeric(cone_index, each, rear[0].width, rear[0].span, tyres.pressure)) > _PULL:
            break
    return float(load)
