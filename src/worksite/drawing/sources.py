"""What can be drawn, each as named links of parts with their poses."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from worksite.drawing.notes import Axis
from worksite.drawing.polyhedra import polyhedra_of
from worksite.drawing.skeleton import skeleton_of
from worksite.drawing.subject import Subject
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.vectors import Array
from worksite.model.figures import Figure
from worksite.model.links import Link
from worksite.model.machine import Machine
from worksite.model.parts import Part
from worksite.model.tables import PRISMATIC
from worksite.model.toml_tables import choices

Joints = Mapping[str, float] | ArrayLike

_OPEN_LOOP = 1e-3  # m
_AXIS = 0.09  # of the machines' diagonal, each way from the joint


class Angle(float):
    """Radians that were given in degrees, and so cannot be meant as a length."""


class _Prepared(NamedTuple):
    settings: object
    contents: object
    subject: Subject


_PREPARED: WeakKeyDictionary[Any, _Prepared] = WeakKeyDictionary()


class Source:
    """Things in one pose. `links` are those that belong to machines, each with its place.

    What is prepared for drawing is kept for as long as `owner` lives.
    """

    def __init__(
        self,
        title: str,
        names: Sequence[str],
        parts: Sequence[Sequence[Part]],
        poses: Array,
        links: Iterable[tuple[int, Link]] = (),
        owner: object = None,
    ) -> None:
        self.title, self.warnings = title, list[str]()
        self._names, self._parts, self._poses, self._links = tuple(names), parts, poses, list(links)
        self._owner = owner

    def poses(self, joints: Joints | None, others: Joints | None = None) -> Array:
        """Of each link. Joints that are not given stand as in `others`."""
        if joints is not None:
            raise InputError(f"{self.title} is not a machine, so it takes no joints or ghosts")
        return self._poses

    def subject(self, crease: float, clean: bool, poses: Array, eye: Array | None) -> Subject:
        """Without an eye, the same subject serves every pose of a machine."""
        owner = self if self._owner is None else self._owner
        known, settings = _PREPARED.get(owner), (crease, clean, eye is None)
        if known and known.settings == settings and eye is None and isinstance(owner, Machine):
            return known.subject
        poses = self.poses(None) if eye is None else poses
        try:
            polyhedra = polyhedra_of(self._parts, poses, eye)
            contents = self._names, [(each.link, each.mesh, each.pose.tobytes(), each.colour) for each in polyhedra]
            same = known and known.settings == settings and known.contents == contents
            subject = known.subject if known and same else Subject(self._names, polyhedra, poses, crease, clean)
        except InputError as error:
            raise InputError(" ".join([f"{self.title}: {error}.", *self.warnings[:1]])) from None
        _PREPARED[owner] = _Prepared(settings, contents, subject)
        return subject

    def axes(self, subject: Subject, poses: Array) -> list[Axis]:
        if not self._links:
            raise InputError(f"{self.title} holds no machine whose joints are known, so it has no axes to draw")
        own = np.isin(subject.links, [place for place, _ in self._links])
        corners = subject.corners(poses).reshape(-1, 8, 3)[own if own.any() else ~own]
        reach = np.array([-_AXIS, _AXIS]) * np.linalg.norm(np.ptp(corners, axis=(0, 1)))
        return [
            Axis(link.joint.name, poses[place, :3, 3] + np.outer(reach, poses[place, :3, :3] @ link.joint.axis))
            for place, link in self._links
            if link.joint.has_coordinate
        ]


class MachineSource(Source):
    def __init__(self, machine: Machine) -> None:
        looks: Sequence[Sequence[Part]] = [link.looks for link in machine.links]
        if bare := not any(looks):
            looks = skeleton_of(machine.links)
        names = [link.name for link in machine.links]
        super().__init__(machine.name, names, looks, np.zeros(0), enumerate(machine.links), machine)
        self._is_mjcf = machine.mechanism.exclusions is not None
        unseen = () if self._is_mjcf else ("inertia", "a collision of")
        self.warnings += [each for each in machine.warnings if not any(words in each for words in unseen)]
        self.warnings += [f"{machine.name} has no shapes, so it is drawn as a stick figure"] * bare
        self._machine = machine

    def poses(self, joints: Joints | None, others: Joints | None = None) -> Array:
        machine, joints_of = self._machine, [link.joint for link in self._machine.independent_links]
        unset = machine.start_q * self._is_mjcf  # MJCF's zero is a joint's `ref`.
        q = unset.clip([joint.lower for joint in joints_of], [joint.upper for joint in joints_of])
        for given in (others, joints):
            if isinstance(given, Mapping):
                named = self._named(given)
                q = np.array([named.get(joint.name, value) for joint, value in zip(joints_of, q, strict=True)])
            elif given is not None:
                q = machine.per_joint("joints", given)
        for joint, value in zip(joints_of, q.tolist(), strict=True):
            if not joint.lower <= value <= joint.upper:
                limits = f"{joint.lower:g} to {joint.upper:g}"
                self.warnings.append(f"{joint.name} is drawn at {value:g}, outside its limits of {limits}")
        poses = machine.kinematics.poses(machine.gearing @ q + machine.offsets)
        for loop in machine.loops:
            a, b = (poses[self._names.index(link)] for link in (loop.link_a, loop.link_b))
            if (gap := np.linalg.norm(a @ (*loop.anchor_a, 1) - b @ (*loop.anchor_b, 1))) > _OPEN_LOOP:
                self.warnings.append(f"these joints leave the loop {loop.name!r} open by {gap:.3g} m")
        return poses

    def _named(self, joints: Mapping[str, float]) -> dict[str, float]:
        machine, names = self._machine, self._machine.joint_names
        leaders = {link.joint.name: link.joint.mimic.joint for link in machine.moving_links if link.joint.mimic}
        for name in joints:
            if name in leaders:
                raise InputError(f"{name} mimics {leaders[name]}, so set that joint instead")
            if name not in names:
                raise InputError(f"{machine.name} has no moving joint {name!r}. {choices(str(name), names)}")
        for joint in (link.joint for link in machine.independent_links if link.joint.kind == PRISMATIC):
            if isinstance(joints.get(joint.name), Angle):
                raise InputError(f"{joint.name} slides, so give it in metres and not in degrees")
        values = {name: checks.number(name, value) for name, value in joints.items()}
        if far := [name for name, value in values.items() if abs(value) > checks.LARGEST]:
            raise InputError(f"{far[0]} must be within ±{checks.LARGEST:g}")
        return values


def source_of_figures(title: str, figures: Sequence[Figure], poses: Mapping[int, Array]) -> Source:
    """`poses` has one for each figure's body."""
    placed = np.array([poses[figure.body] for figure in figures]).reshape(-1, 4, 4)
    return Source(title, [figure.name for figure in figures], [figure.parts for figure in figures], placed)
