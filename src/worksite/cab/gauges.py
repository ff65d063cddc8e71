"""A machine's gauges, in SI units."""

import math

from worksite.cab.haul_gauges import HaulGauges
from worksite.cab.head_gauges import HeadGauges
from worksite.cab.rounding import COARSE, FINE, rounded
from worksite.geometry.vectors import X_AXIS, Z_AXIS, across, dot, norm
from worksite.kernel import Row, entry, inner
from worksite.machines.crane import CraneRow
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.recording.frames import Json
from worksite.scoring.hauling import HaulScorer
from worksite.scoring.scorer import Scorer
from worksite.units import SECONDS_PER_HOUR

_BAR = 1e5  # Pa


class Dials(Row):
    crane: CraneRow
    lift_moment: float  # N·m

    speed: float  # m/s forward
    roll: float  # rad, of the front frame
    pitch: float
    margin: float
    load: float  # the share of the lifting moment
    reach: float  # m
    revs: float  # rad/s. This and the rest are of a machine with hydraulics.
    engine_load: float
    pressure: float  # Pa, the highest of the pumps'
    flow: float  # the greatest share of a pump's whole
    burning: float  # l/h
    fuel: float  # l


@inner
def _read_machine(dials: Dials) -> None:
    skeleton, own, carrier = dials.crane.state.skeleton, dials.crane.links, dials.crane.carrier
    front, turn = skeleton.bodies[carrier.front], skeleton.bodies[carrier.front].rotation
    arm = (
        skeleton.bodies[skeleton.links[own.tip].body].position - skeleton.bodies[skeleton.links[own.slew].body].position
    )
    dials.speed = rounded(dot(front.velocity, turn @ X_AXIS), COARSE)
    dials.roll = rounded(math.atan2(turn.z.y, turn.z.z), FINE)
    dials.pitch = rounded(math.atan2(-turn.z.x, math.hypot(turn.z.y, turn.z.z)), FINE)
    dials.margin, dials.reach = rounded(carrier.tipping_margin, COARSE), rounded(norm(across(arm, Z_AXIS)), COARSE)
    dials.load = rounded(skeleton.links[own.boom].effort / dials.lift_moment, COARSE)


@inner
def _read_engine(dials: Dials) -> None:
    oil, diesel = dials.crane.carrier.oil, dials.crane.carrier.oil.diesel
    dials.revs, dials.engine_load = rounded(diesel.revs, 1.0), rounded(max(diesel.load, 0.0), COARSE)
    dials.burning, dials.fuel = rounded(SECONDS_PER_HOUR * diesel.burning, 1.0), rounded(diesel.fuel, COARSE)
    dials.pressure = dials.flow = 0.0
    for index in range(len(oil.pumps)):
        pump = oil.pumps[index]
        dials.pressure = max(dials.pressure, _BAR * rounded(pump.outlet / _BAR, 1.0))
        dials.flow = max(dials.flow, rounded(pump.delivery / pump.flow, COARSE))


@entry
def read_dials(dials: Dials) -> None:
    _read_machine(dials)
    _read_engine(dials)


class Gauges:
    def __init__(self, machine: Vehicle, scorer: Scorer | HaulScorer) -> None:
        self._levers, self._scorer, self._has_engine = machine.levers, scorer, machine.spec.hydraulics is not None
        self._dials = Dials(crane=machine.crane.row, lift_moment=machine.dimensions.lift_moment)
        self._read_dials = read_dials.bound_to(self._dials)
        self._work = HaulGauges(machine, scorer) if isinstance(scorer, HaulScorer) else HeadGauges(machine, scorer)

    def read(self, controls: Controls) -> dict[str, Json]:
        self._read_dials()
        dials, time, work = self._dials, self._scorer.time, self._work.read(controls)
        return {
            "levers": {name: rounded(value, COARSE) for name in self._levers if (value := controls[name])},
            "tip_mode": bool(controls["tip_mode"]),
            "speed": dials.speed,
            "roll": dials.roll,
            "pitch": dials.pitch,
            "margin": dials.margin,
            "load": dials.load,
            "reach": dials.reach,
            **work,
            "clock": round(time),
            "m3_per_hour": round(SECONDS_PER_HOUR * work["production"]["volume"] / time, 1) if time else 0.0,
            **({"engine": self._read_engine()} if self._has_engine else {}),
        }

    def _read_engine(self) -> dict[str, Json]:
        dials = self._dials
        oil = {"pressure": round(dials.pressure), "flow": dials.flow}
        return {"revs": dials.revs, "load": dials.engine_load, **oil, "l_per_h": dials.burning, "fuel_l": dials.fuel}
