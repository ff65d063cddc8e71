"""What pycollada reads, as patches of triangles in metres."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from worksite.errors import InputError
from worksite.files.text import read_start
from worksite.geometry.mesh_formats import Patch, typical_colour
from worksite.geometry.vectors import Array

_MOST_NODES = 200_000  # of a scene, counting each instance
_ASSET_BYTES = 8192


def claims_y_up(path: Path) -> bool:
    """MeshLab writes Y_UP into every file, so there it claims nothing."""
    asset = read_start(path, _ASSET_BYTES).partition(b"</asset>")[0] if path.suffix.lower() == ".dae" else b""
    return b"Y_UP" in asset and b"MeshLab" not in asset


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
            return typical_colour(image, triangles.texcoordset[0][triangles.texcoord_indexset[0]].mean(axis=1)[:, :2])
    except (OSError, ValueError, AttributeError, Image.DecompressionBombError):
        return None
