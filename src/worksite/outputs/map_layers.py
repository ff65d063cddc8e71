"""plan.gpkg and a run's site.gpkg, in the input's coordinate system."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from worksite.files.geopackage import Layer, geopackage
from worksite.forest.plane import Points, plain
from worksite.forest.tract import Tract
from worksite.outputs.results import HarvestResult
from worksite.units import CM_PER_M, MM_PER_M

_TRACK_DETAIL = 0.02  # m
_FAR = 1e9  # m, to which only a diverged run throws things


def plan_layers(tract: Tract, outcomes: NDArray[np.str_], options: Mapping[str, str | None]) -> bytes:
    """The `options` that it was made with are the landing's fields."""
    fields: dict[str, tuple[type, Sequence[Any]]] = {name: (str, [given]) for name, given in options.items()}
    landing = np.array([tract.layout.landing], complex)
    layers = {
        "roads": _roads(tract, [branch.points for branch in tract.layout.network]),
        "trees": _trees(tract, outcomes.tolist()),
        "landing": Layer("Point", _points(tract, landing), fields),
    }
    return _packed(tract, layers)


def run_layers(tract: Tract, result: HarvestResult) -> bytes:
    rows, reasons = tract.stand.row.tolist(), {tree.tree: tree.reason for tree in result.skipped}
    states = dict.fromkeys(result.cleared, "stump") | dict.fromkeys(reasons, "left")
    states |= dict.fromkeys(result.damaged, "damaged")
    states |= dict.fromkeys(result.felled, "felled")
    reasons = dict.fromkeys(set(result.damaged) & set(result.cleared), "knocked over") | reasons
    trees = _trees(tract, [states.get(row, "standing") for row in rows], [reasons.get(row) for row in rows])
    layers = {"trees": trees, "logs": _logs(result), "roads": _roads(tract, result.roads)}
    return _packed(tract, layers | {"tracks": _tracks(tract, result)})


def _packed(tract: Tract, layers: dict[str, Layer]) -> bytes:
    for name, area in (("boundary", tract.layout.boundary), ("avoid", tract.layout.avoid)):
        if area:
            parts = shapely.get_parts(area.moved(tract.shift).shape)
            layers[name] = Layer("MultiPolygon", [shapely.multipolygons(parts)])
    return geopackage(layers, tract.wkt)


def _coordinates(tract: Tract, places: Points) -> Any:
    return plain(places) + tract.offset[:2]


def _points(tract: Tract, places: Points) -> Any:
    return shapely.points(_coordinates(tract, places))


def _trees(tract: Tract, outcomes: Sequence[str], reasons: Sequence[str | None] | None = None) -> Layer:
    """Those of the stand, and then any that were cleared from the landing."""
    stands = [tract.stand, *filter(None, [tract.cleared])]
    x, y, row, dbh, height = (
        np.concatenate([getattr(stand, name) for stand in stands]) for name in ("x", "y", "row", "dbh", "height")
    )
    cleared = len(row) - len(tract.stand)
    fields: dict[str, tuple[type, Sequence[Any]]] = {
        "tree": (int, row.tolist()),
        "species": (str, [kind.value for stand in stands for kind in stand.species]),
        "dbh_cm": (float, (CM_PER_M * dbh).round(2).tolist()),
        "height_m": (float, height.round(2).tolist()),
        "outcome": (str, [*outcomes, *["cleared"] * cleared]),
    }
    if reasons is not None:
        fields["reason"] = str, [*reasons, *[None] * cleared]
    return Layer("Point", _points(tract, x + 1j * y), fields)


def _roads(tract: Tract, lines: Sequence[Points]) -> Layer:
    shapes = [shapely.linestrings(_coordinates(tract, line)) for line in lines]
    fields: dict[str, tuple[type, Sequence[Any]]] = {
        "road": (int, range(1, len(lines) + 1)),
        "length_m": (float, [round(shape.length, 1) for shape in shapes]),
    }
    return Layer("LineString", shapes, fields)


def _logs(result: HarvestResult) -> Layer:
    """Each from its butt to its top."""
    logs = [each.log for each in result.haul.logs] if result.haul else [*result.earlier_logs, *result.logs]
    logs = [log for log in logs if (np.abs([log.position, log.direction]) < _FAR).all()]
    ends = [log.position[:2] + np.outer((-0.5, 0.5), log.length * log.direction[:2]) for log in logs]
    fields: dict[str, tuple[type, Sequence[Any]]] = {
        "tree": (int, [log.tree for log in logs]),
        "species": (str, [log.species.value for log in logs]),
        "product": (str, [log.product for log in logs]),
        "length_m": (float, [round(log.length, 3) for log in logs]),
        "top_mm": (float, [round(MM_PER_M * log.top_diameter, 1) for log in logs]),
        "volume_m3": (float, [round(log.volume, 6) for log in logs]),
        "place": (str, [log.place for log in logs]),
    }
    return Layer("LineString", list(map(shapely.linestrings, ends)), fields)


def _tracks(tract: Tract, result: HarvestResult) -> Layer:
    """One for each machine that has a trace."""
    tracks = {}
    for number, machine in enumerate(result.machines, 1):
        places = machine.trace[:, 1:3]
        if len(places := places[(np.abs(places) < _FAR).all(axis=1)]) > 1:
            tracks[number] = shapely.linestrings(places + tract.offset[:2]).simplify(
                _TRACK_DETAIL, preserve_topology=False
            )
    fields: dict[str, tuple[type, Sequence[Any]]] = {
        "machine": (int, list(tracks)),
        "name": (str, [result.machines[number - 1].name for number in tracks]),
        "length_m": (float, [round(track.length, 1) for track in tracks.values()]),
    }
    return Layer("LineString", list(tracks.values()), fields)
