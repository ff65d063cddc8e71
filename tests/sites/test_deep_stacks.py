"""The logs deep in a stack sleep on under what lands on it. The same stack, with nothing asleep, gives the answers."""

import numpy as np
import pytest

import worksite as ws
from rig import site_on, tract_of
from worksite.collision.tables import AWAKE
from worksite.forest.set_out import Batch, cut_batches, lay_between_stakes, lay_pile
from worksite.geometry.vectors import X_AXIS, Z_AXIS, ZERO, Vec3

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
