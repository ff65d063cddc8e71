"""The engine behind `World`: bodies by index, with no checks on arguments."""

import hashlib
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

import numpy as np

from worksite.collision.bounds import fit_bounds
from worksite.collision.broad_phase import find_contacts
from worksite.collision.convex import touch_general
from worksite.collision.edges import touch_ridge
from worksite.collision.general import general_feature, general_feet, general_support
from worksite.collision.hierarchy import touch_form
from worksite.collision.meshes import touch_mesh
from worksite.collision.penetration import first_look, refine
from worksite.collision.points import thin_out
from worksite.collision.store import Store
from worksite.collision.tables import AWAKE, STATIC, UNUSED, Space
from worksite.collision.volumes import Volumes
from worksite.dynamics.divergence import divergence
from worksite.dynamics.run import run_steps
from worksite.dynamics.sleep import wake_around, wake_strained
from worksite.dynamics.step import advance, pose_problem, solve_problem
from worksite.dynamics.tables import State
from worksite.dynamics.touches import forget_touches
from worksite.geometry.mass import MassProperties
from worksite.geometry.shapes import Box, Capsule, Cone, Cylinder, HeightField, Plane, Shape, Sphere
from worksite.geometry.vectors import Mat3, Vec3, norm
from worksite.kernel import Entry, compile_ahead
from worksite.model.chains import Chains, mass_properties, place_body
from worksite.model.impulse import restore_momentum
from worksite.model.rigid_body import update_chains
from worksite.model.tables import NONE, Skeleton, velocity_at

_FEW_STEPS = 16
_STRIDE_GROWTH = 4
_BRIEF = 0.02  # s that a kernel may take before it is given no more steps at a time


def compile_engine(announce: Callable[[str], None], *others: Entry[Any, Any]) -> None:
    """Compile whatever a step needs and the cache lacks, in two halves of about equal work."""
    dynamics: list[Entry[Any, Any]] = [pose_problem, solve_problem, advance, wake_around, wake_strained, *others]
    compile_ahead([find_contacts, fit_bounds], [*dynamics, refine, update_chains, restore_momentum], announce)


def compile_shapes(announce: Callable[[str], None], shapes: Iterable[Shape], fixed: bool) -> None:
    """Compile what these need beyond the simple solids now, rather than in the step that first reaches it."""
    kinds = {type(shape) for shape in shapes} - {Sphere, Capsule, Cylinder, Box, Plane, HeightField}
    if kinds:
        here: list[Entry[Any, Any]] = [touch_form, touch_general, first_look, general_support, general_feature]
        triangles: list[Entry[Any, Any]] = [touch_mesh, touch_ridge, thin_out] if fixed and kinds != {Cone} else []
        compile_ahead(here, [general_feet, *triangles], announce)


class Engine:
    def __init__(self, dt: float, gravity: Vec3, sleep: bool, explicit: bool = False, wake_reach: int = NONE) -> None:
        self.dt = dt
        self.skeleton = Skeleton(gravity=gravity)
        self.bodies = self.skeleton.bodies
        self.space = Space(bodies=self.bodies, dt=dt, fall=norm(gravity) * dt * dt)
        self.state = State(
            skeleton=self.skeleton, space=self.space, dt=dt, may_sleep=sleep, explicit=explicit, wake_reach=wake_reach
        )
        self.chains = Chains(self.skeleton)
        self.store = Store(self.space)
        self.steps = 0
        self.body_count = 0
        self.collision_seconds = self.dynamics_seconds = 0.0  # of wall time, over all steps
        self.pushes: list[tuple[int, Vec3, Vec3]] = []  # body, force and torque, for the coming steps alone
        self._spare_bodies: list[int] = []

    def step(self) -> None:
        """One implicit step, timed, building deferred bodies as they are reached.

        Raises SimulationError, having moved nothing, if a speed runs away.
        """
        state, solved = self.state, False
        while not solved:
            start = perf_counter()
            self.store.search()
            found = perf_counter()
            self.collision_seconds += found - start
            if pose_problem(state):
                if (node := solve_problem(state)) != NONE:
                    raise divergence(state, node, self.steps * self.dt, self.describe)
                solved = state.wake_reach == NONE or not wake_strained(state)
        advance(state)
        self.steps += 1
        self.dynamics_seconds += perf_counter() - found

    def run(self, count: int, name_of: Callable[[int], str]) -> None:
        """Take steps without coming back to Python, except often enough to be interrupted."""
        state, stride = self.state, 1 if count > _FEW_STEPS else count
        while count > 0:
            start = perf_counter()
            state.steps_left = asked = min(stride, count)
            try:
                node = run_steps(state)
            finally:
                self.steps += asked - state.steps_left
            if node != NONE:
                raise divergence(state, node, self.steps * self.dt, name_of)
            count -= asked
            stride = stride * _STRIDE_GROWTH if perf_counter() - start < _BRIEF else stride

    def describe(self, index: int) -> str:
        return f"the body at {np.round(self.bodies[index].centre, 2).tolist()}"

    def add_body(self, volumes: Volumes, mass: MassProperties, position: Vec3, rotation: Mat3, static: bool) -> int:
        """It starts at rest."""
        if not self._spare_bodies:
            self._spare_bodies.append(len(self.bodies))
            for table in (self.bodies, self.space.colliders, self.state.activities):
                table.resize(len(table) + 1)
        index = self._spare_bodies.pop()
        body = self.bodies[index]
        place_body(body, mass, position, rotation)
        body.link = NONE
        self.store.add(index, STATIC if static else AWAKE, volumes)
        self.body_count += 1
        return index

    def remove(self, index: int) -> None:
        """The body must be in no chain. What rested on it wakes."""
        self.wake(index)
        self.store.remove(index)
        if len(self.state.touches):
            forget_touches(self.state, index)
        self.pushes[:] = [push for push in self.pushes if push[0] != index]
        self.bodies.zero(index, 1)
        self.state.activities.zero(index, 1)
        self._spare_bodies.append(index)
        self.body_count -= 1

    def wake(self, index: int) -> None:
        """Wake a body and the sleepers near it."""
        self.state.activities[index].resting = 0.0
        wake_around(self.state, index)

    def set_loose(self, index: int) -> None:
        """Let a static body move."""
        self.space.colliders[index].state = AWAKE
        self.store.relist(index)

    def add_piece(self, whole: int, volumes: Volumes, mass: MassProperties) -> int:
        """Take mass from a body, and make it a loose body that moves as it did.

        The piece's volumes and mass are in the whole's frame, which it keeps. Both pieces keep the
        whole's field of velocities, so momentum is kept too. The whole's volumes are the caller's to trim.
        """
        source = self.bodies[whole]
        index = self.add_body(volumes, mass, source.position, source.rotation, static=False)
        piece = self.bodies[index]
        piece.velocity, piece.spin = velocity_at(source, piece.centre), source.spin
        self.set_mass(whole, mass_properties(source) - mass)
        return index

    def set_mass(self, index: int, mass: MassProperties) -> None:
        """Change a body's mass properties, keeping its field of velocities."""
        body = self.bodies[index]
        centre = body.position + body.rotation @ mass.centre
        body.velocity = velocity_at(body, centre)
        body.centre, body.mass, body.own_centre, body.own_inertia = centre, mass.mass, mass.centre, mass.inertia

    def state_hash(self) -> str:
        """Equal for two runs only if every body and joint agrees to the last bit."""
        digest = hashlib.sha256(str(self.steps).encode())
        live = self.bodies.array[self.space.colliders.array["state"] != UNUSED]
        links = self.skeleton.links.array[self.skeleton.order.array]
        for values in (*(live[name] for name in ("centre", "rotation", "velocity", "spin", "mass")), links["q"]):
            digest.update(np.ascontiguousarray(values).tobytes())
        return digest.hexdigest()
