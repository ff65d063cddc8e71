"""The figures in docs/limits.md are the constants in the code."""

import re
from importlib import import_module
from pathlib import Path

import numpy as np

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
SCALES = {"": 1, "million": 1e6, "MB": 1e6, "GB": 1e9, "KiB": 1 << 10, "GiB": 1 << 30}
CONSTANTS = {  # for each row, in the order of its figures
    "A table": "files.table: MAX_BYTES MAX_LINES MAX_LINE",
    "Its data": "files.table: MAX_ROWS MAX_COLUMNS MAX_CELLS",
    "Its header": "files.records: HEADER_WITHIN",
    "A workbook": "files.table: MAX_BYTES; files.workbook: MAX_UNPACKED MAX_SPAN",
    "A map layer": "files.layers: MAX_BYTES MAX_TEXT_BYTES",
    "A stand": "forest.stands.stand: MAX_SPAN",
    "A tree": "forest.stands.units: MAX_DBH MAX_HEIGHT",
    "Moving a crowded stem": "forest.stands.spacing: FARTHEST_MOVE",
    "A generated stand": "forest.stands.generator: MAX_TREES",
    "Map coordinates": "ground.survey: MAX_COORDINATE",
    "Roads": "forest.road_file: MAX_ROADS MAX_LENGTH",
    "A layer of areas or roads": "forest.map_shapes: MAX_POINTS",
    "An ESRI ASCII grid": "ground.ascii_grid: MAX_BYTES MAX_CELLS MAX_IDLE_LINES",
    "A GeoTIFF": "ground.grid: MAX_CELLS MAX_PROJECTED",
    "A grid's cells": "ground.survey: CELL_RANGE _LOWEST _HIGHEST",
    "A soil": "ground.soil_map: SOFTEST HARDEST",
    "A StanForD file": "timber.stanford.elements: MAX_BYTES MAX_PART_BYTES MAX_PART_TAGS",
    "Its stems": "timber.stanford.reader: MAX_STEMS MAX_LENGTH MAX_DIAMETER",
    "Its loads": "timber.stanford.forwarded: MAX_LOADS",
    "Its periods of work": "timber.stanford.monitoring: MAX_PERIODS",
    "A price list": "timber.prices: MAX_PRODUCTS MAX_CLASSES",
    "A price table": "timber.price_files: MAX_CELLS",
    "An exercise": "training.exercise_schema: MAX_ITEMS MAX_WORKERS MAX_ROUTE MAX_GOAL",
    "Its piles and load": "forest.set_out: MAX_LOGS",
    "A site": "site.limits: MAX_MACHINES; site.stored.document: MAX_BYTES",
    "A run's `report.json`": "training.roster: MAX_BYTES",
    "A file of costs": "site.costs: MAX_BYTES",
    "A sweep's plan": "batch.plan: MAX_BYTES MAX_RUNS",
    "A sweep's input": "batch.parcels: MAX_BYTES",
    "Any TOML file": "files.toml: MAX_VALUES MAX_DEPTH",
    "Its values": "model.toml_tables: LARGEST MAX_NAME MAX_FILE_NAME",
    "A machine file": "model.machine_file: MAX_BYTES",
    "Its machine": "model.machine_schema: MAX_LINKS MAX_LOOPS MAX_PARTS MAX_PART_DEPTH MAX_LENGTH",
    "A URDF or xacro file": "model.urdf.expansion: MAX_BYTES MAX_SECONDS",
    "Its XML": "files.xml: MAX_ELEMENTS MAX_DEPTH MAX_ATTRIBUTES",
    "Its robot": "model.urdf.reader: MAX_LINKS; model.urdf.geometry: MAX_PARTS",
    "Its attributes": "model.urdf.values: LARGEST _LONGEST_NAME",
    "An MJCF model": "model.mjcf.files: MAX_FILES MAX_BYTES",
    "Its contents, with their repeats": "model.mjcf.files: MAX_ELEMENTS MAX_BODIES MAX_GEOMS MAX_KEYFRAMES",
    "Its height fields and built-in textures": "model.mjcf.files: MAX_HEIGHTS MAX_PIXELS",
    "Its contact filters": "model.contact_bits: BITS",
    "A mesh file": "geometry.mesh_file: MAX_BYTES MAX_TRIANGLES _MOST_PATCHES; geometry.collada: _MOST_NODES",
    "A shape": "geometry.checks: SMALLEST LARGEST FURTHEST",
    "A profile": "geometry.profiles: MAX_POINTS",
    "A height field": "geometry.shapes: MAX_HEIGHTS MAX_CELLS_ACROSS",
    "A scene or exercise file": "scene.scene_file: MAX_BYTES; scene.scene_schema: MAX_BODIES MAX_MACHINES",
    "Generated ground": "scene.terrain: MAX_SIZE",
    "A program": "cell.program: MAX_BYTES; cell.schema: MAX_STEPS MAX_DEPTH",
    "A cell": "cell.schema: MAX_PROGRAMS MAX_STEPS; cell.places: _MAX_DEPTH",
    "A ray": "dynamics.rays: LONGEST_RAY",
    "Rays in one call, or in one sensor": "dynamics.rays: MOST_RAYS",
    "`Worlds`": "dynamics.worlds: MOST_WORLDS MOST_STEPS",
    "A rollout": "dynamics.worlds: MOST_NUMBERS",
    "A vector environment": "batch.vector: MOST_ENVIRONMENTS",
    "Threads of either": "dynamics.many: MOST_THREADS",
    "A pile in `LogGrasp`": "batch.log_grasp: MOST_LOGS",
    "A spread in `randomise`": "batch.randomising: _WIDEST",
    "A map": "navigation.map_file: MAX_BYTES MAX_SHAPES MAX_VERTICES; navigation.wkt: MAX_NESTING",
    "Its edges": "navigation.map_file: MAX_CROSSINGS",
    "Its graph": "navigation.graph: MAX_CORNERS MAX_TANGENTS",
    "A search for a body that turns": "navigation.turning: MAX_VERTICES",
    "People in a scene": "people.schema: MAX_PEOPLE MAX_GOALS MAX_DOORS MAX_ZONES MAX_CORNERS",
    "Their floor": "people.layout: MAX_TREADS; people.floor: MAX_STEEP",
    "`simulate`": "app.simulate: MAX_STEPS MAX_VALUES",
    "`walk`": "app.walk: LONGEST; people.tracks: MAX_ROWS",
    "`program`": "cell.script: MAX_TAKEN; cell.paths: MAX_TICKS; app.storyboard: MAX_PANELS",
    "`touch`": "app.touch: _MOST_STEPS; haptics.servo_process: MOST_ROWS",
    "`draw`": "drawing.subject: MAX_TRIANGLES; app.draw: MAX_GHOSTS; app.draw_sources: MAX_STEPS",
    "Its page": "drawing.layout: MAX_PAGE; drawing.plots: MAX_PIXELS",
    "A recording's block": "recording.blocks: MAX_BLOCK MAX_VALUES",
    "Pages": "viewer.audience: MAX_CLIENTS",
    "A request's headers": "viewer.server: MAX_REQUEST",
    "A message": "viewer.server: MAX_MESSAGE",
    "Messages from one page": "viewer.messages: MAX_RATE MAX_BURST",
    "Overlays on one page": "viewer.messages: MAX_OVERLAYS; scene.overlays: MAX_ROWS",
    "Trainees": "classroom.limits: MAX_TRAINEES USUAL_SEATS MAX_SEATS",
    "Its `class.json`": "classroom.register: MAX_BYTES",
    "A name or a title, and the instructor's line": "classroom.limits: MAX_NAME MAX_TEXT",
    "Joining": "classroom.limits: MAX_JOIN_RATE MAX_JOIN_BURST",
    "Commands from one page": "classroom.limits: MAX_COMMAND_RATE MAX_COMMAND_BURST",
    "One person's pages": "classroom.limits: MAX_OWN_PAGES",
    "Exercises of the class's own": "classroom.limits: MAX_OWN_EXERCISES MAX_PLACED_TREES",
    "A shared site's generated stand": "classroom.limits: MAX_SHARED_TREES",
    "Marks that are set in the page": "classroom.limits: MAX_MARKS",
    "A site without a driver": "classroom.limits: MAX_ABSENCE",
}


def figures(text):
    found = re.findall(r"(-?\d[\d,]*(?:\.\d+)?(?:e-?\d+)?)(?: (million|[MG]B|[KG]iB))?", text)
    return [float(number.replace(",", "")) * SCALES[scale] for number, scale in found]


def values(constants):
    groups = (group.split(": ") for group in constants.split("; "))
    found = [getattr(import_module(f"worksite.{module}"), name) for module, names in groups for name in names.split()]
    return np.hstack(found).tolist()


def test_every_figure_is_the_code_s():
    rows = re.findall(r"^\| (?!What)(.+?) \| (.+) \|$", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert [(what, figures(text)) for what, text in rows] == [(what, values(each)) for what, each in CONSTANTS.items()]
