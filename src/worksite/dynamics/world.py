"""The world: where bodies and machines are added, stepped and taken away."""

import copy
import operator
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from worksite.collision.volumes import volumes_of
from worksite.dynamics.arguments import checked_colour, checked_spring, chosen, named, require_new
from worksite.dynamics.assembly import Assembly
from worksite.dynamics.body import Body, require_level
from worksite.dynamics.commands import PerJoint
from worksite.dynamics.compiling import compile_engine, compile_shapes
from worksite.dynamics.engine import Engine, Id
from worksite.dynamics.forces import step_with_forces
from worksite.dynamics.handles import Handles
from worksite.dynamics.laws import LawCopier, ObserverLaw
from worksite.dynamics.penalties import apply_penalties
from worksite.dynamics.rays import Hit, Hits, RayCaster
from worksite.dynamics.readings import Contact, Energy, contacts_of, energy_of
from worksite.dynamics.robot import Robot
from worksite.dynamics.snapshot import States, WorldState
from worksite.dynamics.splitting import cut_across
from worksite.dynamics.stability import find_unstable
from worksite.dynamics.starting import starting_links, with_materials
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.mass import MassProperties
from worksite.geometry.rotations import from_rpy
from worksite.geometry.shapes import MAX_CELLS_ACROSS, HeightField, Mesh, Plane, Shape, width_of
from worksite.kernel import NONE, announce, compile_ahead
from worksite.model.figures import Figure
from worksite.model.machine import STANDARD_GRAVITY, Machine
from worksite.model.material import Material
from worksite.model.parts import Part, flattened, mass_of
from worksite.model.tables import FIXED

_ZERO = (0.0, 0.0, 0.0)

ForceLaw = Callable[["World"], object]


class World:
    """Rigid bodies and machines. Units are SI, angles are radians, and z is up."""

    def __init__(
        self, dt: float = 0.01, gravity: ArrayLike = STANDARD_GRAVITY, integrator: str = "implicit", sleep: bool = True
    ) -> None:
        explicit = chosen("integrator", integrator, "implicit", "explicit") == "explicit"
        self.engine = Engine(checks.positive("dt", dt), checks.vector("gravity", gravity), bool(sleep), explicit)
        self._laws: list[ForceLaw] = []
        self.hands: list[Callable[[float], list[Id]]] = []  # Each adds its joints, for steps that last so long.
        self.handles = Handles(self.engine)
        self._bodies, self._robots = self.handles.bodies, self.handles.robots
        self._ray_caster: RayCaster | None = None
        compile_engine(announce)
        if explicit:
            compile_ahead([apply_penalties], [find_unstable], announce)

    @property
    def dt(self) -> float:
        return self.engine.dt

    @property
    def time(self) -> float:
        return self.engine.steps * self.engine.dt

    @property
    def bodies(self) -> list[Body]:
        """Those that were added or split off, oldest first. Machines' links are not among them."""
        return list(self._bodies.values())

    @property
    def robots(self) -> list[Robot]:
        return list(self._robots)

    def body(self, name: str | int) -> Body:
        """The body that was added with this name or, on a site, a tree, stump or log. Or the one with this `index`."""
        if isinstance(name, int | np.integer):
            if not (0 <= name < len(self.engine.bodies) and self.engine.bodies[int(name)].generation):
                raise InputError(f"No body has the index {name}. A ray that met nothing gives -1")
            return self.handles.of(int(name))
        is_added = any(body.name == name for body in self._bodies.values())
        return named("body", name, self.bodies if is_added else self.bodies + self.handles.of_plugins())

    def robot(self, name: str) -> Robot:
        return named("robot", name, self._robots)

    def step(self, count: int = 1) -> None:
        if type(count) is int and count >= 0 and not (self.hands or self._laws or self.engine.pushes):
            return self.engine.run(count, self.describe)
        if not hasattr(count, "__index__") or operator.index(count) < 0:
            raise InputError(f"step takes a whole number of steps, 0 or more, not {count!r}")
        held = [joint for hand in self.hands for joint in hand(count * self.dt)]
        try:
            laws = [partial(law, self) for law in self._laws]
            step_with_forces(self.engine, operator.index(count), laws, self.describe)
        finally:
            for joint in held:
                self.engine.remove_joint(joint)

    def is_quiet_for(self, count: int) -> bool:
        """Whether so many steps need no Python, unless something happens in them."""
        return not (self.hands or self._laws) and self.engine.is_quiet_for(count)

    def add_force(self, law: ForceLaw) -> None:
        """Call `law(world)` before every step, to push bodies by `apply_force` or joints by `set_torque`."""
        if not callable(law):
            raise InputError(f"add_force takes a function of the world, not {law!r}")
        self._laws.append(law)

    def remove_force(self, law: ForceLaw) -> None:
        if law not in self._laws:
            raise InputError(f"{law!r} is not one of this world's force laws")
        self._laws.remove(law)

    def contacts(self) -> list[Contact]:
        """The points that carried a load in the last step. Sleeping bodies keep theirs."""
        return contacts_of(self.engine, self.handles.of)

    def energy(self) -> Energy:
        return energy_of(self.engine)

    def save_state(self) -> WorldState:
        """Everything that steps and commands change, and which bodies and machines there are."""
        return self._states.save()

    def restore_state(self, state: WorldState) -> None:
        """Go back to a saved state, after which the same calls give the same bits.

        Handles made since then end, and those that have ended work again. A state from another
        world fits if both hold the same things, added in the same order.
        """
        if not isinstance(state, WorldState):
            raise InputError(f"restore_state takes a WorldState from save_state, not {state!r}")
        self._states.restore(state)

    @cached_property
    def _states(self) -> States:
        return States(self.engine, self.handles)

    def __copy__(self) -> Self:
        """No part of a world can be shared with another."""
        return copy.deepcopy(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        contents = self._contents()
        other = memo[id(self)] = object.__new__(type(self))
        LawCopier(self, self.engine, contents["_laws"]).remake(memo)
        vars(other).update(copy.deepcopy(contents, memo))
        return other

    def __getstate__(self) -> dict[str, Any]:
        contents = self._contents()
        LawCopier(self, self.engine, contents["_laws"]).require_picklable()
        return contents

    def _contents(self) -> dict[str, Any]:
        laws = [law for law in self._laws if not isinstance(law, ObserverLaw)]
        return {name: held for name, held in vars(self).items() if name != "_states"} | {
            "_laws": laws,
            "_ray_caster": None,
        }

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
        name: str = "",
        colour: ArrayLike | None = None,
    ) -> Body:
        """`mass` overrides the material's density. A static body never moves. `colour` is RGB or RGBA, 0 to 1."""
        if not isinstance(shape, Shape):
            raise InputError(f"shape must be one of {', '.join(k.__name__ for k in get_args(Shape))}, not {shape!r}")
        if not isinstance(material, Material | None):
            raise InputError(f"material must be a Material, not {material!r}")
        part = Part(shape, material or Material(), colour=checked_colour(colour))
        return self.add_parts((part,), position, rpy, velocity, angular_velocity, mass, bool(static), name)

    def add_parts(
        self,
        parts: tuple[Part, ...],
        position: ArrayLike,
        rpy: ArrayLike,
        velocity: ArrayLike,
        angular_velocity: ArrayLike,
        mass: float | None,
        static: bool,
        name: str,
    ) -> Body:
        require_level(parts, rpy)
        require_new("body", name, self._bodies.values())
        speed, spin = checks.vector("velocity", velocity), checks.vector("angular_velocity", angular_velocity)
        shapes = [part.shape for part in flattened(parts)]
        if isinstance(shapes[0], Plane | HeightField) and (not static or mass is not None):
            raise InputError(f"A {type(shapes[0]).__name__} has no end and no mass: add it with static=True")
        if static and (any(speed) or any(spin)):
            raise InputError("A static body cannot have a velocity")
        self._check_widths([] if static else shapes, shapes)
        compile_shapes(announce, shapes, static)
        solid = MassProperties() if static and isinstance(shapes[0], Mesh) and mass is None else mass_of(parts)
        if mass is not None:
            solid *= checks.amount("mass", mass) / solid.mass
        place, turn = checks.position("position", position) - self.engine.origin, from_rpy(*checks.vector("rpy", rpy))
        body = self._register(self.engine.add_body(volumes_of(parts, static), solid, place, turn, static), parts, name)
        body.row.set(velocity=speed, spin=spin)
        if static:
            self.engine.wake(body.index)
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
        name: str = "",
        joints: str = "rigid",
        joint_stiffness: float | None = None,
        joint_damping: float | None = None,
        material: Material | None = None,
        materials: Mapping[str, Material] | None = None,
        armature: PerJoint | None = None,
    ) -> Robot:
        """It holds its pose, `q` or else the file's, until told otherwise.

        `floating` frees or fixes the first link, whatever the file says. Links that are neighbours,
        or that overlap in the starting pose, never collide with each other. With `joints="springs"`
        every link is a free body, held by a spring and damper of the given N/m and N·s/m. `material`
        is that of every link's surface, but for those in `materials`.
        """
        if not isinstance(machine, Machine):
            raise InputError(f"add_machine takes a Machine from load_machine, not {machine!r}")
        require_new("robot", name, self._robots)
        sprung = chosen("joints", joints, "rigid", "springs") == "springs"
        has_springs = sprung or self.engine.state.explicit or bool(machine.loops)
        spring = checked_spring(joint_stiffness, joint_damping, has_springs)
        links = with_materials(machine, starting_links(machine, floating, q, armature, sprung), material, materials)
        self._check_widths(_shapes_of(machine), [])
        compile_shapes(announce, _shapes_of(machine), links[0].joint.kind == FIXED)
        place, turn = checks.position("position", position) - self.engine.origin, from_rpy(*checks.vector("rpy", rpy))
        assembly = Assembly(
            self.engine, links, place, turn, bool(self_collision), machine.loops, spring, sprung, machine.mechanism
        )
        self._robots.append(Robot(machine, assembly, name or machine.name))
        return self._robots[-1]

    def remove(self, thing: Body | Robot) -> None:
        """Take away a body or a machine, and end its handle. Sleepers that it touched wake."""
        if isinstance(thing, Robot) and thing.assembly.engine is self.engine:
            thing.require_unreserved("removed")
            thing._remove()
            self._robots.remove(thing)
            self.handles.past.add(thing)
            return
        body = self._own(thing, "remove")
        for robot in self._robots:
            if body in robot.attached:
                robot.release(body)
        self.engine.wake_heap(body.index)
        self._end(body, "removed")

    def split(self, body: Body, at: float = 0.0) -> tuple[Body, Body]:
        """Cut a box, capsule or cylinder across its own z axis, `at` metres from its middle.

        Returns the lower and the upper piece, which keep its mass and momentum, and ends its handle.
        """
        whole = self._own(body, "split").row
        if whole.link != NONE:
            raise InputError(f"{body.label} is attached to a machine: release it before splitting it")
        if len(body.parts) > 1 or body.parts[0].children:
            raise InputError(f"{body.label} has several parts, so it cannot be split")
        cut = cut_across(body.parts[0], checks.number("at", at))
        density, pieces = whole.mass / sum(section.mass.mass for section in cut), []
        force, torque = whole.force * (1 / whole.mass), whole.torque * (1 / whole.mass)
        for section in cut:
            volumes = volumes_of((section.part,), body.is_static)
            index = self.engine.cut(body.index, volumes, section.mass * density, body.is_static, section.origin)
            pieces.append(piece := self._register(index, (section.part,)))
            piece.row.set(force=force * piece.mass, torque=torque * piece.mass)
        self._end(body, "split")
        return pieces[0], pieces[1]

    def raycast(self, origin: ArrayLike, direction: ArrayLike, max_distance: float = 1000.0) -> Hit | None:
        """The first surface that a ray enters, or None. A body that it starts inside is passed over."""
        start, along = checks.position("origin", origin), checks.direction("direction", direction)
        return self.ray_caster.first_hit(start, along, max_distance)

    def raycasts(self, origins: ArrayLike, directions: ArrayLike, max_distance: float = 1000.0) -> Hits:
        """Many at once. Both have x, y and z along their last axis, and are broadcast against each other."""
        return self.ray_caster.cast(origins, directions, max_distance)

    @property
    def ray_caster(self) -> RayCaster:
        if self._ray_caster is None or self._ray_caster.era != self.handles.era:
            self._ray_caster = RayCaster(self.engine, self.handles)
        return self._ray_caster

    def figures(self) -> list[Figure]:
        figures = [Figure(b.name or b.label, i, b.parts, b.is_static) for i, b in self._bodies.items()]
        for robot in self._robots:
            links = [(link, robot.link(link.name)) for link in robot.machine.links]
            figures += [Figure(link.name, body.index, link.looks, body.is_static) for link, body in links]
        return figures + [plugin.figure(index) for plugin in self.engine.plugins for index in plugin.bodies()]

    def describe(self, index: int) -> str:
        body = self.handles.of(index)
        return body.label if body.name else f"{body.label} at {np.round(body.centre_of_mass, 2).tolist()}"

    def _check_widths(self, moving: list[Shape], added: list[Shape]) -> None:
        """A shape is tested against every cell under it, so it must not cover very many."""
        if fields := [shape for shape in added if isinstance(shape, HeightField)]:
            awake = (body for body in self._bodies.values() if not body.is_static)
            moving = [part.shape for body in awake for part in flattened(body.parts)]
            moving += [shape for robot in self._robots for shape in _shapes_of(robot.machine)]
        for field in fields or self.engine.store.fields():
            if (widest := max(map(width_of, moving), default=0.0)) > MAX_CELLS_ACROSS * field.cell:
                raise InputError(
                    f"A moving shape {widest:g} m across would span more than {MAX_CELLS_ACROSS} of the "
                    f"HeightField's {field.cell:g} m cells. Use a coarser grid"
                )

    def _register(self, index: int, parts: tuple[Part, ...], name: str = "") -> Body:
        kind = "body" if name or len(parts) > 1 else type(parts[0].shape).__name__
        self._bodies[index] = Body(self.engine, index, name, kind, parts)
        return self._bodies[index]

    def _own(self, body: object, action: str) -> Body:
        if isinstance(body, Body):
            body.require_unreserved("removed or split")
        if not isinstance(body, Body) or self._bodies.get(body.index) is not body:
            raise InputError(f"{action} takes a body that was added to this world, not {body!r}")
        return body

    def _end(self, body: Body, how: str) -> None:
        del self._bodies[index := body.index]
        self.engine.remove(index)
        body._ending = how
        self.handles.past.add(body)


def _shapes_of(machine: Machine) -> list[Shape]:
    return [part.shape for link in machine.links for part in flattened(link.parts)]
