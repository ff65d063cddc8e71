"""One simulation of each kind that a page can drive, with its setup for a recording and messages that it takes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from cab_rig import Cab
from worksite.app.program import load_setup, watched_check
from worksite.app.touch import _fitted, touched_world
from worksite.app.world_setup import simulations_of, world_setup
from worksite.cell.cell import Cell
from worksite.cell.document import Document
from worksite.cell.editor_part import EditorPart
from worksite.geometry.vectors import ZERO
from worksite.haptics.messages import Setup
from worksite.haptics.renderer import Feel
from worksite.haptics.replay_link import ReplayLink
from worksite.haptics.touch_part import TouchPart
from worksite.scene.scene_file import load_scene
from worksite.scene.simulation import Run
from worksite.scene.world_simulation import WorldSimulation
from worksite.training.exercise_file import load_exercise

_SCENE = """version = 1
terrain = {}
bodies = [{ name = "crate", shape = "box", size = [0.4, 0.4, 0.4], position = [2, 0, 0.2] }]
machines = [{ model = "puma" }]
"""
_PEOPLE = "people = [{ position = [3, 3], avatar = true }, { position = [4, 0], goals = [{ go = [4, 5] }] }]\n"
_PROGRAM = "programs = [{ steps = [{ joint = [0.5, 0, 0, 0, 0, 0] }] }]\n"
_ANY_WORLD = [
    {"joint": {"robot": 0, "joint": 1, "value": 0.5}},
    {"drag": {"thing": 1, "anchor": [0, 0, 0.1], "target": [2, 1, 1]}},
    {"drop": True},
]


class Driven(NamedTuple):
    run: Run
    record: object  # starts its recording at a path
    messages: list


def quiet(note):
    pass


def _driven(simulation, setup, messages=()):
    run = Run(simulation)
    return Driven(run, lambda path: run.record(path, setup, print), [*_ANY_WORLD, *messages])


def _setup(folder, more=""):
    (path := Path(folder, "scene.toml")).write_text(_SCENE + more, encoding="utf-8")
    return world_setup(str(path), (), {}, passive=False)


def forward(folder):
    cab = Cab(exercise=load_exercise("one-log"))
    levers = {"drive": 0.5, "slew": 1, "reach": -0.5, "rotator": 1, "grapple": -1}
    return Driven(cab.run, cab.job.record, [{"levers": levers}, {"press": "mode"}, {"press": "operator"}])


def harvest(folder):
    cab = Cab()
    levers = {"drive": 0.5, "steer": 0.2, "slew": 1, "lift": -0.5, "feed": 1, "saw": 1}
    return Driven(cab.run, cab.job.record, [{"levers": levers}, {"press": "grip"}, {"press": "next_length"}])


def scene(folder):
    return _driven(simulations_of(setup := _setup(folder), quiet)(), setup)


def walk(folder):
    steer = {"steer": {"avatar": 0, "x": 1, "y": 0.5, "run": True, "open": True}}
    return _driven(simulations_of(setup := _setup(folder, _PEOPLE), quiet)(), setup, [steer])


def cell(folder):
    setup = _setup(folder, _PROGRAM) | {"kind": "program", "programs": [], "robot": None}
    return _driven(watched_check(*load_setup(setup)), setup)


def editor(folder):
    found = load_scene(source := _setup(folder)["source"])
    edits = [
        {"put": {"item": 0, "position": [0, 1, 0], "rpy": [0, 0, 1]}},
        {"put": {"item": 1, "position": [2, 1, 0.2], "rpy": [0, 0, 1]}},
        {"jog": {"robot": 0, "move": [0.01, 0, 0], "turn": [0, 0.01, 0]}},
        *({"place": {"robot": 0, "name": "here", "action": action}} for action in ("frame", "pose", "go", "forget")),
        *({"file": action} for action in ("undo", "redo", "save")),
    ]
    cell, document = Cell(found, found.build()), Document(found, source)
    part = EditorPart(found, cell, document, lambda _: [], lambda _: None)
    return _driven(WorldSimulation(cell.world, found.name, [part]), {}, edits)


def touch(folder):
    """The hand comes down on the crate."""

    simulation = touched_world(setup := _setup(folder) | {"kind": "touch"}, quiet)
    path = np.array([(0, 2, 0, 0.41, 0), (0.05, 2, 0, 0.39, 0), (600, 2, 0, 0.39, 0)])
    fitted = _fitted(Setup("replay:path.csv", Feel(), ZERO, 1.0), simulation)
    simulation.part(TouchPart).link = ReplayLink(fitted, path)
    return _driven(simulation, setup, [{"pointer": {"position": [2, 0, 0.4], "pressed": True, "grabs": True}}])
