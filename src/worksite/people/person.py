"""One person of a scene: an agent, a body, and whatever they are in the middle of."""

from collections.abc import Iterator

from worksite.geometry.vectors import ZERO, Vec3, clamp
from worksite.navigation.plane import span
from worksite.people.gait import ONE_STRIDE, RUNNING, WALK_RATIO, Gait, natural_cadence
from worksite.people.human import HEIGHT
from worksite.people.schema import FASTEST, PersonTable
from worksite.people.tables import DRIVEN, SEEKING, WAYPOINTS
from worksite.people.walkers import NEAR, SPEED, Walkers
from worksite.units import SECONDS_PER_MINUTE

Task = Iterator[None]  # It yields once a tick.

_CHEST, _SHOULDERS = 0.28, 0.46  # m
_TEMPOS = (0.5, 2.0)  # the least and most cadence, over that which is natural
_HALTING = 1.25  # m/s²
_ON_THE_SPOT = 0.3  # m from where it meant to stand
_ROUNDING = 1e-9  # s
_TRIED_PER_MPS, _SLOWEST_TRIED = 100, 0.1  # speeds that are tried for a stride or a cadence; m/s


def finish(task: Task | None) -> None:
    """Do all that is left of it now."""
    for _ in task or ():
        pass


def size_of(table: PersonTable) -> tuple[float, float] | None:
    """The length and width of one who is not round."""
    return (table.carries or _CHEST, table.shoulders or _SHOULDERS) if table.carries or table.shoulders else None


def speed_of(table: PersonTable) -> float:
    """That which is given, or else that which goes with a given stride or cadence."""
    scale = table.height / HEIGHT
    if table.speed or not (table.stride or table.cadence):
        return table.speed or SPEED
    if table.stride and table.cadence:
        return table.stride * table.cadence / ONE_STRIDE
    if table.cadence and table.cadence < natural_cadence(RUNNING, scale):
        return WALK_RATIO * scale * table.cadence**2 / SECONDS_PER_MINUTE

    def miss(speed: float) -> float:
        cadence = natural_cadence(speed, scale)
        return abs(cadence - (table.cadence or ONE_STRIDE * speed / (table.stride or 1.0)))

    tried = range(round(_TRIED_PER_MPS * _SLOWEST_TRIED), round(_TRIED_PER_MPS * FASTEST))
    return min((each / _TRIED_PER_MPS for each in tried), key=miss)


class Person:
    def __init__(self, table: PersonTable, name: str, index: int, walkers: Walkers, gait: Gait) -> None:
        self.table, self.name, self.index, self.walkers, self.gait = table, name, index, walkers, gait
        self.agent, self.size, self.usual_speed = walkers.crowd.agents[index], size_of(table), speed_of(table)
        self.task: Task | None = None  # its goals
        self.interruption: Task | None = None  # which wait while this is done
        self.doing = "standing"
        self.caught = False  # whatever it last chased
        gait.set(scale=table.height / HEIGHT, has_load=bool(table.carries))
        self.set_speed(self.usual_speed)
        self.stand()

    def set_speed(self, speed: float) -> None:
        table, natural = self.table, natural_cadence(speed, self.gait.scale)
        cadence = ONE_STRIDE * speed / table.stride if table.stride else table.cadence or natural
        self.agent.speed, self.gait.tempo = speed, clamp(cadence / natural, *_TEMPOS)

    def send(self, goal: Vec3, near: float = NEAR, passes_through: bool = False, standoff: float = 0.0) -> None:
        self.walkers.send(self.index, goal, near, passes_through, standoff)

    def stand(self) -> None:
        """Come to a halt. One who finds their own way still steps aside for others."""
        if self.table.avatar or self.size:
            self.agent.set(mode=DRIVEN, command=ZERO, faces=bool(self.size), bearing=self.agent.heading)
        else:
            self.send(
                self.agent.position + self.agent.velocity * (span(self.agent.velocity) / (2 * _HALTING)), _ON_THE_SPOT
            )
            self.agent.arrived = True

    def route(self, length: float) -> list[Vec3]:
        """The way that it means to go, as far as this."""
        agent, first = self.agent, self.index * WAYPOINTS
        points = [agent.position]
        for place in range(agent.waypoint, agent.waypoints if agent.mode == SEEKING else 0):
            leg = self.walkers.crowd.waypoints[first + place] - points[-1]
            if span(leg) >= length:
                return [*points, points[-1] + leg * (length / span(leg))]
            points.append(points[-1] + leg)
            length -= span(leg)
        return points

    def pause(self, seconds: float) -> Task:
        end = self.walkers.time + seconds
        while self.walkers.time < end - _ROUNDING:
            yield
