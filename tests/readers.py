"""Every reader of users' files, with a clean sample and a call that gives its result as plain data."""

import json
import shutil
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import shapely

import stanford_files
import worksite as ws
from worksite.batch.plan import Plan
from worksite.forest.road_file import read_roads
from worksite.forest.stands.reader import read_stand
from worksite.ground.reader import read_survey
from worksite.haptics.devices.paths import read_path
from worksite.model.summary import summary
from worksite.navigation.map_file import read_map
from worksite.navigation.point_file import read_queries
from worksite.people.people_file import read_people
from worksite.timber.price_files import load_prices
from worksite.timber.stanford.reader import StanfordFile
from worksite.timber.totals import total_up
from worksite.training.exercise_file import load_exercise
from worksite.training.roster import read_class

SAMPLES = Path(__file__).parent / "samples"


class Reader(NamedTuple):
    suffix: str
    text: str
    read: Callable

    def result(self, folder, content=None):
        path, content = folder / f"given{self.suffix}", self.text if content is None else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.read(path)


def furnish(folder):
    """With the files that the samples name."""
    for name in ("two-lengths.csv", "cylinder-crane.toml"):
        shutil.copy(SAMPLES / name, folder)
    return folder


def quiet(note):
    pass


def trees(stand):
    return [stand.species, *(column.tolist() for column in (stand.x, stand.y, stand.dbh, stand.height))]


def prices(path):
    found = load_prices(path)
    return [(product.name.lower(), product.cells, product.max_butt) for product in found.products.values()]


def people(path):
    found = read_people(path, shapely.box(-50, -50, 50, 50), quiet)
    return [found.ids, *(column.tolist() for column in (found.starts, found.goals, found.speeds, found.radii))]


def production(path):
    file = StanfordFile(path)
    stems = [(stem.dbh, stem.logs, stem.grades, file.definitions.group_of(stem).name) for stem in file.stems()]
    return stems, prices(path), trees(read_stand(path))


def monitoring(path):
    """As strict JSON, which has no infinity."""
    return json.dumps(total_up([path]).work, allow_nan=False)


def ground(path):
    survey = read_survey(path)
    return str(survey.heights.tolist()), survey.origin, survey.cell


def scene(path):
    found = ws.load_scene(path)
    return found.settings, [each.table for each in (*found.placed_bodies, *found.placed_machines)]


def exercise(path):
    found = load_exercise(path)
    return found.marks, found.site.layout, trees(found.site.stand)


def machine(path):
    return summary(ws.load_machine(path))


def area(path):
    return read_map(path).normalize().wkt


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


STAND = """x,y,species,dbh_cm,height_m,cut
1.5,2.25,björk,21.5,18.5,yes
6.5,3.75,pine,30.5,22.5,no
12.5,9.5,spruce,17.5,15.5,yes
"""
PRICES = """species,product,min_top_mm,length_cm,price
pine,Sågtimmer,140,430,62.5
pine,Sågtimmer,200,490,70.5
spruce,Pulp,60,300,25.5
"""
PEOPLE = """id,x,y,goal_x,goal_y,speed,radius
7,1.5,2.5,8.5,9.5,1.25,0.25
3,4.5,2.5,-8.5,3.5,0.75,0.2
"""
GRID = """ncols 3
nrows 3
xllcorner 100.5
yllcorner 200.5
cellsize 2.5
NODATA_value -9999
10.5 11.5 12.25
10.25 -9999 12.5
9.5 10.75 11.5
"""
URDF = """<?xml version="1.0" encoding="utf-8"?>
<robot name="bär">
  <material name="red"><color rgba="1 0 0 1"/></material>
  <link name="base"><visual><geometry><box size="0.5 0.25 0.1"/></geometry><material name="red"/></visual></link>
  <link name="arm">
    <inertial><origin xyz="0 0 0.25"/><mass value="1.5"/><inertia ixx="0.1" iyy="0.1" izz="0.05"/></inertial>
    <collision><origin rpy="0 0.5 0"/><geometry><cylinder radius="0.05" length="0.5"/></geometry></collision>
  </link>
  <link name="tip"/>
  <joint name="elbow" type="revolute">
    <parent link="base"/><child link="arm"/><origin xyz="0 0.5 0.1"/><axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.5" effort="10" velocity="2.5"/><dynamics damping="0.5"/>
  </joint>
  <joint name="slide" type="prismatic">
    <parent link="arm"/><child link="tip"/><limit lower="0" upper="0.5"/><mimic joint="elbow" multiplier="0.1"/>
  </joint>
</robot>
"""
MJCF = """<?xml version="1.0" encoding="utf-8"?>
<mujoco model="bär">
  <option timestep="0.005"/>
  <worldbody>
    <geom type="plane" size="1 1 0.1"/>
    <body name="arm" pos="0 0.5 0.25">
      <joint name="elbow" axis="0 1 0" range="-45 45" damping="0.5"/>
      <geom type="capsule" size="0.05 0.25" friction="0.5" rgba="1 0 0 1"/>
      <body name="tip"><joint name="wrist" type="ball"/><geom type="ellipsoid" size="0.1 0.2 0.3"/></body>
    </body>
  </worldbody>
  <actuator><position joint="elbow" kp="2.5" ctrlrange="-1 1"/></actuator>
  <keyframe><key name="home" qpos="0.5 1 0 0 0"/></keyframe>
</mujoco>
"""
_PRODUCT = stanford_files.product(diameters=(100, 150), lengths=(400, 430), price=62.5)
HPR = stanford_files.hpr(_PRODUCT, stanford_files.stem(logs=((1, 400), (1, 430)))).replace("GRAN", "BJÖRK")
PIN = f"""<?xml version="1.0" encoding="utf-8"?>
<ProductInstruction xmlns="urn:skogforsk:stanford2010" diameterUnit="mm">
{_PRODUCT.replace("Product 1", "Sågtimmer")}
</ProductInstruction>
"""
_RINGS = [[[0, 0], [10.5, 0], [10.5, 8.5], [0, 8.5], [0, 0]], [[2.5, 2.5], [4.5, 2.5], [4.5, 4.5], [2.5, 2.5]]]
_FEATURE = {"type": "Feature", "properties": {"name": "gård"}, "geometry": {"type": "Polygon", "coordinates": _RINGS}}
_REPORT = {"format_version": 1, "ended": "finished", "simulated_s": 60.5, "trees_felled": 2, "volume_m3": 0.5}
_REPORT |= {"trainee": "Åsa", "started": "2025-03-01T10:00:00Z", "scores": {"time_s": 60.5}}

READERS = {
    "stand": Reader(".csv", STAND, lambda path: [*trees(stand := read_stand(path)), str(stand.cut)]),
    "prices": Reader(".csv", PRICES, prices),
    "queries": Reader(
        ".csv",
        "sx,sy,gx,gy\n1.5,2.5,8.25,9.5\n-3.5,4.5,1200.5,0.5\n",
        lambda path: [points.tolist() for points in read_queries(path, quiet)],
    ),
    "people": Reader(".csv", PEOPLE, people),
    "device": Reader(
        ".csv", "t,x,y,z,grab\n0.5,0.25,0.5,1.5,0\n1.5,0.75,-0.5,1.25,1\n", lambda path: read_path(path).tolist()
    ),
    "roads": Reader(".csv", "x1,y1,x2,y2\n0.5,0.5,40.5,0.5\n0.5,20.5,40.5,21.5\n", read_roads),
    "road points": Reader(".csv", "road,x,y\nA,0.5,0.5\nA,40.5,0.5\nB,0.5,20.5\nB,40.5,21.5\n", read_roads),
    "grid": Reader(".asc", GRID, ground),
    "wkt": Reader(".wkt", shapely.Polygon(_RINGS[0], _RINGS[1:]).wkt + "\n", area),
    "geojson": Reader(".geojson", json.dumps(_FEATURE, indent=1, ensure_ascii=False), area),
    "urdf": Reader(".urdf", URDF, machine),
    "mjcf": Reader(".xml", MJCF, machine),
    "hpr": Reader(".hpr", HPR, production),
    "fpr": Reader(
        ".fpr", stanford_files.fpr(stanford_files.load(1, (1, 12.5), (2, 3.5))), lambda path: total_up([path]).forwarded
    ),
    "mom": Reader(".mom", stanford_files.mom(stanford_files.period()), monitoring),
    "pin": Reader(".pin", PIN, prices),
    "scene": Reader(".toml", sample("scene-v1.toml"), scene),
    "machine": Reader(".toml", sample("machine-v1.toml"), machine),
    "linkage": Reader(".toml", sample("linkage-v1.toml"), machine),
    "program": Reader(".toml", sample("program-v1.toml"), lambda path: ws.load_program(path)._table()),
    "exercise": Reader(".toml", sample("exercise-v1.toml"), exercise),
    "sweep": Reader(".toml", sample("plan-v1.toml"), lambda path: [asdict(order) for order in Plan(path).orders]),
    "report": Reader(
        ".json",
        json.dumps(_REPORT, indent=1, ensure_ascii=False),
        lambda path: [attempt.row() | {"run": ""} for attempt in read_class([path])],
    ),
}
