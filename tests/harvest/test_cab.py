"""The seat, the hints, the display's figures, and handing over to the automatic operator."""

import cmath
import math
import random

import pytest

from cab_rig import TREES, Cab
from rig import tract_of
from worksite.forest.plane import facing

STAND = (*TREES, (13, -3, 0.22, 19))


def test_the_hints_alone_get_a_newcomer_through_two_trees():
    cab, seen = Cab(), set()
    assert cab.follow_hints(lambda: seen.add(cab.status["advice"]) or cab.status["advice"] == "done", seconds=400)
    assert {"reach", "grip", "fell", "tilt_down", "feed", "cut", "drop", "tilt_up"} <= seen
    logs, shown = cab.site.logs, cab.status["production"]
    assert (shown["trees"], shown["logs"]) == (2, len(logs)) and len(logs) >= 6
    assert shown["volume"] == pytest.approx(sum(log.volume for log in logs), abs=1e-5)
    assert all(
        min(abs(log.length - 0.005 - length) for length in (3.1, 3.7, 4.0, 4.3, 4.6, 4.9)) <= 0.07 for log in logs
    )


def test_another_length_can_be_chosen():
    cab = Cab()
    assert cab.follow_hints(lambda: cab.status["advice"] == "feed")
    stem = cab.status["head"]["stem"]
    assert (stem["species"], cab.status["length"]) == ("spruce", 4.9) and 0.24 < stem["diameter"] < 0.34
    proposed = cab.status["plan"]
    assert proposed[0][:2] == [490, "Sawlog"] and proposed[-1][1] == "Pulpwood"
    cab.send(press="other_length")
    assert cab.follow_hints(lambda: cab.status["length"] == 3.1)
    overruled = cab.status["plan"]
    assert overruled[0][:2] == [310, "Pulpwood"] and sum(p[2] for p in overruled) < sum(p[2] for p in proposed)
    assert cab.follow_hints(lambda: cab.forest.logs)
    assert cab.forest.logs[0].length == pytest.approx(3.105, abs=0.06)


def finishes(cab):
    cab.send(press="operator")
    assert cab.go(400, lambda: cab.seat.driver is None)
    return cab.status["ended"] is None and not cab.forest.standing.any()


@pytest.mark.parametrize("advice", ["reach", "fell", "tilt_down", "falling", "feeding", "cut", "drop"])
def test_the_operator_takes_over_at_any_stage(advice):
    cab = Cab()
    assert cab.follow_hints(lambda: cab.status["advice"] == advice)
    assert finishes(cab)
    assert [log.tree for log in cab.forest.logs].count(0) >= 3


@pytest.mark.parametrize("seed", range(3))
def test_the_operator_takes_over_from_a_wild_driver(seed):
    cab, chance = Cab(tract_of(*STAND)), random.Random(seed)
    for _ in range(5):
        names = chance.sample(["drive", "steer", "slew", "lift", "reach", "telescope", "rotator"], 4)
        cab.send(levers={name: chance.uniform(-1, 1) for name in names}, press=chance.choice(["grip", "tilt", "mode"]))
        cab.go(2)
    assert finishes(cab)


@pytest.mark.parametrize(("slope", "angle"), [(0, 90), (-0.22, 170)], ids=["side on", "facing uphill"])
def test_the_operator_finds_its_way_back_to_the_stand(slope, angle):
    cab = Cab(tract_of(*[(x, y, 0.2, 18) for x in (0, 28) for y in (0, 4, -22)], slope=complex(slope)))
    start = facing(cab.machine.front)
    cab.send(levers={"drive": -1})
    cab.go(8)
    cab.send(levers={"drive": 0.7, "steer": 1})
    assert cab.go(60, lambda: abs(cmath.phase(facing(cab.machine.front) / start)) > math.radians(angle))
    cab.send(press="operator")
    assert cab.go(300, lambda: len(cab.forest.felled) == 2)
    assert cab.seat.skipped == ()


def test_taking_the_controls_back_keeps_the_tree_in_the_head():
    cab = Cab()
    cab.send(press="operator")
    assert cab.go(100, lambda: cab.forest.logs)
    cab.send(press="operator")
    cab.go(2)
    assert cab.machine.head.carrying and cab.controls["tilt_down"] and "operator" not in cab.status
    assert cab.follow_hints(lambda: len(cab.forest.logs) == 2)
