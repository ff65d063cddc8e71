"""The same scenes in Worksite, MuJoCo and Rapier, behind one small interface."""

import math
from dataclasses import dataclass
from typing import Protocol

import mujoco
import numpy as np
import rapier3d as rapier
from scipy.spatial.transform import Rotation

import common  # noqa: F401

import worksite as ws
from scenes import ALONG_X, WOOD, deepest_overlap, floor, pile_layout

DT = 0.01  # s


@dataclass(frozen=True)
class Solid:
    shape: ws.Box | ws.Cylinder
    position: tuple[float, float, float]
    rpy: tuple[float, float, float] = (0, 0, 0)
    mass: float = 0.0  # kg; 0 if it is fixed


def pile(count: int) -> list[Solid]:
    logs, stakes = pile_layout(count)
    solids = [Solid(ws.Cylinder(0.1, 6), (x, y, 3)) for x, y in stakes]
    for radius, place, yaw in logs:
        solids.append(Solid(ws.Cylinder(radius, 4), place, (0, math.pi / 2, yaw), 800 * math.pi * radius**2 * 4))
    return solids


def ratio() -> list[Solid]:
    rods = [Solid(ws.Cylinder(0.04, 1.24), (0, y, 0.04), ALONG_X, 5) for y in (-0.6, 0.6)]
    return [*rods, Solid(ws.Box((2, 2, 1)), (0, 0, 0.58), mass=20_000)]


class Rival(Protocol):
    def step(self, count: int) -> None: ...
    def heights(self) -> list[float]: ...
    def speeds(self) -> list[float]: ...
    def overlap(self) -> float: ...


class Worksite:
    def __init__(self, solids: list[Solid]) -> None:
        self.world = floor(dt=DT)
        added = [
            self.world.add_body(s.shape, WOOD, position=s.position, rpy=s.rpy, mass=s.mass or None, static=not s.mass)
            for s in solids
        ]
        self.bodies = [body for body, solid in zip(added, solids, strict=True) if solid.mass]
        self.step = self.world.step

    def heights(self) -> list[float]:
        return [body.position[2] for body in self.bodies]

    def speeds(self) -> list[float]:
        return [float(np.linalg.norm(body.velocity)) for body in self.bodies]

    def overlap(self) -> float:
        return deepest_overlap(self.world)


class MuJoCo:
    """Conjugate gradients, islands, and two capsules to a log, which is the fastest way in which its pile settles."""

    def __init__(self, solids: list[Solid], solver: str = "CG") -> None:
        options = f'<option timestep="{DT}" solver="{solver}"/><size memory="2000M"/>'
        defaults = '<default><geom friction="0.6 0 0" solref="0.02 1"/></default>'
        bodies = '<geom type="plane" size="0 0 1"/>' + "".join(map(self._body, solids))
        self.model = mujoco.MjModel.from_xml_string(
            f"<mujoco>{options}{defaults}<worldbody>{bodies}</worldbody></mujoco>"
        )
        self.data = mujoco.MjData(self.model)

    @staticmethod
    def _body(solid: Solid) -> str:
        def listed(values) -> str:
            return " ".join(map(str, values))

        if isinstance(solid.shape, ws.Box):
            geoms = f'<geom type="box" size="{listed(np.divide(solid.shape.size, 2))}" mass="{solid.mass}"/>'
        else:
            radius, end = solid.shape.radius, solid.shape.length / 2 - solid.shape.radius
            geoms = "".join(
                f'<geom type="capsule" size="{radius}" fromto="0 0 0 0 0 {z}" mass="{solid.mass / 2}"/>'
                for z in (-end, end)
            )
        turn = listed(Rotation.from_euler("xyz", solid.rpy).as_quat(scalar_first=True))
        return (
            f'<body pos="{listed(solid.position)}" quat="{turn}">{"<freejoint/>" if solid.mass else ""}{geoms}</body>'
        )

    def step(self, count: int) -> None:
        mujoco.mj_step(self.model, self.data, count)

    def heights(self) -> list[float]:
        return list(self.data.qpos[2::7])

    def speeds(self) -> list[float]:
        return list(np.linalg.norm(self.data.qvel.reshape(-1, 6)[:, :3], axis=1))

    def overlap(self) -> float:
        return -self.data.contact.dist.min()


class Rapier:
    """On one thread, with two capsules to a log, since its cylinders are slower and never settle."""

    def __init__(self, solids: list[Solid], substeps: int, hertz: float) -> None:
        self.world = rapier.PhysicsWorld(gravity=(0, 0, -9.81))
        self.world.set_num_threads(1)
        settings = self.world.integration_parameters
        settings.dt, settings.num_solver_iterations = DT, substeps
        softness = rapier.SpringCoefficients(hertz, settings.contact_softness.damping_ratio)
        settings.contact_softness = settings.static_contact_softness = softness
        self.world.add_collider(rapier.Collider.halfspace((0, 0, 1)).friction(0.6))
        handles = [self.world.add_body(self._body(solid), self._colliders(solid)) for solid in solids]
        self.solids, self.all_handles = solids, handles
        self.handles = [handle for handle, solid in zip(handles, solids, strict=True) if solid.mass]

    @staticmethod
    def _body(solid: Solid):
        builder = rapier.RigidBody.dynamic() if solid.mass else rapier.RigidBody.fixed()
        turn = Rotation.from_euler("xyz", solid.rpy).as_rotvec()
        return builder.translation(solid.position).rotation(tuple(turn)).can_sleep(False)

    @staticmethod
    def _colliders(solid: Solid) -> list:
        if isinstance(solid.shape, ws.Box):
            return [rapier.Collider.cuboid(*np.divide(solid.shape.size, 2)).mass(solid.mass).friction(0.6)]
        radius, end = solid.shape.radius, solid.shape.length / 2 - solid.shape.radius
        halves = [rapier.Collider.capsule_z(end / 2, radius).translation((0, 0, z)) for z in (-end / 2, end / 2)]
        return [half.mass(solid.mass / 2).friction(0.6) for half in halves]

    def step(self, count: int) -> None:
        for _ in range(count):
            self.world.step()

    def heights(self) -> list[float]:
        return [self.world.rigid_bodies[handle].translation.z for handle in self.handles]

    def speeds(self) -> list[float]:
        return [math.hypot(*self.world.rigid_bodies[handle].linvel) for handle in self.handles]

    def overlap(self) -> float:
        """From the poses, since the distances that Rapier keeps are from before its substeps."""
        world = floor()
        for solid, handle in zip(self.solids, self.all_handles, strict=True):
            body = self.world.rigid_bodies[handle]
            place, turn = body.translation, body.rotation
            rpy = Rotation.from_quat([turn.i, turn.j, turn.k, turn.w]).as_euler("xyz", suppress_warnings=True)
            capsule = ws.Capsule(solid.shape.radius, solid.shape.length - 2 * solid.shape.radius)
            world.add_body(capsule, position=(place.x, place.y, place.z), rpy=rpy, static=not solid.mass)
        return deepest_overlap(world)
