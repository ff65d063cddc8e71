"""What can be drawn, each as named links of parts with their poses."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from worksite.drawing.notes import Axis
from worksite.drawing.pieces import pieces_of
from worksite.drawing.subject import Subject
from worksite.errors import InputError
from worksite.geometry import checks, mesh_file
from worksite.geometry.shapes import Solid
from worksite.geometry.vectors import Array
from worksite.model.machine import Machine
from worksite.model.machine_file import load_machine
from worksite.model.material import Material
from worksite.model.packages import PackagePath
from worksite.model.parts import Part
from worksite.model.toml_tables import choices

Joints = Mapping[str, float] | ArrayLike

_AXIS = 0.09  # of the subject's diagonal, each way from the joint
_SUBJECTS: WeakKeyDictionary[Machine, dict[tuple[float, bool], Subject]] = WeakKeyDictionary()


class Source:
    """Things that stand still."""

    def __init__(self, title: str, names: Sequence[str], parts: Sequence[Sequence[Part]], poses: Array) -> None:
        self.title, self.warnings = title, list[str]()
        self._names, self._parts, self._poses = names, parts, poses

    def poses(self, joints: Joints | None, others: Joints | None = None) -> Array:
        """Of each link. Joints that are not given stand as in `others`."""
        if joints is not None:
            raise InputError(f"{self.title} is not a machine, so it takes no joints or ghosts")
        return self._poses

    def subject(self, crease: float, clean: bool) -> Subject:
        poses = self.poses(None)
        try:
            return Subject(self._names, pieces_of(self._parts, poses), poses, crease, clean)
        except InputError as error:
            raise InputError(" ".join([f"{self.title}: {error}.", *self.warnings[:1]])) from None

    def axes(self, subject: Subject, poses: Array) -> list[Axis]:
        raise InputError(f"{self.title} is not a machine, so it has no joint axes")


class MachineSource(Source):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine.name, machine.link_names, [link.looks for link in machine._links], np.zeros(0))
        self.warnings += [each for each in machine.warnings if "inertia" not in each and "a collision of" not in each]
        self._machine = machine

    def poses(self, joints: Joints | None, others: Joints | None = None) -> Array:
        machine = self._machine
        q = {link.joint.name: min(max(0.0, link.joint.lower), link.joint.upper) for link in machine._independent}
        for given in (others, joints):
            if given is not None:
                q |= self._named(given)
        for link in machine._independent:
            joint, value = link.joint, q[link.joint.name]
            if not joint.lower <= value <= joint.upper:
                limits = f"{joint.lower:g} to {joint.upper:g}"
                self.warnings.append(f"{joint.name} is drawn at {value:g}, outside its limits of {limits}")
        return machine._kinematics.poses(machine._full(list(q.values())))

    def _named(self, joints: Joints) -> dict[str, float]:
        machine, names = self._machine, self._machine.joint_names
        if not isinstance(joints, Mapping):
            return dict(zip(names, machine._per_joint("joints", joints).tolist(), strict=True))
        leaders = {link.joint.name: link.joint.mimic.joint for link in machine._moving if link.joint.mimic}
        for name in joints:
            if name in leaders:
                raise InputError(f"{name} mimics {leaders[name]}, so set that joint instead")
            if name not in names:
                raise InputError(f"{machine.name} has no moving joint {name!r}. {choices(str(name), names)}")
        values = {name: checks.number(name, value) for name, value in joints.items()}
        if far := [name for name, value in values.items() if abs(value) > checks.LARGEST]:
            raise InputError(f"{far[0]} must be within ±{checks.LARGEST:g}")
        return values

    def subject(self, crease: float, clean: bool) -> Subject:
        if (crease, clean) not in _SUBJECTS.get(self._machine, {}):
            _SUBJECTS[self._machine] = {(crease, clean): super().subject(crease, clean)}
        return _SUBJECTS[self._machine][crease, clean]

    def axes(self, subject: Subject, poses: Array) -> list[Axis]:
        reach = _AXIS * np.linalg.norm(np.ptp(subject.corners(poses), axis=0))
        return [
            Axis(link.joint.name, pose[:3, 3] + np.outer([-reach, reach], pose[:3, :3] @ link.joint.axis))
            for link, pose in zip(self._machine._links, poses, strict=True)
            if link.joint.has_coordinate
        ]


def source_of(
    given: Any,
    time: float | None = None,
    package_path: PackagePath = (),
    xacro_args: Mapping[str, object] | None = None,
) -> Source:
    if isinstance(given, Machine):
        source: Source = MachineSource(given)
    elif isinstance(given, Solid):
        source = _shape_source(type(given).__name__.lower(), given)
    elif not isinstance(given, str | os.PathLike):
        raise InputError(f"draw takes a machine, a world, a shape or a file, not {given!r:.60}")
    elif Path(given).suffix.lower() in mesh_file.SUFFIXES:
        source = _shape_source(Path(given).stem, mesh_file.load_mesh(given))
    else:
        source = MachineSource(load_machine(given, package_path, xacro_args))
    if time is not None:
        raise InputError(f"{source.title} is not a recorded run or a scene, so it takes no time")
    return source


def _shape_source(name: str, shape: Solid) -> Source:
    return Source(name, [name], [[Part(shape, Material())]], np.eye(4)[None])
