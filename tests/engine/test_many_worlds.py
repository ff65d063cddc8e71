import copy
import threading
from importlib.metadata import distribution

import numpy as np
import pytest

import worksite as ws
from scenes import pile

ANT = distribution("gymnasium").locate_file("gymnasium/envs/mujoco/assets/ant.xml")


@pytest.mark.parametrize("threads", [1, 3])
def test_each_world_steps_as_it_would_alone(threads):
    world, _ = pile(10)
    worlds, alone = ws.Worlds(world, 5, threads), []
    start = world.save_state()
    for number, each in enumerate([*worlds, *[world] * 5]):
        if each is world:
            world.restore_state(start)
        each.bodies[-1].velocity = (number % 5, 0, 0)
        if number % 5 == 2:
            each.bodies[-2].apply_force((0, 0, 900))
        if each is world:
            world.step(80)
            alone.append([body.position for body in world.bodies])
    worlds.step(80)
    assert np.array_equal([[body.position for body in each.bodies] for each in worlds], alone)
    worlds.reset([1, 3])
    assert [each.time for each in worlds] == [0.8, 0, 0.8, 0, 0.8]


@pytest.mark.parametrize("has_law", [False, True])
def test_a_rollout_is_the_loop_of_commands_and_steps(has_law):
    world, commands = ws.load_scene(ANT).build(), np.random.default_rng(0).uniform(-1, 1, (3, 20, 8))
    if has_law:
        world.add_force(lambda own: own.robots[0].link("torso").apply_force((1, 0, 0)))
    found, start, robot = ws.Worlds(world, 3, 2).rollout(commands, steps=5), world.save_state(), world.robots[0]
    for k, series in enumerate(commands):
        world.restore_state(start)
        for j, command in enumerate(series):
            robot.set_control(command)
            world.step(5)
            base = robot.link(robot.machine.link_names[0])
            np.testing.assert_equal([robot.q, robot.qd], [found.q[k, j], found.qd[k, j]])
            np.testing.assert_equal([base.position, base.rotation], [found.position[k, j], found.rotation[k, j]])


CALLERS = []


def test_force_laws_are_called_in_order_whatever_the_threads():
    world = ws.load_scene(ANT).build()
    world.add_force(lambda own: CALLERS.append((threading.get_ident(), own)))
    (worlds := ws.Worlds(world, 4, 4)).rollout(np.zeros((4, 30, 8)))
    called, CALLERS[:] = CALLERS[:], []
    assert called == [(threading.get_ident(), each) for each in worlds for _ in range(30)]


def test_sites_step_together_with_their_operators_and_their_events():
    site = ws.Site(generated_trees=4)
    site.add().automatic()
    worlds, site = ws.Worlds(site.world, 2), copy.deepcopy(site)
    for _ in range(1500):
        worlds.step(3)
    site.step(4500)
    assert site.forest.felled and {each.engine.state_hash() for each in worlds} == {site.state_hash}


def test_worlds_with_people_are_built_by_a_function_and_anew_at_a_reset():
    def build():
        ws.add_people(scene, world := scene.build())
        return world

    scene = ws.load_scene("round-the-door")
    worlds, alone = ws.Worlds(build, 3, 2), build()
    start = alone.engine.state_hash()
    worlds.step(300)
    alone.step(300)
    worlds.reset([1])
    assert [each.engine.state_hash() for each in worlds] == [
        alone.engine.state_hash(),
        start,
        worlds[0].engine.state_hash(),
    ]
    for wrong, words in ((lambda: alone, "a new World each time"), (lambda: scene, "builds one")):
        with pytest.raises(ws.InputError, match=words):
            ws.Worlds(wrong, 2)


def test_one_world_that_diverges_is_named_and_stops_no_other():
    world = ws.World(integrator="explicit")
    world.add_body(ws.Plane(), static=True)
    world.add_body(ws.Sphere(0.05), position=(0, 0, 50))
    worlds = ws.Worlds(world, 3, 2)
    worlds[1].bodies[1].set_pose((0, 0, 0.04))
    with pytest.raises(ws.SimulationError, match="In world 1: "):
        worlds.step(50)
    assert worlds[0].time == worlds[2].time == 0.5


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda worlds: worlds.rollout(np.zeros((2, 8))), r"shape \(2, any, 8\)"),
        (lambda worlds: worlds.rollout(np.full((2, 1, 8), np.nan)), "finite"),
        (lambda worlds: worlds.rollout(np.zeros((2, 1, 8)), kind="force"), "torque"),
        (lambda worlds: worlds.reset([2]), "indices"),
        (lambda worlds: worlds.reset([[0], [0, 1]]), "indices"),
        (lambda worlds: worlds.step(10**30), "whole number"),
        (lambda worlds: worlds.rollout(np.zeros((2, 1, 8)), steps=10**30), "whole number"),
        (lambda worlds: worlds.step(-1), "whole number"),
    ],
)
def test_wrong_calls_are_refused(call, words):
    with pytest.raises(ws.InputError, match=words):
        call(ws.Worlds(ws.load_scene(ANT).build(), 2))
