"""The logs deep in a stack sleep on under what lands on it. The same stack, with nothing asleep, gives the answers."""

import numpy as np
import pytest

import worksite as ws
from rig import site_on, tract_of
from worksite.collision.tables import AWAKE
from worksite.forest.set_out import Batch, _lay, cut_batches, lay_between_stakes, lay_pile
from worksite.forest.tables import EARLIER
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Vec3

WIDTH = 2.4  # m between two walls


@pytest.fixture
def stack():
    site = site_on(tract_of(*((-40 + 3 * (k % 10), 20 + 3 * (k // 10), 0.22 + 0.002 * k, 22) for k in range(50))))
    logs, bundle = cut_batches(site.forest, range(50), [Batch(150, length=4.0), Batch(6, length=4.0)])
    for side in (-1, 1):
        site.world.add_body(ws.Box((6, 0.2, 8)), position=(0, side * (WIDTH / 2 + 0.1), 4), static=True)
    height = lay_between_stakes(site.forest, logs, Vec3(-2.0, 0.0, 0.0), X_AXIS, Z_AXIS, WIDTH)
    lay_pile(site.forest, bundle, -15j, 1 + 0j)
    site.step(800)
    assert height > 2.5 and not awake(site)
    return site, logs, bundle, height


def awake(site):
    return int((site.engine.space.colliders.array["state"] == AWAKE).sum())


def centres(logs):
    return np.array([log.body.centre for log in logs])


def wake_all(site, logs):
    site.engine.state.may_sleep = False
    for log in logs:
        site.engine.wake(log.row.body)


def test_a_bundle_wakes_few_of_them_and_lies_as_high_as_on_a_stack_that_is_awake(stack):
    site, logs, bundle, height = stack
    saved, found = site.world.save_state(), {}
    for case in ("as it is", "none buried", "awake"):
        site.world.restore_state(saved)
        site.engine.state.activities.array["is_bulk"] &= case == "as it is"
        site.engine.state.activities.array["is_buried"] &= case == "as it is"
        if case == "awake":
            wake_all(site, logs)
        lay_between_stakes(site.forest, bundle, Vec3(-2.0, 0.0, height + 0.2), X_AXIS, Z_AXIS, WIDTH)
        woken = sum(site.step(5) or awake(site) for _ in range(60))
        found[case] = woken, centres(logs), centres(bundle)[:, 2].mean()
    assert found["as it is"][0] < 0.7 * found["none buried"][0]
    assert np.median(np.linalg.norm(found["as it is"][1] - found["awake"][1], axis=1)) < 0.002
    assert found["as it is"][2] == pytest.approx(found["awake"][2], abs=0.02)


def test_nothing_is_left_hanging_when_logs_are_drawn_out_of_its_foot(stack):
    site, logs, _, _ = stack
    before, foot, rest = centres(logs), logs[:5], logs[5:]
    for log in foot:
        site.engine.wake(log.row.body)
    for _ in range(250):
        for log in foot:
            site.engine.pushes.append((log.row.body, X_AXIS * log.mass * (5.0 - log.body.velocity.x) * 100, ZERO))
        site.step()
    site.step(1200)
    after = centres(logs)
    assert not awake(site) and (before - after)[5:, 2].mean() > 0.03
    wake_all(site, logs)
    site.step(100)
    assert np.abs(centres(rest) - after[5:]).max() < 0.02  # a tenth of the gap that a log leaves


@pytest.mark.parametrize(
    ("front", "weights"),
    [(-0.45, [(0.58, -0.75)]), (0.0, [(0.4, -0.95), (0.5, -0.03)]), (0.0, [(0.35, -0.95), (0.58, -0.03)])],
    ids=["alone", "beside a heavier one", "beside a far heavier one"],
)
def test_a_buried_pole_tips_off_a_bank_once_the_log_that_held_it_down_is_lifted(front, weights):
    thick = ((-15 + 5 * k, 20, dbh, 30) for k, (dbh, _) in enumerate(weights))
    site = site_on(tract_of(*((-40 + 3 * k, 20, 0.14, 15) for k in range(6)), *thick))
    site.world.add_body(ws.Box((6, 6, 1.5)), position=(-3, 0, 0.75), static=True)

    def laid(tree, length, butt, along):
        site.forest.cutting.fell(tree := site.forest.trees[tree], 0.2, EARLIER)
        log = site.forest.cutting.cross_cut(tree, 0.2 + length, EARLIER)
        site.forest.remove(tree)
        _lay(site.forest, [log], [0j], Vec3(*butt), along, Z_AXIS)
        return log

    poles = [laid(k, 4, (-1.15, 0.8 * k - 0.4, 1.6), X_AXIS) for k in range(2)]
    for k, x in enumerate((-1.05, front)):
        laid(2 + k, 1.6, (x, -0.8, 1.76), Y_AXIS)
        laid(4 + k, 1.6 + front, (-1.3, 0.6 * k - 0.3, 1.92), X_AXIS)
    weight, *_ = (laid(6 + k, 4, (x, -1.85, 2.02 + 0.56 * dbh), Y_AXIS) for k, (dbh, x) in enumerate(weights))
    site.step(800)
    assert not awake(site) and all(pole.point_at(pole.row.top).z > 1.5 for pole in poles)
    for _ in range(1000):
        lift = weight.mass * (9.81 + 20 * (0.3 - weight.body.velocity.z))
        site.engine.pushes.append((weight.row.body, Z_AXIS * lift, ZERO))
        site.step()
    assert all(pole.point_at(pole.row.top).z < 0.2 for pole in poles)
