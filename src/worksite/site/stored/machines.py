"""The machines, each with its file, its pose and what it holds; and the roads and the landing that they share."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

from worksite.forest.centre_line import Branch
from worksite.machines.source import VehicleSource
from worksite.machines.vehicle import Vehicle
from worksite.recording.frames import Json
from worksite.site.landing import Landing, Lot
from worksite.site.roads import Road, RoadPlan
from worksite.site.seat import LATCHED, BareSeat
from worksite.site.site import BareSite
from worksite.site.stored.checks import FASTEST, NEAR, motion_of, require, set_motion
from worksite.site.stored.tract import direction, pair, point
from worksite.timber.prices import MAX_PRODUCTS

_PLAY = 0.5  # rad or m by which a joint may have been forced past its limit


def source_to_json(source: VehicleSource) -> Json:
    return {name: base64.b64encode(contents).decode() for name, contents in source.files.items()}


def source_from_json(given: Json) -> VehicleSource:
    return VehicleSource({name: base64.b64decode(contents, validate=True) for name, contents in given.items()})


def roads_to_json(plan: RoadPlan, network: Sequence[Branch]) -> Json:
    roads = [
        {"origin": pair(road.origin), "direction": pair(road.direction), "trees": road.trees}
        | ({"branch": network.index(road.branch)} if road.branch else {})
        for road in plan.roads
    ]
    return {"roads": roads, "steep": bool(plan.steep), "fixed": plan.fixed, "unreached": plan.unreached} | {
        "start": pair(plan.start),
        "heading": pair(plan.heading),
    }


def roads_from_json(given: Json, trees: int, network: Sequence[Branch]) -> RoadPlan:
    def indices(listed: Json) -> tuple[int, ...]:
        return tuple(require("a road's tree", np.array(listed, np.int64), 0, trees - 1).reshape(-1).tolist())

    roads = tuple(
        Road(
            point("a road", road["origin"], np.inf),
            direction("a road's direction", road["direction"]),
            indices(road["trees"]),
            network[road["branch"]] if network else None,
        )
        for road in given["roads"]
    )
    start, heading = point("the start", given["start"]), direction("the start's direction", given["heading"])
    return RoadPlan(
        roads, bool(given["steep"]), start, heading, bool(given["fixed"]), indices(given.get("unreached", ()))
    )


def landing_to_json(landing: Landing) -> Json:
    return {"place": pair(landing.place), "direction": pair(landing.direction), "lots": list(map(list, landing.lots))}


def landing_from_json(given: Json) -> Landing:
    require("the number of lots", len(given["lots"]), 0, MAX_PRODUCTS + 1)
    spans = [(str(label), point("a lot", [start, end]), side) for label, start, end, side in given["lots"]]
    lots = tuple(Lot(label, span.real, span.imag, 1 if side > 0 else -1) for label, span, side in spans)
    return Landing(point("the landing", given["place"]), direction("the landing's direction", given["direction"]), lots)


def machine_to_json(seat: BareSeat) -> Json:
    machine = seat.machine
    first = machine.assembly.engine.bodies.array[machine.assembly.bodies()[:1]]
    return {
        "files": source_to_json(seat.source),
        "motion": motion_of(first)[0].tolist(),
        "joints": {name: [row.q, row.qd, row.stretch] for name, row in _joints(machine).items()},
        "controls": {name: seat.controls[name] for name in LATCHED if name in seat.controls},
        "tipped": machine.has_tipped,
        "bogged": machine.has_bogged,
        "tool": machine.tool.stored(),
        "hydraulics": machine.hydraulics.stored(),
    }


def restore_machine(site: BareSite[Any], roads: RoadPlan, given: Json) -> None:
    """Its levers are centred."""
    seat: BareSeat = site.set_down(source_from_json(given["files"]), roads, roads.start, 0.0)
    machine = seat.machine
    set_motion(machine.rear, np.array(given["motion"], np.float64))
    for name, row in _joints(machine).items():
        q, qd, stretch = require(f"joint {name}", given["joints"][name], -NEAR * FASTEST, NEAR * FASTEST).tolist()
        require(f"joint {name}", [q, np.clip(q, row.lower, row.upper) + stretch], row.lower - _PLAY, row.upper + _PLAY)
        require(f"the speed of joint {name}", [qd, stretch], -FASTEST, FASTEST)
        row.set(q=q, qd=qd, stretch=stretch, target=q)
    machine.assembly.place()
    seat.apply(
        {name: bool(given["controls"][name]) for name in LATCHED if name in seat.controls and name in given["controls"]}
    )
    seat.row.has_begun, machine.carrier.row.has_tipped = False, bool(given["tipped"])
    machine.carrier.row.tyres.has_bogged = bool(given.get("bogged"))
    machine.tool.resume(given["tool"])
    machine.hydraulics.resume(given.get("hydraulics", {}))
    site.let_emerge(machine, depth=_PLAY / 10)


def without_wrecks(work: Json) -> tuple[Json, list[tuple[VehicleSource, str]]]:
    """A stored site's work without the machines that have had an accident; and what those are made from, and which."""
    accidents = [("tipped" if k["tipped"] else "bogged" if k.get("bogged") else None, k) for k in work["machines"]]
    wrecks = [(source_from_json(machine["files"]), accident) for accident, machine in accidents if accident]
    return work | {"machines": [machine for accident, machine in accidents if not accident]}, wrecks


def is_forwarder(machine: Json) -> bool:
    return source_from_json(machine["files"]).spec.is_forwarder


def holds_wood(machine: Json) -> bool:
    """In a harvester's head."""
    return machine["tool"].get("stem") is not None or bool(machine["tool"].get("gathered"))


def _joints(machine: Vehicle) -> dict[str, Any]:
    return {link.joint.name: machine.assembly.link(link.name) for link in machine.spec.machine.moving_links}
