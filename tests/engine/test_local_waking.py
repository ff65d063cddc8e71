"""A sleeping heap wakes only near what moves. A world that never sleeps gives the answers."""

import numpy as np
import pytest

import worksite as ws


def ground(sleep=True):
    world = ws.World(sleep=sleep)
    world.add_body(ws.Plane(), static=True)
    return world


def bonded_wall(world, count):
    """Two courses of blocks, each of the upper lying on two of the lower."""
    places = [(0.55 * k, 0, 0.25 + 0.5 * (k % 2)) for k in range(count)]
    return [world.add_body(ws.Box((1, 1, 0.5)), position=place) for place in places]


def test_a_long_row_wakes_only_near_what_lands_on_it():
    world = ground()
    blocks = bonded_wall(world, 31)
    world.step(150)
    assert all(block.sleeping for block in blocks)
    world.add_body(ws.Sphere(0.05), position=(0.55, 0, 1.3))
    woken = set()
    for _ in range(200):
        world.step()
        woken |= {k for k, block in enumerate(blocks) if not block.sleeping}
    assert woken == {0, 1, 2}  # the one that is hit, and the two that carry it


def test_the_far_end_of_a_row_sleeps_while_the_near_end_is_shaken():
    world = ground()
    blocks = bonded_wall(world, 15)
    slider = world.add_body(ws.Box((0.2, 0.2, 0.2)), position=(0.55, 0, 1.1))
    for step in range(200):
        slider.velocity = (0.5 * np.cos(step / 5), 0, 0)
        world.step()
    assert not blocks[1].sleeping
    assert all(block.sleeping for block in blocks[5:])


def test_a_whole_tower_comes_down_when_its_foot_is_taken_away():
    world = ground()
    foot, *tower = (world.add_body(ws.Box((1, 1, 0.3)), position=(0, 0, 0.15 + 0.3 * k)) for k in range(10))
    world.step(200)
    assert all(block.sleeping for block in tower)
    world.remove(foot)
    world.step(300)
    assert [block.position[2] for block in tower] == pytest.approx(0.15 + 0.3 * np.arange(9), abs=0.01)


def test_a_row_is_pushed_along_as_if_it_had_never_slept():
    ends = []
    for sleep in (True, False):
        world = ground(sleep)
        row = [world.add_body(ws.Box((1, 1, 0.3)), position=(k, 0, 0.15), mass=100) for k in range(10)]
        world.step(150)
        assert row[-1].sleeping == sleep
        row[0].set_force((10_000, 0, 0))
        world.step(200)
        ends.append(row[-1].position[0] - 9)
    assert ends[0] == pytest.approx(ends[1], rel=0.01)
    assert ends[1] > 2


def test_a_light_load_on_a_sleeping_stack_reaches_the_ground():
    world = ground()
    stack = [world.add_body(ws.Box((1, 1, 1)), position=(0, 0, 0.5 + k), mass=1000) for k in range(4)]
    world.step(200)
    assert all(box.sleeping for box in stack)
    world.add_body(ws.Box((0.2, 0.2, 0.2)), position=(0, 0, 4.1), mass=20)
    world.step(200)
    on_ground = sum(abs(contact.force[2]) for contact in world.contacts() if contact.position[2] < 0.1)
    assert on_ground == pytest.approx(9.81 * 4020, rel=1e-3)


@pytest.mark.parametrize("shape", [ws.Box((1, 1, 1)), ws.Sphere(0.5)])
def test_a_gentle_push_moves_a_sleeping_row_that_nothing_holds(shape):
    world, ice = ground(), ws.Material(friction=0)
    row = [world.add_body(shape, ice, position=(k, 0, 0.5), mass=100) for k in range(5)]
    world.step(150)
    assert all(body.sleeping for body in row)
    row[0].set_force((50, 0, 0))
    world.step(200)
    assert np.mean([body.velocity[0] for body in row]) == pytest.approx(50 / 500 * 2, rel=0.02)


def test_a_blow_passes_along_a_sleeping_row():
    speeds = []
    for sleep in (True, False):
        world = ground(sleep)
        row = [world.add_body(ws.Box((0.5, 1, 0.3)), position=(0.5 * k, 0, 0.15), mass=50) for k in range(8)]
        world.step(150)
        assert row[-1].sleeping == sleep
        ram = world.add_body(ws.Box((1, 1, 0.3)), position=(-0.9, 0, 0.15), velocity=(4, 0, 0), mass=2000)
        world.step(15)
        speeds.append([ram.velocity[0], row[-1].velocity[0]])
    assert speeds[0] == pytest.approx(speeds[1], rel=0.03)
    assert min(speeds[1]) > 2


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_left_hanging_when_a_heap_is_knocked_about(seed):
    world, random = ground(), np.random.default_rng(seed)
    places = [(*random.uniform(-0.6, 0.6, 2), 0.3 + 0.35 * k) for k in range(25)]
    logs = [world.add_body(ws.Box((2, 0.3, 0.3)), position=at, rpy=(0, 0, random.uniform(0, 3))) for at in places]
    world.step(600)
    for log in logs[:4]:
        log.velocity = (*random.uniform(-6, 6, 2), 0)
        world.step(300)
    world.step(600)
    assert all(log.sleeping for log in logs)
    before = np.array([log.position for log in logs])
    world.engine.state.may_sleep = False
    for log in logs:
        log.velocity = (0, 0, 0)
    world.step(30)
    assert np.abs([log.position for log in logs] - before).max() < 0.01
