"""Copied and pickled worlds: their handles, their force laws, and what cannot be copied."""

import copy
import gc
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import worksite as ws
from histories import KINDS, act, build, drag, readings, views_of_tables
from worksite.app.world_setup import bring_to_life

WAYS = [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))]


def ball_in_space():
    world = ws.World(gravity=(0, 0, 0))
    return world, world.add_body(ws.Sphere(0.1), mass=1, velocity=(1, 0, 0), name="ball")


def assert_only_the_copy_slows(world, other, rate=0.5):
    other.step(100)
    assert other.body("ball").velocity[0] == pytest.approx((1 - rate * world.dt) ** 100)
    assert (world.body("ball").velocity[0], world.engine.pushes) == (1, [])
    world.step(100)
    assert world.engine.state_hash() == other.engine.state_hash()


def test_worlds_go_on_to_the_same_bits_in_a_fresh_process(tmp_path):
    worlds = [build(kind) for kind in KINDS]
    for world in worlds:
        act(world, 3, 12)
    (tmp_path / "worlds").write_bytes(pickle.dumps(worlds))
    script = f"""
import pickle, sys
sys.path.append({str(Path(__file__).parents[1])!r})
worlds = pickle.load(open("worlds", "rb"))
from histories import act, readings
for world in worlds:
    act(world, 4, 12)
pickle.dump([readings(world) for world in worlds], open("readings", "wb"))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    for world in worlds:
        act(world, 4, 12)
    assert pickle.loads((tmp_path / "readings").read_bytes()) == [readings(world) for world in worlds]


@pytest.mark.parametrize("way", WAYS)
def test_a_copy_outlives_its_original_and_keeps_its_sleepers(way):
    twin, world = build("shapes"), build("shapes")
    twin.step(300)
    world.step(300)
    world = way(way(world))
    gc.collect()
    litter = [np.ones(size) for size in range(1, 600)]  # over the memory that the original had
    assert any(body.sleeping for body in world.bodies)
    for each in (world, twin):
        act(each, 1, 10)
    assert readings(world) == readings(twin)
    del litter


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_handles_that_are_copied_with_a_world_are_the_copys(way, order):
    world = build("plain")
    robot, ball, gone = world.robots[0], world.body("ball"), world.bodies[1]
    world.remove(gone)
    robot.set_target(robot.q)
    before = readings(world)
    other, its_robot, its_ball, its_gone = way((world, robot, ball, gone)[order])[order]
    assert (other.robots[0], other.body("ball")) == (its_robot, its_ball)
    assert views_of_tables(other) == views_of_tables(world)
    its_robot.set_target(robot.q + 0.2)
    its_robot.attach(its_ball, robot.machine.link_names[-1])
    other.step(200)
    assert its_robot.q[0] == pytest.approx(robot.q[0] + 0.2, abs=0.05)
    assert readings(world) == before
    with pytest.raises(ws.RemovedError):
        its_gone.position  # noqa: B018
    with pytest.raises(ws.InputError, match="this world"):
        other.remove(ball)


class Environment:
    def __init__(self):
        self.world, self.ball = ball_in_space()
        self.world.add_force(self.brake)
        self.start = self.world.save_state()

    def brake(self, world):
        self.ball.apply_force(-0.5 * self.ball.velocity)


@pytest.mark.parametrize("way", WAYS)
def test_an_environment_takes_its_law_and_its_state_along(way):
    other = way(original := Environment())
    assert_only_the_copy_slows(original.world, other.world)
    other.world.restore_state(other.start)
    other.world.remove_force(other.brake)
    other.world.step(10)
    assert other.ball.velocity[0] == 1


def test_a_state_that_is_copied_with_its_world_revives_the_copys_handles():
    original = Environment()
    original.world.remove(original.ball)
    other = copy.deepcopy(original)
    other.world.restore_state(other.start)
    assert other.world.bodies == [other.ball]
    assert original.world.bodies == []


@pytest.mark.parametrize("way", [copy.copy, *WAYS])
def test_a_partial_pushes_the_copy(way):
    world, ball = ball_in_space()
    world.add_force(partial(drag, ball))
    assert_only_the_copy_slows(world, way(world))


SCRIPTS = {
    "global": "world.add_force(lambda world: ball.apply_force(-rate * ball.velocity))",
    "default": "world.add_force(lambda world, own=ball: own.apply_force(-rate * own.velocity))",
    "closure": "world.add_force((lambda own: lambda world: own.apply_force(-rate * own.velocity))(ball))",
    "list": "balls = [ball]; world.add_force(lambda _: [each.apply_force(-rate * each.velocity) for each in balls])",
    "whole world": "world.add_force(lambda _: world.body('ball').apply_force(-rate * world.bodies[0].velocity))",
    "helper": "def pull(): return -rate * ball.velocity\nworld.add_force(lambda w: w.bodies[0].apply_force(pull()))",
}
HIDDEN = {
    "partial": "def law(k, world): ball.apply_force(-k * ball.velocity)\nworld.add_force(partial(law, 0.5))",
    "method": "class Law:\n def __call__(self, world): ball.apply_force((1, 0, 0))\nworld.add_force(Law())",
    "class": "class Things: own = ball\nworld.add_force(lambda world: Things.own.apply_force((1, 0, 0)))",
    "module": "import types; m = types.ModuleType('m'); m.own = ball; world.add_force(lambda _: m.own.set_force())",
    "weak": "import weakref; own = weakref.ref(world); world.add_force(lambda _: own().bodies[0].set_force())",
}


def scripted(script):
    world, ball = ball_in_space()
    exec(script, scope := {"__name__": "script", "world": world, "ball": ball, "rate": 0.5, "partial": partial})
    return world, scope


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_function_that_names_the_originals_handles_is_made_anew(name):
    world, scope = scripted(SCRIPTS[name])
    other = copy.copy(copy.deepcopy(world))
    scope["rate"] = 2.0  # Other global variables are shared.
    with pytest.raises(ws.InputError, match="cannot be pickled: a force law"):
        pickle.dumps(world)
    assert_only_the_copy_slows(world, other, 2.0)


def test_a_closures_own_variables_are_copied():
    def counting(ball, calls=0):
        def law(world):
            nonlocal calls
            calls += 1
            ball.apply_force((calls, 0, 0))

        return law

    world, ball = ball_in_space()
    world.add_force(counting(ball))
    world.step(3)
    other = copy.copy(world)
    for each in (other, world):
        each.step(7)
        assert each.bodies[0].velocity[0] == pytest.approx(1 + 55 * world.dt)


@pytest.mark.parametrize("name", HIDDEN)
@pytest.mark.parametrize("way", WAYS)
def test_a_law_that_would_reach_the_original_is_refused(name, way):
    with pytest.raises(ws.InputError, match="force law"):
        way(scripted(HIDDEN[name])[0])


def test_a_copy_leaves_the_viewer_behind():
    world, _ = ball_in_space()
    with ws.view(world, block=False, browser=False):
        other = pickle.loads(pickle.dumps(copy.copy(world)))
    other.step(100)
    assert other.bodies[0].position[0] == pytest.approx(1)


@pytest.mark.parametrize("way", WAYS)
def test_a_proxy_that_is_copied_with_its_world_pushes_the_copy(way):
    world = ws.World(gravity=(0, 0, 0))
    world.add_body(ws.Box((0.2, 0.2, 0.2)), mass=1)
    (proxy := ws.Proxy(world)).update((-0.12, 0, 0), 0.01)
    for each, hand in (way((world, proxy)), (world, proxy)):
        assert not each.bodies[0].velocity.any()
        for x in np.linspace(-0.12, -0.05, 20):
            hand.update((x, 0, 0), 0.01)
            each.step()
        assert each.bodies[0].velocity[0] > 0.1


def test_people_are_neither_copied_nor_restored():
    world = (scene := ws.load_scene("round-the-door")).build()
    empty, cast = world.save_state(), ws.add_people(scene, world)
    state = world.save_state()
    cast.step()
    world.step()
    for way in WAYS:
        for thing in (world, (cast, world), world.bodies[0]):
            with pytest.raises(ws.InputError, match="people from a scene cannot be copied or pickled"):
                way(thing)
    for given in (state, pickle.loads(pickle.dumps(state))):
        with pytest.raises(ws.InputError, match="people from a scene cannot be restored"):
            world.restore_state(given)
    assert world.time == world.dt
    world.restore_state(empty)
    with pytest.raises(ws.RemovedError):
        cast.step()


def test_programs_are_neither_copied_nor_restored():
    world = (scene := ws.load_scene("palletising")).build()
    bring_to_life(scene, world)
    for refused in (partial(copy.copy, world), partial(world.restore_state, world.save_state())):
        with pytest.raises(ws.InputError, match="cannot be"):
            refused()
