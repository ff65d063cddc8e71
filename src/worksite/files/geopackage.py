"""Writes map layers to a GeoPackage, through pyogrio."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

SIGNATURE = b"SQLite format 3"
_VERSION = "1.2"  # Older GIS programs warn of later ones.


class Layer(NamedTuple):
    kind: str  # "Point", "LineString" or "MultiPolygon"
    shapes: Sequence[Any]  # shapely's
    fields: Mapping[str, tuple[type, Sequence[Any]]] = {}  # str, int or float, and the values; None for a missing one


def geopackage(layers: Mapping[str, Layer], crs: str | None) -> bytes:
    """`crs` is WKT, or None for plain metres."""
    import pyogrio
    import shapely

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that there is no coordinate system
        path = Path(folder, "layers.gpkg")
        for name, layer in layers.items():
            columns = [_column(*field) for field in layer.fields.values()]
            pyogrio.raw.write(
                path,
                shapely.to_wkb(np.array(layer.shapes, object)),
                [values for values, _ in columns],
                list(layer.fields),
                field_mask=[mask for _, mask in columns],
                layer=name,
                driver="GPKG",
                geometry_type=layer.kind,
                crs=crs,
                dataset_options={"VERSION": _VERSION},
            )
        return path.read_bytes()


def _column(kind: type, values: Sequence[Any]) -> tuple[Any, Any]:
    filled = [kind() if value is None else kind(value) for value in values]
    return np.array(filled, object if kind is str else kind), np.array([value is None for value in values], bool)
