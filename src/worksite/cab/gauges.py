"""A machine's gauges, in SI units."""

import math

from worksite.forest.tables import mass_of
from worksite.geometry.vectors import X_AXIS, Z_AXIS, across, dot, norm
from worksite.kernel import Row, entry, inner
from worksite.machines.crane import CraneRow
from worksite.machines.harvester_head.tables import HeadRow
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.model.tables import NONE
from worksite.recording.frames import Json
from worksite.scoring.scorer import Scorer
from worksite.units import SECONDS_PER_HOUR

_COARSE, _FINE, _VOLUME_DECIMALS = 100.0, 1000.0, 6  # The page is sent hundredths and thousandths.
_BAR = 1e5  # Pa


class Dials(Row):
    crane: CraneRow
    head: HeadRow
    lift_moment: float  # N·m

    speed: float  # m/s forward
    roll: float  # rad, of the front frame
    pitch: float
    margin: float
    load: float  # the share of the lifting moment
    reach: float  # m
    opening: float
    tilt: float  # rad
    through: float
    feed_speed: float  # m/s
    diameter: float  # m. This and the rest are of the stem in the head.
    fed: float
    butt: float
    height: float
    mass: float  # kg, once it is carried
    revs: float  # rad/s. This and the rest are of a machine with hydraulics.
    engine_load: float
    pressure: float  # Pa, the highest of the pumps'
    flow: float  # the greatest share of a pump's whole
    burning: float  # l/h
    fuel: float  # l


@inner
def _rounded(value: float, parts: float) -> float:
    return math.floor(value * parts + 0.5) / parts if math.isfinite(value) else 0.0


@inner
def _read_machine(dials: Dials) -> None:
    skeleton, own, carrier = dials.crane.state.skeleton, dials.crane.links, dials.crane.carrier
    front, turn = skeleton.bodies[carrier.front], skeleton.bodies[carrier.front].rotation
    arm = (
        skeleton.bodies[skeleton.links[own.tip].body].position - skeleton.bodies[skeleton.links[own.slew].body].position
    )
    dials.speed = _rounded(dot(front.velocity, turn @ X_AXIS), _COARSE)
    dials.roll = _rounded(math.atan2(turn.z.y, turn.z.z), _FINE)
    dials.pitch = _rounded(math.atan2(-turn.z.x, math.hypot(turn.z.y, turn.z.z)), _FINE)
    dials.margin, dials.reach = _rounded(carrier.tipping_margin, _COARSE), _rounded(norm(across(arm, Z_AXIS)), _COARSE)
    dials.load = _rounded(skeleton.links[own.boom].effort / dials.lift_moment, _COARSE)


@inner
def _read_engine(dials: Dials) -> None:
    oil, diesel = dials.crane.carrier.oil, dials.crane.carrier.oil.diesel
    dials.revs, dials.engine_load = _rounded(diesel.revs, 1.0), _rounded(max(diesel.load, 0.0), _COARSE)
    dials.burning, dials.fuel = _rounded(SECONDS_PER_HOUR * diesel.burning, 1.0), _rounded(diesel.fuel, _COARSE)
    dials.pressure = dials.flow = 0.0
    for index in range(len(oil.pumps)):
        pump = oil.pumps[index]
        dials.pressure = max(dials.pressure, _BAR * _rounded(pump.outlet / _BAR, 1.0))
        dials.flow = max(dials.flow, _rounded(pump.delivery / pump.flow, _COARSE))


@entry
def read_dials(dials: Dials) -> None:
    _read_machine(dials)
    _read_engine(dials)
    head, skeleton = dials.head, dials.head.state.skeleton
    dials.opening, dials.tilt = _rounded(head.opening, _COARSE), _rounded(skeleton.links[head.tilt].q, _COARSE)
    dials.through, dials.feed_speed = _rounded(head.through, _COARSE), _rounded(head.feed_speed, _COARSE)
    if head.stem != NONE:
        stem = head.woods.stems[head.stem]
        dials.diameter, dials.fed = _rounded(head.diameter, _FINE), _rounded(head.fed_length, _FINE)
        dials.butt, dials.height = _rounded(stem.butt, _FINE), _rounded(stem.top, _FINE)
        dials.mass = 0.0 if head.feed_link == NONE else mass_of(head.woods, stem)


class Gauges:
    def __init__(self, machine: Vehicle, scorer: Scorer) -> None:
        self._levers, self._head, self._scorer = machine.levers, machine.head, scorer
        self._dials = Dials(crane=machine.crane.row, head=machine.head.row, lift_moment=machine.dimensions.lift_moment)
        self._read_dials = read_dials.bound_to(self._dials)
        self._stems, self._works = scorer.forest.woods.stems, scorer.meters.works
        self._has_engine, self._counted = machine.spec.hydraulics is not None, (-1, -1)
        self._production: dict[str, Json] = {}

    def read(self, controls: Controls) -> dict[str, Json]:
        self._read_dials()
        dials, time, production = self._dials, self._scorer.time, self._produced()
        return {
            "levers": {name: _rounded(value, _COARSE) for name in self._levers if (value := controls[name])},
            "tip_mode": bool(controls["tip_mode"]),
            "speed": dials.speed,
            "roll": dials.roll,
            "pitch": dials.pitch,
            "margin": dials.margin,
            "load": dials.load,
            "reach": dials.reach,
            "head": self._read_head(controls),
            "production": production,
            "clock": round(time),
            "m3_per_hour": round(SECONDS_PER_HOUR * production["volume"] / time, 1) if time else 0.0,
            **({"engine": self._read_engine()} if self._has_engine else {}),
        }

    def _read_engine(self) -> dict[str, Json]:
        dials = self._dials
        oil = {"pressure": round(dials.pressure), "flow": dials.flow}
        return {"revs": dials.revs, "load": dials.engine_load, **oil, "l_per_h": dials.burning, "fuel_l": dials.fuel}

    def _read_head(self, controls: Controls) -> dict[str, Json]:
        dials = self._dials
        reading: dict[str, Json] = {
            "opening": dials.opening,
            "tilt": dials.tilt,
            "sawing": bool(controls["saw"]),
            "through": dials.through,
            "feed_speed": dials.feed_speed,
            "gathering": bool(controls["gather"]),
            "stems": len(self._head.row.holds),
            "blunt": _rounded(self._head.row.bluntness, _COARSE),
        }
        if (stem := self._head.stem) is not None:
            sizes = {"diameter": dials.diameter, "fed": dials.fed, "butt": dials.butt, "height": dials.height}
            reading["stem"] = {"species": stem.form.species, **sizes, "mass": round(dials.mass)}
        return reading

    def _produced(self) -> dict[str, Json]:
        """Until the verdict has fallen."""
        scorer, counts = self._scorer, (len(self._works), len(self._stems))
        if counts != self._counted and not (self._production and scorer.meters.is_closed):
            self._counted, works = counts, scorer.works
            self._production = {
                "trees": sum(work.felled_it for work in works),
                "logs": sum(len(scorer.yield_of(work.tree).length_errors) for work in works),
                "volume": round(scorer.volume, _VOLUME_DECIMALS),
            }
        return self._production
