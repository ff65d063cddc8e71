"""What the mesh libraries read, as patches of triangles in metres with z up."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from worksite.errors import InputError
from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import Array

_MOST_NODES = 200_000  # of a COLLADA scene, counting each instance
_Y_UP_TO_Z_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], dtype=np.float64)


class Patch(NamedTuple):
    vertices: Array
    triangles: Indices
    transform: Array  # (4, 4)
    colours: Array | None  # sRGB and opacity from 0 to 1: one for all, or one for each triangle


def trimesh_patches(file: io.BytesIO, kind: str, path: Path) -> Iterator[Patch]:
    import trimesh

    resolver = trimesh.resolvers.FilePathResolver(str(path))
    scene = trimesh.load(file, file_type=kind, resolver=resolver, force="scene", process=False)
    gltf = kind in ("gltf", "glb")
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        if isinstance(mesh := scene.geometry[name], trimesh.Trimesh) and len(mesh.faces):
            colours = None if kind == "stl" else _trimesh_colours(mesh, linear=gltf)
            transform = _Y_UP_TO_Z_UP @ transform if gltf else transform
            yield Patch(np.asarray(mesh.vertices), np.asarray(mesh.faces), transform, colours)


def _trimesh_colours(mesh: Any, linear: bool) -> Array | None:
    visual = mesh.visual
    if visual.kind == "face":
        colours = visual.face_colors / 255
    elif visual.kind == "vertex":
        colours = visual.vertex_colors[mesh.faces].mean(axis=1) / 255
    elif visual.kind == "texture":
        image = getattr(visual.material, "baseColorTexture", None) or getattr(visual.material, "image", None)
        if image is not None and image.size != (2, 2) and visual.uv is not None:  # trimesh's stand-in is 2 × 2.
            return _typical_colour(image, np.asarray(visual.uv)[mesh.faces].mean(axis=1))
        if not linear and not getattr(visual.material, "kwargs", None):
            return None
        factor = getattr(visual.material, "baseColorFactor", visual.material.main_color)
        if factor is None:
            return None
        colours = np.array(factor) / 255
    else:
        return None
    if linear:
        light = colours[..., :3]
        colours[..., :3] = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    return np.asarray(colours)


def _typical_colour(image: Any, places: Array) -> Array:
    """A texture stands for one colour: its median over the triangles that use it."""
    pixels = np.asarray(image.convert("RGB").resize((128, 128)))
    columns, rows = (np.nan_to_num(places) % 1 * 127).astype(int).T
    return np.append(np.median(pixels[127 - rows, columns], axis=0) / 255, 1.0)


def collada_patches(text: str, path: Path) -> Iterator[Patch]:
    """As in ROS, the unit and the nodes' transforms count, and `up_axis` does not."""
    import collada

    if "<!ENTITY" in text:
        raise InputError(f"{path} declares XML entities, which are not read")
    text = re.sub(r"\A\s*<\?xml[^>]*\?>", "", text)
    text = text.replace("instance_material", "binding")  # pycollada would drop geometry whose material is broken.
    harmless = [collada.common.DaeUnsupportedError, collada.common.DaeBrokenRefError]
    document = collada.Collada(io.BytesIO(text.encode()), ignore=harmless)
    if lost := [error for error in document.errors if "Geometry" in str(error)]:
        raise lost[0]
    unit = re.search(r"""<unit\b[^>]*\bmeter\s*=\s*["']([^"']+)""", text[: text.find("</asset>")])
    metres = float(unit[1].replace(",", ".")) if unit else 1.0
    scene = document.scene or next(iter(document.scenes), None)
    waiting = [(node, np.diag([metres, metres, metres, 1.0])) for node in reversed(scene.nodes if scene else [])]
    for _ in range(_MOST_NODES):
        if not waiting:
            return
        node, transform = waiting.pop()
        if isinstance(node, collada.scene.Node):
            waiting += [(child, transform @ node.matrix) for child in reversed(node.children)]
        elif isinstance(node, collada.scene.GeometryNode):
            yield from _collada_geometry(node, transform, document, path)
    raise InputError(f"{path} is over the limit of {_MOST_NODES:,} nodes")


def _collada_geometry(node: Any, transform: Array, document: Any, path: Path) -> Iterator[Patch]:
    bindings = node.xmlnode.findall(".//{*}binding")
    materials = {each.get("symbol"): document.materials.get(each.get("target", "").lstrip("#")) for each in bindings}
    for primitive in node.geometry.primitives:
        if hasattr(primitive, "triangleset") and len(primitive):
            primitive = primitive.triangleset()
        if hasattr(primitive, "ntriangles") and len(primitive):
            colour = _collada_colour(materials.get(primitive.material), primitive, path)
            yield Patch(primitive.vertex.astype(np.float64), primitive.vertex_index.astype(np.int64), transform, colour)


def _collada_colour(material: Any, triangles: Any, path: Path) -> Array | None:
    """Opacity is left out, because exporters disagree on which way it counts."""
    diffuse = getattr(getattr(material, "effect", None), "diffuse", None)
    if isinstance(diffuse, tuple):
        return np.array([*diffuse[:3], 1.0])
    if diffuse is None or not triangles.texcoordset:
        return None
    from PIL import Image

    try:
        with Image.open(path.parent / diffuse.sampler.surface.image.path.replace("\\", "/").lstrip("/")) as image:
            return _typical_colour(image, triangles.texcoordset[0][triangles.texcoord_indexset[0]].mean(axis=1)[:, :2])
    except (OSError, ValueError, AttributeError, Image.DecompressionBombError):
        return None
