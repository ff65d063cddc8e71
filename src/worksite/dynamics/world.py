"""The world: where bodies and machines are added, stepped and taken away."""

import operator
import sys
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from worksite.collision.raycast import cast_ray
from worksite.collision.tables import STATIC
from worksite.collision.volumes import volumes_of
from worksite.dynamics.assembly import Assembly
from worksite.dynamics.body import Array, Body, require_level
from worksite.dynamics.engine import Engine, compile_engine
from worksite.dynamics.robot import Robot
from worksite.dynamics.splitting import cut_across
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.mass import MassProperties
from worksite.geometry.rotations import from_rpy
from worksite.geometry.shapes import HeightField, Plane, Shape
from worksite.geometry.vectors import Z_AXIS, Mat3, Vec3
from worksite.model.links import Link
from worksite.model.machine import STANDARD_GRAVITY, Machine
from worksite.model.material import Material
from worksite.model.parts import Part, mass_of
from worksite.model.tables import FIXED, FREE, NONE, velocity_at

_ZERO = (0.0, 0.0, 0.0)
_LONGEST_RAY = 1e6  # m


@dataclass(frozen=True)
class Hit:
    """What a ray met."""

    body: Body
    distance: float
    position: Array
    normal: Array


class World:
    """Rigid bodies and machines, stepped implicitly. Units are SI, angles are radians, and z is up."""

    def __init__(
        self, dt: float = 0.01, gravity: ArrayLike = STANDARD_GRAVITY, integrator: str = "implicit", sleep: bool = True
    ) -> None:
        if integrator != "implicit":
            raise InputError(f"This release has no integrator {integrator!r}. The choices are: implicit")
        self._engine = Engine(checks.positive("dt", dt), checks.vector("gravity", gravity), bool(sleep))
        self._bodies: dict[int, Body] = {}
        self._robots: list[Robot] = []
        compile_engine(lambda message: print(message, file=sys.stderr))

    @property
    def dt(self) -> float:
        return self._engine.dt

    @property
    def time(self) -> float:
        return self._engine.steps * self._engine.dt

    @property
    def bodies(self) -> list[Body]:
        """Those that were added or split off, oldest first. Machines' links are not among them."""
        return list(self._bodies.values())

    def step(self, count: int = 1) -> None:
        if not hasattr(count, "__index__") or operator.index(count) < 0:
            raise InputError(f"step takes a whole number of steps, 0 or more, not {count!r}")
        for _ in range(count):
            self._engine.step()

    def add_body(
        self,
        shape: Shape,
        material: Material | None = None,
        *,
        position: ArrayLike = _ZERO,
        rpy: ArrayLike = _ZERO,
        velocity: ArrayLike = _ZERO,
        angular_velocity: ArrayLike = _ZERO,
        mass: float | None = None,
        static: bool = False,
    ) -> Body:
        """`mass` overrides the material's density. A static body never moves."""
        if not isinstance(shape, Shape):
            raise InputError(f"shape must be a Box, Capsule, Cylinder, Sphere, Plane or HeightField, not {shape!r}")
        if not isinstance(material, Material | None):
            raise InputError(f"material must be a Material, not {material!r}")
        part = Part(shape, material or Material())
        require_level(part, rpy)
        speed, spin = checks.vector("velocity", velocity), checks.vector("angular_velocity", angular_velocity)
        if isinstance(shape, Plane | HeightField) and (not static or mass is not None):
            raise InputError(f"A {type(shape).__name__} has no end and no mass: add it with static=True")
        if static and (any(speed) or any(spin)):
            raise InputError("A static body cannot have a velocity")
        solid = mass_of([part])
        if mass is not None:
            solid *= checks.positive("mass", mass) / solid.mass
        body = self._add(part, solid, checks.vector("position", position), from_rpy(*checks.vector("rpy", rpy)), static)
        body._row.set(velocity=speed, spin=spin)
        if static:
            self._engine.wake(body._index)
        return body

    def add_machine(
        self,
        machine: Machine,
        *,
        floating: bool | None = None,
        self_collision: bool = True,
        position: ArrayLike = _ZERO,
        rpy: ArrayLike = _ZERO,
        q: ArrayLike | None = None,
    ) -> Robot:
        """It holds its pose, `q` or else the file's, until told otherwise.

        `floating` frees or fixes the first link, whatever the file says. Links that are neighbours,
        or that overlap in the starting pose, never collide with each other.
        """
        if not isinstance(machine, Machine):
            raise InputError(f"add_machine takes a Machine from load_machine, not {machine!r}")
        links = _starting_links(machine, floating, q)
        machine._check_movable(links)
        place, turn = checks.vector("position", position), from_rpy(*checks.vector("rpy", rpy))
        self._robots.append(Robot(machine, Assembly(self._engine, links, place, turn, bool(self_collision))))
        return self._robots[-1]

    def remove(self, thing: Body | Robot) -> None:
        """Take away a body or a machine, and end its handle. Sleepers that it touched wake."""
        if isinstance(thing, Robot) and thing._assembly.engine is self._engine:
            thing._remove()
            self._robots.remove(thing)
            return
        body = self._own(thing, "remove")
        for robot in self._robots:
            if body in robot._attached:
                robot.release(body)
        self._end(body, "removed")

    def split(self, body: Body, at: float = 0.0) -> tuple[Body, Body]:
        """Cut a box, capsule or cylinder across its own z axis, `at` metres from its middle.

        Returns the lower and the upper piece, which keep its mass and momentum, and ends its handle.
        """
        whole = self._own(body, "split")._row
        if whole.link != NONE:
            raise InputError(f"{body._name} is attached to a machine: release it before splitting it")
        cut = cut_across(body._part, checks.number("at", at))
        density = whole.mass / sum(piece.mass.mass for piece in cut)
        static = self._engine.space.colliders[body._index].state == STATIC
        pieces = []
        for piece in cut:
            position = whole.position + whole.rotation @ (Z_AXIS * piece.middle)
            pieces.append(self._add(piece.part, piece.mass * density, position, whole.rotation, static))
            pieces[-1]._row.set(velocity=velocity_at(whole, pieces[-1]._row.centre), spin=whole.spin)
        self._end(body, "split")
        return pieces[0], pieces[1]

    def raycast(self, origin: ArrayLike, direction: ArrayLike, max_distance: float = 1000.0) -> Hit | None:
        """The first surface that a ray enters, or None. A body that it starts inside is passed over."""
        start, along = checks.vector("origin", origin), checks.direction("direction", direction)
        limit = min(checks.positive("max_distance", max_distance), _LONGEST_RAY)
        index, distance, normal = cast_ray(self._engine.space, start, along, limit)
        if index == NONE:
            return None
        links = (link for robot in self._robots for link in robot._links.values())
        body = self._bodies.get(index) or next(link for link in links if link._index == index)
        return Hit(body, distance, np.array(start + along * distance), np.array(normal))

    def _add(self, part: Part, mass: MassProperties, position: Vec3, rotation: Mat3, static: bool) -> Body:
        volumes = volumes_of([part])
        if isinstance(part.shape, HeightField):
            volumes["field"] = self._engine.store.add_field(part.shape)
        index = self._engine.add_body(volumes, mass, position, rotation, bool(static))
        self._bodies[index] = Body(self._engine, index, f"a {type(part.shape).__name__}", part)
        return self._bodies[index]

    def _own(self, body: object, action: str) -> Body:
        if not isinstance(body, Body) or self._bodies.get(body._index) is not body:
            raise InputError(f"{action} takes a body that was added to this world, not {body!r}")
        return body

    def _end(self, body: Body, how: str) -> None:
        self._engine.remove(body._index)
        del self._bodies[body._index]
        body._ended = how


def _starting_links(machine: Machine, floating: bool | None, q: ArrayLike | None) -> list[Link]:
    links = list(machine._links)
    if floating is not None and not links[0].joint.has_coordinate:
        links[0] = replace(links[0], joint=replace(links[0].joint, kind=FREE if floating else FIXED))
    elif floating:
        raise InputError(f"{machine.name} cannot float, because its first link is jointed to the world")
    if q is not None:
        starts = iter(machine._per_joint("q", q).tolist())
        for place, link in enumerate(links):
            if link.joint.has_coordinate:
                joint = replace(link.joint, start=next(starts))
                if not joint.lower <= joint.start <= joint.upper:
                    raise InputError(
                        f"q of {joint.name} is {joint.start:g}, outside {joint.lower:g} to {joint.upper:g}"
                    )
                links[place] = replace(link, joint=joint)
    return links
