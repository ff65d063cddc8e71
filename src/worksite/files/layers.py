"""A map layer as a table or as shapes: GeoPackage, shapefile and GeoJSON, through pyogrio.

GDAL is given a checked copy, so that it cannot take a name for an address or follow a reference in the file.
"""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from worksite.errors import LONGEST_CAUSE, InputError
from worksite.files.archives import holds, is_archive, members, open_archive
from worksite.files.geopackage import SIGNATURE as GEOPACKAGE
from worksite.files.numbers import written
from worksite.files.records import Recogniser
from worksite.files.sidecars import SHAPEFILE, sidecars
from worksite.files.table import MAX_BYTES as MAX_TEXT_BYTES
from worksite.files.table import MAX_CELLS, MAX_ROWS, Table, choose_part
from worksite.files.text import first_character, read_bytes, read_text, starts_with

MAX_BYTES = 500_000_000  # of each of its files
GEOMETRY = "geometry"  # the name of the column that holds it, as WKT
_GEOJSON = ("featurecollection", "feature", "polygon", "multipolygon", "linestring", "multilinestring")
_SHAPES = b"\x00\x00\x27\x0a"


def is_layer(path: Path) -> bool:
    return starts_with(path, GEOPACKAGE, _SHAPES) or first_character(path) == b"{" or holds(path, (".shp",))


def read_layer(path: Path, recognised: Recogniser, name: str | None = None) -> Table:
    """The layer of that name, or else the one that has the wanted columns."""
    import pyogrio
    import shapely

    with _opened(path) as (source, infos):
        scores = {
            layer: recognised([*info["fields"], *[GEOMETRY] * _has_points(info)]) for layer, info in infos.items()
        }
        layer, notes = choose_part(path, "layer", scores, name)
        _check_size(path, infos[layer]["features"], len(infos[layer]["fields"]))
        meta, _, shapes, fields = pyogrio.raw.read(source, layer=layer, force_2d=True, datetime_as_string=True)
        names, columns = list(meta["fields"]), [field.tolist() for field in fields]
        if shapes is not None and any(shapes):
            names = [f"{each} (attribute)" if each.lower() == GEOMETRY else each for each in names] + [GEOMETRY]
            columns.append(shapely.to_wkt(shapely.from_wkb(shapes), rounding_precision=-1).tolist())
    rows = [[written(value) for value in row] for row in zip(*columns, strict=True)]
    if not rows:
        raise InputError(f"{path} has no features.")
    numbers = list(range(1, len(rows) + 1))
    return Table(path, "", tuple(names), ("",) * len(names), rows, numbers, notes, "feature", meta["crs"])


def shape_layers(path: Path) -> list[str]:
    """The names of those that have geometry."""
    _check_is_layer(path)
    with _opened(path) as (_, infos):
        return [layer for layer, info in infos.items() if info["geometry_type"] and info["features"]]


def read_shapes(path: Path, name: str, kinds: tuple[str, ...]) -> tuple[Any, str | None, tuple[str, ...]]:
    """Shapely's geometries, their coordinate system and notes, from the layer of that name.

    Failing that, from the one with the earliest of some kinds of geometry, such as "Polygon".
    """
    import pyogrio
    import shapely

    def score(layer: str, kind: str) -> int:
        ranks = [len(kinds) - rank for rank, each in enumerate(kinds) if each in kind]
        return 2 + len(kinds) if layer.casefold() == name.casefold() else 1 + max(ranks, default=0)

    _check_is_layer(path)
    with _opened(path) as (source, infos):
        scores = {layer: score(layer, info["geometry_type"]) for layer, info in infos.items() if info["geometry_type"]}
        layer, notes = choose_part(path, "layer", scores, None, f"Keep one, or name it {name}.")
        _check_size(path, infos[layer]["features"], 0)
        meta, _, shapes, _ = pyogrio.raw.read(source, layer=layer, columns=[], force_2d=True)
        return shapely.from_wkb(shapes, on_invalid="fix"), meta["crs"], notes * (layer.casefold() != name.casefold())


def _check_is_layer(path: Path) -> None:
    if not is_layer(path):
        read_bytes(path, MAX_BYTES)  # It says why, if the file cannot be read at all.
        raise InputError(f"{path} is not a GeoPackage, a shapefile or GeoJSON.")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """What GDAL is to read, and what it knows of each layer. Its errors become ours."""
    import pyogrio
    import shapely

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # GDAL's remarks on a file's conformance
        try:
            source = _copy(path, Path(folder))
            yield source, {layer: pyogrio.read_info(source, layer=layer) for layer, _ in pyogrio.list_layers(source)}
        except InputError:
            raise
        except (RuntimeError, ValueError, shapely.errors.ShapelyError) as error:
            cause = str(error).replace(folder, "").partition(";")[0][:LONGEST_CAUSE]
            raise InputError(f"{path} is damaged, or is not a map layer: {cause}") from None


def _check_size(path: Path, features: int, fields: int) -> None:
    if features > MAX_ROWS or features * fields > MAX_CELLS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} features or {MAX_CELLS:,} values. Split it.")


def _has_points(info: dict[str, Any]) -> bool:
    return "Point" in (info["geometry_type"] or "")


def _copy(path: Path, folder: Path) -> Path:
    """What GDAL is to open."""
    if starts_with(path, GEOPACKAGE):
        (copy := folder / "layers.gpkg").write_bytes(read_bytes(path, MAX_BYTES))
        for journal in sidecars(path, ["*-wal"]).values():  # It has the last edits of a file that is open in a GIS.
            (folder / "layers.gpkg-wal").write_bytes(read_bytes(journal, MAX_BYTES))
        return copy
    if first_character(path) == b"{":
        (copy := folder / "features.geojson").write_text(_plain_geojson(path), encoding="ascii")
        return copy
    if is_archive(path):
        with open_archive(path, MAX_BYTES) as archive:
            wanted = (name for name in members(archive) if name.lower().endswith((".shp", *SHAPEFILE)))
            files = [(Path(name).name.lower(), archive.read(name)) for name in wanted]
    else:
        parts = {".shp": path} | sidecars(path, SHAPEFILE)
        files = [(path.stem.lower() + ending, read_bytes(part, MAX_BYTES)) for ending, part in parts.items()]
    if len(dict(files)) < len(files):
        raise InputError(f"{path} holds two shapefiles of one name. Unpack it.")
    for name, content in files:
        # A system's name may be in a Windows code page, and pyogrio takes only UTF-8.
        (folder / name).write_bytes(content.decode(errors="replace").encode() if name.endswith(".prj") else content)
    for shapes in folder.glob("*.shp"):
        if lost := [ending for ending in (".shx", ".dbf") if not shapes.with_suffix(ending).exists()]:
            raise InputError(f"{path} lacks its {' and '.join(lost)}. A shapefile's parts must lie together.")
    return folder


def _plain_geojson(path: Path) -> str:
    def without_links(member: dict[str, Any]) -> dict[str, Any]:
        systems = (value for key, value in member.items() if key.lower() == "crs" and isinstance(value, dict))
        if any({key.lower(): kind for key, kind in crs.items()}.get("type") not in ("name", "EPSG") for crs in systems):
            raise InputError(f"{path} links to its coordinate system. Remove its crs member, and give --crs.")
        return member

    document = json.loads(read_text(path, MAX_TEXT_BYTES), object_hook=without_links)
    if str(document.get("type")).lower() not in _GEOJSON:
        raise InputError(f"{path} is JSON, but not a GeoJSON FeatureCollection.")
    return json.dumps(document).replace("<", "\\u003c")
