"""What trimesh reads, as patches of triangles in metres with z up."""

import io
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from worksite.geometry.faces import triangulate
from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import Array
from worksite.units import FULL_BYTE

_TEXTURE = 128  # pixels each way, to which one is reduced
_UNHEARD = logging.NullHandler()
Y_UP_TO_Z_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], dtype=np.float64)


class Patch(NamedTuple):
    vertices: Array
    triangles: Indices
    transform: Array  # (4, 4)
    colours: Array | None  # sRGB and opacity from 0 to 1: one for all, or one for each triangle


def trimesh_patches(file: io.BytesIO, kind: str, path: Path) -> Iterator[Patch]:
    import trimesh

    logging.getLogger("trimesh").addHandler(_UNHEARD)  # Else it prints a traceback for what it can do without.
    resolver = trimesh.resolvers.FilePathResolver(str(path))
    if kind == "ply":
        scene = trimesh.Scene(_ply_mesh(file, resolver))
    else:
        scene = trimesh.load(file, file_type=kind, resolver=resolver, force="scene", process=False)
    gltf = kind in ("gltf", "glb")
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        if isinstance(mesh := scene.geometry[name], trimesh.Trimesh) and len(mesh.faces):
            if mesh.vertices.shape[1:] != (3,) or mesh.faces.shape[1:] != (3,):
                raise ValueError("a vertex does not have three coordinates, or a face three corners")
            colours = None if kind == "stl" else _trimesh_colours(mesh, linear=gltf)
            transform = Y_UP_TO_Z_UP @ transform if gltf else transform
            yield Patch(np.asarray(mesh.vertices), np.asarray(mesh.faces), transform, colours)


def _ply_mesh(file: io.BytesIO, resolver: Any) -> Any:
    """trimesh cuts polygons as fans, so they are cut again from the file's own lists."""
    import trimesh

    parts = trimesh.exchange.ply.load_ply(file, resolver=resolver)
    raw = parts["metadata"]["_ply_raw"]
    if parts.get("faces") is None:
        return None
    faces = raw["face"]["data"]
    names = list(faces) if isinstance(faces, dict) else faces.dtype.names
    polygons = faces[next((name for name in names if name.startswith("vertex_ind")), names[0])]
    polygons = polygons["f1"] if polygons.dtype.names else polygons
    if polygons.shape[1:] == (3,):
        return trimesh.Trimesh(**parts, process=False)
    vertices = np.column_stack([raw["vertex"]["data"][axis] for axis in "xyz"]).astype(np.float64)
    corners = np.concatenate(list(polygons)).astype(np.int64)
    triangles, owners = triangulate(vertices[corners], np.array(list(map(len, polygons))))
    mesh = trimesh.Trimesh(vertices, corners[triangles], process=False)
    if "red" in names:
        mesh.visual.face_colors = np.column_stack([faces[name] for name in ("red", "green", "blue")])[owners]
    elif np.shape(colours := parts.get("vertex_colors"))[:1] == (len(vertices),):
        mesh.visual.vertex_colors = colours
    elif "visual" in parts and len(parts["vertices"]) == len(vertices):
        mesh.visual = parts["visual"]
    return mesh


def _to_srgb(light: Array) -> Array:
    """The transfer function of IEC 61966-2-1."""
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


def _trimesh_colours(mesh: Any, linear: bool) -> Array | None:
    visual = mesh.visual
    if visual.kind == "face":
        colours = visual.face_colors / FULL_BYTE
    elif visual.kind == "vertex":
        colours = visual.vertex_colors[mesh.faces].mean(axis=1) / FULL_BYTE
    elif visual.kind == "texture":
        image = getattr(visual.material, "baseColorTexture", None) or getattr(visual.material, "image", None)
        if image is not None and image.size != (2, 2) and visual.uv is not None:  # trimesh's stand-in is 2 × 2.
            return typical_colour(image, np.asarray(visual.uv)[mesh.faces].mean(axis=1))
        if not linear and not getattr(visual.material, "kwargs", None):
            return None
        factor = getattr(visual.material, "baseColorFactor", visual.material.main_color)
        if factor is None:
            return None
        colours = np.array(factor) / FULL_BYTE
    else:
        return None
    if linear:
        colours[..., :3] = _to_srgb(colours[..., :3])
    return np.asarray(colours)


def typical_colour(image: Any, places: Array) -> Array:
    """A texture stands for one colour: its median over the triangles that use it."""
    pixels = np.asarray(image.convert("RGB").resize((_TEXTURE, _TEXTURE)))
    columns, rows = (np.nan_to_num(places) % 1 * (_TEXTURE - 1)).astype(int).T
    return np.append(np.median(pixels[_TEXTURE - 1 - rows, columns], axis=0) / FULL_BYTE, 1.0)
