"""People with bodies and goals, among doors and moving things."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import shapely

from worksite.geometry.vectors import Vec3
from worksite.kernel import NONE
from worksite.navigation.areas import Area
from worksite.navigation.plane import at_most, facing, span
from worksite.people.door_use import NOTICE, deal_with, door_ahead
from worksite.people.doors import Door, barrier
from worksite.people.floor import height_at
from worksite.people.person import Person, Task, finish
from worksite.people.posing import LINKS, Characters, pose_people
from worksite.people.surroundings import Surroundings
from worksite.people.tables import ABSENT, SEEKING
from worksite.people.walkers import Walkers

TICK = 0.01  # s; with shorter steps of the world, people move only this often
_THINKING_TIME = 0.1  # s between looks at doors
_SURVEY_TIME = 0.5  # s between looks at what is parked
_BLOCKED_TIME = 3.0  # s in which someone who is blocked
_PROGRESS = 0.3  # m: gets no further than this
_RUNNING = 3.0  # m/s, of an avatar
_AVATAR_REACH = 1.8  # m from a door


class People:
    """Call `step` before each step of the world. People push nothing but doors."""

    def __init__(
        self,
        persons: list[Person],
        doors: Sequence[Door],
        walkers: Walkers,
        characters: Characters,
        surroundings: Surroundings,
        steps_each: int = 1,
        on_leaving: Callable[[Person], None] | None = None,
        spreads_surveys: bool = True,
    ) -> None:
        """A survey puts parked bodies and barred doors on the map, and takes some ms.

        `spreads_surveys` shares that among several ticks. Without it none is ever half done, so people can be saved.
        """
        self.persons, self.doors, self.walkers, self.characters = persons, list(doors), walkers, characters
        self._surroundings, self._steps_each, self._spreads_surveys = surroundings, steps_each, spreads_surveys
        self._on_leaving = on_leaving
        self._thinking, self._surveying, self._checking = (
            max(round(time / walkers.crowd.dt), 1) for time in (_THINKING_TIME, _SURVEY_TIME, _BLOCKED_TIME)
        )
        self._shaped = [person for person in persons if person.size]
        self._calls, self._obstacles, self._in_the_way = 0, list[Area](), list[Area]()
        self._earlier = walkers.agents["position"].copy()
        self._door_states: list[tuple[bool, bool]] = []
        self._present = list(persons)
        self._surveying_task: Task | None = None
        finish(self._survey(at_once=False, parks=True))
        pose_people(characters, walkers.crowd, True)

    @property
    def is_done(self) -> bool:
        """Whether nobody has a goal left."""
        return not any(person.task or person.interruption or person.table.avatar for person in self.persons)

    def links(self) -> list[int]:
        """The bodies of those who are present."""
        bodies = self.characters.links.array.reshape(len(self.persons), len(LINKS))
        return list(bodies[self.walkers.agents["mode"] != ABSENT].ravel().tolist())

    def capsules(self) -> list[tuple[float, float, float, float, float]]:
        """For each person who is present: x, y and z of the feet, height and radius."""
        floor, capsules = self.characters.floor, []
        for person in self._present:
            place = person.agent.position
            capsules.append((place.x, place.y, height_at(floor, place), person.table.height, person.agent.radius))
        return capsules

    def step(self) -> None:
        self._calls += 1
        if (self._calls - 1) % self._steps_each:
            return
        walkers = self.walkers
        if self._present:
            self._surroundings.watch(walkers.crowd)
            self._keep_map()
        if walkers.steps % self._thinking == 0:
            self._attend_to_doors()
        for person in self._present:
            self._act(person)
        self._add_outlines()
        walkers.step()
        if self._present:
            pose_people(self.characters, walkers.crowd, False)

    def steer(self, person: Person, direction: Vec3, runs: bool = False, opens: bool = False) -> None:
        """Command an avatar. `direction` is at most 1 long, and `opens` is for the nearest door."""
        if person.interruption:
            return
        person.set_speed(max(_RUNNING, person.usual_speed) if runs else person.usual_speed)
        person.agent.command = at_most(direction, 1.0) * person.agent.speed
        spot = shapely.Point(person.agent.position[:2])
        near = [door for door in self.doors if opens and door.threshold.distance(spot) < _AVATAR_REACH]
        if shut := [door for door in near if not door.is_open]:
            person.interruption = deal_with(person, min(shut, key=lambda door: door.threshold.distance(spot)))

    def _act(self, person: Person) -> None:
        if person.interruption:
            if next(person.interruption, True):
                person.interruption = None
        elif person.task and next(person.task, True):
            person.task = None
            if person.agent.mode == ABSENT:
                self._present = [each for each in self._present if each is not person]
                if self._on_leaving:
                    self._on_leaving(person)

    def _attend_to_doors(self) -> None:
        if not self.doors:
            return
        for door in self.doors:
            may_close = door.table.closes and door.is_ajar
            is_near = may_close and any(_is_near(each, door) for each in self._present)
            door.tend(self._thinking * self.walkers.crowd.dt, bool(is_near))
        for person in self._present:
            if (
                person.task
                and not (person.interruption or person.agent.arrived)
                and (ahead := door_ahead(person, self.doors))
            ):
                person.interruption = deal_with(person, ahead)

    def _states_of_doors(self) -> list[tuple[bool, bool]]:
        return [(door.is_open and not door.user, door.will_not_open) for door in self.doors]

    def _keep_map(self) -> None:
        """Begin a survey if one is due, and do a tick's share of the one in hand."""
        steps = self.walkers.steps
        checks = steps % self._checking == 0 < steps
        if checks or steps % self._surveying == 0 or self._door_states != self._states_of_doors():
            finish(self._surveying_task)
            agents = self.walkers.agents[self.walkers.present]
            is_anyone_going = ((agents["mode"] != SEEKING) | (agents["arrived"] == 0)).any()
            self._surveying_task = self._survey(checks and self._is_anyone_blocked(), bool(is_anyone_going))
        if not self._spreads_surveys:
            finish(self._surveying_task)
        if self._surveying_task and next(self._surveying_task, True):
            self._surveying_task = None

    def _survey(self, at_once: bool, parks: bool) -> Task:
        """A shut leaf is not on the map, because it can be opened. A door that will not open is."""
        self._door_states = self._states_of_doors()
        shut = {door.leaf for door, (is_open, _) in zip(self.doors, self._door_states, strict=True) if not is_open}
        if parks:
            yield from self._surroundings.park(shut, at_once)
        else:
            self._surroundings.count()
        obstacles = self._surroundings.obstacles() + self._in_the_way
        for door in self.doors:
            door.will_not_open = door.will_not_open and not door.is_open
            if door.will_not_open:
                obstacles.append(barrier(door.table))
        if obstacles != self._obstacles:
            self._obstacles = obstacles
            for ground in self.walkers.grounds:
                ground.set_walls(obstacles)  # at once, because what is parked is no longer dodged
            for ground in self.walkers.grounds:
                yield from ground.update_graph(obstacles)
                self.walkers.plan_again()

    def _is_anyone_blocked(self) -> bool:
        """If someone is getting nowhere, whatever will not give way is put on the map for a while."""
        agents = self.walkers.agents
        is_slow = np.hypot(*(agents["position"] - self._earlier).T[:2]) < _PROGRESS
        is_blocked = (is_slow & (agents["mode"] == SEEKING) & (agents["arrived"] == 0) & (agents["lost"] == 0)).any()
        standing = [p.agent for p in self.persons if p.table.avatar and not p.interruption and is_slow[p.index]]
        if is_blocked or len(standing) < len(self._in_the_way):
            self._in_the_way = [shapely.Point(a.position[:2]).buffer(a.radius, 2) for a in standing if is_blocked]
        self._earlier = agents["position"].copy()
        return bool(is_blocked)

    def _add_outlines(self) -> None:
        """Others dodge the whole of someone who is not round."""
        for person in self._shaped:
            if person.size and (agent := person.agent).mode != ABSENT:
                is_long, agent.ignores = person.size[0] > person.size[1], NONE - 1 - person.index
                arm = facing(agent.heading + (0.0 if is_long else math.pi / 2)) * (max(person.size) / 2)
                velocity = agent.velocity
                mover = self.walkers.crowd.movers.add().set(start=agent.position - arm, end=agent.position + arm)
                mover.set(
                    radius=min(person.size) / 2, start_velocity=velocity, end_velocity=velocity, owner=agent.ignores
                )


def _is_near(person: Person, door: Door) -> bool:
    """Either end of a plank counts."""
    return span(person.agent.position - door.hinge) < NOTICE + max(person.size or (0.0,)) / 2
