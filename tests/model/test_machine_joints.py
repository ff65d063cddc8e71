"""Ball joints, armature, springs and restitution in machine files."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import worksite as ws
from scenes import G
from worksite.cell.cell import require_arm
from worksite.model.summary import as_text, summary
from worksite.scene.mouse_part import MousePart


def pendulum(folder, joint, head="", parts=""):
    parts = parts or 'parts = [{ shape = "sphere", radius = 0.05, position = [0, 0, -1] }]'
    text = f'version = 2\nname = "p"\n{head}\n[[links]]\nname = "bob"\njoint = {{ {joint} }}\nmass = 2\n{parts}\n'
    (folder / "p.toml").write_text(text)
    return ws.load_machine(folder / "p.toml")


def test_a_ball_joint_has_a_rotation_vector(tmp_path):
    machine = pendulum(tmp_path, 'type = "ball", name = "hip", position = [0, 0, 2], swing = 0.5')
    assert (machine.link_names, machine.joint_names) == (("bob",), ("hip_x", "hip_y", "hip_z"))
    q = np.array([0.3, -0.2, 0.1])
    assert machine.link_pose(q, "bob")[:3] == pytest.approx(np.c_[Rotation.from_rotvec(q).as_matrix(), (0, 0, 2)])
    assert "bob (2 kg, ball joint hip_x, ball joint hip_y, ball joint hip_z)" in as_text(summary(machine))
    assert set(ws.draw(machine, {"hip_x": 0.3}, axes=True, labels=True).links) == {"bob"}
    robot = ws.World().add_machine(machine)
    slider = MousePart([robot]).scene()["robots"][0]["joints"][0]
    assert slider == {"name": "hip_x", "lower": -0.5, "upper": 0.5, "turns": True}
    with pytest.raises(ws.InputError, match="ball joints"):
        require_arm(robot)


def test_a_ball_joint_without_shapes_is_drawn_as_a_stick_figure(tmp_path):
    machine = pendulum(tmp_path, 'type = "ball", position = [0, 0, 2]', parts="inertia = [1, 1, 1]")
    assert set(ws.draw(machine).links) == {"bob"}


def test_swing_stops_a_ball_joint(tmp_path):
    world = ws.World(gravity=(3, 4, 0))
    robot = world.add_machine(pendulum(tmp_path, 'type = "ball", swing = 0.5, effort = 0, damping = 2'))
    world.step(300)
    assert robot.q == pytest.approx([0.4, -0.3, 0], abs=1e-3)


def test_a_spring_and_armature_set_the_period(tmp_path):
    world = ws.World(dt=0.001)
    robot = world.add_machine(pendulum(tmp_path, 'type = "prismatic", effort = 0, spring = 80, rest = 1, armature = 3'))
    world.step(round(math.pi * math.sqrt(5 / 80) / world.dt))
    assert robot.q[0] == pytest.approx(2 * (1 - 2 * G / 80), rel=0.01)


def test_a_material_has_restitution(tmp_path):
    parts = 'parts = [{ shape = "sphere", radius = 0.05, material = "rubber" }]'
    machine = pendulum(
        tmp_path, 'type = "free", position = [0, 0, 0.5]', "[materials.rubber]\nrestitution = 0.8", parts
    )
    world = ws.World(gravity=(0, 0, 0))
    world.add_body(ws.Plane(), static=True)
    (bob := world.add_machine(machine).link("bob")).velocity = (0, 0, -2)
    world.step(50)
    assert bob.velocity[2] == pytest.approx(1.6, rel=0.02)


@pytest.mark.parametrize(
    ("joint", "words"),
    [
        ('type = "ball", limits = [0, 1]', "limits: a ball joint has none"),
        ('type = "ball", axis = [1, 0, 0]', "axis: a ball joint has none"),
        ('type = "ball", spring = 1, rest = 1', "rest: a ball joint has none"),
        ('type = "ball", kinematic = false', "kinematic: a ball joint has none"),
        ('type = "ball", swing = 45', "swing: .*radians"),
        ('type = "revolute", swing = 1', "swing: only a ball"),
        ('type = "revolute", rest = 1', "rest: it needs a spring"),
        ('type = "revolute", armature = -1', "armature: "),
        ('type = "free", armature = 1', "armature: a free joint has none"),
    ],
)
def test_a_key_that_does_not_apply_is_an_error(tmp_path, joint, words):
    with pytest.raises(ws.InputError, match=rf"links\['bob'\]\.joint\.{words}"):
        pendulum(tmp_path, joint)
