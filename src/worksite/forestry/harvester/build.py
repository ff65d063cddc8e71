"""A harvester's main dimensions and masses, measured from its description."""

import math
from itertools import product

import numpy as np

from worksite.errors import InputError
from worksite.forestry.harvester.spec import HarvesterSpec
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import Mat3, Vec3
from worksite.model.links import Link

_LEAST_LOCK = 0.01  # rad, for a machine that steers only one way


class Build:
    """Positions are in the first link's frame, in the starting pose."""

    def __init__(self, spec: HarvesterSpec) -> None:
        self._spec = spec
        self._start = {link.joint.name: link.joint.start for link in spec.machine._moving}
        carrier, crane = spec.carrier, spec.crane
        self.wheels = {name: self._pose(spec.link_of(name))[0] for name in carrier.wheels}
        self.ahead = {name: spec.is_below(spec.link_of(name), carrier.steering) for name in carrier.wheels}
        front, rear = ([at.x for name, at in self.wheels.items() if self.ahead[name] == end] for end in (True, False))
        self.front_axle, self.rear_axle = float(np.mean(front)), float(np.mean(rear))  # m
        self.half_wheelbase = (self.front_axle - self.rear_axle) / 2
        self.half_track = float(np.mean([abs(at.y) for at in self.wheels.values()]))
        self.ground = min(at.z - spec.radius_of(name) for name, at in self.wheels.items())
        if self.half_wheelbase <= 0 or min(at.y for at in self.wheels.values()) * self.half_track >= 0:
            raise InputError(
                f"{spec.machine._source}: harvester.carrier.wheels: there must be wheels on both sides, "
                "and those that the steering joint turns must be ahead, towards +x"
            )
        steering = spec.link_of(carrier.steering).joint
        lock = max(min(steering.upper, -steering.lower), _LEAST_LOCK)
        self.turning_radius = self.half_wheelbase / math.tan(lock / 2)

        self.pillar = self._pose(spec.link_of(crane.slew))[0]
        self.boom_pivot = self._pose(spec.link_of(crane.boom))[0]
        self.full_reach = self._full_reach()  # m from the boom's pivot to its tip
        self.carrier = self._mass_of([link for link in spec.links if not spec.is_below(link, crane.boom)])
        self.head_mass = self._mass_of([link for link in spec.links if spec.is_below(link, crane.rotator)]).mass
        self.boom_mass = spec.machine.mass - self.carrier.mass - self.head_mass
        self.lift_moment = spec.link_of(crane.boom).joint.effort  # N·m

    def _pose(self, link: Link | str, **moved: float) -> tuple[Vec3, Mat3]:
        name = link if isinstance(link, str) else link.name
        pose = self._spec.machine.link_pose(list({**self._start, **moved}.values()), name)
        return Vec3(*pose[:3, 3].tolist()), Mat3(*(Vec3(*row) for row in pose[:3, :3].tolist()))

    def _mass_of(self, links: list[Link]) -> MassProperties:
        return sum((link.mass.placed(*self._pose(link)) for link in links), MassProperties())

    def _full_reach(self) -> float:
        crane = self._spec.crane
        joints = [self._spec.link_of(name).joint for name in (crane.outer_boom, crane.telescope) if name]
        ends = product(*([(joint.name, joint.lower), (joint.name, joint.upper)] for joint in joints))
        return max(math.dist(self._pose(crane.tip, **dict(end))[0], self.boom_pivot) for end in ends)
