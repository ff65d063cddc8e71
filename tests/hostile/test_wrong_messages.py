"""A wrong message closes its own link at worst. The run goes on, and the next page is served."""

import json
import random
from contextlib import contextmanager, suppress

import pytest
from pydantic import ValidationError
from websockets.exceptions import ConnectionClosed

import simulations
from cab_rig import Client, until
from fuzzing import ROUNDS, changed, damaged
from worksite.classroom.boards import instructor_board, trainee_board
from worksite.classroom.instructor_commands import obey_instructor
from worksite.classroom.room import Room
from worksite.classroom.trainee_commands import obey_trainee
from worksite.errors import InputError
from worksite.viewer.live import Live
from worksite.viewer.server import Address, Server

KINDS = ("harvest", "forward", "scene", "walk", "cell", "editor", "touch")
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
        assert False in {deliver(url, live, loop, wrong_message(inputs, rng)) for _ in range(20 * ROUNDS)}
        with Client(url) as client:
            assert client.read_until(lambda: client.head)["time"] > 0
    assert run.failure is None


_TREE = {"at": [8.5, 5], "dbh_cm": 25, "species": "pine", "cut": True}
_DRAFT = {"title": "Own", "goal": "Fell it.", "trees": [_TREE], "marks": {"time_s": {"at_most": 90}}, "downhill": 0.1}
_ORDERS = [
    {"type": "pause", "trainee": "Åsa", "paused": True},
    {"type": "tell", "trainee": None, "text": "Stop"},
    {"type": "assign", "trainee": "Bo", "exercise": "one-log", "now": True},
    *({"type": kind, "trainee": "Bo"} for kind in ("worker", "end")),
    {"type": "settle", "number": 1234, "allowed": True},
    {"type": "share", "harvesters": ["Åsa"], "forwarders": [None], "trees": 9, "harvester_marks": _DRAFT["marks"]},
    {"type": "make", "draft": _DRAFT, "replaces": None},
    {"type": "withdraw", "exercise": "thinning"},
]
_WISHES = [{"type": "start", "exercise": "one-log"}, {"type": "dismiss", "what": "waiting"}]


def test_a_class_outlives_wrong_commands(tmp_path):
    room, rng, obeyed, complaints = Room(tmp_path, 2, print), random.Random(0), set(), []
    room.course.refresh()
    for name in ("Åsa", "Bo"):
        room.register.join(name, ())
        room.present[name] = 1
    for _ in range(300 * ROUNDS):
        sound = rng.choice(_ORDERS + _WISHES)
        text = json.dumps(sound if rng.random() < 0.2 else changed(sound, rng))
        with suppress(InputError, ValidationError):
            obey_trainee(room, "Åsa", text) if sound in _WISHES else obey_instructor(room, text)
            obeyed.add(sound["type"])
        json.dumps([instructor_board(room), trainee_board(room, room.register.named("Åsa"))], allow_nan=False)
    (later := Room(tmp_path, 2, complaints.append)).course.refresh()
    assert {"pause", "share", "make", "start"} <= obeyed and not complaints
    assert later.course.listings.keys() == room.course.listings.keys() and len(later.register.trainees) == 2


def test_a_drag_by_a_point_out_of_the_world_does_nothing(tmp_path):
    run = simulations.scene(tmp_path).run
    run.simulation.take(run.simulation.check({"drag": {"thing": 1, "anchor": [1e12, 0, 0], "target": [2, 1, 1]}}))
    run.tick()
    assert run.simulation.world.body("crate").velocity[:2] == pytest.approx([0, 0], abs=1e-6)
