"""One run of a sweep, on whichever computer gets it."""

import os
import runpy
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from worksite.app.harvest import HarvestJob
from worksite.app.harvest_inputs import Work
from worksite.batch.outcome import Row, failed
from worksite.batch.parcels import Parcel
from worksite.batch.plan import AUTOMATIC, Order, skill_from
from worksite.cab.own_operator import maker_of
from worksite.collision.broad_phase import find_contacts
from worksite.dynamics.step import solve_problem
from worksite.errors import InputError, WorksiteError
from worksite.files.imports import user_class
from worksite.forest.tract import load_tract
from worksite.machines.harvester_head.step import sense_head
from worksite.outputs.results import HarvestResult
from worksite.site.endings import FAILURES
from worksite.timber.price_files import load_prices

_FAILURES = FAILURES | {"diverged": "The run diverged"}
_WARM_UP, _WARM_UP_STAND = 40.0, 3  # s in which a tree is felled, and the trees to choose from
_TIME_DECIMALS = 3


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
            result = _harvest(order, paths)
        except (Exception, SystemExit) as error:  # A user's operator may call sys.exit, which would end the worker.
            reason = str(error) if isinstance(error, WorksiteError) else f"{type(error).__name__}: {error}"
            for path in paths.values():
                reason = reason.replace(f"{path.parent}{os.sep}", "") if path else reason
            return failed(reason)
    reason = f"{_FAILURES[result.ended]} after {result.simulated_s:.1f} s." if result.ended in _FAILURES else ""
    timed_out = result.ended == "finished" and result.simulated_s >= order.seconds
    outcome = {"status": "failed" if reason else "ok", "reason": reason, "ended": "time" if timed_out else result.ended}
    wall_s = round(result.wall_s, _TIME_DECIMALS)
    return outcome | dict(result.scores) | {"state_hash": result.state_hash, "wall_s": wall_s}


def _harvest(order: Order, paths: Mapping[str, Path | None]) -> HarvestResult:
    options = order.stand.model_dump(
        include={"plot", "columns", "dbh_unit", "generated_trees", "layer", "crs", "species"}
    )
    tract = load_tract(paths.get("stand"), paths.get("terrain"), seed=order.seed, roads=paths.get("roads"), **options)
    prices = load_prices(path, order.stand.species) if (path := paths.get("prices")) else None
    is_own = order.operator.lower() != AUTOMATIC
    own = maker_of(_class_of(order.operator, paths.get("operator")), order.settings) if is_own else None
    work = Work.on(tract, order.seed, paths.get("machine"), prices, order.trees)
    skill = None if is_own else skill_from(order.settings, paths.get("skill"))
    return HarvestJob(work, operator=own, skill=skill, seconds=order.seconds).run()


def _class_of(words: str, source: Path | None) -> type:
    """A module that travelled is run afresh, so that an edit is never mistaken for the last version."""
    if source is None:
        return user_class("operators", words)
    if not isinstance(found := runpy.run_path(str(source)).get(name := words.rpartition(":")[2]), type):
        raise InputError(f"{source.name} has no class {name}")
    return found
