"""For each link that can be seen, the spot at which its label points."""

import numpy as np

from worksite.drawing.camera import Camera
from worksite.drawing.probes import surface_at
from worksite.drawing.subject import Subject
from worksite.drawing.tables import Pen, Shot
from worksite.geometry.vectors import Array, Vec3
from worksite.kernel import NONE, Table, entry

_PROBES = 240  # along the picture's longer side
_FINEST = 1e-12  # m between them


@entry
def probe_links(shot: Shot, pen: Pen, points: Table[Vec3], links: Table[int]) -> None:
    """Move each point along z onto the nearest surface, and note its link."""
    for index in range(len(points)):
        part, depth = surface_at(shot, pen, points[index])
        points[index] = Vec3(points[index].x, points[index].y, depth)
        links[index] = NONE if part == NONE else shot.primitives[part].link


def spots_of(subject: Subject, camera: Camera) -> dict[int, Array]:
    """On the screen, as far inside what is seen of the link as can be. The subject must have been posed."""
    from scipy.ndimage import distance_transform_edt, find_objects

    lower, upper = np.array(camera.framed(subject.shot.nodes[0].lower, subject.shot.nodes[0].upper))
    step = max((upper - lower).max() / _PROBES, _FINEST)
    x, y = np.meshgrid(*(np.arange(low + step / 2, high + step, step) for low, high in zip(lower, upper, strict=True)))
    points: Table[Vec3] = Table.of(Vec3, np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)]))
    links: Table[int] = Table(int, x.size)
    probe_links(subject.shot, subject.pens[0], points, links)
    image, grid, spots = links.array.reshape(x.shape), points.array.reshape(*x.shape, 3), {}
    for link, window in enumerate(find_objects(image + 1)):
        if window is not None:
            inside = distance_transform_edt(np.pad(image[window] == link, 1))[1:-1, 1:-1]
            spots[link] = grid[window].reshape(-1, 3)[inside.argmax()]
    return spots
