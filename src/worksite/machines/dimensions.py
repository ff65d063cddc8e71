"""A vehicle's main dimensions and masses, measured from its description."""

import math
from itertools import product
from typing import Protocol

import numpy as np

from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import Mat3, Vec3, matrix_of
from worksite.machines.roles import Roles
from worksite.model.links import Link
from worksite.model.machine import Machine

_LEAST_LOCK = 0.01  # rad, for a machine that steers only one way


class _CarrierJoints(Protocol):
    steering: str
    wheels: tuple[str, ...]


class _CraneJoints(Protocol):
    slew: str
    boom: str
    outer_boom: str
    telescope: str | None
    tip: str
    rotator: str


class Dimensions:
    """Positions are in the first link's frame, in the starting pose."""

    def __init__(
        self, machine: Machine, roles: Roles, carrier: _CarrierJoints, crane: _CraneJoints, lift_moment: float
    ) -> None:
        self._machine, self.mass = machine, machine.mass
        self._start = {link.joint.name: link.joint.start for link in machine.independent_links}
        self.wheels = {name: self._pose(roles.link_of(name).name)[0] for name in carrier.wheels}
        self.ahead = {name: roles.is_below(roles.link_of(name), carrier.steering) for name in carrier.wheels}
        front, rear = ([at.x for name, at in self.wheels.items() if self.ahead[name] == end] for end in (True, False))
        self.front_axle, self.rear_axle = float(np.mean(front)), float(np.mean(rear))  # m
        self.half_wheelbase = (self.front_axle - self.rear_axle) / 2
        self.half_track = float(np.mean([abs(at.y) for at in self.wheels.values()]))
        self.ground = min(at.z - roles.radius_of(name) for name, at in self.wheels.items())
        sides = [at.y for at in self.wheels.values()]
        if self.half_wheelbase <= 0 or not min(sides) < 0 < max(sides):
            raise roles.fault(
                "carrier.wheels",
                "there must be wheels on both sides, and those that the steering joint turns must be ahead, towards +x",
            )
        steering = roles.link_of(carrier.steering).joint
        lock = max(min(steering.upper, -steering.lower), _LEAST_LOCK)
        self.turning_radius = self.half_wheelbase / math.tan(lock / 2)

        joint = self._pose(roles.link_of(carrier.steering).name)[0].x
        self.front_arm, self.rear_arm = self.front_axle - joint, joint - self.rear_axle  # m from the steering joint
        self.pillar = self._pose(roles.link_of(crane.slew).name)[0]
        self.boom_pivot = self._pose(roles.link_of(crane.boom).name)[0]
        self.full_reach = self._full_reach(roles, crane)  # m from the boom's pivot to its tip
        self.carrier = self._mass_of([link for link in machine.links if not roles.is_below(link, crane.boom)])
        self.tool_mass = self._mass_of([link for link in machine.links if roles.is_below(link, crane.rotator)]).mass
        self.boom_mass = machine.mass - self.carrier.mass - self.tool_mass
        self.lift_moment = lift_moment  # N·m

    def _pose(self, link: str, **moved: float) -> tuple[Vec3, Mat3]:
        pose = self._machine.link_pose([moved.get(name, start) for name, start in self._start.items()], link)
        return Vec3(*pose[:3, 3].tolist()), matrix_of(pose[:3, :3])

    def _mass_of(self, links: list[Link]) -> MassProperties:
        return sum((link.mass.placed(*self._pose(link.name)) for link in links), MassProperties())

    def _full_reach(self, roles: Roles, crane: _CraneJoints) -> float:
        joints = [roles.link_of(name).joint for name in (crane.outer_boom, crane.telescope) if name]
        ends = product(*([(joint.name, joint.lower), (joint.name, joint.upper)] for joint in joints))
        return max(math.dist(self._pose(crane.tip, **dict(end))[0], self.boom_pivot) for end in ends)
