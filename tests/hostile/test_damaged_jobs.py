"""Whatever is done to one file of a real job, the site opens and steps, or is refused with one short message."""

import random
import shutil

import numpy as np
import openpyxl
import pytest
import rasterio.shutil
import shapely

import worksite as ws
from fuzzing import ROUNDS, corrupted, damaged
from jobs import EAST, NORTH, grid, save, tree_list
from readers import SAMPLES
from worksite.model.machine_file import BUILT_IN
from worksite.training.exercise_file import COURSE

PLOT, POND = shapely.box(0, 0, 24, 16), shapely.Point(12, 14).buffer(2, 2)
ROAD = shapely.LineString([(-15, 6), (5, 6), (24, 7)])
TREES = [(3, 2, 21), (9, 11, 30), (15, 3, 17), (21, 10, 25)]
FILES = {  # with the keyword that takes each, and the file that it names if that is another
    "plot.gpkg": ("boundary", None),
    "plot.shp": ("boundary", None),
    "plot.prj": ("boundary", "plot.shp"),
    "pond.geojson": ("avoid", None),
    "road.geojson": ("roads", None),
    "road.gpkg": ("roads", None),
    "soil.asc": ("soil", None),
    "soil.tif": ("soil", None),
    "ground.tif": ("terrain", None),
    "trees.xlsx": ("stand", None),
    "costs-v1.toml": ("costs", None),
    "skill-v1.toml": ("skill", None),
    "forwarder.toml": ("machine", None),
    "two-products.toml": ("exercise", None),
    "soft-ground.toml": ("exercise", None),
}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    for name, shape in (("plot.gpkg", PLOT), ("plot.shp", PLOT), ("road.gpkg", ROAD)):
        save(folder / name, [shape])
    for name, shape in (("pond.geojson", POND), ("road.geojson", ROAD)):
        save(folder / name, [shape], 4326)
    for name, height in (("soil", lambda x, y: 900 + 5 * x), ("ground", lambda x, y: 100 + x / 20)):
        rasterio.shutil.copy(grid(folder / f"{name}.asc", height, -40, 50), folder / f"{name}.tif", compress="deflate")
    book = openpyxl.Workbook()
    for row in [("x", "y", "dbh_cm"), *((EAST + x, NORTH + y, dbh) for x, y, dbh in TREES)]:
        book.active.append(row)
    book.save(folder / "trees.xlsx")
    tree_list(folder / "trees.csv", TREES)
    for home in (SAMPLES, BUILT_IN, COURSE):
        for name in FILES.keys() & {path.name for path in home.iterdir()}:
            shutil.copy(home / name, folder)
    return folder


def stepped(folder, keyword, name):
    others = {} if keyword == "exercise" else {"stand": folder / "trees.csv", "crs": "EPSG:3006"}
    seat = (site := ws.Site(**others | {keyword: folder / name})).add()
    site.step(5)
    return seat.position


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", FILES)
def test_damage_gives_a_site_or_a_message(job, tmp_path, name):
    (keyword, given), rng, folder = FILES[name], random.Random(name), shutil.copytree(job, tmp_path / "job")
    whole, spoil = (job / name).read_bytes(), corrupted if name.endswith(("gpkg", "shp", "tif", "xlsx")) else damaged
    assert np.isfinite(stepped(folder, keyword, given or name)).all()
    for _ in range(6 * ROUNDS):
        (folder / name).write_bytes(spoil(whole, rng))
        try:
            assert np.isfinite(stepped(folder, keyword, given or name)).all()
        except (ws.InputError, ws.SimulationError) as error:
            assert len(str(error)) < 1500 and "\n\n" not in str(error)


def test_a_system_named_in_a_windows_code_page_is_read(job, tmp_path):
    folder = shutil.copytree(job, tmp_path / "job")
    (folder / "plot.prj").write_bytes((job / "plot.prj").read_text().replace("_TM", "_Växjö", 1).encode("cp1252"))
    assert stepped(folder, "boundary", "plot.shp") == pytest.approx(stepped(job, "boundary", "plot.shp"))


def test_an_endless_coordinate_is_refused(job, tmp_path):
    (tmp_path / "far.geojson").write_text((job / "road.geojson").read_text().replace("[[", "[[1e999, 0], [", 1))
    with pytest.raises(ws.InputError, match="no place on a map"):
        stepped(job, "roads", tmp_path / "far.geojson")
