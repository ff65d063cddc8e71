"""Generated stands that are like the real ones in size, density and slope, for tests that need no real data."""

import math
from typing import NamedTuple

import numpy as np


class Twin(NamedTuple):
    trees: int
    size: tuple[float, float]  # m
    dbh_cm: tuple[float, ...]  # the least, the deciles 1, 5 and 9, and the greatest
    species: tuple[str, ...]
    corner: tuple[float, float] = (0.0, 0.0)
    slope_deg: float | None = None  # of a terrain file


TWINS = {
    "spruces": Twin(134, (55, 36), (16, 20, 24.5, 33, 37), ("spruce",)),
    "longleaf": Twin(584, (200, 200), (2, 3.3, 26, 51, 76), ("pine",)),
    "chablais": Twin(110, (52, 53), (5.5, 9, 17, 45, 62), ("spruce", "birch"), (974_341.0, 6_581_634.0), 16),
}


def write_twin(name, folder):
    """Returns the stand's file, and the terrain's or None."""
    twin, random = TWINS[name], np.random.default_rng(0)
    places = random.uniform(0, twin.size, (twin.trees, 2)) + twin.corner
    diameters = np.interp(random.random(twin.trees), (0, 0.1, 0.5, 0.9, 1), twin.dbh_cm)
    rows = zip(*places.T, diameters, random.choice(twin.species, twin.trees), strict=True)
    (stand := folder / "stand.csv").write_text(
        "x,y,dbh_cm,species\n" + "".join("%.2f,%.2f,%.1f,%s\n" % r for r in rows)
    )
    if twin.slope_deg is None:
        return stand, None
    x, y = np.meshgrid(np.arange(-20, 75), np.arange(75, -20, -1))
    heights = (
        1360 + math.tan(math.radians(twin.slope_deg)) * (0.8 * x - 0.6 * y) + 0.15 * np.sin(0.7 * x) * np.sin(0.5 * y)
    )
    header = f"ncols 95\nnrows 95\nxllcorner {twin.corner[0] - 20}\nyllcorner {twin.corner[1] - 20}\ncellsize 1"
    np.savetxt(terrain := folder / "ground.asc", heights, "%.2f", header=header, comments="")
    return stand, terrain
