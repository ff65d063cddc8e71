"""A cell's named frames and poses."""

from collections.abc import Mapping

import numpy as np

from worksite.cell.schema import CellSections, FrameTable, Target
from worksite.cell.script import Shifts
from worksite.dynamics.body import Body
from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.geometry.rotations import from_rpy, pose_of
from worksite.geometry.vectors import ZERO, Array, Vec3
from worksite.model.machine import Machine
from worksite.model.toml_tables import choices

_MAX_DEPTH = 32  # frames that lie on each other


class Places:
    def __init__(self, sections: CellSections, world: World) -> None:
        self.frames, self.poses = dict(sections.frames), dict(sections.poses)
        self.bodies: Mapping[str, Body] = {body.name: body for body in world.bodies if body.name}
        if twice := sorted(self.frames.keys() & self.poses.keys()):
            raise InputError(f"{twice[0]!r} is both a frame and a pose")
        for name, frame in self.frames.items():
            self._check_parents(frame, f"frames.{name}.parent")

    def check(self, target: Target, machine: Machine) -> None:
        names = machine.joint_names
        if isinstance(target, FrameTable):
            self._check_parents(target, "parent")
        elif not isinstance(target, str):
            if len(target) != len(names):
                raise InputError(
                    f"{machine.name} has {len(names)} joints, not {len(target)}. "
                    "For a place, write { position = [x, y, z], rpy = [r, p, y] }"
                )
        elif target in self.poses:
            if unknown := [joint for joint in self.poses[target] if joint not in names]:
                raise InputError(f"poses.{target}: {machine.name} has no joint {unknown[0]!r}. {choices('', names)}")
        elif target not in self.frames:
            raise InputError(f"there is no frame or pose {target!r}. {choices(target, [*self.frames, *self.poses])}")

    def joints(self, target: Target, machine: Machine, now: Array) -> Array | None:
        """Where a target puts the joints, or None for a frame. Those that a pose leaves out stay."""
        if isinstance(target, str) and target in self.poses:
            return np.array([self.poses[target].get(name, q) for name, q in zip(machine.joint_names, now, strict=True)])
        return np.array(target) if isinstance(target, tuple) else None

    def frame(self, target: str | FrameTable, shifts: Shifts) -> Array:
        """A frame's pose in the world, with any body that it lies on where that is now."""
        frame, shift = (self.frames[target], shifts.get(target, ZERO)) if isinstance(target, str) else (target, ZERO)
        pose = pose_of(Vec3(*frame.position) + shift, from_rpy(*frame.rpy))
        return self.parent_pose(frame, shifts) @ pose

    def parent_pose(self, frame: FrameTable, shifts: Shifts) -> Array:
        if frame.parent is None:
            return np.eye(4)
        if frame.parent in self.frames and self.frames[frame.parent] is not frame:
            return self.frame(frame.parent, shifts)
        return self.bodies[frame.parent].engine_pose

    def _check_parents(self, frame: FrameTable, key: str) -> None:
        """A frame may have the name of the body that it lies on."""
        for _ in range(_MAX_DEPTH):
            if frame.parent is None:
                return
            if frame.parent not in self.frames or self.frames[frame.parent] is frame:
                if frame.parent in self.bodies:
                    return
                known = choices(frame.parent, [*self.frames, *self.bodies])
                raise InputError(f"{key}: there is no other frame and no body named {frame.parent!r}. {known}")
            frame = self.frames[frame.parent]
        raise InputError(f"{key}: its parents go round in a circle, or are more than {_MAX_DEPTH}")
