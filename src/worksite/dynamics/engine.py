"""The engine behind `World`: bodies by index, with no checks on arguments."""

import hashlib
from collections.abc import Callable, Iterator
from functools import cached_property
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from worksite.collision.store import Store
from worksite.collision.tables import ASLEEP, AWAKE, STATIC, UNUSED, Space
from worksite.collision.volumes import Volumes
from worksite.dynamics.contact_records import prune_contacts
from worksite.dynamics.cutting import part_bodies
from worksite.dynamics.divergence import divergence
from worksite.dynamics.plugin import Notice, Plugin
from worksite.dynamics.run import DONE, EVENTS, run_steps
from worksite.dynamics.sleep import WAKING_HOPS, wake_around
from worksite.dynamics.spring_joints import unjoin
from worksite.dynamics.tables import SpringJoint, State
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import ZERO, Mat3, Vec3, norm, unrotate
from worksite.kernel import NONE
from worksite.model.chains import Chains, place_body
from worksite.model.tables import Skeleton, velocity_at

_FEW_STEPS = 16
_STRIDE_GROWTH = 4
_BRIEF = 0.02  # s that a kernel may take before it is given no more steps at a time


class Id(NamedTuple):
    """Of a body or a spring joint. Rows are used again, but never with the same generation, so a stale id fails."""

    slot: int
    generation: int


class Engine:
    def __init__(self, dt: float, gravity: Vec3, sleep: bool, explicit: bool = False) -> None:
        self.dt = dt
        self.origin = ZERO  # m: its own, in the coordinates of users, which may be a map's and far too large
        self.skeleton = Skeleton(gravity=gravity)
        self.bodies = self.skeleton.bodies
        self.space = Space(bodies=self.bodies, dt=dt, fall=norm(gravity) * dt * dt)
        self.state = State(skeleton=self.skeleton, space=self.space, may_sleep=sleep, explicit=explicit)
        self.state.set(step_length=dt, dt=dt)
        self.chains = Chains(self.skeleton)
        self.store = Store(self.space)
        self.plugins: tuple[Plugin, ...] = ()
        self.body_count = self.most_bodies = 0
        self.pushes: list[tuple[int, Vec3, Vec3]] = []  # body, force and torque, for the coming steps alone
        self._spare_bodies: list[int] = []
        self._last_generation = 0  # It never goes back, whatever state is restored.

    @property
    def steps(self) -> int:
        return self.state.steps

    def plug_in(self, plugin: Plugin) -> None:
        plugin.number = len(self.plugins)
        self.set_plugins((*self.plugins, plugin))

    def set_plugins(self, plugins: tuple[Plugin, ...]) -> None:
        self.plugins = plugins
        self.state.actuators.set_rows([hook for plugin in plugins for hook in plugin.actuators()])
        self.state.sensors.set_rows([hook for plugin in plugins for hook in plugin.sensors()])

    def run(self, count: int, name_of: Callable[[int], str]) -> None:
        """Come back to Python only for events, for plugins that are due, and often enough to be interrupted.

        Raises SimulationError, without taking that step, if a speed runs away.
        """
        state = self.state
        if count <= _FEW_STEPS and not self.plugins:  # a control loop's call, in which every microsecond shows
            if (outcome := self._run_steps(count)) == DONE:
                return
            self._follow_up(outcome, name_of)
            count = state.last_step - state.steps
        last, stride = (steps := state.steps) + count, 1 if count > _FEW_STEPS else count
        while steps < last:
            start, until = perf_counter(), min(steps + stride, last)
            for plugin in self.plugins:
                if period := plugin.period:
                    if steps % period == 0 and not state.is_actuated:
                        plugin.update()
                    until = min(until, steps + period - steps % period)
            if (outcome := self._run_steps(until - steps)) != DONE:
                self._follow_up(outcome, name_of)
            steps = state.steps
            stride = stride * _STRIDE_GROWTH if stride < count and perf_counter() - start < _BRIEF else stride

    def is_quiet_for(self, count: int) -> bool:
        """Whether no plugin is due, so that a kernel can take so many steps and leave any rest to `finish`."""
        steps = self.state.steps
        return not self.pushes and all(-steps % each.period >= count for each in self.plugins if each.period)

    def finish(self, outcome: int, name_of: Callable[[int], str]) -> None:
        """The steps that `run_steps` was asked for, where it has stopped short."""
        self._follow_up(outcome, name_of)
        self.run(self.state.last_step - self.state.steps, name_of)

    @cached_property
    def _run_steps(self) -> Callable[[int], int]:
        return run_steps.bound_to(self.state)

    def _follow_up(self, outcome: int, name_of: Callable[[int], str]) -> None:
        self._hand_out_events()
        if outcome != EVENTS:
            raise divergence(self.state, outcome, self.steps * self.dt, name_of)

    def _hand_out_events(self) -> None:
        events = self.state.events.array.tolist()
        self.state.events.resize(0)
        for event in map(Notice._make, events):
            for plugin in self.plugins if event.source == NONE else (self.plugins[event.source],):
                plugin.handle(event)

    # Bodies

    def id_of(self, index: int) -> Id:
        return Id(index, self.bodies[index].generation)

    def is_alive(self, body: Id) -> bool:
        return body.slot < len(self.bodies) and self.bodies[body.slot].generation == body.generation

    def add_body(self, volumes: Volumes, mass: MassProperties, position: Vec3, rotation: Mat3, static: bool) -> int:
        """It starts at rest."""
        place_body(self.bodies[index := self._new_body()], mass, position, rotation)
        self.store.add(index, STATIC if static else AWAKE, volumes)
        return index

    def cut(self, whole: int, volumes: Volumes, mass: MassProperties, static: bool = False, origin: Vec3 = ZERO) -> int:
        """Take a piece from a body, as a new one that moves as it did. The whole's volumes are the caller's to trim.

        The piece's volumes and mass are in a frame that lies at `origin` in the whole's, and is turned like it.
        """
        piece = self.bodies[index := self._new_body()]
        piece.mass, piece.own_centre, piece.own_inertia = mass.mass, mass.centre, mass.inertia
        part_bodies(self.bodies, whole, index, *origin)
        self.store.add(index, STATIC if static else AWAKE, volumes)
        return index

    def remove(self, index: int) -> None:
        """The body must be in no chain. What rested on it wakes, and its spring joints go with it."""
        self.wake(index)
        self.store.remove(index)
        if len(self.state.joints):
            unjoin(self.state, index)
        if self.pushes:
            self.pushes[:] = [push for push in self.pushes if push[0] != index]
        self.bodies.zero(index, 1)
        self.state.activities.zero(index, 1)
        self._spare_bodies.append(index)
        self.body_count -= 1

    def wake(self, index: int) -> None:
        """Wake a body and the sleepers near it."""
        wake_around(self.state, index)

    def wake_heap(self, index: int) -> None:
        """Before a body is taken from among sleepers, which might else hold each other up as an arch."""
        prune_contacts(self.state)
        records, reached = self.state.contacts.array, np.arange(len(self.bodies)) == index
        ends, is_asleep = np.r_[records["body_a"], records["body_b"]], self.space.colliders.array["state"] == ASLEEP
        others = np.roll(ends, len(records))
        while len(new := others[reached[ends] & ~reached[others] & is_asleep[others]]):
            reached[new] = True
        colliders = self.space.colliders.array
        if colliders["bay"][index] != NONE:  # Cargo keeps no contacts.
            reached |= (colliders["is_cargo"] != 0) & (colliders["bay"] == colliders["bay"][index])
        for body in np.flatnonzero(reached).tolist():
            self.wake(body)

    def put_to_sleep(self, index: int) -> None:
        """For a body that is known to be at rest, as one of a stored site is. Any push wakes it."""
        self.state.activities[index].hops = WAKING_HOPS + 1
        self.store.set_state(index, ASLEEP)

    def add_bay(self, body: int, lower: Vec3, upper: Vec3) -> int:
        """On a link, between two corners in its frame. Returns its number."""
        link = self.skeleton.links[self.bodies[body].link]
        if link.may_ride:
            link.may_ride = False
            self.chains.lay_out()
        support = unrotate(self.bodies[body].rotation, -self.skeleton.gravity)
        self.space.bays.add().set(body=body, lower=lower, upper=upper, support=support)
        return len(self.space.bays) - 1

    def report_rest(self, index: int, wanted: bool = True) -> None:
        """Have a loose body emit SETTLED when it has come to rest."""
        self.state.activities[index].set(reports_rest=wanted, slow_time=0.0)

    def set_mass(self, index: int, mass: MassProperties) -> None:
        """Change a body's mass properties, keeping its field of velocities."""
        body = self.bodies[index]
        centre = body.position + body.rotation @ mass.centre
        body.velocity = velocity_at(body, centre)
        body.centre, body.mass, body.own_centre, body.own_inertia = centre, mass.mass, mass.centre, mass.inertia

    def _new_body(self) -> int:
        if not self._spare_bodies:
            self._spare_bodies.append(len(self.bodies))
            for table in (self.bodies, self.space.colliders, self.state.activities):
                table.resize(len(table) + 1)
        body = self.bodies[index := self._spare_bodies.pop()]
        body.link, body.generation = NONE, self._new_generation()
        self.body_count += 1
        self.most_bodies = max(self.most_bodies, self.body_count)
        return index

    def _new_generation(self) -> int:
        self._last_generation += 1
        return self._last_generation

    # Spring joints

    def joints(self) -> Iterator[SpringJoint]:
        return (joint for joint in self.state.joints if joint.generation)

    def add_joint(self, joint: SpringJoint) -> Id:
        """The table gets a copy. Its bodies wake."""
        joints, joint.generation = self.state.joints, self._new_generation()
        slot = next((slot for slot, each in enumerate(joints) if not each.generation), len(joints))
        joints.resize(max(slot + 1, len(joints)))
        joints[slot] = joint
        for body in (joint.body_a, joint.body_b):
            if body != NONE and self.bodies[body].link == NONE:
                self.wake(body)
        return Id(slot, joint.generation)

    def remove_joint(self, joint: Id) -> None:
        """One that has broken, or gone with a body, is gone already."""
        joints = self.state.joints
        if joint.slot < len(joints) and joints[joint.slot].generation == joint.generation:
            joints[joint.slot].generation = 0
        while len(joints) and not joints[len(joints) - 1].generation:
            joints.resize(len(joints) - 1)

    # The whole

    def save(self) -> Any:
        """What it keeps beside its tables, and changes only as things come and go. It must compare by value."""
        return self.body_count, self.most_bodies, list(self._spare_bodies), self.chains.save(), self.store.save()

    def restore(self, saved: Any) -> None:
        self.body_count, self.most_bodies, spare, chains, store = saved
        self._spare_bodies = list(spare)
        self.chains.restore(chains)
        self.store.restore(store)

    def save_transient(self) -> Any:
        """What it keeps beside its tables, and may change at any step."""
        return tuple(self.pushes), self._last_generation

    def restore_transient(self, saved: Any) -> None:
        self.pushes[:], self._last_generation = saved[0], max(self._last_generation, saved[1])

    def state_hash(self) -> str:
        """Equal for two runs only if every body and joint agrees to the last bit."""
        digest = hashlib.sha256(str(self.steps).encode())
        live = self.bodies.array[self.space.colliders.array["state"] != UNUSED]
        links = self.skeleton.links.array[self.skeleton.order.array]
        for values in (*(live[name] for name in ("centre", "rotation", "velocity", "spin", "mass")), links["q"]):
            digest.update(np.ascontiguousarray(values).tobytes())
        return digest.hexdigest()
