"""The one mesh loader: STL, OBJ, PLY and glTF through trimesh, and COLLADA through pycollada."""

import io
import os
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from worksite.errors import LONGEST_CAUSE, InputError
from worksite.files.text import read_start, read_text
from worksite.geometry import checks
from worksite.geometry.collada import collada_patches
from worksite.geometry.mesh import MAX_TRIANGLES, Colours, Indices, Mesh
from worksite.geometry.mesh_formats import Y_UP_TO_Z_UP, Patch, trimesh_patches
from worksite.geometry.obj_text import with_triangles
from worksite.geometry.vectors import Array, Vec3
from worksite.units import FULL_BYTE, MB

SUFFIXES = (".stl", ".dae", ".obj", ".gltf", ".glb", ".ply")
MAX_BYTES = 300_000_000
_MOST_PATCHES = 100_000
_UNCOLOURED = (0.7, 0.7, 0.7, 1.0)  # for those patches of a coloured file that have no colour
_STL_HEADER, _STL_TRIANGLE = 84, 50  # bytes
_STL_OPENING = 4096  # bytes, within which a text file has its first facet
_STL_COUNT = 4  # bytes
_KEPT_FILES = 8


class MeshFile(Mesh):
    """A mesh that is decoded when it is first needed."""

    def __init__(
        self, path: Path, scale: Vec3, decompose: bool = False, coloured: bool = True, y_up: bool = False
    ) -> None:
        """With `y_up`, the file's y is turned to z."""
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path} is not a kind of mesh that can be read. The choices are: {', '.join(SUFFIXES)}")
        if not read_start(path, 1):
            raise InputError(f"{path} is empty")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES / MB:g} MB for a mesh")
        if 0 in scale:
            raise InputError(f"the scale of {path} must not be 0")
        self.path, self.scale, self._decompose, self._coloured = path.absolute(), scale, bool(decompose), coloured
        self._y_up = y_up

    def __repr__(self) -> str:
        return f"<Mesh from {self.path.name}>"

    @cached_property
    def _decoded(self) -> Mesh:
        read_start(self.path, 1)
        status = self.path.stat()
        vertices, triangles, colours = _decode(self.path, status.st_mtime_ns, status.st_size)
        if self._y_up:
            vertices = vertices @ Y_UP_TO_Z_UP[:3, :3].T
        try:
            mesh = Mesh(vertices * self.scale, triangles[:, ::-1] if np.prod(self.scale) < 0 else triangles)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None
        mesh._colours = colours if self._coloured else None
        return mesh

    @property
    def vertices(self) -> Array:
        return self._decoded.vertices

    @property
    def triangles(self) -> Indices:
        return self._decoded.triangles

    @property
    def colours(self) -> Colours | None:
        return self._decoded.colours


def load_mesh(path: str | os.PathLike[str], scale: ArrayLike = 1.0, decompose: bool = False) -> Mesh:
    """Read an STL, DAE, OBJ, glTF or PLY file. `scale` is one number or three, such as 0.001 for millimetres."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"load_mesh takes a path, not {path!r}")
    mesh = MeshFile(Path(path), checks.vector("scale", [scale] * 3 if np.isscalar(scale) else scale), decompose)
    _ = mesh.vertices
    return mesh


@lru_cache(maxsize=_KEPT_FILES)
def _decode(path: Path, changed: int, size: int) -> tuple[Array, Indices, Colours | None]:
    """The file's time and size only tell its versions apart in the cache."""
    patches: list[Patch] = []
    count = 0
    try:
        for patch in _patches(path):
            patches.append(patch)
            if (count := count + len(patch.triangles)) > MAX_TRIANGLES or len(patches) > _MOST_PATCHES:
                raise InputError(f"{path} is over the limit of {MAX_TRIANGLES:,} triangles or {_MOST_PATCHES:,} parts")
    except InputError:
        raise
    except Exception as error:  # The readers fail in every way on damaged files.
        cause = " ".join(str(error).split())[:LONGEST_CAUSE] or type(error).__name__
        raise InputError(f"{path} is damaged, or is not a {path.suffix.lower()} file: {cause}") from None
    if count == 0:
        raise InputError(f"{path} holds no triangles")
    return _joined(patches)


def _patches(path: Path) -> Iterator[Patch]:
    kind = path.suffix.lower()[1:]
    if kind == "dae":
        return collada_patches(read_text(path, MAX_BYTES), path)
    data = read_start(path, MAX_BYTES)
    if kind in ("obj", "gltf") or (kind == "stl" and not _is_binary_stl(path, data)):
        data = read_text(path, MAX_BYTES).encode()
        if kind != "gltf":  # Exporters that follow the locale write decimal commas, and commas mean nothing else here.
            data = _with_decimal_points(data)
        if kind == "obj":
            data = with_triangles(data)
    elif kind == "stl":
        data = data[: _stl_length(data)]
    return trimesh_patches(io.BytesIO(data), kind, path)


def _stl_length(data: bytes) -> int:
    """That which a binary file's header promises. It ends with the number of triangles."""
    return _STL_HEADER + _STL_TRIANGLE * int.from_bytes(data[_STL_HEADER - _STL_COUNT : _STL_HEADER], "little")


def _is_binary_stl(path: Path, data: bytes) -> bool:
    """Binary files may start with "solid" too, so the length decides."""
    if len(data) >= _stl_length(data) > _STL_HEADER:
        return True
    if b"facet" in data[:_STL_OPENING].replace(b"\0", b"").lower():
        return False
    raise InputError(f"{path} is cut short, holds no triangles, or is not an STL file")


def _with_decimal_points(data: bytes) -> bytes:
    if b"," not in data:
        return data
    numeric = (b"v ", b"vn ", b"vt ", b"vertex", b"facet")
    lines = (line.replace(b",", b".") if line.lstrip().startswith(numeric) else line for line in data.split(b"\n"))
    return b"\n".join(lines)


def _joined(patches: list[Patch]) -> tuple[Array, Indices, Colours | None]:
    vertices, triangles, colours, first = [], [], [], 0
    for patch in patches:
        turn, shift = patch.transform[:3, :3], patch.transform[:3, 3]
        vertices.append(patch.vertices @ turn.T + shift)
        triangles.append(first + (patch.triangles[:, ::-1] if np.linalg.det(turn) < 0 else patch.triangles))
        colour: Any = _UNCOLOURED if patch.colours is None else patch.colours
        colours.append(np.broadcast_to(colour, (len(patch.triangles), 4)))
        first += len(patch.vertices)
    if all(patch.colours is None for patch in patches):
        return np.concatenate(vertices), np.concatenate(triangles), None
    painted = np.rint(FULL_BYTE * np.nan_to_num(np.concatenate(colours)).clip(0, 1)).astype(np.uint8)
    painted.flags.writeable = False
    return np.concatenate(vertices), np.concatenate(triangles), painted
