"""A vehicle's machine file with its meshes, so that a stored site or a recording can build it on any computer."""

import os
import tempfile
from functools import cached_property
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from worksite.errors import InputError
from worksite.files.text import is_file
from worksite.files.toml import read_toml
from worksite.geometry.mesh_file import MeshFile
from worksite.machines.spec import VehicleSpec
from worksite.model.machine_file import BUILT_IN, MAX_BYTES, load_machine
from worksite.model.parts import flattened


class VehicleSource:
    def __init__(self, files: dict[str, bytes]) -> None:
        """By relative path. The first is the machine file."""
        self.files = files

    def __reduce__(self) -> tuple[Any, ...]:
        return VehicleSource, (self.files,)

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> "VehicleSource":
        """A file, or the name of a built-in machine."""
        spec = VehicleSpec(load_machine(source))
        main = Path(source) if is_file(Path(source)) else BUILT_IN / f"{str(source).lower()}.toml"
        shapes = [part.shape for link in spec.machine.links for part in flattened((*link.parts, *link.looks))]
        paths = [
            Path(os.path.normpath(p.absolute())) for p in (main, *(s.path for s in shapes if isinstance(s, MeshFile)))
        ]
        try:
            root = os.path.commonpath([path.parent for path in paths])
            loaded = cls({path.relative_to(root).as_posix(): path.read_bytes() for path in paths})
        except (OSError, ValueError) as error:
            raise InputError(f"{source} and its meshes cannot be kept with the site: {error}") from None
        loaded.spec = spec
        return loaded

    @cached_property
    def spec(self) -> VehicleSpec:
        self._folder = tempfile.TemporaryDirectory(prefix="worksite-", ignore_cleanup_errors=True)  # Meshes load late.
        for name, contents in self.files.items():
            if any(kind(name).anchor or ".." in kind(name).parts for kind in (PurePosixPath, PureWindowsPath)):
                raise ValueError("a machine's file lies outside its folder")
            (path := Path(self._folder.name, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        main = Path(self._folder.name, next(iter(self.files)))
        if main.suffix.lower() in (".urdf", ".xacro"):
            raise ValueError("a machine is no machine file")
        read_toml(main, MAX_BYTES, "the stored machine")  # If it were xacro, loading would run it.
        return VehicleSpec(load_machine(main))
