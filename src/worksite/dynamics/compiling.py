"""Compiles what a world needs before its first step, rather than in the step that first reaches it."""

from collections.abc import Callable, Iterable
from typing import Any

from worksite.collision.bounds import adopt_volumes, fit_bounds
from worksite.collision.broad_phase import find_contacts
from worksite.collision.convex import touch_general
from worksite.collision.edges import touch_ridge
from worksite.collision.general import general_feature, general_feet, general_support
from worksite.collision.gjk import minimise_overlap
from worksite.collision.hierarchy import touch_form
from worksite.collision.meshes import touch_mesh
from worksite.collision.penetration import guess_normal, search_widely
from worksite.collision.points import thin_out
from worksite.dynamics.chain_step import drift_chain
from worksite.dynamics.commands import fetch_readings, give_commands
from worksite.dynamics.contact_records import prune_contacts, record_contacts
from worksite.dynamics.cutting import part_bodies
from worksite.dynamics.jolts import find_jolts
from worksite.dynamics.passivity import energy_allowed, slow_joints
from worksite.dynamics.run import run_steps
from worksite.dynamics.sleep import wake_around, wake_strained
from worksite.dynamics.spring_joints import unjoin
from worksite.dynamics.step import advance, pose_problem, solve_problem
from worksite.geometry.shapes import Box, Capsule, Cone, Cylinder, HeightField, Plane, Shape, Sphere
from worksite.kernel import Entry, compile_ahead
from worksite.model.impulse import restore_momentum
from worksite.model.riders import find_riders
from worksite.model.rigid_body import fill_masses_and_biases, update_chains

Kernel = Entry[Any, Any]


def compile_engine(announce: Callable[[str], None], *others: Kernel) -> None:
    """Whatever a step needs and the cache lacks, in two halves that share few inner functions."""
    collision: list[Kernel] = [find_contacts, minimise_overlap, search_widely, fit_bounds, adopt_volumes]
    chains: list[Kernel] = [pose_problem, fill_masses_and_biases, update_chains, restore_momentum, find_riders]
    step: list[Kernel] = [advance, drift_chain, run_steps, solve_problem, find_jolts, wake_around, wake_strained]
    rest: list[Kernel] = [record_contacts, prune_contacts, part_bodies, unjoin, give_commands, fetch_readings]
    compile_ahead([*collision, *others], [*chains, energy_allowed, slow_joints, *step, *rest], announce)


def compile_shapes(announce: Callable[[str], None], shapes: Iterable[Shape], fixed: bool) -> None:
    """What these need beyond the simple solids."""
    kinds = {type(shape) for shape in shapes} - {Sphere, Capsule, Cylinder, Box, Plane, HeightField}
    if kinds:
        here: list[Kernel] = [touch_form, touch_general, guess_normal, general_support, general_feature]
        triangles: list[Kernel] = [touch_mesh, touch_ridge, thin_out] if fixed and kinds != {Cone} else []
        compile_ahead(here, [general_feet, *triangles], announce)
