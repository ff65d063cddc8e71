"""A person's goals, each as a task that decides what to do from one tick to the next."""

import math
from collections.abc import Callable, Sequence
from itertools import count

from worksite.geometry.vectors import Vec3
from worksite.navigation.plane import span
from worksite.people.carrying import carry_to, turn_to
from worksite.people.doors import Door
from worksite.people.person import Person, Task
from worksite.people.schema import GoalTable
from worksite.people.tables import ABSENT
from worksite.people.walkers import NEAR

Target = Callable[[], Vec3 | None]  # where something is now, or None once it has gone

_LOOK_TIME = 0.2  # s
_FOLLOWING, _CATCHING = 1.2, 0.7  # m between centres
_PASSING = 0.35  # m from a patrol's point
_LONGEST_LEAD = 1.5  # s by which a chaser aims ahead


def pursue(person: Person, find: Callable[[str], Target], doors: Sequence[Door]) -> Task:
    table = person.table
    for _ in count() if table.repeat else range(1):
        for goal in table.goals:
            person.set_speed(goal.speed or person.usual_speed)
            if goal.go is not None:
                is_exit = table.leave and not table.repeat and goal is table.goals[-1]
                yield from _go(person, goal.go, table.radius if is_exit else NEAR, is_exit, doors, goal.distance)
            elif goal.wait is not None:
                yield from _wait(person, goal.wait, goal.face, doors)
            elif goal.patrol is not None:
                yield from _for(person, goal.seconds, _patrol(person, goal, doors))
            else:
                yield from _for(person, goal.seconds, _go_after(person, goal, find(goal.follow or goal.chase or "")))
        yield
    person.doing = "standing"
    if table.leave:
        person.doing, person.agent.mode = "gone", ABSENT


def _for(person: Person, seconds: float | None, task: Task) -> Task:
    end = person.walkers.time + (seconds or math.inf)
    for _ in task:
        if person.walkers.time >= end:
            break
        yield
    person.stand()


def _go(
    person: Person,
    point: Sequence[float],
    near: float,
    passes_through: bool,
    doors: Sequence[Door],
    distance: float | None = None,
) -> Task:
    """A disc has arrived within `near` of the point, and a rectangle on it, unless the goal gives a `distance`."""
    goal, person.doing = Vec3(point[0], point[1], 0.0), f"going to ({point[0]:g}, {point[1]:g})"
    if person.size:
        yield from carry_to(person, goal, doors, distance)
        return
    person.send(goal, distance or near, passes_through)
    while not person.agent.arrived:
        yield


def _wait(person: Person, seconds: float, face: Sequence[float] | None, doors: Sequence[Door]) -> Task:
    agent, person.doing = person.agent, "waiting"
    turning: Task = iter(())
    if not agent.arrived or agent.passes_through:
        person.stand()
    if face:
        bearing = math.atan2(face[1] - agent.position.y, face[0] - agent.position.x)
        if person.size:
            turning = turn_to(person, bearing, doors)
        else:
            agent.set(faces=True, bearing=bearing)
    for _ in person.pause(seconds):
        yield next(turning, None)


def _patrol(person: Person, goal: GoalTable, doors: Sequence[Door]) -> Task:
    for _ in range(goal.rounds) if goal.rounds else count():
        for point in goal.patrol or ():
            yield from _go(person, point, _PASSING, True, doors)
            yield


def _go_after(person: Person, goal: GoalTable, target: Target) -> Task:
    """A follower keeps its distance. A chaser heads for where the other will be, and ends on coming so near."""
    agent, last, then = person.agent, target(), -math.inf
    distance = goal.distance or (_CATCHING if goal.chase else _FOLLOWING)
    person.doing, person.caught = f"chasing {goal.chase}" if goal.chase else f"following {goal.follow}", False
    while (place := target()) is not None and last is not None:
        apart, now = span(place - agent.position), person.walkers.time
        if goal.chase and apart <= distance:
            person.caught = True
            return
        if now - then >= _LOOK_TIME:
            if goal.chase:
                lead = min((apart - distance) / agent.speed, _LONGEST_LEAD)
                aim = place + (place - last) * (lead / (now - then))
                is_free = person.walkers.grounds[agent.group].fits(aim)
                person.send(aim if is_free else place, passes_through=True)
            else:
                person.send(place, distance, standoff=distance)
            last, then = place, now
        yield
