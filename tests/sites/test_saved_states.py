import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import worksite as ws
from audit import random_controls
from histories import views_of_tables
from rig import Rig
from worksite.app.replay import verify
from worksite.recording.reader import Recording

MAKE = "ws.Site(generated_trees=40, seed=1, worker=%s)"


def work_until(site, condition):
    for _ in range(20_000):
        if condition():
            return
        site.step()
    pytest.fail("it never happened")


def summary(site):
    logs = [(log.length, log.volume, log.product, *log.position) for log in site.logs]
    return site.time, site.state_hash, logs, [seat.scores for seat in site.seats], site.forest.slash.table().tolist()


def drive_at_random(site, seed=0):
    random = np.random.default_rng(seed)
    for _ in range(12):
        for seat in site.seats:
            seat.set_controls(**random_controls(random))
        site.step(int(random.integers(1, 100)))
    return summary(site)


MOMENTS = {
    "felling cut": lambda head: 0.4 < head.row.through < 1 and not head.carrying,
    "falling": lambda head: head.carrying and head.stem.axis.z < 0.8,
    "feeding": lambda head: head.row.feed_speed > 1 and head.stem.row.branches_cut > 20,
    "cross-cut": lambda head: 0.4 < head.row.through < 1 and head.carrying,
}


@pytest.mark.parametrize("moment", MOMENTS)
def test_the_same_controls_give_the_same_bits(moment):
    site = ws.Site(generated_trees=40, seed=1)
    seats = [site.add(), site.add()]
    for seat in seats:
        seat.automatic()
    work_until(site, lambda: MOMENTS[moment](seats[0].machine.head))
    state, before = site.save_state(), summary(site)
    first = drive_at_random(site)
    site.restore_state(state)
    assert summary(site) == before != first
    drive_at_random(site, seed=5)
    site.restore_state(pickle.loads(pickle.dumps(state)))
    assert drive_at_random(site) == first


@pytest.mark.parametrize("moment", MOMENTS)
def test_an_operator_carries_on_the_same_way_each_time(moment):
    site = ws.Site(generated_trees=40, seed=1)
    (seat := site.add()).automatic()
    work_until(site, lambda: MOMENTS[moment](seat.machine.head))
    state, ends = site.save_state(), []
    for _ in range(2):
        site.restore_state(state)
        site.step(7000)
        ends.append(summary(site))
    assert ends[0] == ends[1] and seat.scores["trees"] >= 2 and seat.scores["value_percent"] > 99


def test_saving_and_looking_change_nothing_and_nor_does_the_size_of_a_call():
    def run(meddles):
        site = ws.Site(generated_trees=40, seed=1)
        site.add().automatic()
        for _ in range(500 if meddles else 1):
            site.step(7 if meddles else 3500)
            if meddles:
                site.save_state(), summary(site), site.world.contacts(), site.world.raycast((0, 0, 2), (1, 0.1, 0))
        return summary(site)

    assert run(meddles=True) == run(meddles=False)


@pytest.mark.parametrize("worker", [False, True])
def test_a_state_is_restored_in_another_process(tmp_path, worker):
    site = eval(MAKE % worker)
    seat = site.add()
    site.add().automatic()
    seat.automatic()
    site.step(2200)
    (tmp_path / "state").write_bytes(pickle.dumps(state := site.save_state()))
    site.restore_state(state)
    site.step(3000)
    program = f"""import pickle, worksite as ws
site = {MAKE % worker}
site.restore_state(pickle.load(open("state", "rb")))
site.step(3000)
print(site.state_hash, len(site.logs), site.seats[0].scores["time_s"])"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == [site.state_hash, str(len(site.logs)), str(seat.scores["time_s"])], done.stderr


def test_a_state_of_another_site_is_refused_and_nothing_changes():
    site, other = ws.Site(generated_trees=5), ws.Site(generated_trees=5, seed=1)
    site.add()
    before = summary(site)
    with pytest.raises(ws.InputError, match="another stand"):
        site.restore_state(other.save_state())
    assert summary(site) == before


def test_what_came_after_a_state_is_gone_when_it_is_restored():
    rig = Rig()
    state = rig.site.save_state()
    ball, late = rig.site.world.add_body(ws.Sphere(0.2), position=(9, 0, 3)), rig.site.add(position=(0, 20))
    rig.site.restore_state(state)
    assert rig.site.seats == [rig.seat]
    for stale in (lambda: ball.position, lambda: late.position, lambda: late.set_controls(drive=1)):
        with pytest.raises(ws.RemovedError):
            stale()
    for stale in (late.observe, lambda: late.ended, lambda: late.activity):
        with pytest.raises(ws.RemovedError, match="harvester 2"):
            stale()


def test_a_pickled_state_takes_away_later_machines_and_ends_their_handles():
    site = ws.Site(generated_trees=20)
    site.add().automatic()
    site.step(2500)
    pickled, expected = pickle.dumps(site.save_state()), drive_at_random(site)
    other = ws.Site(generated_trees=20)
    first, late = other.add(), other.add()
    tree, with_both = other.world.body("tree 1"), other.save_state()
    other.restore_state(pickle.loads(pickled))
    assert other.seats == [first] and drive_at_random(other) == expected
    for stale in (lambda: late.position, lambda: tree.position):
        with pytest.raises(ws.RemovedError):
            stale()
    other.restore_state(with_both)
    assert other.seats == [first, late] and late.scores["time_s"] == 0


@pytest.mark.parametrize("machines", [0, 2])
def test_a_state_with_a_body_that_the_site_lacks_changes_nothing(machines):
    site, other = ws.Site(generated_trees=5), ws.Site(generated_trees=5)
    other.add()
    other.world.add_body(ws.Sphere(0.2), position=(0, 0, 50))
    seats, before = [site.add() for _ in range(machines)], summary(site)
    with pytest.raises(ws.InputError, match="bodies or machines"):
        site.restore_state(other.save_state())
    assert site.seats == seats and summary(site) == before


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_a_site_is_recorded_whole_whichever_state_it_came_from(tmp_path, is_elsewhere):
    site = ws.Site(generated_trees=5)
    seat, start = site.add(position=(-20, 3), heading=1e300), site.save_state()
    site.add()
    site.restore_state(start)
    seat.set_controls(drive=0.5)
    site.world.step(103)
    seat.set_controls(steer=1)
    site.world.step(50)
    if is_elsewhere:
        state, site = pickle.dumps(site.save_state()), ws.Site(generated_trees=5)
        site.restore_state(pickle.loads(state))
    assert verify(Recording(site.write(tmp_path))).state_hash == site.state_hash


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_copy_of_a_site_goes_on_as_a_restored_one_does(moment):
    site = ws.Site(generated_trees=40, seed=1, worker=moment == "felling cut")
    (seat := site.add()).automatic()
    work_until(site, lambda: MOMENTS[moment](seat.machine.head))
    copies = [copy.copy(site), pickle.loads(pickle.dumps(seat)).site, copy.deepcopy((site.world, site))[1]]
    assert [views_of_tables(each) for each in copies] == [views_of_tables(site)] * len(copies)
    site.restore_state(site.save_state())
    ends = []
    for each in (*copies, site):
        each.step(1500)
        ends.append((summary(each), each.seats[0].observe(), drive_at_random(each)))
    np.testing.assert_equal(ends[:-1], ends[-1:] * len(copies))


def test_a_pickled_site_goes_on_in_a_fresh_process(tmp_path):
    site = ws.Site(generated_trees=40, seed=1)
    site.add().automatic()
    site.step(1502)
    (tmp_path / "site").write_bytes(pickle.dumps(site))
    script = "import pickle; site = pickle.load(open('site', 'rb')); site.step(3500); site.write('run')"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    site.restore_state(site.save_state())
    site.step(3500)
    assert site.logs
    assert [log.volume for log in ws.Site.load(tmp_path / "run").logs] == [log.volume for log in site.logs]


@pytest.mark.parametrize("name", ["CraneReach-v0", "Harvest-v0"])
@pytest.mark.parametrize("way", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_an_environment_can_be_copied(name, way):
    environment = gymnasium.make(f"worksite.batch:worksite/{name}").unwrapped
    environment.reset(seed=0)
    environment.action_space.seed(0)
    actions = [environment.action_space.sample() for _ in range(20)]
    environment.step(actions[0])
    ends = [
        ([each.step(action) for action in actions], each.reset(), each.step(actions[1]))
        for each in (way(environment), environment)
    ]
    np.testing.assert_equal(*ends)
