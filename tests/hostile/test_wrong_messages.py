"""A wrong message closes its own link at worst. The run goes on, and the next page is served."""

import json
import random
from contextlib import contextmanager, suppress

import pytest
from websockets.exceptions import ConnectionClosed

import simulations
from cab_rig import Client, until
from fuzzing import changed, damaged
from worksite.viewer.live import Live
from worksite.viewer.server import Address, Server

KINDS = ("harvest", "scene", "walk", "cell", "editor", "touch")
_OTHERS = [
    {"type": "overlays", "names": ["contacts", "volumes 1", "volumes " + "9" * 30, "volumes ٣"]},
    {"type": "command", "name": "pause"},
    {"type": "command", "name": "play"},
]


@contextmanager
def serving(run):
    """The test turns the loop itself, so that whatever a message breaks there is raised here."""
    with Server(Address(browser=False)) as server:
        live = Live(server, ("pause",))
        yield server.url, live, live.show(run)


def wrong_message(inputs, rng):
    if (chance := rng.random()) < 0.7:
        return json.dumps(
            {"type": "input", "data": changed(rng.choice(inputs), rng) if chance < 0.6 else rng.choice(inputs)}
        )
    sound = rng.choice([*_OTHERS, {"type": "input", "data": rng.choice(inputs)}])
    if chance < 0.9:
        return json.dumps(changed(sound, rng) if chance < 0.8 else sound)
    data = damaged(json.dumps(sound).encode(), rng)
    return rng.choice([data, data.decode(errors="replace"), "[" * 10_000])


def deliver(url, live, loop, message):
    """Returns whether the link stayed open."""
    until(lambda: not live.clients)
    with Client(url) as client:
        until(lambda: live.drivers.get(0))
        driver = live.drivers.get(0)
        with suppress(ConnectionClosed):
            client.socket.send(message)
            client.send(type="overlays", names=[*driver.overlays[:8], "done"])
        until(lambda: "done" in driver.overlays or driver not in live.clients)
        loop.attend()
        for _ in range(3):
            loop.run.tick(loop.paused)
        loop.show()
        return driver in live.clients


@pytest.mark.parametrize("kind", KINDS)
def test_the_run_outlives_wrong_messages(kind, tmp_path):
    (run, _, inputs), rng = getattr(simulations, kind)(tmp_path), random.Random(kind)
    with serving(run) as (url, live, loop):
        assert all(deliver(url, live, loop, json.dumps({"type": "input", "data": data})) for data in inputs)
        for name in _OTHERS[0]["names"]:
            run.simulation.overlay(name)
        assert False in {deliver(url, live, loop, wrong_message(inputs, rng)) for _ in range(20)}
        with Client(url) as client:
            assert client.read_until(lambda: client.head)["time"] > 0
    assert run.failure is None


def test_a_drag_by_a_point_out_of_the_world_does_nothing(tmp_path):
    run = simulations.scene(tmp_path).run
    run.simulation.take(run.simulation.check({"drag": {"thing": 1, "anchor": [1e12, 0, 0], "target": [2, 1, 1]}}))
    run.tick()
    assert run.simulation.world.body("crate").velocity[:2] == pytest.approx([0, 0], abs=1e-6)
