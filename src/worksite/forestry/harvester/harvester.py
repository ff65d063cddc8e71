"""A harvester in a forest: it takes controls, and shows what a driver can see and feel."""

import math

import numpy as np

from worksite.dynamics.assembly import Assembly
from worksite.dynamics.snapshot import RowState
from worksite.forestry.forest import Forest
from worksite.forestry.harvester.build import Build
from worksite.forestry.harvester.controls import Controls
from worksite.forestry.harvester.drives import Drives, Levers, work_drives
from worksite.forestry.harvester.head import Head
from worksite.forestry.harvester.spec import HarvesterSpec
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Mat3, Vec3, across, clamp, cross, dot, transpose, unit
from worksite.ground.terrain import Terrain
from worksite.model.tables import NONE

_TIPPED = math.cos(math.radians(55))
_JAW_STRENGTH = 2.0  # times the grip's force along a stem, with which a jaw can press on anything else


class Harvester:
    def __init__(self, spec: HarvesterSpec, build: Build, forest: Forest, x: float, y: float, heading: float) -> None:
        """It is set down with its first link at (x, y), just touching the ground."""
        self.spec, self.build = spec, build
        position, rotation = _resting_pose(spec, build, forest.terrain, x, y, heading)
        self.assembly = assembly = Assembly(
            forest.engine, spec.links, position, rotation, self_collision=True, loops=spec.machine._loops
        )
        self.head = Head(spec, assembly, forest)
        self.rear = assembly.body(spec.links[0].name)
        self.front, self.pillar, self.hanger, self.head_body = (
            assembly.body(spec.link_of(joint).name)
            for joint in (spec.carrier.steering, spec.crane.slew, spec.crane.rotator, spec.head.tilt)
        )
        self.tip = assembly.body(spec.crane.tip)
        self.steering = assembly.link(spec.link_of(spec.carrier.steering).name)
        self._boom = assembly.link(spec.link_of(spec.crane.boom).name)
        self._drives = self._connect_drives()
        self._controls: Controls | None = None

    @property
    def tipping_margin(self) -> float:
        """From the wheels' loads: 1 with the weight centred, and 0 when a side of either frame carries nothing."""
        return self._drives.tipping_margin

    @property
    def speed(self) -> float:
        """m/s forward."""
        return dot(self.front.velocity, self.front.rotation @ X_AXIS)

    @property
    def crane_load(self) -> float:
        """The share of its lifting moment that the main boom is using; negative while it presses down."""
        return self._boom.effort / self.build.lift_moment

    @property
    def crane_pressure(self) -> Vec3:
        """How hard the ground, stems and logs press on the booms and the head, N."""
        return self._drives.crane_pressure

    @property
    def has_tipped(self) -> bool:
        return min(self.rear.rotation.z.z, self.front.rotation.z.z) < _TIPPED

    def control(self, controls: Controls) -> None:
        """Call this before every step."""
        drives = self._drives
        if controls is not self._controls:
            self._controls = controls
            drives.asked.set(**{name: _lever(getattr(controls, name)) for name in Levers.FIELDS})
            drives.brake, drives.tip_mode = controls.brake, controls.tip_mode
        work_drives(drives)
        self.head.update(controls)

    def saved_drives(self) -> RowState:
        return RowState(self._drives, ("wheels", "asked", "opened"))

    def _connect_drives(self) -> Drives:
        spec, build, engine = self.spec, self.build, self.assembly.engine
        carrier, crane = spec.carrier, spec.crane

        def link(joint: str | None) -> int:
            return NONE if joint is None else self.assembly.indices[spec.link_of(joint).name]

        drives = Drives(skeleton=engine.skeleton, space=engine.space, tip=self.assembly.indices[crane.tip])
        drives.jaws.fill([self.assembly.indices[self.spec.link_of(name).name] for name in self.spec.head.jaws])
        drives.weight = spec.machine.mass * -engine.skeleton.gravity.z
        drives.jaw_force = _JAW_STRENGTH * self.spec.head.grip_force
        drives.set(steering=link(carrier.steering), oscillation=link(carrier.oscillation), tipping_margin=1.0)
        for role in ("level", "slew", "boom", "outer_boom", "telescope", "rotator"):
            drives.set(**{role: link(getattr(crane, role))})
        drives.set(top_speed=carrier.speed, power=carrier.power, brake_torque=carrier.brake_torque)
        drives.set(half_wheelbase=build.half_wheelbase, tip_speed=crane.tip_speed, full_reach=build.full_reach)
        if carrier.oscillation is not None:
            drives.locking_torque = spec.link_of(carrier.oscillation).joint.effort
        for part in spec.links:
            if spec.is_below(part, crane.boom):
                drives.crane_bodies.append(self.assembly.link(part.name).body)
        for name, place in build.wheels.items():
            wheel = drives.wheels.add().set(link=link(name), left=place.y, ahead=build.ahead[name])
            wheel.set(radius=spec.radius_of(name), torque=spec.link_of(name).joint.effort)
            wheel.load = drives.weight / len(build.wheels)
        return drives


def _lever(value: float) -> float:
    return clamp(value, -1.0, 1.0) if math.isfinite(value) else 0.0


def _resting_pose(
    spec: HarvesterSpec, build: Build, terrain: Terrain, x: float, y: float, heading: float
) -> tuple[Vec3, Mat3]:
    """Along the plane that best fits the ground under the wheels, and as low as no wheel forbids."""
    ahead = Vec3(math.cos(heading), math.sin(heading), 0.0)
    wheels = np.array(list(build.wheels.values()))
    spots = wheels[:, :2] @ np.array([ahead[:2], cross(Z_AXIS, ahead)[:2]])
    heights = terrain.height_at(x + spots[:, 0], y + spots[:, 1])
    east, north, _ = np.linalg.lstsq(np.c_[spots, np.ones(len(spots))], heights, rcond=None)[0].tolist()
    up = unit(Vec3(-east, -north, 1.0), Z_AXIS)
    forward = unit(across(ahead + Z_AXIS * (east * ahead.x + north * ahead.y), up), ahead)
    rotation = transpose(Mat3(forward, cross(up, forward), up))
    feet = (wheels - np.outer([spec.radius_of(name) for name in build.wheels], Z_AXIS)) @ np.array(rotation).T
    return Vec3(x, y, float(np.max(terrain.height_at(x + feet[:, 0], y + feet[:, 1]) - feet[:, 2]))), rotation
