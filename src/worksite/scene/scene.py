"""A scene: what is to be placed in a world, and how that world is to step."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from worksite.dynamics.world import World
from worksite.errors import within
from worksite.model.parts import Part
from worksite.scene.placed_machine import PlacedMachine
from worksite.scene.scene_schema import BodyTable, WorldTable


@dataclass(frozen=True)
class PlacedBody:
    place: str  # in the file, for messages
    table: BodyTable
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Origin:
    """The file that a scene was read from."""

    path: Path
    source: str  # for messages
    table: Mapping[str, Any]
    walking_map: Any  # an area, if `[walking]` names one


class Scene:
    """From `load_scene`. It is immutable, and builds as many worlds as you like."""

    def __init__(
        self,
        name: str,
        world: WorldTable,
        bodies: list[PlacedBody],
        machines: list[PlacedMachine],
        warnings: list[str],
        origin: Origin | None = None,
    ) -> None:
        self.origin = origin
        self.sections = origin.table if origin else {}
        self.source = origin.source if origin else name
        self._name, self.settings, self.placed_bodies, self.placed_machines = (
            name,
            world,
            tuple(bodies),
            tuple(machines),
        )
        self._warnings = tuple(dict.fromkeys([*warnings, *(w for each in machines for w in each.machine.warnings)]))

    def __repr__(self) -> str:
        return f"<Scene {self._name!r}: {len(self.placed_bodies)} bodies, {len(self.placed_machines)} machines>"

    @property
    def name(self) -> str:
        return self._name

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was assumed or mended while reading its machines, terrain and map."""
        return self._warnings

    def build(self, dt: float | None = None, integrator: str | None = None) -> World:
        """A new world at its start. The arguments override the file's."""
        settings = self.settings
        step = settings.dt if dt is None else dt
        world = World(step, settings.gravity, integrator or settings.integrator, settings.sleep)
        for body in self.placed_bodies:
            table = body.table
            with within(body.place):
                motion = (table.position, table.rpy, table.velocity, table.angular_velocity)
                world.add_parts(body.parts, *motion, table.mass, table.static, table.name or "")
        for placed, name in zip(self.placed_machines, self.robot_names(), strict=True):
            with within(placed.place):
                placed.add_to(world, name)
        return world

    def robot_names(self) -> list[str]:
        """Those without a name of their own go by their model's, numbered if there are several."""
        counts, seen = Counter(each.table.name or each.machine.name for each in self.placed_machines), Counter[str]()
        names = []
        for each in self.placed_machines:
            seen[model := each.machine.name] += 1
            names.append(each.table.name or (model if counts[model] == 1 else f"{model}_{seen[model]}"))
        return names
