"""The world: where bodies and machines are added, stepped and taken away."""

import operator
import sys
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from worksite.collision.raycast import cast_ray
from worksite.collision.volumes import volumes_of
from worksite.dynamics.assembly import Assembly
from worksite.dynamics.body import Body, require_level
from worksite.dynamics.engine import Engine, compile_engine
from worksite.dynamics.robot import Robot
from worksite.dynamics.splitting import cut_across
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.mass import MassProperties
from worksite.geometry.rotations import from_rpy
from worksite.geometry.shapes import MAX_CELLS_ACROSS, HeightField, Plane, Shape, width_of
from worksite.geometry.vectors import Z_AXIS, Array, Mat3, Vec3
from worksite.model.figures import Figure
from worksite.model.links import Link
from worksite.model.machine import STANDARD_GRAVITY, Machine
from worksite.model.material import Material
from worksite.model.parts import Part, flattened, mass_of
from worksite.model.tables import FIXED, FREE, NONE, velocity_at

_ZERO = (0.0, 0.0, 0.0)
_LONGEST_RAY = 1e4  # m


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
        self._fields: dict[int, HeightField] = {}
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
        self._check_widths([] if static else [shape], [shape])
        solid = mass_of([part])
        if mass is not None:
            solid *= checks.amount("mass", mass) / solid.mass
        body = self._add(
            part, solid, checks.position("position", position), from_rpy(*checks.vector("rpy", rpy)), static
        )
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
        self._check_widths(_shapes_of(machine), [])
        place, turn = checks.position("position", position), from_rpy(*checks.vector("rpy", rpy))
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
        pieces = []
        for piece in cut:
            position = whole.position + whole.rotation @ (Z_AXIS * piece.middle)
            pieces.append(self._add(piece.part, piece.mass * density, position, whole.rotation, body._is_static))
            row, share = pieces[-1]._row, pieces[-1].mass / whole.mass
            row.set(velocity=velocity_at(whole, row.centre), spin=whole.spin)
            row.set(force=whole.force * share, torque=whole.torque * share)
        self._end(body, "split")
        return pieces[0], pieces[1]

    def raycast(self, origin: ArrayLike, direction: ArrayLike, max_distance: float = 1000.0) -> Hit | None:
        """The first surface that a ray enters, or None. A body that it starts inside is passed over."""
        start, along = checks.position("origin", origin), checks.direction("direction", direction)
        if (limit := checks.positive("max_distance", max_distance)) > _LONGEST_RAY:
            raise InputError(f"max_distance may be {_LONGEST_RAY:g} m at most, not {max_distance!r}")
        index, distance, normal = cast_ray(self._engine.space, start, along, limit)
        if index == NONE:
            return None
        links = (link for robot in self._robots for link in robot._links.values())
        body = self._bodies.get(index) or next(link for link in links if link._index == index)
        return Hit(body, distance, np.array(start + along * distance), np.array(normal))

    def _figures(self) -> list[Figure]:
        figures = [Figure(b._name, i, (b._part,) if b._part else (), b._is_static) for i, b in self._bodies.items()]
        for robot in self._robots:
            figures += [Figure(link.name, robot.link(link.name)._index, link.looks) for link in robot.machine._links]
        return figures

    def _check_widths(self, moving: list[Shape], added: list[Shape]) -> None:
        """A shape is tested against every cell under it, so it must not cover very many."""
        if fields := [shape for shape in added if isinstance(shape, HeightField)]:
            awake = (body for body in self._bodies.values() if not body._is_static)
            moving = [body._part.shape for body in awake if body._part]
            moving += [shape for robot in self._robots for shape in _shapes_of(robot.machine)]
        for field in fields or self._fields.values():
            if (widest := max(map(width_of, moving), default=0.0)) > MAX_CELLS_ACROSS * field.cell:
                raise InputError(
                    f"A moving shape {widest:g} m across would span more than {MAX_CELLS_ACROSS} of the "
                    f"HeightField's {field.cell:g} m cells. Use a coarser grid"
                )

    def _add(self, part: Part, mass: MassProperties, position: Vec3, rotation: Mat3, static: bool) -> Body:
        volumes = volumes_of([part])
        if isinstance(part.shape, HeightField):
            volumes["field"] = self._engine.store.add_field(part.shape)
        index = self._engine.add_body(volumes, mass, position, rotation, bool(static))
        if isinstance(part.shape, HeightField):
            self._fields[index] = part.shape
        self._bodies[index] = Body(self._engine, index, f"a {type(part.shape).__name__}", part)
        return self._bodies[index]

    def _own(self, body: object, action: str) -> Body:
        if not isinstance(body, Body) or self._bodies.get(body._index) is not body:
            raise InputError(f"{action} takes a body that was added to this world, not {body!r}")
        return body

    def _end(self, body: Body, how: str) -> None:
        self._engine.remove(body._index)
        del self._bodies[body._index]
        self._fields.pop(body._index, None)
        body._ended = how


def _shapes_of(machine: Machine) -> list[Shape]:
    return [part.shape for link in machine._links for part in flattened(link.parts)]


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
