"""The explicit step, joints that are springs, and users' force laws."""

import math
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import worksite as ws
from scenes import G, floor

ROOT = Path(__file__).parents[2]
GANTRY = ROOT / "tests" / "samples" / "machine-v1.toml"
SOFT = ws.Material(stiffness=2e5, damping=400)


def suggested_step(error):
    return float(re.search(r"A step of (\S+) s would be stable", str(error.value))[1])


def test_the_three_eulers_change_the_energy_as_theory_says(tmp_path):
    example = runpy.run_path(str(ROOT / "examples" / "three_eulers.py"))
    forward, symplectic, backward = map(example["energy"], example["runs"].values())
    factor = 1 + 0.02**2 * 40
    assert forward[1:] / forward[:-1] == pytest.approx(factor, rel=1e-9)
    assert backward[:-1] / backward[1:] == pytest.approx(factor, rel=1e-6)
    assert symplectic == pytest.approx(20, rel=0.07)
    example["plot"](example["runs"], tmp_path / "plot.png")
    assert (tmp_path / "plot.png").stat().st_size > 10_000


def test_a_ball_bounces_back_to_its_height_without_damping():
    world = floor(ws.Material(stiffness=2e5), integrator="explicit", dt=1e-4)
    ball = world.add_body(ws.Sphere(0.1), ws.Material(stiffness=2e5), position=(0, 0, 1.1), mass=1)
    world.step(round((2 * math.sqrt(2 / G) + math.pi * math.sqrt(1 / 1e5)) / world.dt))
    assert ball.position[2] == pytest.approx(1.1, abs=0.002)


@pytest.mark.parametrize(("degrees", "slides"), [(20, False), (35, True)])
def test_friction_sticks_and_slides_as_coulomb_says(degrees, slides):
    slope = math.radians(degrees)
    world = floor(SOFT, integrator="explicit", dt=2e-4, gravity=(G * math.sin(slope), 0, -G * math.cos(slope)))
    cube = world.add_body(ws.Box((0.3, 0.3, 0.1)), SOFT, position=(0, 0, 0.05), mass=10)
    world.step(5000)
    before = cube.velocity[0]
    world.step(5000)
    wanted = G * (math.sin(slope) - 0.6 * math.cos(slope)) if slides else 0
    assert cube.velocity[0] - before == pytest.approx(wanted, rel=0.01, abs=1e-5)


def stack(dt):
    world = floor(integrator="explicit", dt=dt)
    world.add_body(ws.Box((0.5, 0.5, 0.5)), position=(3, 0, 50))
    world.add_body(ws.Box((0.2, 0.2, 0.2)), position=(0, 0, 0.101), name="brick")
    return world


@pytest.mark.parametrize("dt", [0.01, 0.002])
def test_too_long_a_step_names_the_body_and_a_step_that_holds(dt):
    world = stack(dt)
    with pytest.raises(ws.SimulationError, match="body 'brick'") as error:
        world.step(200)
    assert all(np.isfinite([*body.position, *body.velocity]).all() for body in world.bodies)
    stable = suggested_step(error)
    assert stable > 2 * math.sqrt(8 / 4e7) / 20  # Not needlessly short.
    world = stack(stable)
    world.step(round(1 / stable))
    assert world.body("brick").position[2] == pytest.approx(0.1, abs=0.002)


def test_the_parallel_mechanism_on_springs_swings_as_the_rigid_one():
    scene = ws.load_scene("parallel-mechanism")
    sprung, rigid = scene.build(), ws.World(dt=1e-4)
    springs = sprung.robot("mechanism")
    joints = rigid.add_machine(springs.machine, q=springs.q, position=(0, 0, 2), self_collision=False)
    assert len(springs.machine.link_names) == 10
    for _ in range(4):
        sprung.step(2500)
        rigid.step(2500)
        assert springs.q == pytest.approx(joints.q, abs=0.01)
        assert springs.link("bar_3").position == pytest.approx(joints.link("bar_3").position, abs=0.005)


def test_the_parallel_mechanism_says_which_step_it_needs():
    scene = ws.load_scene("parallel-mechanism")
    with pytest.raises(ws.SimulationError, match="link '") as error:
        scene.build(dt=1e-3).step(1000)
    world = scene.build(dt=suggested_step(error))
    before = world.energy().total
    world.step(round(0.5 / world.dt))
    assert world.energy().total == pytest.approx(before, abs=0.1)


@pytest.mark.parametrize(("integrator", "joints"), [("explicit", "rigid"), ("implicit", "springs")])
def test_drives_reach_their_targets_in_the_other_modes(integrator, joints):
    world = ws.World(dt=0.001, integrator=integrator)
    robot = world.add_machine(ws.load_machine(GANTRY), joints=joints, joint_stiffness=1e8)
    robot.set_target({"shoulder": 0.5})
    world.step(2500)
    assert robot.q[0] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("integrator", ["explicit", "implicit"])
def test_a_drag_law_gives_the_terminal_speed(integrator):
    world = ws.World(integrator=integrator)
    ball = world.add_body(ws.Sphere(0.1), mass=2)

    def drag(_):
        ball.apply_force(-0.5 * np.linalg.norm(ball.velocity) * ball.velocity)

    world.add_force(drag)
    world.step(600)
    assert ball.velocity[2] == pytest.approx(-math.sqrt(2 * G / 0.5), rel=1e-6)
    world.remove_force(drag)
    world.step(100)
    assert ball.velocity[2] == pytest.approx(-math.sqrt(2 * G / 0.5) - G, rel=1e-6)


def test_a_push_off_centre_lasts_for_one_call():
    world = ws.World(gravity=(0, 0, 0))
    ball = world.add_body(ws.Sphere(0.5), mass=10)
    ball.apply_force((20, 0, 0), point=(0, 0.5, 0))
    world.step(5)
    world.step(5)
    assert ball.velocity == pytest.approx([0.1, 0, 0])
    assert ball.angular_velocity == pytest.approx([0, 0, -0.5])


def test_a_law_that_is_too_stiff_names_its_body_and_a_step_that_holds():
    def run(dt):
        world = ws.World(dt=dt, gravity=(0, 0, 0))
        bob = world.add_body(ws.Sphere(0.1), position=(0.01, 0, 0), mass=1, name="bob")
        world.add_force(lambda _: bob.apply_force(-1e5 * bob.position))
        world.step(500)
        return bob.position[0]

    with pytest.raises(ws.SimulationError, match="'bob'") as error:
        run(0.01)
    assert abs(run(suggested_step(error))) < 0.011
