"""Puts a job's boundary, avoided areas and drawn roads on its tract."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from worksite.errors import InputError
from worksite.files.layers import is_layer
from worksite.forest.area import Area
from worksite.forest.map_shapes import Shapes
from worksite.forest.plane import Points
from worksite.forest.road_file import are_strips, check_roads, checked_roads, read_roads
from worksite.forest.stands.filling import FiguresSource, fill, placed_within, read_figures
from worksite.forest.stands.stand import MAX_SPAN, Stand
from worksite.ground.coordinates import System
from worksite.ground.grid import Grid

if TYPE_CHECKING:
    from worksite.forest.tract import Tract

_AREAS, _LINES, _ANY = ("Polygon", "Line"), ("Line",), ()  # the kinds of layer that are preferred


def stand_within(
    boundary: Path, trees: Stand | None, figures: FiguresSource, grid: Grid | None, crs: str | None, seed: int
) -> tuple[Stand, Area]:
    """Generated, or else placed there if its trees have no positions; and the boundary in its coordinates."""
    shapes = Shapes.read(boundary, "boundary", _AREAS)
    if trees is not None and not trees.placed:
        shapes = shapes.beside(
            _middle(trees), trees.system or (grid.metric_system if grid else None), trees.file_system
        )
        return replace(trees, notes=(*trees.notes, *shapes.notes)), shapes.as_boundary()
    metric = shapes.in_metres(System.named(crs, "--crs") if crs else None, grid)
    area = metric.as_boundary()
    stand = fill(area, read_figures(figures), seed) if trees is None else placed_within(area, trees, seed)
    return replace(stand, notes=(*metric.notes, *stand.notes), system=metric.system, file_system=shapes.system), area


def with_boundary(tract: "Tract", boundary: Area) -> "Tract":
    area = boundary.moved(-complex(*tract.offset[:2]))
    outside = int(np.count_nonzero(~area.holds(tract.places)))
    if outside == len(tract.stand):
        raise InputError("No tree of the stand is inside the boundary. Check that both are of the same place.")
    notes = [f"Trees outside the boundary, which stay: {outside:,}."] * bool(outside)
    return replace(tract, layout=replace(tract.layout, boundary=area), notes=(*tract.notes, *notes))


def with_avoided(tract: "Tract", path: Path) -> "Tract":
    shapes, middle = _beside(tract, path, "avoid", _ANY), complex(*tract.offset[:2])
    low, high = middle - 2 * MAX_SPAN * (1 + 1j), middle + 2 * MAX_SPAN * (1 + 1j)
    if (area := shapes.as_avoided((low.real, low.imag, high.real, high.imag))) is None:
        raise InputError(f"{path} has nothing near the stand. Check that both are of the same place.")
    area = area.moved(-middle)
    note = f"Trees in the avoided areas, which stay: {np.count_nonzero(area.holds(tract.places)):,}."
    return replace(tract, layout=replace(tract.layout, avoid=area), notes=(*tract.notes, *shapes.notes, note))


def with_roads(tract: "Tract", path: Path) -> "Tract":
    """A table of straight, parallel, separate roads gives strips that run right through the stand."""
    if is_layer(path):
        shapes = _beside(tract, path, "roads", _LINES)
        lines, tract = shapes.as_lines(), replace(tract, notes=(*tract.notes, *shapes.notes))
    else:
        lines = [np.array(line) for line in read_roads(path, lambda places: _in_system(tract, places))]
        if are_strips(lines):
            strips = checked_roads([(line[0], line[-1]) for line in lines], tract.stand, tract.offset, str(path))
            return replace(tract, layout=replace(tract.layout, roads=strips))
    lines = [line - complex(*tract.offset[:2]) for line in lines]
    check_roads(lines, tract.places, str(path))
    return replace(tract, layout=replace(tract.layout, drawn=tuple(tuple(line.tolist()) for line in lines)))


def _middle(stand: Stand) -> complex:
    return complex(stand.x.mean(), stand.y.mean())


def _beside(tract: "Tract", path: Path, layer: str, kinds: tuple[str, ...]) -> Shapes:
    return Shapes.read(path, layer, kinds).beside(complex(*tract.offset[:2]), tract.system, tract.stand.file_system)


def _in_system(tract: "Tract", places: Points) -> Points:
    """Places may be given as the stand's file gives its trees, or as the outputs do. The nearer reading counts."""
    given, system = tract.stand.file_system, tract.stand.system
    if given is None or system is None or given == system:
        return places
    x, y = given.convert(system, places.real, places.imag)
    if not np.isfinite([x, y]).all():
        return places
    converted, middle = np.asarray(x + 1j * y, dtype=np.complex128), complex(*tract.offset[:2])
    return converted if abs(converted - middle).min() < abs(places - middle).min() else places
