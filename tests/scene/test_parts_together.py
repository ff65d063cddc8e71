"""People, a hand, robots' programs and the editor in one simulation."""

import json

import numpy as np
import pytest

import worksite as ws
from worksite.app.replay import verify
from worksite.app.touch import _fitted, touched_world
from worksite.app.world_setup import parts_for, people_of, simulations_of, world_setup
from worksite.cell.cell import Cell
from worksite.cell.document import Document
from worksite.cell.editor_part import EditorPart
from worksite.cell.program_part import ProgramPart
from worksite.cli.main import main
from worksite.geometry.vectors import ZERO
from worksite.haptics.messages import Setup
from worksite.haptics.renderer import Feel
from worksite.haptics.replay_link import ReplayLink
from worksite.haptics.touch_part import TouchPart
from worksite.people.people_part import PeoplePart
from worksite.recording.reader import Recording
from worksite.scene.simulation import Run
from worksite.scene.world_simulation import WorldSimulation

CELL = """version = 1
terrain = {}
bodies = [{ name = "crate", shape = "box", size = [0.2, 0.2, 0.2], position = [0, -3, 0.1], mass = 1 }]
machines = [{ model = "puma" }]
"""
PEOPLE = """people = [
    { name = "Ada", position = [2.5, 1], goals = [{ go = [1.1, 1] }, { go = [3, 3] }], leave = true },
    { name = "Bo", position = [-5, 5], avatar = true },
]
"""
PROGRAM = "programs = [{ steps = [{ joint = [1.5, 0, 0, 0, 0, 0] }, { joint = [-1, 0, 0, 0, 0, 0] }] }]\n"
PUSH = np.array([(t, np.interp(t, [0, 2], [-0.15, 0.2]), -3, 0.05, 0) for t in np.arange(0, 8, 0.001)])
"""A hand's path, which shoves the crate's near face to x = 0.2."""


def scene_file(folder, *sections):
    (path := folder / "cell.toml").write_text(CELL + "".join(sections), encoding="utf-8")
    return str(path)


def viewed(path, passive=False):
    return simulations_of(world_setup(path, (), {}, passive), print)()


def with_hand(simulation, path=PUSH):
    setup = _fitted(Setup("replay:path.csv", Feel(), ZERO, 1.0), simulation)
    simulation.part(TouchPart).link = link = ReplayLink(setup, path)
    return link


def tick(run, seconds, *messages):
    for message in messages:
        run.simulation.take(run.simulation.check(message))
    for _ in range(round(seconds / run.simulation.dt)):
        run.tick()


def test_a_viewed_program_slows_for_people_as_its_check_does_and_then_the_world_goes_on(tmp_path):
    alone = ws.check_program(scene_file(tmp_path, PROGRAM))
    checked = ws.check_program(path := scene_file(tmp_path, PROGRAM, PEOPLE))
    tick(Run(simulation := viewed(path)), checked.cycle_time_s + 2)
    report = simulation.part(ProgramPart).run.report()
    assert report.cycle_time_s == checked.cycle_time_s > alone.cycle_time_s + 0.5
    assert (report.q == checked.q).all()
    assert (simulation.ended, simulation.world.time) == (None, pytest.approx(checked.cycle_time_s + 2))
    assert simulation.world.robot("puma").q == pytest.approx([-1, 0, 0, 0, 0, 0], abs=1e-3)
    assert [line.split(":")[0] for line in simulation.status()["captions"]] == ["puma", "Ada"]


@pytest.mark.parametrize("sections", [[PEOPLE], [PROGRAM], [PEOPLE, PROGRAM]], ids=["people", "program", "both"])
def test_a_hand_joins_them_in_one_recording_that_is_repeated(tmp_path, sections):
    setup = world_setup(scene_file(tmp_path, *sections), (), {}, False) | {"kind": "touch"}
    run = Run(simulation := touched_world(setup, print))
    link, world = with_hand(simulation), simulation.world
    run.record(tmp_path / "run.wsr", setup, print)
    tick(run, 2, *[{"steer": {"avatar": 0, "x": 1}}] * (PEOPLE in sections))
    tick(run, 5.9, *[{"steer": {"avatar": 0}}] * (PEOPLE in sections))
    run.close("finished")
    assert world.body("crate").position == pytest.approx([0.3, -3, 0.1], abs=0.02)
    assert np.isfinite(link.log).all()
    assert world.robot("puma").q[0] == pytest.approx(-1 if PROGRAM in sections else 0, abs=1e-3)
    if PEOPLE in sections:
        [(x, y, *_)] = simulation.part(PeoplePart).people.capsules()  # Ada has arrived and left.
        assert (x, y) == pytest.approx((-5 + 2 * 1.34, 5), abs=0.4)
    verdict = verify(Recording(tmp_path / "run.wsr"))
    assert (verdict.differed_at, verdict.state_hash) == (None, simulation.state_hash())


def test_a_hand_feels_a_programmed_robot_go_by_and_cannot_hold_it_up(tmp_path):
    checked = ws.check_program(path := scene_file(tmp_path, PROGRAM))
    machine = ws.load_machine("puma")
    in_the_way = machine.link_pose([0.7, 0, 0, 0, 0, 0], machine.link_names[4])[:3, 3]
    simulation = touched_world(world_setup(path, (), {}, False), print)
    link = with_hand(simulation, np.array([(t, *in_the_way, 0) for t in np.arange(0, 8, 0.001)]))
    tick(Run(simulation), checked.cycle_time_s)
    assert np.linalg.norm(link.log[:, -3:], axis=1).max() > 10
    assert (simulation.part(ProgramPart).run.report().q == checked.q).all()


def test_a_slider_takes_a_robot_from_its_program(tmp_path):
    run = Run(simulation := viewed(scene_file(tmp_path, PROGRAM)))
    tick(run, 0.5)
    stopped_at = simulation.world.robot("puma").q[0]
    tick(run, 3, {"joint": {"robot": 0, "joint": 1, "value": 0.5}})
    assert simulation.world.robot("puma").q[:2] == pytest.approx([stopped_at, 0.5], abs=0.01)
    assert 0.2 < stopped_at < 1.3
    assert "the program was stopped" in simulation.status()["captions"][0]


def test_a_passive_robot_has_no_program(tmp_path):
    with pytest.raises(LookupError):
        viewed(scene_file(tmp_path, PROGRAM), passive=True).part(ProgramPart)


def test_a_hand_feels_what_the_editor_moves_among_people_who_stand_still(tmp_path):
    scene = ws.load_scene(path := scene_file(tmp_path, PEOPLE))
    cell = Cell(scene, world := scene.build())
    people = people_of(scene, world)
    editor = EditorPart(scene, cell, Document(scene, path), lambda table: [], lambda table: None)
    run = Run(simulation := WorldSimulation(world, "", [editor, *parts_for(people), TouchPart(world)]))
    link = with_hand(simulation, np.array([(t, 1, -3, max(0.3 - 0.1 * t, 0.198), 0) for t in np.arange(0, 3, 0.001)]))
    tick(run, 2, {"put": {"item": 1, "position": [1, -3, 0.1], "rpy": [0, 0, 0]}})
    assert link.feeling.force == pytest.approx((0, 0, 1000 * 0.002), abs=0.02)
    assert (world.time, people.capsules()[0][:2]) == (0, (2.5, 1))


def worksite(capsys, *arguments):
    with pytest.raises(SystemExit) as ending:
        main(list(map(str, arguments)))
    assert ending.value.code == 0
    return capsys.readouterr().out


def test_every_command_runs_the_program_and_the_people(tmp_path, capsys):
    path = scene_file(tmp_path, PROGRAM, PEOPLE)
    state = dict(line.split() for line in worksite(capsys, "simulate", path, "--seconds", 8).splitlines())
    assert float(state["puma.joint1.q"]) == pytest.approx(-1, abs=1e-3)
    np.savetxt(tmp_path / "path.csv", PUSH[::10, :4], "%g", ",", header="t,x,y,z", comments="")
    worksite(capsys, "touch", path, "--device", f"replay:{tmp_path / 'path.csv'}", "--record", tmp_path / "touch.wsr")
    report = json.loads(worksite(capsys, "program", path, "--json", "--record", tmp_path / "program.wsr"))
    assert report["time_lost_s"] > 0.5
    for name in ("touch.wsr", "program.wsr"):
        recording = Recording(tmp_path / name)
        status = recording.at(recording.duration).status
        assert (status["q"][0][0], status["captions"][0]) == (pytest.approx(-1, abs=1e-3), "puma: done")
        assert verify(recording).differed_at is None


def test_someone_who_leaves_is_felt_no_more_and_gives_the_hand_no_jolt(tmp_path):
    """The hand waits between where they leave and the world's origin."""
    leaver = "people = [{ position = [4, 3], goals = [{ go = [3, 3] }], leave = true }]\n"
    simulation = touched_world(world_setup(scene_file(tmp_path, leaver), (), {}, False), print)
    corners = np.array([(0, 1.5, 1.5, 0.5), (3, 1.5, 1.5, 0.5), (4, 3, 3, 1.2), (5, 3.6, 3, 1.2)])
    times = np.arange(0, 5, 0.001)
    path = np.column_stack([times, *(np.interp(times, corners[:, 0], each) for each in corners.T[1:]), 0 * times])
    link = with_hand(simulation, path)
    tick(Run(simulation), 3)
    assert simulation.part(PeoplePart).people.capsules() == []
    tick(Run(simulation), 1.9)
    assert np.abs(link.log[:, -3:]).max() == 0
