"""A machine in the engine: its chain, which links ignore each other, and the bodies that it takes up."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from worksite.collision.volumes import volumes_of
from worksite.dynamics.engine import Engine
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import Mat3, Vec3, compose, transpose, unrotate
from worksite.model.impulse import restore_momentum
from worksite.model.links import Joint, Link
from worksite.model.tables import FIXED, NONE, BodyRow, LinkRow


class Assembly:
    def __init__(
        self, engine: Engine, links: Sequence[Link], position: Vec3, rotation: Mat3, self_collision: bool
    ) -> None:
        def make_body(link: Link, mass: MassProperties, position: Vec3, rotation: Mat3) -> int:
            return engine.add_body(volumes_of(link.parts), mass, position, rotation, static=False)

        self.engine = engine
        self.indices = engine.chains.add_chain(links, position, rotation, make_body)
        self.chain = len(engine.chains.members) - 1
        bodies = self.bodies()
        for body in bodies:
            engine.space.colliders[body].chain = self.chain
        if self_collision:
            engine.store.exclude(pair for pair in combinations(bodies, 2) if self._are_neighbours(*pair))
            engine.store.exclude(self.overlapping())
        else:
            engine.store.exclude(combinations(bodies, 2))

    def link(self, name: str) -> LinkRow:
        return self.engine.skeleton.links[self.indices[name]]

    def body(self, name: str) -> BodyRow:
        return self.engine.bodies[self.link(name).body]

    def bodies(self) -> list[int]:
        return [self.engine.skeleton.links[index].body for index in self.engine.chains.members[self.chain]]

    def overlapping(self) -> list[tuple[int, int]]:
        """The pairs of its bodies that overlap now."""
        space, own = self.engine.space, set(self.bodies())
        self.engine.store.search()
        return [
            (pair.body_a, pair.body_b)
            for pair in space.pairs
            if {pair.body_a, pair.body_b} <= own
            and space.points.array["depth"][pair.first : pair.first + pair.count].max() > 0
        ]

    def _are_neighbours(self, body_a: int, body_b: int) -> bool:
        """Whether at most one moving joint lies between two links."""
        links = self.engine.skeleton.links
        a, b = (self._rigid_root(self.engine.bodies[body].link) for body in (body_a, body_b))
        return a in (b, self._rigid_root(links[b].parent)) or b == self._rigid_root(links[a].parent)

    def _rigid_root(self, index: int) -> int:
        links = self.engine.skeleton.links
        while index != NONE and links[index].joint == FIXED and links[index].parent != NONE:
            index = links[index].parent
        return index

    def attach(self, index: int, parent: str, joint: Joint) -> LinkRow:
        """Make a loose body a link, where it is now, by an inelastic impulse that keeps the joint momentum."""
        engine, chains = self.engine, self.engine.chains
        engine.wake(index)
        body, above = engine.bodies[index], self.body(parent)
        spin, velocity = body.spin, body.velocity
        position = unrotate(above.rotation, body.position - above.position)
        joint = replace(joint, position=position, rotation=compose(transpose(above.rotation), body.rotation))
        link = chains.add_link(self.chain, index, self.indices[parent], joint)
        engine.space.colliders[index].set(chain=self.chain, shy_of=NONE)
        chains.lay_out()
        restore_momentum(engine.skeleton, link, spin, velocity)
        return engine.skeleton.links[link]

    def release(self, index: int) -> None:
        """Let an attached body go, with the velocity that it has."""
        self.engine.chains.remove_link(self.engine.bodies[index].link)
        self.engine.chains.lay_out()
        self.engine.space.colliders[index].chain = NONE
        self.engine.store.include(index)

    def remove(self) -> None:
        """Take away every link. Attached bodies must have been released."""
        bodies = self.bodies()
        for body in reversed(bodies):
            self.engine.chains.remove_link(self.engine.bodies[body].link)
            self.engine.remove(body)
        self.engine.chains.lay_out()
