"""A door: a leaf on a hinge, which is a machine in the world like any other."""

import math

import shapely

from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.geometry.shapes import Box, Sphere
from worksite.geometry.vectors import Z_AXIS, Vec3
from worksite.model.links import Joint, Link
from worksite.model.machine import Machine
from worksite.model.material import Material
from worksite.model.parts import Part, mass_of
from worksite.model.tables import REVOLUTE
from worksite.navigation.areas import Area
from worksite.navigation.plane import along, facing, left_of, span, turn
from worksite.people.schema import DoorTable

_NARROWEST, _WIDEST = 0.6, 1.6  # m
_THICKNESS, _CLEARANCE = 0.04, 0.02  # m
_HANDLE = Vec3(-0.09, 0.065, 1.05)  # m, from the foot of the free edge
_KNOB = 0.025  # m
_LEAF = Material(density=350.0)
_COLOUR, _STEEL = (0.55, 0.36, 0.2, 1.0), (0.8, 0.82, 0.85, 1.0)
_HAND_FORCE = 60.0  # N
_FRICTION = 1.5  # N·m
_PLAY = 0.002  # rad, of a locked door
_PASSABLE = 1.25  # rad
_CLOSING, _FASTEST = 0.7, 2.0  # rad/s
_LATCHING = 0.02  # rad
_SPINDLE = 0.02  # m thick, between the handles
_BARRIER = 0.03  # m each side of the threshold


def barrier(table: DoorTable) -> Area:
    """What stands on the map for a door that cannot be opened."""
    return shapely.LineString([table.hinge, table.latch]).buffer(_BARRIER, cap_style="square")


class Door:
    def __init__(self, table: DoorTable, name: str, world: World, ground: float) -> None:
        self.table, self.name = table, name
        self.hinge, self.latch = (Vec3(x, y, 0.0) for x, y in (table.hinge, table.latch))
        self.width, self._ground = span(self.latch - self.hinge), ground
        if not _NARROWEST <= self.width <= _WIDEST:
            raise InputError(f"its hinge and latch are {self.width:g} m apart, and may be {_NARROWEST} to {_WIDEST} m")
        self._bearing = math.atan2(self.latch.y - self.hinge.y, self.latch.x - self.hinge.x)
        self._sense = 1.0 if table.opens == "anticlockwise" else -1.0
        place = self.hinge + Z_AXIS * ground
        self.robot = world.add_machine(self._machine(), position=place, rpy=(0, 0, self._bearing), name=name)
        self._joint, self.leaf = self.robot.assembly.link("leaf"), self.robot.link("leaf").index
        self.threshold = shapely.LineString([table.hinge, table.latch])
        self.user: object = None
        self.will_not_open = False  # as people have found
        self._alone = 0.0  # s
        self._is_closing = False
        self.let_go()

    def _machine(self) -> Machine:
        table, width = self.table, self.width
        slab = Box((width - 2 * _CLEARANCE, _THICKNESS, table.height - _CLEARANCE))
        middle = Vec3(width / 2, 0.0, (table.height + _CLEARANCE) / 2)
        parts = (Part(slab, _LEAF, middle, colour=table.colour or _COLOUR),)
        grips = (Vec3(width + _HANDLE.x, side * _HANDLE.y, _HANDLE.z) for side in (1, -1))
        stem = Part(
            Box((_SPINDLE, 2 * _HANDLE.y, _SPINDLE)), _LEAF, Vec3(width + _HANDLE.x, 0.0, _HANDLE.z), colour=_STEEL
        )
        handles = (stem, *(Part(Sphere(_KNOB), _LEAF, grip, colour=_STEEL) for grip in grips))
        hinge = Joint(
            "hinge",
            REVOLUTE,
            axis=Z_AXIS * self._sense,
            lower=0.0,
            upper=_PLAY if table.locked else table.swing,
            start=table.angle,
            effort=_HAND_FORCE * width,
            speed=_FASTEST,
            friction=_FRICTION,
        )
        leaf = Link("leaf", "frame", hinge, parts, mass_of(parts), parts + handles)
        return Machine("door", [Link("frame"), leaf], {}, self.name)

    @property
    def angle(self) -> float:
        return self._joint.q

    @property
    def rate(self) -> float:
        return self._joint.qd

    @property
    def is_ajar(self) -> bool:
        """Whether it is open at all."""
        return self.angle > _PLAY

    @property
    def is_open(self) -> bool:
        return self.angle > _PASSABLE and not self._is_closing

    def point(self, angle: float, out: float, ahead: float) -> Vec3:
        """`out` along the leaf from the hinge, and `ahead` of it the way that it opens."""
        direction = facing(self._bearing + self._sense * angle)
        return self.hinge + direction * out + left_of(direction) * (self._sense * ahead)

    def handle(self, angle: float, side: float) -> Vec3:
        return self.point(angle, self.width + _HANDLE.x, side * _HANDLE.y) + Z_AXIS * (self._ground + _HANDLE.z)

    def side_of(self, point: Vec3) -> float:
        """1 on the side that it opens to, from which it is pulled, and otherwise −1."""
        return 1.0 if self._sense * turn(self.latch - self.hinge, point - self.hinge) > 0 else -1.0

    def is_crossed(self, start: Vec3, end: Vec3) -> bool:
        """Whether this line goes through the doorway."""
        line, across = end - start, self.latch - self.hinge
        if self.side_of(start) == self.side_of(end):
            return False
        meeting = start + line * (turn(across, self.hinge - start) / turn(across, line))
        return 0 <= along(meeting - self.hinge, across) <= self.width**2

    def swing(self, rate: float) -> None:
        """Drive the leaf at this rate, in rad/s, with at most the force of a hand."""
        self._is_closing = rate < 0
        self.robot.set_speed([rate])

    def let_go(self) -> None:
        """Leave the leaf to swing freely or, if it is shut, to be held by its latch."""
        self._is_closing = False
        if self.angle < _LATCHING:
            self.robot.set_target([0.0])
        else:
            self.robot.set_torque([0.0])

    def tend(self, seconds: float, is_anyone_near: bool) -> None:
        """Work its closer."""
        self._alone = 0.0 if is_anyone_near or self.user or not self.is_ajar else self._alone + seconds
        if self.table.closes and self._alone > self.table.closes and self.is_ajar:
            self.swing(-_CLOSING)
        elif self._is_closing:
            self.let_go()
