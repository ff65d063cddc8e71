"""A machine's gauges, in SI units."""

import math

from worksite.cab.haul_gauges import HaulGauges
from worksite.cab.head_gauges import HeadGauges
from worksite.cab.rounding import COARSE, FINE, rounded
from worksite.geometry.vectors import X_AXIS, Z_AXIS, across, dot, norm
from worksite.kernel import Row, entry, inner
from worksite.machines.crane import CraneRow
from worksite.machines.hydraulics.tables import HydraulicsRow
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.recording.frames import Json
from worksite.scoring.hauling import HaulScorer
from worksite.scoring.scorer import Scorer
from worksite.units import SECONDS_PER_HOUR

_BAR = 1e5  # Pa


class MachineDials(Row):
    speed: float  # m/s forward
    roll: float  # rad, of the front frame
    pitch: float
    margin: float
    load: float  # the share of the lifting moment
    reach: float  # m


class EngineDials(Row):
    revs: float  # rad/s
    load: float
    pressure: float  # Pa, the highest of the pumps'
    flow: float  # the greatest share of a pump's whole
    l_per_h: float
    fuel_l: float


class Dials(Row):
    crane: CraneRow
    lift_moment: float  # N·m
    machine: MachineDials
    engine: EngineDials  # of a machine with hydraulics


@inner
def _read_machine(dials: MachineDials, crane: CraneRow, lift_moment: float) -> None:
    skeleton, own, carrier = crane.state.skeleton, crane.links, crane.carrier
    front, turn = skeleton.bodies[carrier.front], skeleton.bodies[carrier.front].rotation
    arm = (
        skeleton.bodies[skeleton.links[own.tip].body].position - skeleton.bodies[skeleton.links[own.slew].body].position
    )
    dials.speed = rounded(dot(front.velocity, turn @ X_AXIS), COARSE)
    dials.roll = rounded(math.atan2(turn.z.y, turn.z.z), FINE)
    dials.pitch = rounded(math.atan2(-turn.z.x, math.hypot(turn.z.y, turn.z.z)), FINE)
    dials.margin, dials.reach = rounded(carrier.tipping_margin, COARSE), rounded(norm(across(arm, Z_AXIS)), COARSE)
    dials.load = rounded(skeleton.links[own.boom].effort / lift_moment, COARSE)


@inner
def _read_engine(dials: EngineDials, oil: HydraulicsRow) -> None:
    diesel = oil.diesel
    dials.revs, dials.load = rounded(diesel.revs, 1.0), rounded(max(diesel.load, 0.0), COARSE)
    dials.l_per_h, dials.fuel_l = rounded(SECONDS_PER_HOUR * diesel.burning, 1.0), rounded(diesel.fuel, COARSE)
    dials.pressure = dials.flow = 0.0
    for index in range(len(oil.pumps)):
        pump = oil.pumps[index]
        dials.pressure = max(dials.pressure, _BAR * rounded(pump.outlet / _BAR, 1.0))
        dials.flow = max(dials.flow, rounded(pump.delivery / pump.flow, COARSE))


@entry
def read_dials(dials: Dials) -> None:
    _read_machine(dials.machine, dials.crane, dials.lift_moment)
    _read_engine(dials.engine, dials.crane.carrier.oil)


class Gauges:
    def __init__(self, machine: Vehicle, scorer: Scorer | HaulScorer) -> None:
        dials = Dials(crane=machine.crane.row, lift_moment=machine.dimensions.lift_moment)
        self._levers, self._scorer, self._read_dials = machine.levers, scorer, read_dials.bound_to(dials)
        self._machine, self._engine = dials.machine, dials.engine if machine.spec.hydraulics else None
        self._work = HaulGauges(machine, scorer) if isinstance(scorer, HaulScorer) else HeadGauges(machine, scorer)

    def read(self, controls: Controls) -> dict[str, Json]:
        self._read_dials()
        time, reading = self._scorer.time, self._work.read(controls)
        reading |= self._machine.as_dict()
        reading["levers"] = {name: rounded(value, COARSE) for name in self._levers if (value := controls[name])}
        reading["tip_mode"], reading["clock"] = bool(controls["tip_mode"]), round(time)
        reading["m3_per_hour"] = round(SECONDS_PER_HOUR * reading["production"]["volume"] / time, 1) if time else 0.0
        if self._engine:
            reading["engine"] = self._engine.as_dict()
        return reading
