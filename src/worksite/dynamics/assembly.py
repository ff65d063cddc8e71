"""A machine in the engine: its chains and spring joints, which links ignore each other, and what it takes up."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from worksite.collision.volumes import volumes_of
from worksite.dynamics.engine import Engine
from worksite.dynamics.springs import Spring, link_joint, loop_joint
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import Mat3, Vec3, compose, transpose, unrotate
from worksite.kernel import NONE
from worksite.model.impulse import restore_momentum
from worksite.model.links import Joint, Link, Loop
from worksite.model.mechanism import Mechanism
from worksite.model.rigid_body import move_link, place_link, update_chains
from worksite.model.tables import FIXED, FREE, BodyRow, LinkRow
from worksite.model.transmissions import add_transmissions, remove_transmissions


class Assembly:
    def __init__(
        self,
        engine: Engine,
        links: Sequence[Link],
        position: Vec3,
        rotation: Mat3,
        self_collision: bool,
        loops: Sequence[Loop] = (),
        spring: Spring = Spring(),  # noqa: B008
        sprung: bool = False,
        mechanism: Mechanism = Mechanism(),  # noqa: B008
    ) -> None:
        """If `sprung`, every link is a free body on that `spring`. In an explicit world, loops are no stiffer."""
        fixed: set[str | None] = {None}  # links that cannot move

        def make_body(link: Link, mass: MassProperties, position: Vec3, rotation: Mat3) -> int:
            if static := link.joint.kind == FIXED and link.parent in fixed:
                fixed.add(link.name)
            return engine.add_body(volumes_of(link.parts, static), mass, position, rotation, static)

        self.engine, first = engine, len(engine.chains.members)
        self.indices = engine.chains.add_chain(links, position, rotation, make_body, sprung)
        self.placing = position, rotation
        self._sprung = sprung  # Then its links are chains of their own, which `update_chains` does not move.
        self.chains = range(first, len(engine.chains.members))
        for body in (bodies := self.bodies()):
            engine.space.colliders[body].set(chain=self.chain, group=NONE if self_collision else bodies[0])
        self._add_spring_joints(loops, spring, sprung)
        joints = {link.joint.name: self.indices[link.name] for link in links if link.joint.has_coordinate}
        add_transmissions(engine.skeleton, self.first_link, mechanism, joints)
        if self_collision and mechanism.exclusions is not None:
            engine.store.exclude((self.link(a).body, self.link(b).body) for a, b in mechanism.exclusions)
        elif self_collision:
            solid = [body for body in self.bodies() if engine.space.colliders[body].count]
            engine.store.exclude(self._neighbours(links, loops, solid))
            engine.store.exclude(self.overlapping())

    def _add_spring_joints(self, loops: Sequence[Loop], spring: Spring, sprung: bool) -> None:
        skeleton, softest = self.engine.skeleton, spring if sprung or self.engine.state.explicit else None
        for loop in loops:
            self.engine.add_joint(loop_joint(loop, self.link(loop.link_a).body, self.link(loop.link_b).body, softest))
        for index in self.indices.values():
            if skeleton.links[index].sprung != FIXED:
                self.engine.add_joint(link_joint(skeleton, index, spring))

    @property
    def chain(self) -> int:
        """Its first, by which collision knows it."""
        return self.chains.start

    @property
    def first_link(self) -> LinkRow:
        return self.engine.skeleton.links[next(iter(self.indices.values()))]

    def link(self, name: str) -> LinkRow:
        return self.engine.skeleton.links[self.indices[name]]

    def body(self, name: str) -> BodyRow:
        return self.engine.bodies[self.link(name).body]

    def bodies(self) -> list[int]:
        links, members = self.engine.skeleton.links, self.engine.chains.members
        return [links[index].body for chain in self.chains for index in members[chain]]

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

    def _neighbours(self, links: Sequence[Link], loops: Sequence[Loop], bodies: list[int]) -> list[tuple[int, int]]:
        """The pairs of bodies between which lies one moving joint or loop at most."""
        group: dict[str | None, str | None] = {None: None}  # each link's first ancestor that it is fixed to
        virtual = {link.name for link in links if link.is_virtual}
        for link in links:
            is_one = link.parent and (link.joint.kind == FIXED or link.parent in virtual)
            group[link.name] = group[link.parent] if is_one else link.name
        joined = {(group[link.name], group[link.parent]) for link in links if link.joint.kind != FREE}
        joined |= {(group[loop.link_a], group[loop.link_b]) for loop in loops}
        joined |= {(b, a) for a, b in joined} | {(name, name) for name in group}
        home = {self.link(link.name).body: group[link.name] for link in links}
        return [(a, b) for a, b in combinations(bodies, 2) if (home[a], home[b]) in joined]

    def attach(self, index: int, parent: str, joint: Joint) -> LinkRow:
        """Make a loose body a link, where it is now, by an inelastic impulse that keeps the joint momentum."""
        engine, chains = self.engine, self.engine.chains
        engine.wake(index)
        body, above = engine.bodies[index], self.body(parent)
        spin, velocity = body.spin, body.velocity
        position = unrotate(above.rotation, body.position - above.position)
        joint = replace(joint, position=position, rotation=compose(transpose(above.rotation), body.rotation))
        link = chains.add_link(self.link(parent).chain, index, self.indices[parent], joint)
        engine.space.colliders[index].set(chain=self.chain, emerging_from=NONE)
        chains.lay_out()
        restore_momentum(engine.skeleton, link, spin, velocity)
        return engine.skeleton.links[link]

    def release(self, index: int) -> None:
        """Let an attached body go, with the velocity that it has."""
        self.engine.chains.remove_link(self.engine.bodies[index].link)
        self.engine.chains.lay_out()
        self.engine.space.colliders[index].chain = NONE
        self.engine.store.include(index)

    def place(self) -> None:
        """Put every link where its joint's position and speed say, after those have been set."""
        skeleton = self.engine.skeleton
        for row in (skeleton.links[index] for index in self.indices.values() if self._sprung):
            hung = LinkRow(joint=row.sprung, parent=row.mount) if row.sprung != FIXED else None
            if hung:
                hung.set(origin=row.origin, turn=row.turn, axis=row.axis, q=row.q, qd=row.qd)
            if hung or row.joint != FREE:
                place_link(skeleton, hung or row, skeleton.bodies[row.body])
                move_link(skeleton, hung or row, skeleton.bodies[row.body])
        update_chains(skeleton)

    def remove(self) -> None:
        """Take away every link. Attached bodies must have been released."""
        remove_transmissions(self.engine.skeleton, self.first_link)
        for body in reversed(self.bodies()):
            self.engine.chains.remove_link(self.engine.bodies[body].link)
            self.engine.remove(body)
        self.engine.chains.lay_out()
