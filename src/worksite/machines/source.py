"""A vehicle's machine file with its meshes, so that a stored site or a recording can build it on any computer."""

import hashlib
import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from worksite.errors import InputError
from worksite.files.sidecars import every_sidecar
from worksite.files.text import is_file, read_text
from worksite.files.toml import read_toml
from worksite.geometry import mesh_file
from worksite.kernel import Immutable
from worksite.machines.spec import VehicleSpec
from worksite.model.machine_file import MAX_BYTES, is_xml, load_machine, machine_path
from worksite.model.machine_toml import read_machine
from worksite.model.packages import Finder

_DIGEST_DIGITS = 16


class VehicleSource(Immutable):
    def __init__(self, files: dict[str, bytes]) -> None:
        """By relative path. The first is the machine file. Each mesh is the first file of a folder of its own."""
        self.files = files

    def __reduce__(self) -> tuple[Any, ...]:
        return VehicleSource, (self.files,)

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> "VehicleSource":
        """A file, or the name of a built-in machine."""
        finder = _NotingFinder(main := machine_path(source))
        spec = VehicleSpec(load_machine(source)) if is_xml(main) else _read_spec(main, str(source), finder)
        paths = {main.name: main}
        try:
            for reference, mesh in finder.found.items():
                paths |= {f"{_folder_of(reference)}/{name}": mesh.parent / name for name in _files_of(mesh)}
            loaded = cls({name: path.read_bytes() for name, path in paths.items()})
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{source} and its meshes cannot be kept with the site: {error}") from None
        loaded.spec = spec
        return loaded

    @cached_property
    def spec(self) -> VehicleSpec:
        folder = tempfile.mkdtemp(prefix="worksite-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)  # Not before, since meshes load late.
        if not all(map(_is_within, self.files)):
            raise ValueError("a machine's file lies outside its folder")
        paths = [Path(folder, name) for name in self.files]
        for path, contents in zip(paths, self.files.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        return _read_spec(paths[0], "the stored machine", _StoredFinder(paths))


class _NotingFinder(Finder):
    def __init__(self, file: Path) -> None:
        super().__init__(file)
        self.found: dict[str, Path] = {}

    def file(self, reference: str) -> Path | None:
        if path := super().file(reference):
            self.found[reference] = path
        return path


class _StoredFinder(Finder):
    """Whatever a reference says, it leads to none but the stored files."""

    def __init__(self, paths: list[Path]) -> None:
        super().__init__(paths[0])
        self._paths = paths

    def file(self, reference: str) -> Path | None:
        return next((path for path in self._paths if path.parent.name == _folder_of(reference)), None)


def _read_spec(path: Path, source: str, finder: Finder) -> VehicleSpec:
    return VehicleSpec(read_machine(read_toml(path, MAX_BYTES, source), source, finder))


def _folder_of(reference: str) -> str:
    return f"mesh-{hashlib.sha256(reference.encode()).hexdigest()[:_DIGEST_DIGITS]}"


def _files_of(mesh: Path) -> Iterable[str]:
    """From its folder: itself, those of the same name, and the buffers of a glTF file."""
    yield from (path.name for path in (mesh, *every_sidecar(mesh)))
    if mesh.suffix.lower() == ".gltf":
        names = (each.get("uri", "") for each in json.loads(read_text(mesh, mesh_file.MAX_BYTES)).get("buffers", ()))
        yield from (name for name in names if _is_within(name) and is_file(mesh.parent / name))


def _is_within(name: str) -> bool:
    return not any(kind(name).anchor or ".." in kind(name).parts for kind in (PurePosixPath, PureWindowsPath))
