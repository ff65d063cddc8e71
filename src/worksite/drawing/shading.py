"""The filled faces of one picture, far to near."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from worksite.drawing.camera import Camera
from worksite.drawing.clipping import Cutter, clip_faces
from worksite.drawing.priorities import prioritise
from worksite.drawing.subject import Subject
from worksite.drawing.threads import SHARES, in_shares
from worksite.geometry.mesh import Colours, Indices
from worksite.geometry.vectors import Array
from worksite.kernel import Table
from worksite.units import FULL_BYTE

_LIGHT = np.array([-0.35, 0.55, 0.76])  # from over the viewer's left shoulder
_SHADE = 0.5  # of a colour that is left where the light grazes it
_BATCH = 64  # faces that one thread takes in a row
_BLACK = 0.2  # Colours are lifted to at least this, so that lines show on them.
_WRAP = 0.25  # of the light, that a face gets which it only grazes
_TONES = 40  # of each colour


@dataclass(frozen=True)
class Faces:
    """Convex polygons. Those in one layer do not overlap, and later layers lie on top."""

    corners: Array  # in the world
    counts: Indices  # each polygon's corners
    layers: Indices
    primitives: Indices
    colours: Colours
    stats: dict[str, Any]


def faces_of(subject: Subject, camera: Camera) -> Faces:
    """For a subject that has been posed."""
    shot, order = subject.shot, prioritise(subject)
    triangles = shot.triangles.array.view(np.int64).reshape(-1, 3)
    whole, unordered = (np.concatenate([np.zeros(0, np.int64), *faces]) for faces in (order.layers, order.unordered))
    shares = np.arange(len(unordered)) // _BATCH % SHARES
    cutters = [Cutter(faces=Table.of(int, unordered[shares == share])) for share in range(SHARES)]
    in_shares(lambda share: clip_faces(shot, cutters[share]), subject.threaded)
    sources = np.concatenate([whole, *(cutter.sources.array for cutter in cutters)])
    sizes = [*map(len, order.layers), len(sources) - len(whole)]
    corners = [shot.points.array[triangles[whole].ravel()], *(cutter.corners.array for cutter in cutters)]
    stats = {
        "faces": asdict(order.faces),
        "primitives": asdict(order.primitives),
        "links": asdict(order.links),
        "clipping": {"faces": len(unordered), "tests": sum(cutter.tests for cutter in cutters)},
        "all_faces_tests": order.faces.items * (order.faces.items - 1) // 2,
    }
    return Faces(
        corners=camera.in_world(np.concatenate(corners)),
        counts=np.concatenate([np.full(len(whole), 3), *(cutter.counts.array for cutter in cutters)]),
        layers=np.repeat(np.arange(len(sizes)), sizes),
        primitives=shot.owners.array[triangles[sources, 0]],
        colours=_lit(subject.colours()[sources], camera.in_view(shot.points.array[triangles[sources]])),
        stats=stats,
    )


def _lit(colours: Colours, corners: Array) -> Colours:
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    light = np.copysign(1, normals[:, 2]) * (normals @ _LIGHT) / np.linalg.norm(normals, axis=1)
    tones = _SHADE + (1 - _SHADE) * np.rint(_TONES * np.clip(_WRAP + (1 - _WRAP) * light, 0, 1)) / _TONES
    lifted = FULL_BYTE * _BLACK + (1 - _BLACK) * colours[:, :3]
    lit: Colours = np.rint(lifted * tones[:, None]).astype(np.uint8)
    return lit
