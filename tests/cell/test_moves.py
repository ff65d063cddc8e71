"""The shape, timing and forces of moves, against closed forms."""

import math

import numpy as np
import pytest

import worksite as ws
from cells import READY, at, box, cell, tool_poses
from scenes import G
from worksite.app.program import start_run


def test_a_joint_move_is_a_trapezoid_of_speed(tmp_path):
    program = ws.Program()
    program.joint(np.add(READY, [1.5, 0, 0, 0.5, 0, 0]), speed=1, acceleration=2)
    program.wait(0.25)
    program.joint(np.add(READY, [1, 0, 0, 0.5, 0, 0]), speed=1.2, acceleration=0.5)
    report = ws.check_program(cell(tmp_path), program)
    assert report.cycle_time_s == pytest.approx(1.5 / 1 + 1 / 2 + 0.25 + 2 * math.sqrt(0.5 / 0.5))
    assert report.q[[25, 100, 200], 0] == pytest.approx([0.0625, 0.75, 1.5])
    assert report.q[100, 3] == pytest.approx(0.25)
    assert report.problems == ()


@pytest.mark.parametrize("seed", range(4))
def test_a_straight_move_keeps_to_its_line_and_its_limits(tmp_path, seed):
    scene, random = cell(tmp_path), np.random.default_rng(seed)
    a, b = random.uniform([0.4, -0.3, 0.15], [0.6, 0.3, 0.5], (2, 3))
    program = ws.Program(start=at(*a))
    program.line({"position": b, "rpy": [3, 0.2, 0.3]}, speed=0.4, acceleration=2)
    report = ws.check_program(scene, program)
    between = np.linspace(report.q[:-1], report.q[1:], 4).reshape(-1, 6)
    places = np.array([scene.placed_machines[0].machine.link_pose(q, "tcp")[:3, 3] for q in between])
    assert np.linalg.norm(np.cross(places - a, (b - a) / math.dist(a, b)), axis=1).max() < 2e-5
    places = tool_poses(scene, report)[:, :3, 3]
    assert places[-1] == pytest.approx(b, abs=1e-8)
    assert np.linalg.norm(np.diff(places, axis=0), axis=1).max() <= 0.4 * 0.01 + 1e-9
    assert np.linalg.norm(np.diff(places, 2, axis=0), axis=1).max() <= 2 * 0.01**2 + 1e-9


def test_an_arc_goes_the_long_way_round_through_its_via(tmp_path):
    scene, program = cell(tmp_path), ws.Program(start=at(0.6, 0, 0.3))
    program.arc(at(0.5, -0.1, 0.3), via=at(0.4, 0, 0.3), speed=0.2, acceleration=1)
    report = ws.check_program(scene, program)
    places = tool_poses(scene, report)[:, :3, 3]
    assert np.linalg.norm(places - (0.5, 0, 0.3), axis=1) == pytest.approx(0.1, abs=1e-8)
    assert places[:, 1].max() == pytest.approx(0.1, abs=1e-4)
    assert report.cycle_time_s == pytest.approx(0.15 * math.pi / 0.2 + 0.2, abs=0.01)


def test_torques_are_those_of_inverse_dynamics(tmp_path):
    scene, program = cell(tmp_path), ws.Program()
    program.joint(np.add(READY, [1, 0.5, 0.7, 1, 1, 1]), acceleration=2)
    report, machine = ws.check_program(scene, program), scene.placed_machines[0].machine
    for tick in (10, 30, len(report.q) - 20):
        before, q, after = report.q[tick - 2 : tick + 1]
        wanted = machine.inverse_dynamics(q, (after - q) / 0.01, (after - 2 * q + before) / 0.01**2)
        assert report.torque[tick] == pytest.approx(wanted, abs=1e-6)


def test_a_gripped_part_loads_the_arm_and_a_released_one_falls(tmp_path):
    scene, program = cell(tmp_path, box("part", (0.1, 0.1, 0.1), (0.5, 0, 0.05), mass=3)), ws.Program()
    program.joint(at(0.5, 0, 0.2))
    program.line(at(0.5, 0, 0.1))
    program.grip("part")
    program.line(at(0.5, 0.3, 0.4))
    program.wait(0.5)
    program.release()
    program.wait(1)
    run = start_run(scene, [program])
    report = run.finish()
    assert report.problems == ()
    assert run.rig.world.body("part").position == pytest.approx([0.5, 0.3, 0.05], abs=1e-3)
    lifting = scene.placed_machines[0].machine.jacobian(report.q[-1], "tcp")[2]
    assert report.torque[-110] - report.torque[-1] == pytest.approx(3 * G * lifting, abs=0.01)


def test_repeats_shift_frames_and_the_frames_on_them(tmp_path):
    frames = "[frames]\ntray = { position = [0.4, 0, 0.3], rpy = [0, 0, 1.5707963267948966] }\n"
    scene = cell(tmp_path, frames + 'hole = { parent = "tray", rpy = [3.141592653589793, 0, 0] }')
    program = ws.Program()
    with program.repeat(2, shift={"tray": (0.1, 0, 0)}), program.repeat(3, shift={"hole": (0.05, 0, 0)}):
        program.joint("hole")
    report = ws.check_program(scene, program)
    ends = tool_poses(scene, report)[[round(step.end_s * 100) for step in report.steps], :2, 3]
    assert ends == pytest.approx(np.array([(x, y) for x in (0.4, 0.5) for y in (0, 0.05, 0.1)]), abs=1e-8)
    assert [(step.step, step.rounds) for step in report.steps[2:4]] == [(3, (1, 3)), (3, (2, 1))]


@pytest.mark.parametrize("move", ["joint", "line"])
def test_a_move_that_avoids_goes_round_a_wall_with_its_part(tmp_path, move):
    wall = box("wall", (0.5, 0.004, 0.4), (0.55, 0, 0.2), static=True)
    scene = cell(tmp_path, wall, box("part", (0.1, 0.1, 0.1), (0.5, -0.3, 0.05)))
    for avoid in (False, True):
        program = ws.Program(start=at(0.5, -0.3, 0.1))
        program.grip()
        program.line(at(0.5, -0.3, 0.2))
        getattr(program, move)(at(0.5, 0.3, 0.2), avoid=avoid)
        report = ws.check_program(scene, program)
        assert (("part", "wall") in [problem.parts for problem in report.problems]) != avoid
    assert report.problems == ()
    assert report.least_clearance_m >= 0.01
    assert tool_poses(scene, report)[-1, :3, 3] == pytest.approx([0.5, 0.3, 0.2])


def test_the_least_clearance_is_found_between_the_ends(tmp_path):
    ball = '[[bodies]]\nname = "ball"\nshape = "sphere"\nradius = 0.05\nposition = [0.5, 0, 0.227]\nstatic = true'
    program = ws.Program(start=at(0.5, -0.2, 0.3))
    program.line(at(0.5, 0.2, 0.3))
    report = ws.check_program(cell(tmp_path, ball), program)
    assert (report.least_clearance_m, report.least_clearance_parts) == (pytest.approx(0.023), ("puma.tool", "ball"))
    assert report.least_clearance_time_s == pytest.approx(report.cycle_time_s / 2, abs=0.05)
