"""Parts as JSON, and back."""

from collections.abc import Iterable
from dataclasses import asdict

import numpy as np

from worksite.geometry import checks
from worksite.geometry.shapes import (
    Box,
    Capsule,
    Cone,
    Cylinder,
    Extrusion,
    HeightField,
    Mesh,
    Plane,
    Revolution,
    Shape,
    Sphere,
)
from worksite.geometry.vectors import IDENTITY, ZERO, Mat3, matrix_of
from worksite.model.material import Material
from worksite.model.parts import Part, flattened
from worksite.recording.frames import Json, from_base64, to_base64

_ROUNDING = 1e-3  # in a rotation
_PLAIN = {kind.__name__.lower(): kind for kind in (Box, Capsule, Cone, Cylinder, Extrusion, Plane, Revolution, Sphere)}


def describe_shape(shape: Shape) -> dict[str, Json]:
    if isinstance(shape, HeightField):
        heights = to_base64(shape.heights, "<f4")
        return {"shape": "field", "cell": shape.cell, "columns": shape.heights.shape[1], "heights": heights}
    if isinstance(shape, Mesh):
        mesh = {"vertices": to_base64(shape.vertices, "<f4"), "triangles": to_base64(shape.triangles, "<u4")}
        return {"shape": "mesh", **mesh, "colours": None if shape.colours is None else to_base64(shape.colours, "u1")}
    return {"shape": type(shape).__name__.lower(), "sizes": asdict(shape)}


def describe_parts(parts: Iterable[Part]) -> list[Json]:
    """A flat list, each in the frame of the link or body."""
    described = []
    for part in flattened(parts):
        placed = {"position": part.position, "rotation": part.rotation, "colour": part.colour}
        described.append({**describe_shape(part.shape), **placed, "name": part.name})
    return described


def read_parts(described: Iterable[Json]) -> tuple[Part, ...]:
    return tuple(
        Part(
            _read_shape(part),
            Material(),
            checks.position("a part's position", part.get("position", ZERO)),
            _rotation(part.get("rotation", IDENTITY)),
            name=str(part.get("name", "")),
            colour=tuple(checks.numbers("a part's colour", part["colour"], 4).clip(0, 1).tolist())
            if part.get("colour")
            else None,
        )
        for part in described
    )


def _rotation(rows: Json) -> Mat3:
    matrix = np.reshape(rows, (3, 3))
    if not (abs(matrix) <= 1 + _ROUNDING).all() or abs(np.linalg.det(matrix) - 1) > _ROUNDING:
        raise ValueError("a part's rotation is none")
    return matrix_of(matrix)


def _read_shape(part: Json) -> Shape:
    if part["shape"] == "field":
        return HeightField(from_base64(part["heights"], "<f4").reshape(-1, part["columns"]), part["cell"])
    if part["shape"] == "mesh":
        triangles = from_base64(part["triangles"], "<u4").reshape(-1, 3).astype(np.int64)
        mesh = Mesh(from_base64(part["vertices"], "<f4").reshape(-1, 3), triangles)
        if part["colours"] is not None:
            mesh.paint(from_base64(part["colours"], "u1").reshape(len(triangles), 4))
        return mesh
    shape: Shape = _PLAIN[part["shape"]](**part["sizes"])
    return shape
