"""Runs people on a map or in a scene, and says how it went."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.files.table import listed
from worksite.navigation.areas import Area
from worksite.navigation.map_file import read_map
from worksite.people.people_file import read_people, whole_ids
from worksite.people.schema import MAX_PEOPLE
from worksite.people.tracks import Tracks
from worksite.people.walkers import Walkers

if TYPE_CHECKING:
    from worksite.scene.scene import Scene
    from worksite.scene.simulation_part import SimulationPart
    from worksite.scene.world_simulation import WorldSimulation
    from worksite.viewer.server import Address

LONGEST = 86_400.0  # s
_PATIENCE = 600.0  # s, unless a time is given
_STILL = 0.02  # m/s
_REPORT_EVERY = 5.0  # s of wall time
_COLOURS = ["#d6204b", "#1f6fb5", "#2a9246", "#e08a00", "#7b4bb5", "#0a9a9a"]
_VIEWED_STEP = 0.025  # s, for a map whose people get bodies
_ROUNDING = 1e-9  # s
_FEW, _THICK, _THIN = 20, 1.4, 0.5  # tracks, and their width in points when there are fewer or more

Say = Callable[[str], None]


@dataclass
class Walk:
    walkers: Walkers
    step: Callable[[], None]
    finished: Callable[[], Any]  # for each person, whether they have done all that they set out to
    is_recorded: bool
    simulation: "WorldSimulation | None" = None
    ids: Sequence[int] | None = None
    tracks: Tracks = field(init=False)
    all_there_at: float | None = None  # s

    def __post_init__(self) -> None:
        self.tracks = Tracks(self.walkers, self.ids)
        self.note()

    def note(self) -> None:
        if self.is_recorded:
            self.tracks.sample()
        if self.all_there_at is None and np.all(self.finished()):
            self.all_there_at = self.walkers.time

    @property
    def has_settled(self) -> bool:
        agents = self.walkers.agents
        has_ended = self.all_there_at is not None or (self.simulation is None and self.walkers.is_done)
        return has_ended and not (abs(agents["velocity"][self.walkers.present]) > _STILL).any()


def map_walk(source: Path, people: Path, leave: bool, is_recorded: bool, say: Say) -> Walk:
    roster = read_people(people, area := read_map(source, say), say)
    walkers = Walkers.on_map(area, roster.starts, roster.goals, roster.speeds, roster.radii, leave=leave)
    return Walk(walkers, walkers.step, lambda: walkers.agents["arrived"], is_recorded, ids=roster.ids)


def scene_of(source: str, people: Path | None, leave: bool, say: Say) -> "Scene":
    """A scene's own people, or else a map's with bodies."""
    from worksite.scene.scene_file import load_scene, read_scene

    if people is None:
        scene = load_scene(source)
        if not (leave and scene.origin and isinstance(given := scene.sections.get("people"), list)):
            return scene
        leaving = [each | {"leave": True} if isinstance(each, dict) and each.get("goals") else each for each in given]
        return read_scene({**scene.sections, "people": leaving}, scene.origin.path, scene.source, [])
    roster = read_people(people, read_map(Path(source)), say)  # The scene reads it again, with its notes.
    if len(roster.starts) > MAX_PEOPLE:
        raise InputError(f"--view shows {MAX_PEOPLE:,} people at most, and {people} has {len(roster.starts):,}")
    rows = zip(*(each.tolist() for each in (roster.starts, roster.goals, roster.speeds, roster.radii)), strict=True)
    tables = [{"position": a, "goals": [{"go": b}], "speed": v, "radius": r, "leave": leave} for a, b, v, r in rows]
    tables = [table | {"name": str(number)} for table, number in zip(tables, roster.ids, strict=True)]
    table = {"version": 1, "world": {"dt": _VIEWED_STEP}, "terrain": {}, "walking": {"map": Path(source).name}}
    return read_scene(table | {"people": tables}, Path(source), source, [])


def scene_walk(scene: "Scene", is_recorded: bool, say: Say, *more: "SimulationPart[Any]") -> Walk:
    from worksite.app.world_setup import bring_to_life, build_scene
    from worksite.people.people_part import PeoplePart
    from worksite.scene.world_simulation import WorldSimulation

    parts = bring_to_life(scene, world := build_scene(scene, say))
    people = next((part.people for part in parts if isinstance(part, PeoplePart)), None)
    if not (people and (persons := people.persons)):
        raise InputError(f"{scene.source} has no [[people]]. Add some, or give a map with --people FILE.csv")
    simulation, ids = WorldSimulation(world, scene.name, [*parts, *more]), whole_ids([each.name for each in persons])
    return Walk(people.walkers, simulation.step, lambda: [not p.task for p in persons], is_recorded, simulation, ids)


def run(walk: Walk, seconds: float | None, say: Say) -> None:
    """Without a time, until everyone has arrived."""
    walkers, due = walk.walkers, time.monotonic() + _REPORT_EVERY
    while walkers.time < (_PATIENCE if seconds is None else seconds) - _ROUNDING and len(walkers.present):
        if seconds is None and walk.has_settled:
            break
        walk.step()
        walk.note()
        if time.monotonic() > due:
            due += _REPORT_EVERY
            say(f"{walkers.time:.1f} s: {np.count_nonzero(walk.finished()):,} of {len(walkers.agents):,} have arrived")


def watch(scene: "Scene", is_recorded: bool, seconds: float | None, address: "Address", say: Say) -> Walk:
    """Returns the last run, if it was restarted."""
    from worksite.app.view import run_live
    from worksite.scene.timer_part import TimerPart

    def new_walk() -> Walk:
        walk: Walk = scene_walk(scene, is_recorded, say, TimerPart(seconds, lambda: walk.note()))
        return walk

    walks, ready = list[Walk](), [new_walk()]

    def begin() -> "WorldSimulation":
        walks[:] = [walk := ready.pop() if ready else new_walk()]
        assert walk.simulation
        return walk.simulation

    run_live(begin, address, False, None, {}, say)
    return walks[0]


def write_outputs(walk: Walk, csv: Path | None, picture: Path | None) -> None:
    if csv:
        write_files({csv: walk.tracks.text()})
    if picture:
        from worksite.navigation.picture import draw_tracks, frame_round, plan_of, save

        area: Area = max((ground.area for ground in walk.walkers.grounds), key=lambda each: each.area)
        (figure, axes), lines = plan_of(area), walk.tracks.lines()
        colours = [_COLOURS[k % len(_COLOURS)] for k in range(len(lines))]
        draw_tracks(axes, lines, colours, _THICK if len(lines) < _FEW else _THIN)
        if walk.simulation:
            frame_round(axes, np.concatenate(lines))
        save(figure, picture)


def summary(walk: Walk) -> str:
    walkers, count = walk.walkers, len(walk.walkers.agents)
    if walk.all_there_at is not None:
        return f"{count:,} of {count:,} arrived, the last at {walk.all_there_at:.2f} s.\n"
    text = f"{np.count_nonzero(walk.finished()):,} of {count:,} arrived in {walkers.time:.2f} s.\n"
    if lost := list(compress(walk.ids or range(1, count + 1), walkers.agents["lost"])):
        text += f"No way to the goal was found for {listed('id', lost)}.\n"
    return text
