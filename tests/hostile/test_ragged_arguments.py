"""A ragged list, where numbers are wanted, is refused with our own error and not with NumPy's."""

from types import SimpleNamespace

import pytest

import worksite as ws

RAGGED, ORIGIN, BALL = [1, [2, 3]], (0, 0, 0), ws.Sphere(0.1)
CALLS = {
    "box": lambda _: ws.Box(RAGGED),
    "extrusion": lambda _: ws.Extrusion(RAGGED, 1),
    "revolution": lambda _: ws.Revolution(RAGGED),
    "heights": lambda _: ws.HeightField(RAGGED, 1),
    "vertices": lambda _: ws.Mesh(RAGGED, [[0, 1, 2]]),
    "triangles": lambda _: ws.Mesh([ORIGIN, (1, 0, 0), (0, 1, 0)], RAGGED),
    "mesh scale": lambda _: ws.load_mesh("absent.stl", RAGGED),
    "taper": lambda _: ws.taper(ws.Box((1, 1, 1)), RAGGED),
    "material": lambda _: ws.Material(friction=RAGGED),
    "proxy friction": lambda _: ws.Proxy(BALL, friction=RAGGED),
    "proxy radius": lambda _: ws.Proxy(BALL, radius=RAGGED),
    "gravity": lambda _: ws.World(gravity=RAGGED),
    "position": lambda given: given.world.add_body(BALL, position=RAGGED),
    "velocity": lambda given: given.world.add_body(BALL, velocity=RAGGED),
    "pose": lambda given: given.body.set_pose(ORIGIN, RAGGED),
    "force": lambda given: given.body.apply_force(RAGGED),
    "ray": lambda given: given.world.raycast(ORIGIN, RAGGED),
    "rays": lambda given: given.world.raycasts(ORIGIN, RAGGED),
    "ray lengths": lambda given: given.world.raycasts(ORIGIN, (0, 0, 1), RAGGED),
    "armature": lambda given: given.world.add_machine(given.arm, name="other", armature=RAGGED),
    "target": lambda given: given.robot.set_target(RAGGED),
    "gains": lambda given: given.robot.set_gains(RAGGED, 1),
    "joints": lambda given: given.arm.mass_matrix(RAGGED),
    "goal": lambda given: given.arm.inverse_kinematics(RAGGED, given.arm.link_names[-1]),
    "camera": lambda given: ws.Camera(given.world, position=RAGGED),
    "beams": lambda given: ws.Lidar(given.world, pattern=RAGGED),
    "elevation": lambda given: ws.Lidar(given.world, elevation=RAGGED),
    "which": lambda given: ws.Worlds(given.world, 2).reset(RAGGED),
    "commands": lambda given: ws.Worlds(given.world, 2).rollout(RAGGED, kind="target"),
    "step": lambda _: ws.Program("arm").line(RAGGED),
    "eye": lambda _: ws.draw(BALL, eye=RAGGED, target=ORIGIN),
    "view": lambda _: ws.draw(BALL, view=RAGGED),
    "size": lambda _: ws.draw(BALL, size=RAGGED),
    "drawn joints": lambda given: ws.draw(given.arm, RAGGED),
    "ghosts": lambda given: ws.draw(given.arm, ghosts=RAGGED),
}


@pytest.fixture(scope="module")
def given():
    world, arm = ws.World(), ws.load_machine("puma")
    return SimpleNamespace(world=world, arm=arm, robot=world.add_machine(arm), body=world.add_body(BALL))


@pytest.mark.parametrize("name", CALLS)
def test_a_ragged_list_is_refused(given, name):
    with pytest.raises(ws.InputError):
        CALLS[name](given)


def test_a_ragged_colour_is_refused(given):
    with pytest.raises(ws.InputError, match="colour"):
        given.world.add_body(BALL, colour=RAGGED)
