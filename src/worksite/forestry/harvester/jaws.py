"""The head's jaws: what is between them, and the grip that draws the head to it.

The grip is a force-limited tether to the stem. It holds a rooted tree until the felling cut, and
draws a lying one in until the jaws have shut on it.
"""

import math

from worksite.dynamics.assembly import Assembly
from worksite.forestry.forest import Forest
from worksite.forestry.harvester.spec import HarvesterSpec
from worksite.forestry.trees.tree import Tree
from worksite.geometry.vectors import Z_AXIS, Vec3, clamp, norm, unrotate

_ALIGNMENT = math.cos(0.4)  # a stem more askew than this does not enter
_OPEN_AT_WIDEST = 0.85  # of the jaws' travel, when they touch the thickest stem
_SIDE_ROOM = 0.08  # m by which a stem of any size may be off centre
_FACE_GIVE = 0.1  # m by which a soft stem may seem to be inside the face
_GRIP_STRETCH = 0.05  # m, at the full force
_GRIP_LEVER = 0.25  # m: the largest aligning torque over the largest force
_GRIP_TWIST = 0.03  # rad, at that torque
_SHUT = 0.02  # rad from the jaws' target


class Jaws:
    def __init__(self, spec: HarvesterSpec, assembly: Assembly, forest: Forest) -> None:
        self._figures, self._forest, self._engine = spec.head, forest, assembly.engine
        self._links = [assembly.link(spec.link_of(name).name) for name in spec.head.jaws]
        self._head_index = assembly.link(spec.link_of(spec.head.tilt).name).body
        self._head = self._engine.bodies[self._head_index]
        self._parts = [assembly.link(link.name).body for link in spec.links if spec.is_below(link, spec.crane.rotator)]
        self._aim = 1.0
        self._tethered = False
        self._stumps: list[int] = []  # bodies that the head is not yet clear of
        self.tree: Tree | None = None
        self.move_to(1.0)

    @property
    def opening(self) -> float:
        """From 0, shut, to 1."""
        link = self._links[0]
        return (link.q - link.lower) / (link.upper - link.lower)

    @property
    def has_arrived(self) -> bool:
        return abs(self._links[0].q - self._links[0].target) < _SHUT

    def opening_for(self, diameter: float) -> float:
        return _OPEN_AT_WIDEST * diameter / self._figures.max_diameter

    def move_to(self, opening: float) -> None:
        self._aim = opening
        for link in self._links:
            link.target = link.lower + opening * (link.upper - link.lower)

    def follow(self, diameter: float) -> None:
        """Stay shut on a stem as it tapers."""
        if abs(self.opening_for(diameter) - self._aim) > _SHUT:
            self.move_to(self.opening_for(diameter))

    def locate(self, tree: Tree, level: float = 0.0) -> tuple[Vec3, float]:
        """Where a stem's axis crosses a level of the head, in the head's frame, and the height on the stem there.

        The height is NaN for a stem that is too far askew to enter.
        """
        body, head = self._engine.bodies[tree.body], self._head
        origin = unrotate(head.rotation, body.position - head.position)
        axis = unrotate(head.rotation, body.rotation @ Z_AXIS)
        if axis.z < _ALIGNMENT:
            return origin, math.nan
        height = (level - origin.z) / axis.z
        return origin + axis * height, height

    def misfit(self, tree: Tree) -> float | None:
        """How far a stem is from its seat in m, or None if it is not between the jaws."""
        figures, (place, height) = self._figures, self.locate(tree)
        if not tree.butt < height < tree.form.height:
            return None
        diameter = tree.form.taper.diameter(height)
        gap, aside = place.x - diameter / 2 - figures.face, abs(place.y)
        fits = diameter <= figures.max_diameter and self.opening >= self.opening_for(diameter)
        if (
            fits
            and -_FACE_GIVE <= gap <= figures.jaw_depth
            and aside <= (figures.max_diameter - diameter) / 2 + _SIDE_ROOM
        ):
            return math.hypot(gap, aside)
        return None

    def find_stem(self) -> Tree | None:
        """The stem between the jaws; of several, the best seated."""
        forest, figures, position = self._forest, self._figures, self._head.position
        near = forest.standing_near(position.x, position.y, figures.face + figures.jaw_depth + figures.max_diameter)
        trees = [*(forest.trees[index] for index in near), *forest.lying.values()]
        misfits = [(misfit, place) for place, tree in enumerate(trees) if (misfit := self.misfit(tree)) is not None]
        return trees[min(misfits)[1]] if misfits else None

    def take(self, tree: Tree) -> None:
        """Start to shut on a stem, which from now on does not collide with the head."""
        engine, figures, height = self._engine, self._figures, self.locate(tree)[1]
        self.tree, self._tethered = tree, True
        self._forest.take_up(tree)
        engine.wake(tree.body)
        engine.store.exclude((tree.body, part) for part in self._parts)
        engine.state.tethers.add().set(
            body_a=self._head_index,
            body_b=tree.body,
            axis_a=Z_AXIS,
            axis_b=Z_AXIS,
            stiffness=figures.grip_force / _GRIP_STRETCH,
            turning_stiffness=figures.grip_force * _GRIP_LEVER / _GRIP_TWIST,
        )
        self._seat(tree, height)
        self.move_to(self.opening_for(tree.form.taper.diameter(height)))

    def hold(self, tree: Tree, rolling: bool) -> bool:
        """Tighten as the jaws shut, and let the stem slide if it is pulled hard or the rollers run.

        Returns False if it has been pulled out of the jaws.
        """
        tether, figures, (place, height) = self._engine.state.tethers[0], self._figures, self.locate(tree)
        astray = math.hypot(place.x - tether.anchor_a.x, place.y)
        if not tree.butt < height < tree.form.height or astray > figures.jaw_depth + figures.max_diameter / 2:
            return False
        slack = 0.0 if rolling else _GRIP_STRETCH
        self._seat(tree, clamp(tether.anchor_b.z, height - slack, height + slack))
        tether.max_force = figures.grip_force * clamp((1 - self.opening) / (1 - self._aim), 0.0, 1.0) ** 2
        tether.max_torque = tether.max_force * _GRIP_LEVER
        return True

    def untether(self) -> None:
        if self._tethered:
            self._engine.state.tethers.resize(0)
            self._tethered = False

    def let_go(self) -> None:
        self.untether()
        if self.tree is not None:
            self._engine.store.include(self.tree.body)
            self.tree = None

    def pass_over(self, stump: int) -> None:
        """A new stump begins inside the head's foot, and would throw it off. They meet again once they have parted."""
        self._engine.store.exclude((stump, part) for part in self._parts)
        self._stumps.append(stump)

    def notice_stumps(self) -> None:
        if self._stumps:
            engine, stump = self._engine, self._stumps[0]
            reach = engine.space.colliders[stump].reach + engine.space.colliders[self._head_index].reach
            if norm(self._head.centre - engine.bodies[stump].centre) > reach:
                engine.store.include(self._stumps.pop(0))

    def _seat(self, tree: Tree, height: float) -> None:
        seat = Vec3(self._figures.face + tree.form.taper.diameter(height) / 2, 0.0, 0.0)
        self._engine.state.tethers[0].set(anchor_a=seat, anchor_b=Z_AXIS * height)
