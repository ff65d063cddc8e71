"""Input files as bytes, so that they can travel with the tasks."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from worksite.errors import InputError
from worksite.files.sidecars import every_sidecar
from worksite.files.text import is_file, read_start
from worksite.geometry.mesh_file import MeshFile
from worksite.model.machine_file import is_mjcf, load_machine
from worksite.model.mjcf.files import documents_of, files_of
from worksite.model.parts import flattened
from worksite.units import MB

MAX_BYTES = 1_000_000_000  # of one parcel
_DIGEST_DIGITS = 24


@dataclass(frozen=True)
class Parcel:
    files: dict[str, bytes]  # by relative path. The first is the main one, if there is any.

    @cached_property
    def digest(self) -> str:
        parts = (f"{name} {hashlib.sha256(content).hexdigest()}" for name, content in self.files.items())
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:_DIGEST_DIGITS]

    def unpack(self, folder: Path) -> Path | None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder / next(iter(self.files)) if self.files else None


def _packed(paths: Iterable[Path]) -> Parcel:
    """With the files of the same name that describe them."""
    given = [Path(os.path.normpath(path.absolute())) for path in paths]
    for path in given:
        read_start(path, 1)  # It says what is wrong with one that cannot be read.
    files = {path: path for path in given} | {at: file for path in given for at, file in every_sidecar(path).items()}
    root = Path(os.path.commonpath([path.parent for path in given]))
    try:
        if sum(path.stat().st_size for path in files.values()) > MAX_BYTES:
            raise InputError(f"{given[0]} is over the limit of {MAX_BYTES // MB:,} MB")
        return Parcel({at.relative_to(root).as_posix(): file.read_bytes() for at, file in files.items()})
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}") from None


def parcel_of(folder: Path, name: str) -> Parcel:
    return _packed([folder / name])


def machine_parcel(folder: Path, name: str) -> Parcel:
    """With its meshes. One that cannot be loaded travels alone, and its runs then say why."""
    try:
        links = load_machine(folder / name).links
    except InputError:
        links = ()
    if links and is_mjcf(folder / name):
        return _packed(files_of(documents_of(folder / name)))
    shapes = [part.shape for link in links for part in flattened((*link.parts, *link.looks))]
    return _packed([folder / name, *(shape.path for shape in shapes if isinstance(shape, MeshFile))])


def operator_parcel(folder: Path, name: str) -> Parcel:
    """A module beside the plan travels. Any other must be installed where the workers are."""
    module, colon, _ = name.rpartition(":")
    if not colon:
        raise InputError(f'operators: {name!r} is neither "automatic" nor module:Class')
    path = folder / (module if module.endswith(".py") else f"{module}.py")
    return _packed([path]) if is_file(path) or module.endswith(".py") else Parcel({})
