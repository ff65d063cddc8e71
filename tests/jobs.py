"""Made-up jobs as a GIS would save them, and ground to put them on."""

import json
import warnings

import numpy as np
import pyogrio
import shapely
from pyproj import Transformer

EAST, NORTH, SWEREF = 500_000.0, 6_650_000.0, 3006
BOUNDARY = shapely.Polygon([(0, 0), (130, -8), (140, 60), (70, 85), (-5, 78)])
_ALONG = np.linspace(0, 1, 30)
STREAM = shapely.LineString(np.c_[55 + 25 * _ALONG + 6 * np.sin(7 * _ALONG), 140 - 110 * _ALONG]).buffer(3)


def placed(shape):
    return shapely.transform(shape, lambda points: points + np.array([EAST, NORTH]))


def save(path, shapes, code=SWEREF, layer=None):
    """From metres east and north of the job's corner."""
    convert = Transformer.from_crs(SWEREF, code or SWEREF, always_xy=True).transform
    shapes = [shapely.transform(placed(shape), lambda at: np.column_stack(convert(*at.T))) for shape in shapes]
    if path.suffix == ".geojson":
        features = [{"type": "Feature", "properties": {}, "geometry": shape.__geo_interface__} for shape in shapes]
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
        return path
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        crs, kind = code and f"EPSG:{code}", shapes[0].geom_type
        pyogrio.raw.write(path, shapely.to_wkb(shapes), [], [], crs=crs, geometry_type=kind, layer=layer)
    return path


def read(path, layer):
    """By GDAL: the shapes, the fields and the system."""
    meta, _, shapes, fields = pyogrio.raw.read(path, layer=layer)
    return shapely.from_wkb(shapes), dict(zip(meta["fields"], fields, strict=True)), meta["crs"]


def grid(path, height, low=-80, high=220):
    """An ESRI ASCII grid of a function of metres east and north of the job's corner."""
    steps = np.arange(low, high, 1.0)
    head = f"ncols {len(steps)}\nnrows {len(steps)}\nxllcenter {EAST + low}\nyllcenter {NORTH + low}\ncellsize 1"
    np.savetxt(path, height(*np.meshgrid(steps, steps[::-1])), "%.3f", header=head, comments="")
    return path


def tree_list(path, trees):
    """Each is its x, y and dbh in cm."""
    path.write_text("x,y,dbh_cm\n" + "".join(f"{EAST + x},{NORTH + y},{dbh}\n" for x, y, dbh in trees))
    return path
