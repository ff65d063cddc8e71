"""Coordinate systems, through pyproj. x is always east, or longitude."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.errors import InputError
from worksite.files.table import quote
from worksite.files.unit_names import METRES_PER, UNIT_WORDS
from worksite.files.words import words

Points = tuple[NDArray[np.float64], NDArray[np.float64]]
MAX_STRETCH = 0.01  # of a distance, up to which a map's metres count as true. National grids keep within it.
_ZONE_WIDTH, _ZONES = 6, 60  # of UTM
_UTM_NORTH, _UTM_SOUTH = 32600, 32700  # EPSG's codes, less the zone
_AREA_MARGIN = 12.0  # degrees past its stated area in which a system is still used, as UTM 33 is in all of Norway
_PROBE = 10.0  # m
_LONGEST_NAME = 80  # characters
_SURVEY_FOOT = re.compile("us(survey)?(foot|feet|ft)|(foot|feet|ft)us(survey)?|survey(foot|feet)")


def metres_in(unit: str) -> float | None:
    """For a unit of length as map programs name it. None if it is unknown."""
    parts = [word for word in words(unit.partition(" above ")[0]) if word not in ("international", "intl")]
    name = "".join(parts).removesuffix("asl")
    return METRES_PER.get("ftus" if _SURVEY_FOOT.fullmatch(name) else UNIT_WORDS.get(name, ""))


@dataclass(frozen=True)
class System:
    """A horizontal coordinate system."""

    crs: Any  # pyproj's

    @classmethod
    def named(cls, text: str, source: str = "") -> "System":
        """From a code such as EPSG:3006, a name, WKT or a PROJ string. `source` opens a message."""
        from pyproj import CRS
        from pyproj.exceptions import CRSError

        try:
            crs = CRS.from_user_input('LOCAL_CS["local",UNIT["metre",1]]' if text.lower() == "local" else text).to_2d()
        except CRSError:
            crs = None
        if crs is None or not (crs.is_geographic or crs.is_projected or crs.is_engineering):
            raise InputError(f"{source}: {quote(text)} is not a map's coordinate system, such as EPSG:3006.")
        axis = crs.axis_info[0]
        if not crs.is_geographic and axis.unit_conversion_factor == 1 and metres_in(axis.unit_name) != 1:
            raise InputError(f"{source}: the unit of its coordinates, {quote(axis.unit_name)}, is not known.")
        return cls(crs)

    @classmethod
    def wgs84(cls) -> "System":
        return cls.named("EPSG:4326")

    @property
    def name(self) -> str:
        code = self.crs.to_authority(min_confidence=90)
        return f"{self.crs.name:.{_LONGEST_NAME}}" + (f" ({':'.join(code)})" if code else "")

    @property
    def in_degrees(self) -> bool:
        return bool(self.crs.is_geographic)

    @property
    def is_local(self) -> bool:
        """It is not tied to the Earth, so no other system can be brought into it."""
        return bool(self.crs.is_engineering)

    @property
    def unit(self) -> float:
        """m, unless it is in degrees."""
        return float(self.crs.axis_info[0].unit_conversion_factor)

    def in_metres(self) -> "System":
        """The same map, with its coordinates multiplied by `unit`."""
        if self.unit == 1:
            return self
        whole = self.crs.to_json_dict()
        own = whole.get("source_crs", whole)
        own.pop("id", None)
        own["name"] += ", in metres"
        for axis in own["coordinate_system"]["axis"]:
            axis["unit"] = "metre"
        return System(type(self.crs).from_json_dict(whole))

    def is_true_at(self, x: float, y: float) -> bool:
        """Whether its lengths there are the ground's. Web Mercator's are twice too long in Scandinavia."""
        if self.is_local or self.in_degrees:
            return self.is_local
        step = _PROBE / self.unit
        lon, lat = self.convert(self.wgs84(), [x, x + step, x], [y, y, y + step])
        bearings, _, lengths = self.wgs84().crs.get_geod().inv(lon[[0, 0]], lat[[0, 0]], lon[1:], lat[1:])
        is_mirrored = math.sin(math.radians(bearings[0] - bearings[1])) < 0
        return bool(np.all(np.abs(lengths / _PROBE - 1) <= MAX_STRETCH)) and not is_mirrored

    def covers(self, x: float, y: float) -> bool:
        """Whether it is meant for that place, or at least places it on the Earth."""
        if self.is_local:
            return True
        lon, lat = map(float, self.convert(self.wgs84(), x, y))
        if not (abs(lon) <= 360 and abs(lat) <= 90):
            return False
        if (area := self.crs.area_of_use) is None:
            return True
        width = (area.east - area.west) % 360 or 360
        east = (lon - area.west + _AREA_MARGIN / math.cos(math.radians(lat))) % 360
        in_longitude = east <= width + 2 * _AREA_MARGIN / math.cos(math.radians(lat))
        return bool(in_longitude and area.south - _AREA_MARGIN <= lat <= area.north + _AREA_MARGIN)

    def metric_at(self, x: float, y: float) -> "System":
        """A system of true metres for a place given in this one: itself if it can be, and else the UTM zone."""
        if self.is_true_at(x, y):
            return self.in_metres()
        lon, lat = map(float, self.convert(self.wgs84(), x, y))
        zone = int((lon + 180) // _ZONE_WIDTH) % _ZONES + 1
        return self.named(f"EPSG:{(_UTM_NORTH if lat >= 0 else _UTM_SOUTH) + zone}")

    def is_same_map(self, other: "System") -> bool:
        """They differ in their unit at most. A local system is taken to be the map of whatever comes with it."""
        if self.in_degrees or other.in_degrees:
            return False
        return self.is_local or other.is_local or self.in_metres().crs.equals(other.in_metres().crs)

    def convert(self, other: "System", x: ArrayLike, y: ArrayLike) -> Points:
        """Places that the other system cannot hold are infinite."""
        from pyproj import Transformer
        from pyproj.exceptions import ProjError

        x, y = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
        if self.is_same_map(other):
            return x * (self.unit / other.unit), y * (self.unit / other.unit)
        try:
            transformer = Transformer.from_crs(self.crs, other.crs, always_xy=True)
        except ProjError:
            raise InputError(f"There is no way to convert {self.name} to {other.name}.") from None
        east, north = transformer.transform(x.item(), y.item()) if x.size == 1 else transformer.transform(x, y)
        return np.reshape(east, x.shape), np.reshape(north, y.shape)
