"""The things on show, as solids."""

import numpy as np
from scipy.spatial.transform import Rotation

from worksite.cab.looks import parts_of
from worksite.geometry import checks
from worksite.geometry.vectors import Array
from worksite.model.figures import Figure
from worksite.recording.frames import Json
from worksite.recording.reader import Moment
from worksite.recording.shapes import read_parts


def figures_of(scene: Json, moment: Moment) -> tuple[list[Figure], dict[int, Array]]:
    """The figures, and a (4, 4) pose for each one's `body`."""
    figures, poses = [], {}
    for number, thing in moment.things.items():
        if "ruts" in thing:
            continue
        look = thing.get("look") or thing.get("obstacle")
        parts = parts_of(look) if look else read_parts(thing["parts"])
        name = str(thing.get("name") or thing.get("look", {}).get("kind", ""))
        figures.append(Figure(name, number, parts, thing.get("static", False)))
        poses[number] = pose = np.eye(4)
        pose[:3, :3] = Rotation.from_quat(moment.poses[number]["rotation"].astype(float)).as_matrix()
        pose[:3, 3] = checks.position("a thing's position", moment.poses[number]["position"])
    if ground := scene.get("ground"):
        figures.append(Figure("ground", number := max(moment.things, default=0) + 1, read_parts([ground]), static=True))
        poses[number] = np.eye(4)
    return figures, poses
