"""Puts a job's boundary, avoided areas and drawn roads on its tract."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from worksite.errors import InputError
from worksite.files.layers import is_layer, shape_layers
from worksite.files.table import quote
from worksite.forest.area import Area
from worksite.forest.map_shapes import Shapes
from worksite.forest.road_file import are_strips, check_roads, checked_roads, end_to_end, read_roads
from worksite.forest.stands.filling import FiguresSource, fill, placed_within, read_figures
from worksite.forest.stands.stand import MAX_SPAN, Stand
from worksite.forest.surroundings import in_system
from worksite.forest.tract import Tract
from worksite.ground.coordinates import System
from worksite.ground.grid import Grid

MAX_AVOIDED_LAYERS = 50
_SAME_PLACE = 1.0  # m
_NOT_AVOIDED = {"boundary", "roads", "landing", "trees", "logs", "tracks"}  # layers that mean something else
_AREAS, _LINES, _ANY = ("Polygon", "Line"), ("Line",), ()  # the kinds of layer that are preferred


def first_with_layer(name: str, *paths: Path | None) -> Path | None:
    layered = (path for path in paths if path and is_layer(path))
    return next((path for path in layered if name in map(str.casefold, shape_layers(path))), None)


def in_layers_system(
    trees: Stand, read: Callable[..., Stand], boundary: Path | None, roads: Path | None, avoided: Sequence[Path]
) -> Stand:
    """Trees that name no system are read again in that of the layers which lie by them, if those agree."""
    layers = [(boundary, "boundary", _AREAS), (roads if roads and is_layer(roads) else None, "roads", _LINES)]
    layers += [(path, layer, _ANY) for path in avoided for layer in _avoided_layers(path) or ["avoid"]]
    read_layers = (Shapes.read(path, layer, kinds) for path, layer, kinds in layers if path)
    lenders = {k.path.name: k.system for k in read_layers if k.system and k.lends_system_to(_middle(trees))}
    if not lenders:
        return trees
    (name, system), *others = lenders.items()
    trees = read(crs=system.crs.to_wkt())
    for other_name, other in others:
        theirs = read(crs=other.crs.to_wkt())
        if _apart(trees, theirs) > _SAME_PLACE:
            raise InputError(
                f"The stand names no coordinate system, and could be in that of {name} ({system.name}) or of "
                f"{other_name} ({other.name}), which put it in different places. Give its own with --crs."
            )
    return replace(trees, notes=(f"The stand is taken to be in the system of {name}.", *trees.notes))


def _apart(one: Stand, other: Stand) -> float:
    """m between two readings of a stand."""
    middle = _middle(other)
    if one.system and other.system:
        middle = complex(*map(float, other.system.convert(one.system, middle.real, middle.imag)))
    return abs(middle - _middle(one))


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


def with_boundary(tract: Tract, boundary: Area) -> Tract:
    area = boundary.moved(-tract.shift)
    outside = int(np.count_nonzero(~area.holds(tract.places)))
    if outside == len(tract.stand):
        raise InputError("No tree of the stand is inside the boundary. Check that both are of the same place.")
    notes = [f"Trees outside the boundary, which stay: {outside:,}."] * bool(outside)
    return replace(tract, layout=replace(tract.layout, boundary=area), notes=(*tract.notes, *notes))


def with_avoided(tract: Tract, paths: Sequence[Path]) -> Tract:
    """All that any of the files holds."""
    middle, parts, notes = tract.shift, [], []
    low, high = middle - 2 * MAX_SPAN * (1 + 1j), middle + 2 * MAX_SPAN * (1 + 1j)
    for path in paths:
        layers = _avoided_layers(path)
        read = (_beside(tract, path, layer, _ANY) for layer in layers or ["avoid"])
        if not (
            areas := [area for each in read if (area := each.as_avoided((low.real, low.imag, high.real, high.imag)))]
        ):
            raise InputError(f"{path} has nothing near the stand. Check that both are of the same place.")
        parts += [area.shape for area in areas]
        notes += [f"Read what to avoid from {' and '.join(map(quote, layers))} in {path.name}."] * bool(layers)
    area = Area(shapely.union_all(parts)).moved(-middle)
    notes.append(f"Trees in the avoided areas, which stay: {np.count_nonzero(area.holds(tract.places)):,}.")
    return replace(tract, layout=replace(tract.layout, avoid=area), notes=(*tract.notes, *notes))


def _avoided_layers(path: Path) -> list[str]:
    """Of a file that has several."""
    if len(layers := shape_layers(path)) < 2:
        return []
    named = [layer for layer in layers if layer.casefold() == "avoid"]
    if not (layers := named or [layer for layer in layers if layer.casefold() not in _NOT_AVOIDED]):
        raise InputError(f"{path} has no layer of areas to avoid. Name that one avoid.")
    if len(layers) > MAX_AVOIDED_LAYERS:
        raise InputError(f"{path} has {len(layers):,} layers to avoid, and the limit is {MAX_AVOIDED_LAYERS}.")
    return layers


def with_roads(tract: Tract, path: Path) -> Tract:
    """A table of straight, parallel, separate roads gives strips that run right through the stand."""
    if is_layer(path):
        shapes = _beside(tract, path, "roads", _LINES)
        lines, tract = end_to_end(shapes.as_lines()), replace(tract, notes=(*tract.notes, *shapes.notes))
        if first_with_layer("landing", path):
            landing = _beside(tract, path, "landing", _ANY).as_place() - tract.shift
            if abs(landing) > MAX_SPAN:
                raise InputError(f"{path}: the landing is over the limit of {MAX_SPAN:,.0f} m from the stand.")
            tract = replace(tract, layout=replace(tract.layout, landing=landing))
    else:
        lines = [np.array(line) for line in read_roads(path, lambda places: in_system(tract, places))]
        if are_strips(lines):
            strips = checked_roads([(line[0], line[-1]) for line in lines], tract.stand, tract.offset, str(path))
            return replace(tract, layout=replace(tract.layout, roads=strips))
        lines = end_to_end(lines) if min(map(len, lines)) > 1 else lines
    lines = [line - tract.shift for line in lines]
    check_roads(lines, tract.places, str(path))
    return replace(tract, layout=replace(tract.layout, drawn=tuple(tuple(line.tolist()) for line in lines)))


def _middle(stand: Stand) -> complex:
    return complex(stand.x.mean(), stand.y.mean())


def _beside(tract: Tract, path: Path, layer: str, kinds: tuple[str, ...]) -> Shapes:
    return Shapes.read(path, layer, kinds).beside(tract.shift, tract.system, tract.stand.file_system)
