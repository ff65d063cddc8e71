"""Adding, removing, splitting, sleeping and waking in the middle of a run."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import worksite as ws
from scenes import ALONG_X, WOOD, floor, kinetic_energy, momentum, pile


def state(body):
    return np.concatenate([body.position, body.rotation.ravel(), body.velocity, body.angular_velocity]).tolist()


def test_the_documented_calls():
    world = ws.World(dt=0.01, gravity=(0, 0, -9.81), integrator="implicit", sleep=True)
    world.add_body(ws.Plane(), material=WOOD, static=True)
    box = world.add_body(ws.Box(size=(2, 2, 1)), material=WOOD, position=(5, 0, 0.5), mass=20_000)
    log = world.add_body(ws.Cylinder(radius=0.15, length=4), material=WOOD, position=(0, 0, 1), rpy=(0, 1.57, 0))
    world.step(100)
    log.position[2] = 9  # a copy
    assert log.position[2] == pytest.approx(0.15, abs=1e-3)
    assert log.rotation[:, 2] == pytest.approx([1, 0, 0], abs=1e-3)
    assert (box.mass, log.mass) == pytest.approx((20_000, 800 * np.pi * 0.15**2 * 4))
    assert world.raycast((0, 0, 3), (0, 0, -1)).body is log
    world.remove(log)
    for use in (lambda: log.position, lambda: world.remove(log), lambda: world.split(log)):
        with pytest.raises(ws.RemovedError, match="removed"):
            use()


@given(
    shape=st.sampled_from([ws.Cylinder(0.2, 4), ws.Capsule(0.2, 4), ws.Box((0.3, 0.5, 4))]),
    at=st.floats(-1.8, 1.8),
    seed=st.integers(0, 1000),
)
def test_splitting_keeps_mass_momentum_and_energy(shape, at, seed):
    world, (position, rpy, velocity, spin) = ws.World(), np.random.default_rng(seed).normal(size=(4, 3))
    whole = world.add_body(shape, position=position, rpy=rpy, velocity=velocity, angular_velocity=spin, mass=70)
    before, energy = momentum([whole]), kinetic_energy(whole)
    pieces = world.split(whole, at)
    assert sum(piece.mass for piece in pieces) == pytest.approx(70, rel=1e-14)
    assert momentum(pieces) == pytest.approx(before, rel=1e-12, abs=1e-10)
    assert sum(map(kinetic_energy, pieces)) == pytest.approx(energy, rel=1e-12)
    assert world.bodies == list(pieces)
    with pytest.raises(ws.RemovedError, match="split"):
        _ = whole.mass


def test_a_scenes_body_is_split_where_its_part_lies(tmp_path):
    part = '{ shape = "cylinder", radius = 0.1, length = 4, position = [0, 3, 0], rpy = [0, 1.5707963267948966, 0] }'
    (tmp_path / "s.toml").write_text(f"version = 1\n[[bodies]]\nposition = [0, 0, 5]\nparts = [{part}]\n")
    world = ws.load_scene(tmp_path / "s.toml").build()
    short, long = world.split(world.bodies[-1], -1)
    assert short.centre_of_mass == pytest.approx([-1.5, 3, 5]) and long.centre_of_mass == pytest.approx([0.5, 3, 5])
    assert long.inertia[0, 0] == pytest.approx(long.mass * 0.1**2 / 2)
    assert [world.raycast((x, 3, 9), (0, 0, -1)).body for x in (-1.9, -1.1, -0.9, 1.9)] == [short, short, long, long]


def test_the_round_ends_of_a_split_capsule_keep_its_colour():
    world = ws.World()
    for piece in world.split(world.add_body(ws.Capsule(0.2, 4), colour=(1, 0, 0))):
        assert piece.parts[0].children[0].colour == piece.parts[0].colour == (1, 0, 0, 1)


def test_a_log_split_at_rest_stays_where_it_lay():
    world = floor(sleep=True)
    log = world.add_body(ws.Cylinder(0.15, 4), position=(0, 0, 0.15), rpy=ALONG_X)
    world.step(100)
    short, long = world.split(log, -1)
    world.step(100)
    assert short.position == pytest.approx([-1.5, 0, 0.15], abs=1e-3)
    assert long.position == pytest.approx([0.5, 0, 0.15], abs=1e-3)


def test_changes_elsewhere_leave_other_bodies_alone_to_the_last_bit():
    (calm, calm_logs), (busy, busy_logs) = pile(20), pile(20)
    for turn in range(60):
        extra = busy.add_body(ws.Cylinder(0.1, 2), position=(30 + 3 * turn, 0, 1), rpy=ALONG_X)
        busy.step()
        busy.remove(busy.split(extra, 0.3)[turn % 2])
        calm.step()
    assert list(map(state, busy_logs)) == list(map(state, calm_logs))


def test_islands_sleep_and_wake_apart():
    world = floor(sleep=True)
    stack = [world.add_body(ws.Box((1, 1, 1)), position=(0, 0, 0.5 + level)) for level in range(3)]
    apart = world.add_body(ws.Box((1, 1, 1)), position=(5, 0, 0.5))
    world.step(150)
    assert all(body.sleeping for body in (*stack, apart))
    world.add_body(ws.Sphere(0.2), position=(0, 0, 3.25), velocity=(0, 0, -3))
    world.step(5)
    assert [body.sleeping for body in (*stack, apart)] == [False, False, False, True]


def test_a_sleeper_falls_when_its_support_is_taken_away():
    world = floor(sleep=True)
    shelves = [world.add_body(ws.Box((1, 1, 1)), position=(2 * x, 0, 0.5), static=True) for x in range(60)]
    boxes = [world.add_body(ws.Box((0.5, 0.5, 0.5)), position=(2 * x, 0, 1.25)) for x in range(60)]
    world.step(100)
    world.remove(shelves[7])
    world.step(100)
    assert [round(box.position[2], 2) for box in boxes[6:9]] == [1.25, 0.25, 1.25]


def test_a_slow_drift_in_empty_space_is_not_put_to_sleep():
    world = ws.World(gravity=(0, 0, 0))
    ball = world.add_body(ws.Sphere(1), velocity=(0.001, 0, 0))
    world.step(1000)
    assert ball.position[0] == pytest.approx(0.01)


def test_a_runaway_is_an_error_and_leaves_the_state_finite():
    world = ws.World()
    ball = world.add_body(ws.Sphere(0.1))
    ball.set_force((1e300, 0, 0))
    with pytest.raises(ws.SimulationError, match="ran away"):
        world.step()
    assert np.isfinite(state(ball)).all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda world: ws.Sphere(-1), "radius must be greater than 0"),
        (lambda world: ws.Sphere(1e200), "between"),
        (lambda world: ws.load_machine(None), "path or a name"),
        (lambda world: world.raycast((1e17, 0, 0), (1, 0, 0)), "origin"),
        (lambda world: ws.Box((1, 2)), "3 finite numbers"),
        (lambda world: ws.Material(friction=float("nan")), "friction"),
        (lambda world: ws.HeightField([[0, 1]], 1), "at least 2 × 2"),
        (lambda world: ws.World(dt=0), "dt"),
        (lambda world: ws.World(integrator="rk4"), "implicit"),
        (lambda world: world.add_body(ws.Plane()), "static=True"),
        (lambda world: world.add_body("box"), "shape must be"),
        (lambda world: world.add_body(ws.Sphere(1), position=(0, 0, float("inf"))), "position"),
        (lambda world: world.add_body(ws.Sphere(1), mass=0), "mass"),
        (lambda world: world.add_body(ws.HeightField(np.eye(2), 1), rpy=(0, 0, 1), static=True), "cannot be turned"),
        (lambda world: world.step(1.5), "whole number"),
        (lambda world: world.raycast((0, 0, 0), (0, 0, 0)), "direction"),
        (lambda world: world.remove(ws.World().add_body(ws.Sphere(1))), "this world"),
        (lambda world: world.split(world.add_body(ws.Sphere(1))), "can be split"),
        (lambda world: world.split(world.add_body(ws.Cylinder(1, 2)), 1), "between"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ws.InputError, match=words):
        call(ws.World())


def test_a_body_that_is_only_just_starting_to_move_is_not_put_to_sleep():
    world = floor(sleep=True)
    box = world.add_body(ws.Box((1, 1, 1)), ws.Material(friction=0), position=(0, 5, 0.5), mass=1000)
    box.set_force((10, 0, 0))
    pole = world.add_body(ws.Capsule(0.1, 20), position=(0, 0, 10.1), rpy=(0, 0.001, 0))
    world.step(2000)
    assert box.position[0] == pytest.approx(2, rel=0.01)
    assert pole.position[2] < 0.2


def test_a_body_that_is_put_elsewhere_leaves_and_meets_its_neighbours():
    world = floor(sleep=True)
    shelf = world.add_body(ws.Box((1, 1, 1)), position=(0, 0, 0.5), static=True)
    first, second = (world.add_body(ws.Sphere(0.1), position=(x, 0, z)) for x, z in ((0, 1.1), (5, 0.1)))
    world.step(100)
    shelf.set_pose((9, 0, 0.5), rpy=(0, 0, 1))
    second.set_pose((9, 0, 2))
    world.step(200)
    assert (first.position[2], second.position[2]) == pytest.approx((0.1, 1.1), abs=1e-3)


def test_a_removed_height_field_is_freed_and_the_others_keep_their_heights():
    world = ws.World()
    first, _ = (world.add_body(ws.HeightField(np.full((9, 9), z), 1), static=True) for z in (3, 2))
    world.remove(first)
    assert world.raycast((4, 4, 9), (0, 0, -1)).position[2] == pytest.approx(2)
    assert len(world.engine.store.fields()) == 1


def test_a_shape_may_not_span_very_many_cells():
    ground = {"shape": ws.HeightField(np.zeros((2, 2)), 0.001), "static": True}
    for first, second in ((ground, {"shape": ws.Sphere(5)}), ({"shape": ws.Sphere(5)}, ground)):
        world = ws.World()
        world.add_body(**first)
        with pytest.raises(ws.InputError, match="coarser grid"):
            world.add_body(**second)
