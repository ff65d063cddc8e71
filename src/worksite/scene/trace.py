"""A world's joints, bodies and energy over time, as CSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterator

from worksite.dynamics.body import Body
from worksite.dynamics.world import World
from worksite.files.cells import as_text
from worksite.geometry.rotations import to_rpy

_POSE = ("x", "y", "z", "roll", "pitch", "yaw")


class Trace:
    def __init__(self, world: World) -> None:
        self._world, self._bodies = world, list(_moving(world))
        self.names = ["t"]
        for robot in world.robots:
            for quantity in ("q", "qd", "effort"):
                self.names += [f"{robot.name}.{joint}.{quantity}" for joint in robot.machine.joint_names]
        self.names += [f"{name}.{part}" for name, _ in self._bodies for part in _POSE]
        self.names += ["kinetic_j", "potential_j", "elastic_j"]
        self._lines: list[str] = []

    def values(self) -> list[float]:
        world, energy = self._world, self._world.energy()
        values = [world.time]
        for robot in world.robots:
            values += [*robot.q, *robot.qd, *robot.effort]
        for _, body in self._bodies:
            values += [*body.row.position, *to_rpy(body.row.rotation)]
        return [*values, energy.kinetic, energy.potential, energy.elastic]

    def sample(self) -> None:
        self._lines.append(",".join(f"{value + 0.0:.10g}" for value in self.values()) + "\n")

    def text(self) -> str:
        header = io.StringIO()
        csv.writer(header, lineterminator="\n").writerow(map(as_text, self.names))
        return header.getvalue() + "".join(self._lines)


def _moving(world: World) -> Iterator[tuple[str, Body]]:
    """Floating links, then loose bodies. One without a name goes by its number among those."""
    for robot in world.robots:
        yield from ((f"{robot.name}.{link.name}", link) for link in robot.links.values() if link.is_free)
    taken = Counter(body.name for body in world.bodies)
    for number, body in enumerate((body for body in world.bodies if not body.is_static), 1):
        yield body.name or "_" * taken[f"body{number}"] + f"body{number}", body
