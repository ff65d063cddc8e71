"""Reading an exercise from a scene file, or from the built-in course."""

import cmath
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from worksite.errors import LONGEST_QUOTE, InputError, within
from worksite.files.text import is_file
from worksite.files.toml import check_version, read_toml
from worksite.forest.layout import Layout, Walk
from worksite.forest.road_file import checked_roads
from worksite.forest.set_out import Pile
from worksite.forest.soil_input import with_patches, with_soil
from worksite.forest.stands.generator import generate_stand
from worksite.forest.stands.heights import fill_heights
from worksite.forest.stands.reader import read_stand
from worksite.forest.stands.stand import MAX_SPAN, Stand
from worksite.forest.surroundings import with_landing
from worksite.forest.tract import MARGIN, Tract, make_tract, tract_on_grid
from worksite.ground.generator import generate_terrain
from worksite.ground.terrain import Terrain
from worksite.model.toml_tables import choices, read_section
from worksite.scene.scene_file import MAX_BYTES
from worksite.scene.scene_schema import VERSION, SceneFile, TerrainTable
from worksite.scoring.catalogue import FORWARDERS_OWN, HARVESTERS_OWN, SCORES
from worksite.timber.price_files import load_prices
from worksite.timber.species import Species
from worksite.training.exercise import Exercise, Mark
from worksite.training.exercise_schema import ExerciseTable, MarkTable, TreeTable
from worksite.units import CM_PER_M

COURSE = Path(__file__).parent / "course"
_SECTIONS = {"version", "name", "terrain", "machines", "exercise"}
_STEEPEST = math.radians(45)


def course() -> list[Exercise]:
    """The built-in exercises, in their order."""
    return [load_exercise(COURSE / f"{name}.toml") for name in course_names()]


def course_names() -> list[str]:
    orders = {path.stem: read_toml(path, MAX_BYTES, path.stem)["exercise"]["order"] for path in COURSE.glob("*.toml")}
    return sorted(orders, key=orders.__getitem__)


def path_of(source: str | Path) -> Path:
    path, names = Path(source), sorted(file.stem for file in COURSE.glob("*.toml"))
    if is_file(path) or path.suffix:
        return path
    if str(source).lower() not in names:
        raise InputError(f"{source} is neither a file nor a built-in exercise. {choices(str(source), names)}")
    return COURSE / f"{str(source).lower()}.toml"


def load_exercise(source: str | Path, seed: int | None = None) -> Exercise:
    """`seed` replaces the file's."""
    path = path_of(source)
    sections = read_toml(path, MAX_BYTES, str(source))
    check_version(sections, str(source), "scene files", VERSION)
    scene = read_section(SceneFile, sections, str(source))
    if "exercise" not in sections:
        raise InputError(f"{source} has no [exercise] section.")
    table = read_section(ExerciseTable, sections["exercise"], str(source), "exercise")
    seed = table.seed if seed is None else seed
    with within(str(source)):
        if spare := sorted(sections.keys() - _SECTIONS):
            raise InputError(f"{spare[0]}: an exercise cannot have this. It has {', '.join(sorted(_SECTIONS))}")
        site = _on_ground(_stand(table, path.parent, seed), scene.terrain or TerrainTable(), path.parent, seed)
        site = with_landing(site, table.landing[0], table.landing[1], seed) if table.landing else site
        patches = [(_local(site, "soil_patches", each.at), each.radius, each.soil) for each in table.soil_patches]
        site = with_patches(with_soil(site, table.soil, path.parent), patches)
        site, piles = replace(site, layout=_layout(table, site)), _piles(table, site)
        prices = load_prices(path.parent / table.prices, table.species) if table.prices else None
        machine, marks = _machine(scene, path.parent), _marks(table, site)
    title, load = scene.name or path.stem, tuple(each.batch for each in table.load)
    return Exercise(path.stem, title, table.goal, marks, site, seed, machine, prices, sections, piles, load)


def _machine(scene: SceneFile, folder: Path) -> Path | None:
    if not scene.machines:
        return None
    if len(scene.machines) > 1 or scene.machines[0].model_fields_set != {"model"}:
        raise InputError("machines: an exercise has one, with only its model. exercise.start places it")
    model = scene.machines[0].model
    return folder / model if Path(model).suffix else Path(model)


def _stand(table: ExerciseTable, folder: Path, seed: int) -> Stand:
    if sum(map(bool, (table.stand, table.generate, table.trees))) != 1:
        raise InputError("exercise: give one of trees, stand and generate")
    options = table.model_dump(include={"plot", "layer", "crs", "columns"}, exclude_none=True)
    if table.stand:
        return read_stand(folder / table.stand, seed=seed, species=table.species, **options)
    if options:
        raise InputError(f"exercise.{next(iter(options))} only goes with stand")
    return generate_stand(seed, table.generate) if table.generate else _listed(table.trees)


def _listed(trees: tuple[TreeTable, ...]) -> Stand:
    x, y, dbh, height = np.array([(*tree.at, tree.dbh_cm / CM_PER_M, tree.height or np.nan) for tree in trees]).T.copy()
    if max(np.ptp(x), np.ptp(y)) > MAX_SPAN:
        raise InputError(f"exercise.trees: they span more than the limit of {MAX_SPAN:,.0f} m")
    overlapping = np.triu(np.hypot(x - x[:, None], y - y[:, None]) < dbh + dbh[:, None], 1)
    if len(pairs := np.argwhere(overlapping) + 1):
        raise InputError(f"exercise.trees: trees {pairs[0, 0]} and {pairs[0, 1]} stand in the same place")
    species, cut = tuple(Species(tree.species) for tree in trees), np.array([tree.cut for tree in trees])
    rows = np.arange(1, len(trees) + 1)
    return Stand(x, y, dbh, fill_heights(species, dbh, height), rows, species, cut=None if cut.all() else cut)


def _on_ground(stand: Stand, table: TerrainTable, folder: Path, seed: int) -> Tract:
    given = table.model_fields_set
    if not (given <= {"seed", "rpy"} or given == {"file"}) or table.rpy[2] or max(map(abs, table.rpy)) > _STEEPEST:
        raise InputError(
            f"terrain: in an exercise, give a file, or a seed and a roll and pitch of up to {_STEEPEST:.2f} rad"
        )
    if table.file:
        return tract_on_grid(stand, folder / table.file, seed)
    west, south, east, north = stand.bounds
    rough = generate_terrain(table.seed or 0, (west - MARGIN, south - MARGIN, east + MARGIN, north + MARGIN))
    y, x = (np.arange(count) * rough.cell for count in rough.heights.shape)
    tilt = math.tan(table.rpy[0]) * (y[:, None] - y.mean()) - math.tan(table.rpy[1]) * (x - x.mean())
    return make_tract(stand, Terrain(tilt + rough.heights * (table.seed is not None), rough.origin, rough.cell), seed)


def _local(site: Tract, key: str, point: tuple[float, ...]) -> complex:
    place, (west, south, east, north) = complex(*point[:2]) - site.shift, site.terrain.bounds
    if not (west < place.real < east and south < place.imag < north):
        raise InputError(f"exercise.{key}: {list(point)} is off the ground, which ends {MARGIN:g} m from the trees")
    return place


def _piles(table: ExerciseTable, site: Tract) -> tuple[Pile, ...]:
    return tuple(
        Pile(_local(site, "piles", pile.at), cmath.rect(1, math.radians(pile.heading_deg)), pile.batch)
        for pile in table.piles
    )


def _layout(table: ExerciseTable, site: Tract) -> Layout:
    local = partial(_local, site)
    if (table.landing or table.stays_loaded) and not (table.piles or table.load):
        raise InputError("exercise: landing and stays_loaded need piles or a load")
    if table.start is None and (table.gates or table.targets or "heading_deg" in table.model_fields_set):
        raise InputError("exercise: gates, targets and heading_deg need a start")
    lines = [(complex(*start), complex(*end)) for start, end in table.roads]
    felling = table.felling_direction_deg
    return Layout(
        roads=checked_roads(lines, site.stand, site.offset, "exercise.roads"),
        start=(local("start", table.start), cmath.rect(1, math.radians(table.heading_deg))) if table.start else None,
        gates=tuple(local("gates", gate) for gate in table.gates),
        gate_radius=table.gate_radius,
        targets=tuple((local("targets", target), target[2]) for target in table.targets),
        target_radius=table.target_radius,
        walks=tuple(
            Walk(tuple(local("workers", point) for point in each.route), each.after, each.pause, each.speed)
            for each in table.workers
        ),
        landing=site.layout.landing,
        stays_loaded=table.stays_loaded,
        danger_zone=table.danger_zone,
        felling_direction=None if felling is None else cmath.rect(1, math.radians(felling)),
    )


def _marks(table: ExerciseTable, site: Tract) -> tuple[Mark, ...]:
    """The work itself comes first: all of it must be done, unless a mark says otherwise."""
    errands = [score for score, given in (("gates_left", table.gates), ("targets_left", table.targets)) if given]
    marks = {score: Mark(score, at_most=0) for score in errands}
    marks |= _hauling_marks(table) if table.piles or table.load else _felling_marks(table, site.stand)
    marks |= {mark.score: mark for mark in read_marks(table.marks, bool(table.piles or table.load), "exercise.marks")}
    return tuple(marks.values())


def read_marks(tables: Mapping[str, MarkTable], is_forwarder: bool, place: str) -> tuple[Mark, ...]:
    machine, foreign = ("forwarder", HARVESTERS_OWN) if is_forwarder else ("harvester", FORWARDERS_OWN)
    for score in tables:
        if score not in SCORES:
            raise InputError(f"{place}.{score[:LONGEST_QUOTE]}: unknown score. {choices(score, SCORES)}")
        if score in foreign:
            raise InputError(f"{place}.{score}: a {machine} has no such score, so it could never be met")
    return tuple(Mark(score, mark.at_least, mark.at_most) for score, mark in tables.items())


def _felling_marks(table: ExerciseTable, stand: Stand) -> dict[str, Mark]:
    to_fell = stand.is_marked
    if not (table.gates or table.targets or to_fell.any()):
        raise InputError("exercise: there is nothing to do. Give gates, targets, trees to cut, piles or a load")
    scores = ["trees_left", "stems_left"] if to_fell.any() or table.roads else []
    if (stand.is_timber & ~to_fell).any():  # Else a damaged tree could be felled, and count no more.
        scores.append("wrong_trees")
    return {score: Mark(score, at_most=0) for score in scores}


def _hauling_marks(table: ExerciseTable) -> dict[str, Mark]:
    if not table.stays_loaded:
        return {"logs_left": Mark("logs_left", at_most=0)}
    if not (table.gates or table.targets or table.piles):
        raise InputError("exercise: there is nothing to do with a load that stays. Give gates, targets or piles")
    return {"bunk_logs": Mark("bunk_logs", at_least=sum(each.logs for each in (*table.piles, *table.load)))}
