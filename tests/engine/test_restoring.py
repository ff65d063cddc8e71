"""Whatever has happened, a restored world and a copied one go on as one that was never disturbed."""

import copy
import pickle
import tracemalloc

import numpy as np
import pytest

import worksite as ws
from histories import KINDS, act, build, machine, readings, standing_go1
from worksite.dynamics.packing import DERIVED, PLACED, StatePacker
from worksite.kernel import Row, Table
from worksite.kernel.packing import Packer, contents_of, pack, unpack


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


def future(world, seed):
    now = readings(world) if seed % 2 else None  # Reading works some things out again, and so might hide a loss.
    act(world, seed + 1000, 12)
    return now, readings(world)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", KINDS)
def test_every_way_back_gives_the_bits_of_an_undisturbed_twin(kind, seed):
    twin, world, other = build(kind), build(kind), build(kind)
    for each in (twin, other):
        act(each, seed, 10)
        act(each, seed + 100, 6, keeps_things=True)
    act(world, seed, 10)
    world.save_state()  # so that the next may differ from its model
    act(world, seed + 100, 6, keeps_things=True)
    state, copies = world.save_state(), [copy.copy(world), pickled(world)]
    handles, expected = (world.bodies, world.robots), future(twin, seed)

    assert future(world, seed) == expected  # Saving changed nothing.
    for keeps_things in (False, True):
        world.restore_state(state)
        act(world, seed + 200, 8, keeps_things)
        world.restore_state(state)
        assert (world.bodies, world.robots) == handles
        assert future(world, seed) == expected
    for each in copies:
        assert future(each, seed) == expected
    act(other, seed + 300, 8, keeps_things=True)
    own = other.save_state()
    for given in (state, pickled(pickled(state))):
        other.restore_state(given)
        assert future(other, seed) == expected
        other.restore_state(own)


@pytest.mark.parametrize("seed", range(4))
def test_states_can_be_visited_in_any_order(seed):
    world, random, visited = build("plain"), np.random.default_rng(seed), []
    for turn in range(25):
        act(world, seed * 100 + turn, 2)
        state = world.save_state()
        world.step(2)
        visited.append((state, readings(world)))
        state, expected = visited[random.integers(len(visited))]
        world.restore_state(state)
        world.step(2)
        assert readings(world) == expected


@pytest.mark.parametrize("is_undone", [False, True])
def test_an_ended_handle_does_not_come_back_as_a_thing_of_another_world(is_undone):
    def fill(world):
        return world.add_body(ws.Sphere(0.1), position=(5, 0, 0)), world.add_machine(machine("puma"))

    fill(source := ws.World())
    world = ws.World()
    empty, (ball, robot), first = world.save_state(), fill(world), world.save_state()
    if is_undone:
        world.restore_state(empty)
    else:
        world.remove(robot)
        world.remove(ball)
    fill(world)
    world.restore_state(source.save_state())
    for reading in (lambda: ball.position, lambda: robot.q, lambda: robot.link("base")):
        with pytest.raises(ws.RemovedError):
            reading()
    world.restore_state(first)
    assert (ball.position[0], len(robot.q)) == (5, 6)


def plain_attributes(world):
    """Those that hold only numbers and words, of the objects that keep the books."""
    engine, found = world.engine, {}
    for place, owner in enumerate([engine, engine.chains, engine.store, *(robot.assembly for robot in world.robots)]):
        for name, held in vars(owner).items():
            if name != "_last_generation" and b"worksite.kernel" not in pickle.dumps(held):
                found[place, name] = repr({k: v for k, v in held.items() if v} if isinstance(held, dict) else held)
    return found


def test_all_that_is_not_named_as_worked_out_comes_back():
    """Every word of every table is overwritten, so this holds for fields that no other test knows of."""
    world = build("plain")
    act(world, 0, 15)
    state, books = world.save_state(), plain_attributes(world)
    tables = StatePacker(world.engine.state).packer.tables | {"skeleton.bodies": world.engine.bodies}
    before = {path: np.frombuffer(bytes(table), np.int64) for path, table in tables.items()}
    act(world, 1, 15)
    world.save_state()
    for table in tables.values():
        table.write(0, b"\x7f" * len(bytes(table)))
    world.restore_state(state)
    assert plain_attributes(world) == books
    for path, table in tables.items():
        is_lost = np.frombuffer(bytes(table), np.int64) != before[path]
        may_be = (DERIVED | {"space.volumes": PLACED}).get(path, np.zeros(1, bool))
        assert not (is_lost.reshape(-1, len(may_be)) & ~may_be).any(), path


def test_only_volumes_refer_to_anything_from_a_saved_table():
    """An address means nothing in another world, and `snapshot.py` puts only those right."""
    tables = StatePacker(ws.World().engine.state).packer.tables
    assert [path for path, table in tables.items() if table._row and table._row.REFERENCES] == ["space.volumes"]


def test_a_link_that_is_not_where_its_joint_says_comes_back_there():
    world = standing_go1()
    world.save_state()
    foot = world.robots[0].link("FR_foot")
    foot.row.position = (1.0, 2.0, 3.0)
    state = world.save_state()
    world.step()
    world.restore_state(state)
    assert foot.position.tolist() == [1, 2, 3]


def test_a_state_of_go1_takes_under_ten_kilobytes():
    world, states = standing_go1(), []
    world.save_state()
    tracemalloc.start()
    for _ in range(100):
        world.robots[0].set_target(world.robots[0].q + 0.002)
        world.step(3)
        states.append(world.save_state())
    held = tracemalloc.get_traced_memory()[0] / len(states)
    tracemalloc.stop()
    assert held < 10_000
    assert max(len(pickle.dumps(state)) for state in states) < 10_000


class Leaf(Row):
    weight: float
    items: Table[int]


class Root(Row):
    first: int
    leaf: Leaf
    last: int
    items: Table[int]


@pytest.mark.parametrize("seed", range(20))
def test_tables_of_any_length_are_packed_against_an_image_of_any_other(seed):
    root, random = Root(), np.random.default_rng(seed)
    packer = Packer(root, {})

    def shuffle():
        root.first, root.last, root.leaf.weight = random.integers(2, size=3).tolist()
        for table in (root.items, root.leaf.items):
            table.fill(random.integers(-1, 2, random.choice([0, 1, 63, 64, 65, 128, 300])))
        return root.first, root.last, root.leaf.weight, bytes(root.items), bytes(root.leaf.items)

    shuffle()
    image, saved = packer.image({}), shuffle()
    pack(packer.layout, image)
    shuffle()
    unpack(packer.layout, image)
    Packer(other := Root(), {}).fill(list(contents_of(image, bytes(packer.layout.changes))))
    for each in (root, other):
        assert (each.first, each.last, each.leaf.weight, bytes(each.items), bytes(each.leaf.items)) == saved
