"""One run of a sweep, on whichever computer gets it."""

import os
import runpy
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from worksite.app.first_harvest import left_by
from worksite.app.harvest import HarvestJob
from worksite.app.harvest_inputs import FORWARDER, Work
from worksite.app.planning import Prescription
from worksite.batch.outcome import FORWARDING, Row, failed
from worksite.batch.parcels import Parcel
from worksite.batch.plan import AUTOMATIC, Order, skill_from
from worksite.batch.tracts import tract_for
from worksite.cab.own_operator import maker_of
from worksite.collision.broad_phase import find_contacts
from worksite.dynamics.step import solve_problem
from worksite.errors import InputError, WorksiteError
from worksite.files.imports import user_class
from worksite.forest.tract import load_tract
from worksite.machines.harvester_head.step import sense_head
from worksite.outputs.results import HarvestResult
from worksite.scoring.summary import ratio, tidy
from worksite.site.costs import read_rates
from worksite.site.endings import FAILURES
from worksite.timber.price_files import load_prices

_FAILURES = FAILURES | {"diverged": "The run diverged"}
_WARM_UP, _WARM_UP_STAND = 40.0, 3  # s in which a tree is felled, and the trees to choose from
_TIME_DECIMALS = 3
_OF_THE_WHOLE_JOB = ("cost_per_m3", "rut_mean_m", "rut_max_m", "rut_over_10cm_percent")


def lacks_kernels() -> bool:
    """Judged by those that take longest to compile."""
    return find_contacts.needs_compiling or solve_problem.needs_compiling or sense_head.needs_compiling


def warm_up() -> None:
    """Compile whatever a run needs."""
    HarvestJob(Work.on(load_tract(generated_trees=_WARM_UP_STAND), trees=1), seconds=_WARM_UP).run()


def carry_out(order: Order, parcels: Mapping[str, Parcel]) -> Row:
    """`parcels` go by their role. Whatever goes wrong is the row's reason."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        paths = {role: parcel.unpack(Path(folder, role)) for role, parcel in parcels.items()}
        try:
            results = _work(order, paths)
        except (Exception, SystemExit) as error:  # A user's operator may call sys.exit, which would end the worker.
            reason = str(error) if isinstance(error, WorksiteError) else f"{type(error).__name__}: {error}"
            for path in paths.values():
                reason = reason.replace(f"{path.parent}{os.sep}", "") if path else reason
            return failed(reason)
    return _row(order, *results)


def _row(order: Order, harvest: HarvestResult, haul: HarvestResult | None) -> Row:
    last, whose = haul or harvest, "Forwarding: " * bool(haul)
    reason = f"{whose}{_FAILURES[last.ended]} after {last.simulated_s:.1f} s." if last.ended in _FAILURES else ""
    timed_out = last.ended == "finished" and max(harvest.simulated_s, last.simulated_s) >= order.seconds
    row: Row = {"status": "failed" if reason else "ok", "reason": reason, "ended": "time" if timed_out else last.ended}
    row |= harvest.scores | {"stem_m3": tidy(ratio(harvest.scores["volume_m3"] or 0, harvest.scores["trees"] or 0))}
    if haul and haul.haul:
        row |= {key: haul.scores[key] for key in _OF_THE_WHOLE_JOB}
        row |= {FORWARDING + key: value for key, value in haul.haul.scores.items()}
    wall_s = round(harvest.wall_s + (haul.wall_s if haul else 0.0), _TIME_DECIMALS)
    return row | {"state_hash": last.state_hash, "wall_s": wall_s}


def _work(order: Order, paths: Mapping[str, Path | None]) -> tuple[HarvestResult, HarvestResult | None]:
    """The harvest, and then any forwarding of what it left."""
    prices = load_prices(path, order.stand.species) if (path := paths.get("prices")) else None
    is_own = order.operator.lower() != AUTOMATIC
    own = maker_of(_class_of(order.operator, paths.get("operator")), order.settings) if is_own else None
    asked = Prescription(order.job.get("road_spacing"), order.job.get("thinning"))
    work = Work.on(tract_for(order, paths), order.seed, paths.get("machine"), prices, order.trees, asked)
    work = work.with_skill(None if is_own else skill_from(order.settings, paths.get("skill")))
    if costs := paths.get("costs"):
        work = work._replace(origin=work.origin._replace(rates=read_rates(costs)))
    hauling = work._replace(task=FORWARDER, machine=paths.get("forwarder"), loads=order.loads)
    hauling.check_machine()
    harvest = (job := HarvestJob(work, operator=own, seconds=order.seconds)).run()
    if "forwarder" not in order.job or harvest.ended in FAILURES:
        return harvest, None
    return harvest, HarvestJob(left_by(job, harvest, hauling), seconds=order.seconds).run()


def _class_of(words: str, source: Path | None) -> type:
    """A module that travelled is run afresh, so that an edit is never mistaken for the last version."""
    if source is None:
        return user_class("operators", words)
    if not isinstance(found := runpy.run_path(str(source)).get(name := words.rpartition(":")[2]), type):
        raise InputError(f"{source.name} has no class {name}")
    return found
