"""A link's <visual> and <collision> elements, as parts."""

from pathlib import Path

from worksite.errors import InputError
from worksite.files.xml import Element
from worksite.geometry.mesh_file import MeshFile
from worksite.geometry.shapes import Box, Capsule, Cone, Cylinder, Solid, Sphere
from worksite.geometry.vectors import Vec3, clamp
from worksite.model.material import Material
from worksite.model.packages import HINT, Finder
from worksite.model.parts import Colour, Part
from worksite.model.urdf.values import Warnings, child, number, numbers, origin, text
from worksite.units import FULL_BYTE

MAX_PARTS = 10_000
_IN_BYTES = 2  # A colour with a greater value counts to 255.
_ROUND: dict[str, type[Cylinder | Capsule | Cone]] = {"cylinder": Cylinder, "capsule": Capsule, "cone": Cone}
_SHAPES = ("box", "sphere", "mesh", *_ROUND)


class PartReader:
    def __init__(self, robot: Element, finder: Finder, warnings: Warnings) -> None:
        self._finder, self._warnings = finder, warnings
        self._meshes: dict[tuple[Path, Vec3], MeshFile] = {}
        shown = [visual for link in robot.all("link") for visual in link.all("visual")]
        if len(shown) + sum(len(link.all("collision")) for link in robot.all("link")) > MAX_PARTS:
            raise robot.error(f"the limit is {MAX_PARTS:,} visuals and collisions")
        self._anything_shown = bool(shown)
        self._colours: dict[str | None, Colour] = {}  # A material may be defined in any visual, and used in any other.
        for owner in (robot, *shown):
            for material in owner.all("material"):
                if (colour := _colour(material)) and material.attributes.get("name"):
                    self._colours.setdefault(material.attributes["name"], colour)

    def read(self, link: Element, name: str) -> tuple[tuple[Part, ...], tuple[Part, ...] | None]:
        """What collides, and what is seen. Where visuals are lost, or the robot has none, the former is seen."""
        solid, seen = (
            tuple(filter(None, (self._part(element, name) for element in link.all(tag))))
            for tag in ("collision", "visual")
        )
        return solid, (seen if seen or (self._anything_shown and not link.all("visual")) else None)

    def _part(self, element: Element, link: str) -> Part | None:
        self._warnings.check_spelling(element, ("origin", "geometry", "material"))
        position, rotation = origin(element, self._warnings)
        geometry = child(element, "geometry")
        form = next((each for each in geometry.children if each.tag in _SHAPES), None)
        lost = f"a {element.tag} of link {link!r} was left out"
        if form is None:
            self._warnings.add(geometry, f"{lost}: its <geometry> holds none of {', '.join(_SHAPES)}")
            return None
        sizes = _sizes(form)
        try:
            shape = self._mesh(form, Vec3(*sizes)) if form.tag == "mesh" else _primitive(form.tag, sizes)
        except InputError as error:
            self._warnings.add(form, f"{lost}: {error}")
            return None
        material = element.first("material")
        colour = (_colour(material) or self._colours.get(material.attributes.get("name"))) if material else None
        return Part(shape, Material(), position, rotation, name=element.attributes.get("name", ""), colour=colour)

    def _mesh(self, form: Element, scale: Vec3) -> MeshFile:
        self._warnings.check_spelling(form, attributes=("filename", "scale"))
        reference = form.attributes["filename"]
        if (path := self._finder.file(reference)) is None:
            if (path := self._finder.moved_file(reference)) is None:
                hint = f". {HINT}" if reference.startswith("package:") else ""
                raise InputError(f"the mesh {reference} was not found{hint}")
            self._warnings.add(form, f"the mesh {reference} was not found, so {path} was used")
        if (path, scale) not in self._meshes:
            self._meshes[path, scale] = MeshFile(path, scale)
        return self._meshes[path, scale]


def _sizes(form: Element) -> list[float]:
    if form.tag == "mesh":
        text(form, "filename")
        return (numbers(form, "scale", (1, 3)) * 3)[:3] if "scale" in form.attributes else [1.0] * 3
    if form.tag == "box":
        return numbers(form, "size", (3,))
    return [number(form, name) for name in (("radius",) if form.tag == "sphere" else ("radius", "length"))]


def _primitive(tag: str, sizes: list[float]) -> Solid:
    if tag == "box":
        return Box(Vec3(*sizes))
    return Sphere(*sizes) if tag == "sphere" else _ROUND[tag](*sizes)


def _colour(material: Element) -> Colour | None:
    if (colour := material.first("color")) is None or "rgba" not in colour.attributes:
        return None
    *light, opacity = [*numbers(colour, "rgba", (3, 4)), 1.0][:4]
    red, green, blue = (clamp(value / (FULL_BYTE if max(light) > _IN_BYTES else 1), 0.0, 1.0) for value in light)
    return red, green, blue, clamp(opacity / (FULL_BYTE if opacity > _IN_BYTES else 1), 0.0, 1.0)
