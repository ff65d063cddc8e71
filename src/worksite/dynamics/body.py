"""The handle by which users read and move a rigid body."""

import numpy as np
from numpy.typing import ArrayLike

from worksite.collision.tables import ASLEEP, STATIC
from worksite.dynamics.engine import Engine
from worksite.errors import InputError, RemovedError
from worksite.geometry import checks
from worksite.geometry.rotations import from_rpy, pose_of, rotate_tensor
from worksite.geometry.shapes import HeightField
from worksite.geometry.vectors import Array, cross
from worksite.kernel import NONE
from worksite.model.chains import mass_properties, place_body
from worksite.model.parts import Part
from worksite.model.rigid_body import update_chains
from worksite.model.tables import FIXED, FREE, BodyRow


class Body:
    """A body or a machine's link, from `World.add_body` or `Robot.link`. Arrays are copies, in the world's axes."""

    __slots__ = ("__weakref__", "_ending", "_given_name", "_id", "engine", "is_reserved", "label", "parts")

    def __init__(self, engine: Engine, index: int, name: str, kind: str, parts: tuple[Part, ...] = ()) -> None:
        self.engine, self._id, self._given_name = engine, engine.id_of(index), name
        self.label = f"{kind} {name!r}" if name else f"a {kind}"  # for messages
        self.parts = parts  # none for a link
        self.is_reserved = False  # for a plugin, so that users can only read it and push it
        self._ending = "removed, or undone by restore_state"  # what a message says, once its id is stale

    def __repr__(self) -> str:
        return f"<Body: {self.label}, {'ended' if self.ended else f'at {np.round(self.position, 3).tolist()}'}>"

    @property
    def ended(self) -> bool:
        return not self.engine.is_alive(self._id)

    def _disown(self) -> None:
        """End it, whatever comes to lie in its row."""
        self._id = self._id._replace(generation=NONE)

    @property
    def index(self) -> int:
        if self.ended:
            raise RemovedError(f"This body ({self.label}) was {self._ending}, so its handle no longer works")
        return self._id.slot

    @property
    def row(self) -> BodyRow:
        return self.engine.bodies[self.index]

    @property
    def is_static(self) -> bool:
        return self.engine.space.colliders[self.index].state == STATIC

    @property
    def engine_pose(self) -> Array:
        """(4, 4), measured from the engine's origin."""
        return pose_of(self.row.position, self.row.rotation)

    @property
    def name(self) -> str:
        return self._given_name

    @property
    def position(self) -> Array:
        """Of its frame, m."""
        return np.array(self.row.position + self.engine.origin)

    @property
    def rotation(self) -> Array:
        """(3, 3); its columns are the body's axes."""
        return np.array(self.row.rotation)

    @property
    def centre_of_mass(self) -> Array:
        return np.array(self.row.centre + self.engine.origin)

    @property
    def mass(self) -> float:
        return self.row.mass

    @property
    def inertia(self) -> Array:
        """(3, 3), about the centre of mass, kg·m²."""
        return np.array(rotate_tensor(self.row.rotation, self.row.own_inertia))

    @property
    def sleeping(self) -> bool:
        return self.engine.space.colliders[self.index].state == ASLEEP

    @property
    def velocity(self) -> Array:
        """Of the centre of mass, m/s."""
        return np.array(self.row.velocity)

    @velocity.setter
    def velocity(self, value: ArrayLike) -> None:
        self._free().velocity = checks.vector("velocity", value)
        self._moved()

    @property
    def angular_velocity(self) -> Array:
        """rad/s."""
        return np.array(self.row.spin)

    @angular_velocity.setter
    def angular_velocity(self, value: ArrayLike) -> None:
        self._free().spin = checks.vector("angular_velocity", value)
        self._moved()

    def set_force(self, force: ArrayLike = (0, 0, 0), torque: ArrayLike = (0, 0, 0)) -> None:
        """Push at the centre of mass, in N and N·m, until this is called again."""
        self.row.set(force=checks.vector("force", force), torque=checks.vector("torque", torque))
        self.engine.wake(self.index)

    def apply_force(self, force: ArrayLike, point: ArrayLike | None = None, torque: ArrayLike = (0, 0, 0)) -> None:
        """Add a push at a point of the world, or at the centre of mass, for the next call of `step` alone.

        From a force law, it acts for one step.
        """
        push, twist = checks.vector("force", force), checks.vector("torque", torque)
        if point is not None:
            twist += cross(checks.position("point", point) - self.engine.origin - self.row.centre, push)
        self.engine.pushes.append((self.index, push, twist))

    def set_pose(self, position: ArrayLike, rpy: ArrayLike | None = None) -> None:
        """Put it somewhere else at once, keeping its velocity. Without `rpy` it keeps its rotation."""
        self.require_unreserved("moved by hand")
        row, place = self.row, checks.position("position", position) - self.engine.origin
        if row.link != NONE and not self._floats:
            raise InputError(f"{self.label} is part of a machine, so only its joints can move it")
        if rpy is not None:
            require_level(self.parts, rpy)
        rotation = row.rotation if rpy is None else from_rpy(*checks.vector("rpy", rpy))
        self.engine.wake_heap(self.index)
        place_body(row, mass_properties(row), place, rotation)
        self.engine.store.refit(self.index)
        self._moved()

    @property
    def is_free(self) -> bool:
        """Whether it is a link whose joint is free."""
        links, index = self.engine.skeleton.links, self.row.link
        return index != NONE and links[index].joint == FREE and links[index].sprung == FIXED

    @property
    def _floats(self) -> bool:
        """Whether it can be moved, and would take the links below it along."""
        links = self.engine.skeleton.links
        mounts = (
            links[links[each.link].mount] for each in self.engine.joints() if NONE not in (each.link, each.body_b)
        )
        return self.is_free and all(mount.chain != links[self.row.link].chain for mount in mounts)

    def require_unreserved(self, action: str) -> None:
        if self.is_reserved:
            raise InputError(f"{self.label} belongs to the site, so it cannot be {action}")

    def _free(self) -> BodyRow:
        self.require_unreserved("given a velocity")
        return self.row if self._floats else self._loose("given a velocity")

    def _moved(self) -> None:
        if self.row.link != NONE:
            update_chains(self.engine.skeleton)
        self.engine.wake(self.index)

    def _loose(self, action: str) -> BodyRow:
        if self.row.link != NONE:
            raise InputError(f"{self.label} is part of a machine, so it cannot be {action}")
        if self.is_static:
            raise InputError(f"{self.label} is static, so it cannot be {action}")
        return self.row


def require_level(parts: tuple[Part, ...], rpy: ArrayLike) -> None:
    if any(isinstance(part.shape, HeightField) for part in parts) and any(checks.vector("rpy", rpy)):
        raise InputError("A HeightField cannot be turned: leave rpy at (0, 0, 0)")
