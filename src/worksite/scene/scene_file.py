"""Turns a scene file, or any machine, into a `Scene`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worksite.errors import InputError, within
from worksite.files.text import is_file
from worksite.files.toml import check_version, read_toml
from worksite.geometry.rotations import to_rpy
from worksite.geometry.shapes import Plane
from worksite.geometry.vectors import IDENTITY, ZERO, Vec3
from worksite.model.machine import Machine
from worksite.model.machine_file import BUILT_IN as MACHINES
from worksite.model.machine_file import is_mjcf, is_xml, load_machine, load_mjcf
from worksite.model.machine_schema import PartTable
from worksite.model.material import Material
from worksite.model.packages import HINT, Finder, PackagePath, checked_folders
from worksite.model.part_file import PartReader
from worksite.model.parts import Part
from worksite.model.tables import FREE
from worksite.model.toml_tables import choices, read_section
from worksite.scene.placed_machine import PlacedMachine
from worksite.scene.scene import Origin, PlacedBody, Scene
from worksite.scene.scene_schema import VERSION, BodyTable, MachineTable, SceneFile, TerrainTable, WorldTable
from worksite.scene.terrain import ground_of
from worksite.scene.tools import with_tool

if TYPE_CHECKING:
    from worksite.model.mjcf.reader import Model

MAX_BYTES = 10_000_000
BUILT_IN = Path(__file__).parent / "scenes"

_PLACING = {"name", "position", "rpy", "velocity", "angular_velocity", "mass", "static"}
_GROUND = "ground"


def load_scene(
    source: str | os.PathLike[str], package_path: PackagePath = (), xacro_args: Mapping[str, object] | None = None
) -> Scene:
    """Read a scene file or a built-in scene. Anything that `load_machine` takes gives a scene of that machine."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"load_scene takes a path or a name, not {source!r}")
    path = _path_of(source)
    if is_mjcf(path):
        return _of_mjcf(load_mjcf(path, package_path, xacro_args))
    if is_file(path) and not is_xml(path):
        table = read_toml(path, MAX_BYTES, str(source))
        if "links" not in table:
            if xacro_args:
                raise InputError(f"{source}: a scene gives each machine its own xacro_args")
            return read_scene(table, path, str(source), checked_folders(package_path))
    return _alone(load_machine(source, package_path, xacro_args))


def _path_of(source: str | os.PathLike[str]) -> Path:
    path, name = Path(source), str(source).lower()
    scenes, machines = (sorted(file.stem for file in folder.glob("*.toml")) for folder in (BUILT_IN, MACHINES))
    if is_file(path) or path.suffix or name in machines:
        return path
    if name in scenes:
        return BUILT_IN / f"{name}.toml"
    raise InputError(f"{source} is neither a file nor built in. {choices(str(source), machines + scenes)}")


def _alone(machine: Machine) -> Scene:
    """One that floats gets level ground to stand on."""
    ground = PlacedBody(machine.source, BodyTable(name=_GROUND, static=True), (Part(Plane(), Material()),))
    placed = PlacedMachine(machine.source, MachineTable(model=machine.name), machine)
    floats = any(link.joint.kind == FREE for link in machine.links)
    return Scene(machine.name, WorldTable(), [ground] if floats else [], [placed], [])


def _of_mjcf(model: "Model") -> Scene:
    """It has the ground that its file gives it, and no other."""
    machine, bodies = model.machine, []
    for part in model.scenery:
        table = BodyTable.model_construct(
            name=part.name, position=part.position, rpy=to_rpy(part.rotation), static=True
        )
        bodies.append(PlacedBody(machine.source, table, (replace(part, position=ZERO, rotation=IDENTITY),)))
    world = read_section(WorldTable, {"dt": model.dt, "gravity": model.gravity}, machine.source, "option")
    return Scene(machine.name, world, bodies, [PlacedMachine(machine.source, MachineTable(model="mjcf"), machine)], [])


def read_scene(table: dict[str, Any], path: Path, source: str, folders: list[Path]) -> Scene:
    check_version(table, source, "scene files", VERSION)
    file, notes = read_section(SceneFile, table, source), list[str]()
    with within(f"{source}: package_path"):
        finder = Finder(path, folders + [path.parent / folder for folder in file.package_path])
    reader = PartReader(file.materials, finder)
    bodies = [_terrain(f"{source}: terrain", file.terrain, reader, path.parent, notes)] if file.terrain else []
    bodies += [_body(_place(source, "bodies", k, body.name), body, reader) for k, body in enumerate(file.bodies, 1)]
    loaded: dict[str, Machine] = {}
    machines = [
        _machine(_place(source, "machines", number, each.name), each, reader, loaded)
        for number, each in enumerate(file.machines, 1)
    ]
    notes += [note for each in machines for note in each.notes(file.world.integrator)]
    with within(source):
        origin = Origin(path, source, table, _walking_map(file.walking, path.parent, notes))
    return Scene(file.name or path.stem, file.world, bodies, machines, notes, origin)


def _walking_map(walking: Any, folder: Path, notes: list[str]) -> Any:
    """It is read with the scene's other files, so that its notes are among the warnings."""
    if not isinstance(walking, dict) or not isinstance(walking.get("map"), str):
        return None
    from worksite.navigation.map_file import read_map

    return read_map(folder / walking["map"], notes.append)


def _place(source: str, key: str, number: int, name: str | None) -> str:
    return f"{source}: {key}[{name or number!r}]"


def _terrain(place: str, table: TerrainTable, reader: PartReader, folder: Path, notes: list[str]) -> PlacedBody:
    with within(place):
        shape, offset = ground_of(table, folder, notes)
        part = Part(shape, reader.material(table.material))
    colour = table.colour or (reader.materials[table.material].colour if table.material else None)
    placing = BodyTable(name=_GROUND, position=tuple(offset + Vec3(*table.position)), rpy=table.rpy, static=True)
    return PlacedBody(place, placing, (replace(part, colour=colour),))


def _body(place: str, table: BodyTable, reader: PartReader) -> PlacedBody:
    own = {key: getattr(table, key) for key in table.model_fields_set - _PLACING - {"parts"}}
    with within(place):
        if "parent" in own:
            raise InputError("parent: only a part can have one")
        if table.shape is not None and not table.parts:
            return PlacedBody(place, table, (reader.part(PartTable(**own)),))
        if not table.parts or table.shape is not None:
            raise InputError("give either a shape or a list of parts")
        if spare := sorted(own.keys() - {"material", "colour"}):
            raise InputError(f"{spare[0]}: with parts, give this in each part")
        parts = tuple(part.model_copy(update={"material": part.material or table.material}) for part in table.parts)
        return PlacedBody(place, table, reader.tree(parts, table.colour))


def _machine(place: str, table: MachineTable, reader: PartReader, loaded: dict[str, Machine]) -> PlacedMachine:
    finder = reader.finder
    with within(place):
        if (key := repr((table.model, table.xacro_args))) not in loaded:
            found = finder.file(table.model)
            if found is None and Path(table.model).suffix:
                hint = f". {HINT}" if table.model.startswith("package:") else " beside the scene"
                raise InputError(f"the model {table.model} was not found{hint}")
            arguments = {k: str(v).lower() if isinstance(v, bool) else v for k, v in table.xacro_args.items()}
            folders = () if found and is_mjcf(found) else finder.given
            loaded[key] = load_machine(found or table.model, folders, arguments)
        material = None if table.material is None else reader.material(table.material)
        with within("materials"):
            materials = {link: reader.material(name) for link, name in table.materials.items()}
    with within(f"{place}.tool"):
        machine = with_tool(loaded[key], table.tool, reader) if table.tool else loaded[key]
    return PlacedMachine(place, table, machine, material, materials)
