"""Turns the tables of parts and materials, which machine and scene files share, into parts."""

from collections.abc import Mapping
from dataclasses import dataclass

from worksite.errors import InputError
from worksite.geometry.edits import chamfer, taper
from worksite.geometry.mesh_file import MeshFile
from worksite.geometry.rotations import from_rpy
from worksite.geometry.shapes import Box, Capsule, Cone, Cylinder, Extrusion, Revolution, Solid, Sphere
from worksite.geometry.vectors import Vec3
from worksite.model.machine_schema import MAX_PART_DEPTH, MaterialTable, PartTable
from worksite.model.material import Material
from worksite.model.packages import HINT, Finder
from worksite.model.parts import Colour, Part
from worksite.model.toml_tables import choices

_PRIMITIVES = {kind.__name__.lower(): kind for kind in (Box, Capsule, Cone, Cylinder, Extrusion, Revolution, Sphere)}
_REQUIRED = {
    "box": ("size",),
    "capsule": ("radius", "length"),
    "cone": ("radius", "length"),
    "cylinder": ("radius", "length"),
    "extrusion": ("profile", "length"),
    "mesh": ("file",),
    "revolution": ("profile",),
    "sphere": ("radius",),
}
_OPTIONAL = {"cone": ("top_radius",), "mesh": ("scale", "decompose")}
_SHAPE_KEYS = {key for keys in (*_REQUIRED.values(), *_OPTIONAL.values()) for key in keys}


@dataclass(frozen=True)
class PartReader:
    """Errors start with the key below the link or body, so the caller adds what is above."""

    materials: Mapping[str, MaterialTable]
    finder: Finder

    def material(self, name: str | None) -> Material:
        if name is not None and name not in self.materials:
            raise InputError(f"material: {name!r} is not defined. {choices(name, self.materials)}")
        return Material() if name is None else Material(**self.materials[name].model_dump())

    def tree(self, tables: tuple[PartTable, ...], colour: Colour | None = None, key: str = "parts") -> tuple[Part, ...]:
        """`colour` is for parts that have none of their own or of their material's."""
        _check_parents(tables, key)

        def built(number: int, table: PartTable) -> Part:
            below = children(table.name) if table.name else ()
            try:
                return self.part(table, colour, below)
            except InputError as error:
                cause = str(error)
                raise InputError(f"{key}[{number}]{'.' if cause.startswith('material:') else ': '}{cause}") from None

        def children(parent: str | None) -> tuple[Part, ...]:
            return tuple(built(number, table) for number, table in enumerate(tables, 1) if table.parent == parent)

        return children(None)

    def part(self, table: PartTable, colour: Colour | None = None, children: tuple[Part, ...] = ()) -> Part:
        material = self.material(table.material)
        colour = table.colour or (self.materials[table.material].colour if table.material else None) or colour
        position, rotation = Vec3(*table.position), from_rpy(*table.rpy)
        return Part(self.shape(table), material, position, rotation, children, table.name or "", colour=colour)

    def shape(self, table: PartTable) -> Solid:
        needed, optional = _REQUIRED[table.shape], _OPTIONAL.get(table.shape, ())
        given = table.model_dump(include=_SHAPE_KEYS, exclude_none=True)
        if not set(needed) <= set(given) <= {*needed, *optional}:
            takes = " and ".join(needed) + (f", and may take {' and '.join(optional)}" if optional else "")
            raise InputError(f"a {table.shape} takes {takes}; found {', '.join(given) or 'none'}")
        shape: Solid = self._mesh(table) if table.shape == "mesh" else _PRIMITIVES[table.shape](**given)
        if table.chamfer is not None:
            shape = chamfer(shape, table.chamfer, table.chamfer_edges)
        elif "chamfer_edges" in table.model_fields_set:
            raise InputError("chamfer_edges needs a chamfer")
        return shape if table.taper is None else taper(shape, (table.taper * 2)[:2])

    def _mesh(self, table: PartTable) -> MeshFile:
        if (path := self.finder.file(str(table.file))) is None:
            hint = f". {HINT}" if str(table.file).startswith("package:") else ""
            raise InputError(f"the mesh {table.file} was not found{hint}")
        if len(scale := table.scale or (1.0,)) == 2:
            raise InputError("scale must be one number or three")
        return MeshFile(path, Vec3(*(scale * 3)[:3]), bool(table.decompose), coloured=table.colour is None)


def _check_parents(tables: tuple[PartTable, ...], key: str) -> None:
    depths: dict[str | None, int] = {None: 0}
    for number, table in enumerate(tables, 1):
        if table.parent not in depths:
            earlier = filter(None, depths)
            raise InputError(
                f"{key}[{number}].parent: no earlier part is named so. {choices(str(table.parent), earlier)}"
            )
        if depths[table.parent] >= MAX_PART_DEPTH:
            raise InputError(f"{key}[{number}]: parts may be nested {MAX_PART_DEPTH} deep at most")
        if table.name is not None:
            if table.name in depths:
                raise InputError(f"{key}[{number}].name: an earlier part is named {table.name!r} too")
            depths[table.name] = depths[table.parent] + 1
