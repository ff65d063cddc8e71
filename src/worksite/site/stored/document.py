"""A whole site as JSON, and the file `site.wss`, which is that compressed. Nothing in one is ever run."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from worksite.errors import LONGEST_CAUSE, InputError
from worksite.forest.tract import Tract
from worksite.geometry.checks import FURTHEST
from worksite.recording.frames import Json, to_json
from worksite.recording.misfits import MISFITS, cause_of
from worksite.site.costs import KINDS, Effort, Rates, usual_rates
from worksite.site.landing import lay_landing
from worksite.site.limits import MAX_MACHINES
from worksite.site.site import BareSite
from worksite.site.stored import machines
from worksite.site.stored.checks import require
from worksite.site.stored.name import SITE_FILE
from worksite.site.stored.prices import prices_from_json, prices_to_json
from worksite.site.stored.soil import restore_ruts, ruts_to_json
from worksite.site.stored.tract import tract_from_json, tract_to_json
from worksite.site.stored.wood import restore_wood, wood_to_json
from worksite.timber.prices import PriceList
from worksite.units import MB

FORMAT, VERSION = "worksite site", 1
MAX_BYTES = 1_000_000_000  # once inflated
_QUICK = 1  # gzip's level


class Origin(NamedTuple):
    """What a site is made from."""

    tract: Tract
    seed: int
    prices: PriceList
    work: Json = None  # what has been done there, if it was stored
    title: str = ""
    skill: Mapping[str, float] = {}  # the settings of its automatic operators
    rates: Rates | None = None  # in place of the usual ones

    def to_json(self) -> Json:
        parts = {"tract": tract_to_json(self.tract), "seed": self.seed, "prices": prices_to_json(self.prices)}
        parts["skill"] = dict(self.skill)
        parts["costs"] = (self.rates or usual_rates()).model_dump()
        return {"format": FORMAT, "version": VERSION, "title": self.title, **parts, "work": self.work}

    @classmethod
    def from_json(cls, given: Json) -> "Origin":
        if type(seed := given["seed"]) is not int or seed < 0:
            raise ValueError("its seed is no whole number")
        tract, prices = tract_from_json(given["tract"]), prices_from_json(given["prices"])
        rates = Rates.model_validate(given["costs"]) if "costs" in given else None
        return cls(tract, seed, prices, given["work"], str(given["title"]), dict(given.get("skill", {})), rates)


def work_of(site: BareSite[Any]) -> Json:
    roads = site.seats[0].roads if site.seats else site.stored_roads
    return {
        "time": site.time,
        "efforts": {kind: list(effort) for kind, effort in site.efforts().items()},
        "wood": wood_to_json(site.forest),
        "ruts": ruts_to_json(site.forest.soil),
        "roads": roads and machines.roads_to_json(roads, site.tract.layout.network),
        "landing": site.laid_landing and machines.landing_to_json(site.laid_landing),
        "machines": [machines.machine_to_json(seat) for seat in site.seats],
    }


def restore_work(site: BareSite[Any], work: Json) -> None:
    """The site must be new."""
    site.earlier = float(require("its time", work["time"], 0.0, FURTHEST))
    require("the number of machines", len(work["machines"]), 0, MAX_MACHINES)
    for kind in (kind for kind in KINDS if kind in work.get("efforts", {})):
        site.earlier_efforts[kind] = effort = Effort(*work["efforts"][kind])
        require("its work so far", [effort.seconds, effort.fuel or 0.0, effort.volume], 0.0, FURTHEST)
    restore_wood(site.forest, work["wood"])
    if "ruts" in work:
        restore_ruts(site.forest.soil, work["ruts"])
    site.laid_landing = machines.landing_from_json(work["landing"]) if work.get("landing") else None
    if work["roads"] or work["machines"]:
        site.stored_roads = roads = machines.roads_from_json(
            work["roads"], len(site.forest.trees), site.tract.layout.network
        )
        for machine in work["machines"]:
            machines.restore_machine(site, roads, machine)
        if any(seat.machine.spec.is_forwarder for seat in site.seats):
            site.laid_landing = lay_landing(site.forest, site.tract.layout, roads, site.laid_landing)


def packed(document: Json) -> bytes:
    return gzip.compress(to_json(document), _QUICK, mtime=0)


def site_path(run: str | os.PathLike[str]) -> Path:
    """From a run's folder, or the file itself."""
    return Path(run, SITE_FILE) if Path(run).is_dir() else Path(run)


def read_site(run: str | os.PathLike[str]) -> Origin:
    path = site_path(run)
    try:
        with gzip.open(path) as file:
            text = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Give the folder of a run that left a {SITE_FILE}.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is damaged, or is not a site. Give a run's folder, or its {SITE_FILE}.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_BYTES // MB:,} MB.")
    with reading(path):
        if (document := json.loads(text))["format"] != FORMAT:
            raise ValueError("it is of another format")
        if document["version"] != VERSION:
            raise InputError(
                f"{path} is a site of version {document['version']!r:.{LONGEST_CAUSE}}, "
                f"and this release reads version {VERSION}. Upgrade Worksite."
            )
        return Origin.from_json(document)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever does not fit becomes one message."""
    try:
        yield
    except InputError as error:
        raise error if str(error).startswith(str(path)) else InputError(f"{path}: {error}") from None
    except MISFITS as error:
        raise InputError(f"{path} is damaged: {cause_of(error)}") from None
