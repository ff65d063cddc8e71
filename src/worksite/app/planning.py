"""Which jobs get a planned network of roads, for which machines, and the files of `worksite plan`."""

from collections.abc import Callable, Container
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.forest.stands.filling import read_figures
from worksite.forest.tract import Tract
from worksite.machines.source import VehicleSource
from worksite.machines.spec import VehicleSpec
from worksite.site.planning.thinning import read_share
from worksite.site.roads import is_gentle

if TYPE_CHECKING:
    from worksite.site.planning.job import MachineLimits

PLAN_FILE, PLAN_MAP = "plan.gpkg", "plan.png"
_KEPT_OPTIONS: dict[str, Callable[[str], object]] = {"thin": read_share, "generate": read_figures}  # and their readers


class Prescription(NamedTuple):
    road_spacing: float | None = None  # m
    thin: str | float | None = None  # as "30%"


def needs_network(tract: Tract, asked: Prescription) -> bool:
    """All but a final felling of open, gentle and even ground do, unless straight strips are given."""
    layout = tract.layout
    if layout.boundary or layout.avoid or layout.drawn or asked != Prescription():
        return not layout.network
    is_open = tract.stand.cut is None and tract.soil.cone_indices.size == 1 and is_gentle(tract.terrain, tract.places)
    return not (layout.roads or layout.start or layout.network or is_open)


def planned(tract: Tract, seed: int, machine: Path | None, asked: Prescription, may_stand_idle: bool = False) -> Tract:
    """`machine` stands in for the built-in one of its kind."""
    from worksite.site.planning.job import plan_job  # SciPy's graphs are slow to import.

    if asked.road_spacing is not None and (tract.layout.roads or tract.layout.drawn):
        raise InputError("--road-spacing does not go with --roads, which says where the roads are.")
    thin = None if asked.thin is None else read_share(asked.thin)
    return plan_job(tract, machines_for(machine), seed, asked.road_spacing, thin, may_stand_idle)


def machines_for(machine: Path | None) -> "MachineLimits":
    from worksite.site.planning.job import MachineLimits

    specs = {False: _built_in("harvester"), True: _built_in("forwarder")}
    if machine:
        own = VehicleSource.load(machine).spec
        specs[own.is_forwarder] = own
    return MachineLimits.of(specs[False], specs[True])


@cache
def _built_in(name: str) -> VehicleSpec:
    return VehicleSource.load(name).spec


def check_plan_folder(folder: Path, overwrite: bool) -> None:
    if not overwrite and (found := [name for name in (PLAN_FILE, PLAN_MAP) if (folder / name).exists()]):
        raise InputError(f"{folder} holds an earlier {found[0]}. Give another --out, or add --overwrite to replace it.")


def write_plan(folder: Path, tract: Tract, machine: Path | None, thin: str | float | None, generate: object) -> None:
    from worksite.outputs.map_layers import plan_layers
    from worksite.outputs.plan_map import draw_plan
    from worksite.outputs.run_files import make_folder
    from worksite.site.planning.outcomes import outcomes

    if not tract.layout.network:
        raise InputError("The stand has no tree to fell, so it needs no roads.")
    fates = outcomes(tract, machines_for(machine).reach, thin is not None)
    options = {name: str(given) if given else None for name, given in zip(_KEPT_OPTIONS, (thin, generate), strict=True)}
    contents = {folder / PLAN_FILE: plan_layers(tract, fates, options), folder / PLAN_MAP: draw_plan(tract, fates)}
    make_folder(folder)
    write_files(contents)


def options_of_plan(roads: Path, wanted: Container[str]) -> dict[str, str]:
    """Of those that `write_plan` has kept. Other files of roads have none."""
    from worksite.files.layers import read_layer
    from worksite.forest.marking_out import first_with_layer

    if not first_with_layer("landing", roads):
        return {}
    table = read_layer(roads, len, "landing")
    fields = zip(map(str.casefold, table.names), map(str.strip, table.rows[0]), strict=True)
    kept = {name: given for name, given in fields if name in wanted and given}
    for name, given in kept.items():
        try:
            _KEPT_OPTIONS[name](given)
        except InputError as error:
            raise InputError(f"{roads}, in the field {name} of its layer landing: {error}") from None
    return kept
