"""The handle by which users read and drive a machine in a world."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from worksite.dynamics.assembly import Assembly
from worksite.dynamics.body import Body
from worksite.dynamics.readings import joint_wrench
from worksite.dynamics.starting import checked_positions
from worksite.errors import InputError, RemovedError
from worksite.geometry import checks
from worksite.geometry.vectors import Array, clamp
from worksite.model.links import Joint
from worksite.model.machine import Machine
from worksite.model.tables import LinkRow
from worksite.model.toml_tables import choices

Command = ArrayLike | Mapping[str, float]
"""One value for each of the machine's `joint_names`, or values for some joints by name."""


class Robot:
    """A machine in a world, from `World.add_machine`. Each drive keeps to its last command, within its limits."""

    def __init__(self, machine: Machine, assembly: Assembly, name: str) -> None:
        self._machine, self._living, self._name = machine, assembly, name
        self.links = {k: Body(assembly.engine, assembly.link(k).body, k, "link") for k in assembly.indices}
        self.attached: list[Body] = []
        self._find_joints()

    def _find_joints(self) -> None:
        assembly, names = self._living, self._machine.joint_names
        jointed = {link.joint.name: link for link in self._machine.links if link.joint.has_coordinate}
        self.joints = {name: (jointed[name].joint, assembly.link(jointed[name].name)) for name in names}
        self.joint_rows = [assembly.indices[jointed[name].name] for name in names]

    def _relocate(self, links: dict[str, int], chains: range, attached: list[Body]) -> None:
        """After a state has been restored, which may be another world's."""
        self._living.indices, self._living.chains, self.attached = links, chains, attached
        self._find_joints()

    @property
    def _removed(self) -> bool:
        return next(iter(self.links.values())).ended

    def __repr__(self) -> str:
        return f"<Robot {self._name!r}{', removed' if self._removed else ''}>"

    def _require_living(self) -> None:
        if self._removed:
            raise RemovedError(f"This machine ({self._name}) was removed, so its handle no longer works")

    def reserve(self) -> None:
        """For a plugin, so that users can only read it, push it and attach bodies of their own."""
        for link in self.links.values():
            link.is_reserved = True

    def require_unreserved(self, action: str) -> None:
        if next(iter(self.links.values())).is_reserved:
            raise InputError(f"{self._name} belongs to the site, so it cannot be {action}")

    @property
    def assembly(self) -> Assembly:
        self._require_living()
        return self._living

    @property
    def machine(self) -> Machine:
        return self._machine

    @property
    def name(self) -> str:
        return self._name

    @property
    def q(self) -> Array:
        return self._read("q")

    @property
    def qd(self) -> Array:
        return self._read("qd")

    @property
    def effort(self) -> Array:
        """What each drive gave in the last step, N or N·m."""
        return self._read("effort") + self._read("torque")

    def link(self, name: str) -> Body:
        self._require_living()
        if not isinstance(name, str) or name not in self.links:
            known = choices(str(name), self._machine.link_names)
            raise InputError(f"{self._machine.name} has no link {name!r}. {known}")
        return self.links[name]

    def joint_force(self, joint: str) -> tuple[Array, Array]:
        """The force and torque that a joint passed to its link in the last step: in the world's axes, at its origin.

        Fixed joints count, so any of them can serve as a force sensor.
        """
        links = {link.joint.name or link.name: link.name for link in self._machine.links}
        if not isinstance(joint, str) or joint not in links:
            raise InputError(f"{self._machine.name} has no joint {joint!r}. {choices(str(joint), links)}")
        return joint_wrench(self.assembly.engine, self.assembly.indices[links[joint]])

    def set_state(self, q: ArrayLike, qd: ArrayLike | None = None) -> None:
        """Put the joints there at once, at these speeds or at rest. Those that were holding a target now hold `q`."""
        self.require_unreserved("moved by hand")
        assembly, positions = self.assembly, checked_positions(self._machine, q)
        speeds = np.zeros(len(positions)) if qd is None else self._machine.per_joint("qd", qd)
        for (name, (_, row)), speed in zip(self.joints.items(), speeds.tolist(), strict=True):
            row.set(q=positions[name], target=positions[name], qd=speed, qd_lead=0.0, stretch=0.0)
        for row in (assembly.link(link.name) for link in self._machine.links if link.joint.mimic):
            leader = assembly.engine.skeleton.links[row.leader]
            row.set(q=row.ratio * leader.q + row.offset, qd=row.ratio * leader.qd, qd_lead=0.0)
        assembly.place()

    def set_target(self, q: Command) -> None:
        """Drive joints to these positions and hold them there."""
        for joint, row, value in self._commands("q", q):
            strength = joint.effort
            row.set(seeks_target=True, target=clamp(value, joint.lower, joint.upper), push=strength, pull=strength)

    def set_speed(self, qd: Command) -> None:
        """Run joints at these speeds. At 0 a joint holds its place."""
        for joint, row, value in self._commands("qd", qd):
            row.set(seeks_target=False, speed=value, push=joint.effort, pull=joint.effort)

    def set_torque(self, tau: Command) -> None:
        """Let joints go, and push them with these forces. A kinematic joint stops."""
        for joint, row, value in self._commands("tau", tau):
            row.set(seeks_target=False, speed=0.0, push=joint.friction, pull=joint.friction)
            row.torque = 0.0 if joint.kinematic else clamp(value, -joint.effort, joint.effort)

    def attach(self, body: Body, link: str) -> None:
        """Fix a loose body to a link, where it is now. They keep their joint momentum."""
        assembly, holder = self.assembly, self.link(link)
        if not isinstance(body, Body) or body.engine is not assembly.engine:
            raise InputError(f"attach takes a body of the machine's own world, not {body!r}")
        body.require_unreserved("attached")
        body._loose("attached")
        assembly.attach(body.index, link, Joint())
        touching = [pair for pair in assembly.overlapping() if body.index in pair]
        assembly.engine.store.exclude([(body.index, holder.index), *touching])
        self.attached.append(body)

    def release(self, body: Body) -> None:
        """Let go of an attached body, which keeps the velocity that it has."""
        assembly = self.assembly
        if body not in self.attached:
            raise InputError(f"{body!r} is not attached to {self._machine.name}")
        assembly.release(body.index)
        self.attached.remove(body)

    def _read(self, field: str) -> Array:
        return np.array(self.assembly.engine.skeleton.links.array[field][self.joint_rows])

    def _commands(self, what: str, command: Command) -> list[tuple[Joint, LinkRow, float]]:
        """Checks them all, then clears their torques. Joints without a drive take none."""
        self._require_living()
        self.require_unreserved("driven but from its seat")
        if isinstance(command, Mapping):
            for name in command:
                if name not in self.joints:
                    raise InputError(f"{self._machine.name} has no joint {name!r}. {choices(str(name), self.joints)}")
                if self.joints[name][0].effort == 0:
                    raise InputError(f"Joint {name!r} has no drive, because its effort is 0")
            values = {name: checks.number(f"{what} of {name}", value) for name, value in command.items()}
        else:
            values = dict(zip(self.joints, self._machine.per_joint(what, command).tolist(), strict=True))
        commands = [(*self.joints[name], value) for name, value in values.items() if self.joints[name][0].effort > 0]
        for _, row, _ in commands:
            row.torque = 0.0
        return commands

    def _remove(self) -> None:
        for body in list(self.attached):
            self.release(body)
        self.assembly.remove()
