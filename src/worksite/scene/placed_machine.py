"""A machine of a scene, and how it enters a world with its first commands."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from worksite.dynamics.robot import Robot
from worksite.dynamics.world import World
from worksite.errors import InputError, within
from worksite.model.machine import Machine
from worksite.model.material import Material
from worksite.model.toml_tables import choices
from worksite.scene.scene_schema import MachineTable

_PLACING = {"position", "rpy", "floating", "self_collision", "joints", "armature"}
_OF_SPRINGS = {"joint_stiffness", "joint_damping"}


@dataclass(frozen=True)
class PlacedMachine:
    place: str  # in the file, for messages
    table: MachineTable
    machine: Machine
    material: Material | None = None
    materials: Mapping[str, Material] = field(default_factory=dict)  # by link

    def notes(self, integrator: str) -> list[str]:
        """Of keys that do nothing, and of targets out of reach, which most often were given in degrees."""
        targets, idle = self.table.target, self.table.model_fields_set & _OF_SPRINGS
        idle -= self._spring_keys(integrator == "explicit")
        return [f'{self.place}: {key} does nothing without joints = "springs"' for key in sorted(idle)] + [
            f"{self.place}: the target of {joint.name} is {targets[joint.name]:g}, outside {joint.lower:g} to "
            f"{joint.upper:g}, so it stops at its limit. Angles are in radians"
            for joint in (link.joint for link in self.machine.independent_links)
            if joint.name in targets and not joint.lower <= targets[joint.name] <= joint.upper
        ]

    def add_to(self, world: World, name: str) -> None:
        table = self.table
        keys = (_PLACING | self._spring_keys(world.engine.state.explicit)) & table.model_fields_set
        options: dict[str, Any] = table.model_dump(include=keys)
        if table.q:
            options["q"] = self._in_order("q", self.machine.start_q.tolist())
        robot = world.add_machine(self.machine, name=name, material=self.material, materials=self.materials, **options)
        if table.keyframe is not None:
            with within("keyframe"):
                robot.set_keyframe(table.keyframe)
        if table.qd or (table.q and table.keyframe is not None):
            robot.set_state(self._in_order("q", robot.q.tolist()), self._in_order("qd", robot.qd.tolist()))
        self._command(robot)

    def _spring_keys(self, explicit: bool) -> set[str]:
        """In an explicit world they soften loops too."""
        return _OF_SPRINGS if self.table.joints == "springs" or (explicit and self.machine.loops) else set()

    def _command(self, robot: Robot) -> None:
        table = self.table
        if (table.kp is None) != (table.kd is None):
            raise InputError("give both kp and kd, or neither")
        if table.kp is not None:
            robot.set_gains(table.kp, table.kd)
        if table.passive:
            robot.set_torque([0.0] * len(robot.q))
        for joint, count in Counter([*table.target, *table.speed, *table.torque]).items():
            if count > 1:
                raise InputError(f"joint {joint!r} may have only one of a target, a speed and a torque")
        for key, command in (("target", robot.set_target), ("speed", robot.set_speed), ("torque", robot.set_torque)):
            with within(key):
                command(getattr(table, key))
        if table.control is not None:
            with within("control"):
                robot.set_control(table.control)

    def _in_order(self, key: str, others: list[float]) -> list[float]:
        given, names = getattr(self.table, key), self.machine.joint_names
        for name in given:
            if name not in names:
                raise InputError(f"{key}: {self.machine.name} has no joint {name!r}. {choices(name, names)}")
        return [given.get(name, other) for name, other in zip(names, others, strict=True)]
