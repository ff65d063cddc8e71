"""The handle by which users read and drive a machine in a world."""

import math
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from worksite.dynamics.assembly import Assembly
from worksite.dynamics.body import Body
from worksite.dynamics.commands import (
    CONTROLS,
    EFFORTS,
    POSITIONS,
    SPEEDS,
    TARGETS,
    TORQUES,
    CommandBuffer,
    PerJoint,
    fetch_readings,
    give_commands,
    joint_amounts,
    require_named,
)
from worksite.dynamics.keyframes import pose_free_links, set_activations
from worksite.dynamics.readings import joint_wrench
from worksite.dynamics.starting import checked_positions
from worksite.errors import InputError, RemovedError
from worksite.geometry import checks
from worksite.geometry.vectors import Array
from worksite.kernel import NONE, Table
from worksite.model.generalised import Generalised
from worksite.model.links import Joint
from worksite.model.machine import Machine
from worksite.model.rigid_body import fill_masses_and_biases
from worksite.model.tables import FIXED, PD
from worksite.model.toml_tables import choices

_ARGUMENTS = {TARGETS: "q", SPEEDS: "qd", TORQUES: "tau", CONTROLS: "u"}


class Robot:
    """A machine in a world, from `World.add_machine`. Each drive keeps to its last command, within its limits."""

    def __init__(self, machine: Machine, assembly: Assembly, name: str) -> None:
        self._machine, self._living, self._name, self._is_reserved = machine, assembly, name, False
        self.links = {k: Body(assembly.engine, assembly.link(k).body, k, "link") for k in assembly.indices}
        self.attached: list[Body] = []
        self._find_joints()
        if machine.mechanism.is_mjcf:
            self.set_torque(np.zeros(len(self.joints)))

    def _find_joints(self) -> None:
        assembly, names = self._living, self._machine.joint_names
        jointed = {link.joint.name: link for link in self._machine.links if link.joint.has_coordinate}
        self.joints = {name: (jointed[name].joint, assembly.link(jointed[name].name)) for name in names}
        self.joint_rows = [assembly.indices[jointed[name].name] for name in names]
        values, controls = Table[float](float, len(names)), Table[float](float, len(self._machine.actuator_names))
        buffer = CommandBuffer(skeleton=assembly.engine.skeleton, first_link=next(iter(assembly.indices.values())))
        self._buffer = buffer.set(links=Table.of(int, np.array(self.joint_rows)), values=values, controls=controls)
        buffer.generation = next(iter(self.links.values())).row.generation
        self._values, self._controls = values.array, controls.array
        self._give, self._fetch = give_commands.bound_to(buffer), fetch_readings.bound_to(buffer)

    @property
    def command_buffer(self) -> CommandBuffer:
        return self._buffer

    def _relocate(self, links: dict[str, int], chains: range, attached: list[Body]) -> None:
        """After a state has been restored, which may be another world's."""
        self._living.indices, self._living.chains, self.attached = links, chains, attached
        self._find_joints()

    def _disown(self) -> None:
        """End its handles, whatever comes to lie in their rows."""
        self._buffer.generation = NONE
        for link in self.links.values():
            link._disown()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy of a view would be an array of its own."""
        vars(self).update(state)
        self._values, self._controls = self._buffer.values.array, self._buffer.controls.array

    @property
    def _removed(self) -> bool:
        return next(iter(self.links.values())).ended

    def __repr__(self) -> str:
        return f"<Robot {self._name!r}{', removed' if self._removed else ''}>"

    def _require_living(self) -> None:
        if self._removed:
            self._ended()

    def _ended(self) -> NoReturn:
        raise RemovedError(f"This machine ({self._name}) was removed, so its handle no longer works")

    def reserve(self) -> None:
        """For a plugin, so that users can only read it, push it and attach bodies of their own."""
        self._is_reserved = True
        for link in self.links.values():
            link.is_reserved = True

    def require_unreserved(self, action: str) -> None:
        if self._is_reserved:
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
        return self._values.copy() if self._fetch(POSITIONS) else self._ended()

    @property
    def qd(self) -> Array:
        return self._values.copy() if self._fetch(SPEEDS) else self._ended()

    @property
    def effort(self) -> Array:
        """What each drive gave in the last step, N or N·m."""
        return self._values.copy() if self._fetch(EFFORTS) else self._ended()

    @property
    def control(self) -> Array:
        """Of each actuator, within its range."""
        first = self.assembly.first_link
        return np.array(
            self._living.engine.skeleton.actuators.array["control"][first.first_actuator :][: first.actuators]
        )

    @property
    def generalised_velocity(self) -> Array:
        """The speeds of `mass_matrix` and `jacobian`: `qd`, with six more at each free joint."""
        return self._generalised().speeds

    def mass_matrix(self) -> Array:
        return self._generalised().mass_matrix()

    def jacobian(self, link: str) -> Array:
        """(6, n), to the velocity of the link's origin and then its spin, in the world's axes."""
        return self._generalised().jacobian(self.link(link).name)

    def _generalised(self) -> Generalised:
        assembly = self.assembly
        if any(assembly.link(name).sprung != FIXED for name in self.links):
            raise InputError(f'{self._name} has joints="springs", so it has no joint coordinates. Ask its `machine`')
        fill_masses_and_biases(assembly.engine.skeleton)
        return Generalised(assembly.engine.chains, self._machine.links, assembly.indices)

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
        for loop in assembly.engine.joints():
            if loop.is_loop and any(loop.body_a == link.index for link in self.links.values()):
                loop.energy = 0.0  # until the next step measures it

    def set_keyframe(self, name: str) -> None:
        """Put the joints, the free links and the actuators as that keyframe of its MJCF file has them."""
        require_named(self._machine, "keyframe", name, self._machine.keyframe_names)
        keyframe = self._machine.mechanism.keyframes[self._machine.keyframe_names.index(name)]
        self.require_unreserved("moved by hand")
        pose_free_links(self.assembly, keyframe)
        self.set_state(keyframe.q, keyframe.qd)
        set_activations(self.assembly, keyframe)
        if keyframe.controls:
            self.set_control(keyframe.controls)

    def set_gains(self, kp: PerJoint | None, kd: PerJoint | None) -> None:
        """Make `set_target` a PD law, kp·(target − q) − kd·qd, within the effort limit. None and None undo this."""
        self._require_living()
        self.require_unreserved("driven but from its seat")
        driven = [name for name, (joint, _) in self.joints.items() if joint.effort > 0 and not joint.kinematic]
        if (kp is None) != (kd is None):
            raise InputError("Give both kp and kd, or None for both to make the drives rigid again")
        stiffness, damping = (
            joint_amounts(self._machine, what, 0.0 if gains is None else gains, driven)
            for what, gains in (("kp", kp), ("kd", kd))
        )
        if lone := sorted(stiffness.keys() ^ damping.keys()):
            raise InputError(f"Joint {lone[0]!r} is given only one of kp and kd")
        rows = {name: self.joints[name][1] for name in stiffness}
        for name, row in rows.items():
            row.set(has_gains=kp is not None, kp=stiffness[name], kd=damping[name])
        self.set_target({name: row.target for name, row in rows.items() if row.seeks_target or row.mode == PD})

    def set_target(self, q: PerJoint) -> None:
        """Drive joints to these positions and hold them there."""
        self._command(TARGETS, q, self._values)

    def set_speed(self, qd: PerJoint) -> None:
        """Run joints at these speeds. At 0 a joint holds its place."""
        self._command(SPEEDS, qd, self._values)

    def set_torque(self, tau: PerJoint) -> None:
        """Let joints go, and push them with these forces. A kinematic joint stops."""
        self._command(TORQUES, tau, self._values)

    def set_control(self, u: PerJoint) -> None:
        """Give its MJCF actuators these controls: one for each, in the file's order, or some by name."""
        if not len(self._controls):
            raise InputError(f"{self._name} has no actuators. Drive it by set_target, set_speed or set_torque")
        self._command(CONTROLS, u, self._controls)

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

    def _command(self, kind: int, command: PerJoint, values: Array) -> None:
        """Nothing changes unless all of it is good. Joints without a drive take none."""
        if type(command) is np.ndarray and command.shape == values.shape and command.dtype.kind == "f":
            values[...] = command
            if not self._is_reserved and self._give(kind, False):
                return
        self._require_living()
        self.require_unreserved("driven but from its seat")
        values[:] = self._checked(kind, command)
        self._give(kind, True)

    def _checked(self, kind: int, command: PerJoint) -> Array | list[float]:
        what, machine = _ARGUMENTS[kind], self._machine
        noun, names = ("actuator", machine.actuator_names) if kind == CONTROLS else ("joint", tuple(self.joints))
        if not isinstance(command, Mapping):
            return checks.numbers(f"{what}, with one value for each of {noun}_names,", command, len(names))
        for name in command:
            require_named(machine, noun, name, names)
            if kind != CONTROLS and self.joints[name][0].effort == 0:
                raise InputError(f"Joint {name!r} has no drive, because its effort is 0")
        return [checks.number(f"{what} of {name}", command[name]) if name in command else math.nan for name in names]

    def _remove(self) -> None:
        for body in list(self.attached):
            self.release(body)
        self.assembly.remove()
