"""What pycollada reads, as patches of triangles in metres."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from worksite.errors import InputError
from worksite.files.text import read_start
from worksite.geometry.faces import clip_ears, triangulate
from worksite.geometry.mesh import Indices
from worksite.geometry.mesh_formats import Patch, typical_colour
from worksite.geometry.vectors import Array

_MOST_NODES = 200_000  # of a scene, counting each instance
_ASSET_BYTES = 8192
_HOLES = "holes"  # our own attribute of a <p>: how many of the next ones are its holes


def claims_y_up(path: Path) -> bool:
    """MeshLab writes Y_UP into every file, so there it claims nothing."""
    start = read_start(path, _ASSET_BYTES) if path.suffix.lower() == ".dae" else b""
    asset = re.sub(rb"(?s)<!--.*?(-->|\Z)", b"", start).partition(b"</asset>")[0]
    return b"Y_UP" in asset and b"MeshLab" not in asset


def collada_patches(text: str, path: Path) -> Iterator[Patch]:
    """As in ROS, the unit and the nodes' transforms count, and `up_axis` does not."""
    import collada
    from lxml import etree

    if "<!ENTITY" in text:
        raise InputError(f"{path} declares XML entities, which are not read")
    root = _simplified(re.sub(r"\A\s*<\?xml[^>]*\?>", "", text))
    harmless = [collada.common.DaeUnsupportedError, collada.common.DaeBrokenRefError]
    document = collada.Collada(io.BytesIO(etree.tostring(root)), ignore=harmless)
    if lost := [error for error in document.errors if "Geometry" in str(error)]:
        raise lost[0]
    unit = root.find("{*}asset/{*}unit")
    metres = 1.0 if unit is None else float(unit.get("meter", "1").replace(",", "."))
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


def _simplified(text: str) -> Any:
    """The document, without what pycollada would pass over or misread."""
    from lxml import etree

    parser = etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities=False, huge_tree=True)
    root = etree.fromstring(text.encode(), parser)
    namespace = root.tag.removesuffix(etree.QName(root).localname)
    for binding in root.iter("{*}instance_material"):  # pycollada would drop geometry whose material is broken.
        binding.tag = namespace + "binding"
    for pierced in list(root.iter("{*}ph")):
        pierced[0].set(_HOLES, str(len(pierced) - 1))
        for ring in list(pierced):
            ring.tag = namespace + "p"
            pierced.addprevious(ring)
        pierced.getparent().remove(pierced)
    controllers = {f"#{each.get('id')}": each.find("*[@source]") for each in root.iter("{*}controller")}
    for instance in list(
        root.iter("{*}instance_controller")
    ):  # It becomes its geometry, in the pose that it was bound in.
        holder, url = etree.Element(namespace + "node"), instance.get("url")
        for _ in controllers:  # A skin may be of a morph.
            if (controller := controllers.get(url)) is None:
                break
            if shape := controller.findtext("{*}bind_shape_matrix"):
                etree.SubElement(holder, namespace + "matrix").text = shape
            url = controller.get("source")
        instance.addprevious(holder)
        holder.append(instance)
        instance.tag, instance.attrib["url"] = namespace + "instance_geometry", url
    for library in root.findall("{*}library_controllers"):
        root.remove(library)
    return root


def _collada_geometry(node: Any, transform: Array, document: Any, path: Path) -> Iterator[Patch]:
    bindings = node.xmlnode.findall(".//{*}binding")
    materials = {each.get("symbol"): document.materials.get(each.get("target", "").lstrip("#")) for each in bindings}
    for primitive in node.geometry.primitives:
        if (hasattr(primitive, "vcounts") or hasattr(primitive, "ntriangles")) and len(primitive):
            vertices, corners = primitive.vertex.astype(np.float64), primitive.vertex_index.astype(np.int64).ravel()
            is_triangles = hasattr(primitive, "ntriangles")
            triangles = np.arange(len(corners)).reshape(-1, 3) if is_triangles else _cut(primitive, vertices[corners])
            colour = _collada_colour(materials.get(primitive.material), primitive, triangles, path)
            yield Patch(vertices, corners[triangles], transform, colour)


def _cut(polygons: Any, corners: Array) -> Indices:
    """Triangles, as indices of `corners`."""
    counts = np.asarray(polygons.vcounts, dtype=np.int64)
    triangles, owners = triangulate(corners, counts)
    holes = {
        place: int(each.get(_HOLES)) for place, each in enumerate(polygons.xmlnode.findall("{*}p")) if each.get(_HOLES)
    }
    rings = [place + ring for place, count in holes.items() for ring in range(count + 1)]
    firsts = np.cumsum(counts) - counts
    pierced = [
        firsts[place] + clip_ears(corners[firsts[place] :], counts[place : place + count + 1].tolist())
        for place, count in holes.items()
    ]
    return np.concatenate([triangles[~np.isin(owners, rings)], *pierced])


def _collada_colour(material: Any, primitive: Any, triangles: Indices, path: Path) -> Array | None:
    """Opacity is left out, because exporters disagree on which way it counts."""
    diffuse = getattr(getattr(material, "effect", None), "diffuse", None)
    if isinstance(diffuse, tuple):
        return np.array([*diffuse[:3], 1.0])
    if diffuse is None or not primitive.texcoordset:
        return None
    from PIL import Image

    try:
        with Image.open(path.parent / diffuse.sampler.surface.image.path.replace("\\", "/").lstrip("/")) as image:
            return typical_colour(
                image, primitive.texcoordset[0][primitive.texcoord_indexset[0].ravel()[triangles]].mean(axis=1)[:, :2]
            )
    except (OSError, ValueError, AttributeError, Image.DecompressionBombError):
        return None
