"""What is drawn, made ready once for any pose and view."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from worksite.drawing import hierarchy
from worksite.drawing.chaining import Chains
from worksite.drawing.crossings import Search, find_crossings
from worksite.drawing.facets import Facets, facets_of
from worksite.drawing.overdraw import Ink
from worksite.drawing.segments import Ranking
from worksite.drawing.tables import Edge, Family, Pen, Shot, Triangle, table_of
from worksite.drawing.threads import SHARES, in_shares
from worksite.errors import InputError
from worksite.geometry.mesh import Colours, Indices, Mesh
from worksite.geometry.vectors import Array, Vec3
from worksite.kernel import NONE, Table
from worksite.model.parts import Colour
from worksite.units import FULL_BYTE

MAX_TRIANGLES = 5_000_000
CREASE_ANGLE = math.radians(30)

TOUCH = 1e-7  # of the subject's diagonal. A point this near a face is on it.
_UNPAINTED = (0.78, 0.79, 0.81, 1.0)
_THREADED, _LARGE = 2000, 20_000  # triangles from which threads pay: for hiding, and for the quicker passes too
_FACETS: WeakKeyDictionary[Mesh, dict[tuple[float, bool, bool], Facets | None]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Polyhedron:
    """One primitive as triangles, wound outwards."""

    link: int
    mesh: Mesh
    pose: Array  # (4, 4), in its link
    colour: Colour | None
    smooth: float = 0.0  # rad. Its facets meet at up to this angle where it is meant to be round.
    exact: bool = False  # It was made here, and needs no mending.
    ground: bool = False


class Subject:
    """Links of primitives. It holds the working space of its pictures, so `lock` must be held while one is made."""

    def __init__(
        self, names: Sequence[str], polyhedra: Sequence[Polyhedron], poses: Array, crease: float, clean: bool
    ) -> None:
        """`poses` may be any typical ones of the links."""
        if (count := sum(len(polyhedron.mesh.triangles) for polyhedron in polyhedra)) > MAX_TRIANGLES:
            raise InputError(f"there are {count:,} triangles to draw, and the limit is {MAX_TRIANGLES:,}")
        self.names, self.crease, self.clean = tuple(names), crease, clean
        self.lock, self.threaded, self._large = threading.Lock(), count > _THREADED, count > _LARGE
        self.shot, self.pens, self.chains, self.ink = Shot(), [Pen() for _ in range(SHARES)], Chains(), Ink()
        self.mended = clean and not all(polyhedron.exact for polyhedron in polyhedra)
        self.search, self.ranking = Search(), Ranking()
        self.tested = 0, 0  # edges in the last picture, and their tests against triangles
        placed = self._placed(polyhedra)
        if not placed:
            raise InputError("there is nothing to draw: no link has a shape that can be seen")
        self._arrange(placed, poses)
        self.size = float(np.linalg.norm(np.ptp(self.corners(poses), axis=0)))
        self.ground = next((place for place, polyhedron in enumerate(self.polyhedra) if polyhedron.ground), NONE)
        self.piercing: NDArray[np.void] | None = None  # pairs of primitives in one link, once it is marked

    def corners(self, poses: Array) -> Array:
        """Of a box round each link that has anything to draw."""
        poses = poses[self.links]
        corners: Array = self._boxes @ poses[:, :3, :3].swapaxes(1, 2) + poses[:, None, :3, 3]
        return corners.reshape(-1, 3)

    def place(self, frames: Array, convergence: float) -> None:
        """Put every point on the screen, and fit the tree to them."""
        shot, nodes = self.shot, len(self.shot.nodes) - 1
        rows = shot.frames.array
        rows["rotation"], rows["position"], shot.convergence = frames[:, :3, :3], frames[:, :3, 3], convergence
        if not self._large:  # The boxes are the same however the work is shared.
            hierarchy.place(shot, 0, 1)
            hierarchy.refit(shot, 0, nodes, 0)
            return
        ends = [nodes * share // SHARES for share in range(SHARES + 1)]
        in_shares(lambda share: hierarchy.place(shot, share, SHARES), True)
        in_shares(lambda share: hierarchy.refit(shot, ends[share], ends[share + 1], 0), True)
        for share in reversed(range(SHARES - 1)):
            hierarchy.refit(shot, ends[share], ends[share + 1], 1)

    def find_crossings(self, within: bool) -> None:
        """Into each pen's marks: those between links, or those within each."""
        shot, pens = self.shot, self.pens
        in_shares(lambda share: find_crossings(shot, pens[share], self.search, within, share, SHARES), self._large)

    def colours(self) -> Colours:
        """Of each triangle."""
        return np.concatenate(
            [
                np.tile(
                    np.rint(FULL_BYTE * np.array(polyhedron.colour or _UNPAINTED)).astype(np.uint8),
                    (len(facets.triangles), 1),
                )
                if facets.colours is None
                else facets.colours
                for polyhedron, facets in zip(self.polyhedra, self._facets, strict=True)
            ]
        )

    def _placed(self, polyhedra: Sequence[Polyhedron]) -> dict[int, list[tuple[Polyhedron, Facets, Array]]]:
        """By link, each with its vertices in the link's frame."""
        placed: dict[int, list[tuple[Polyhedron, Facets, Array]]] = {}
        for polyhedron in polyhedra:
            settings = max(self.crease, polyhedron.smooth), self.clean and not polyhedron.exact, polyhedron.exact
            if settings not in (known := _FACETS.get(polyhedron.mesh, {})):
                known = _FACETS[polyhedron.mesh] = {settings: facets_of(polyhedron.mesh, *settings)}
            if (facets := known[settings]) is not None:
                points = facets.vertices @ polyhedron.pose[:3, :3].T + polyhedron.pose[:3, 3]
                placed.setdefault(polyhedron.link, []).append((polyhedron, facets, points))
        return placed

    def _arrange(self, placed: dict[int, list[tuple[Polyhedron, Facets, Array]]], poses: Array) -> None:
        """Lay the links, their primitives and their triangles out in the order of one tree."""
        trees, boxes, roots = [], [], []
        for members in placed.values():
            lower, upper = np.array([(points.min(axis=0), points.max(axis=0)) for *_, points in members]).swapaxes(0, 1)
            order, within, tree = hierarchy.over_subtrees([facets.tree for _, facets, _ in members], lower, upper)
            members[:] = [members[index] for index in order]
            trees.append(tree)
            roots.append(within)
            boxes.append(list(product(*zip(lower.min(axis=0), upper.max(axis=0), strict=True))))
        self.links, self._boxes = np.array(list(placed)), np.array(boxes)
        corners = self.corners(poses).reshape(-1, 8, 3)
        order, self.link_roots, (sizes, counts) = hierarchy.over_subtrees(
            trees, corners.min(axis=1), corners.max(axis=1)
        )
        self.links, self._boxes = self.links[order], self._boxes[order]
        self.polyhedra, self._facets, points = zip(*(each for link in self.links for each in placed[link]), strict=True)
        firsts = np.cumsum([0, *map(len, points)])[:-1]

        shot = self.shot
        shot.nodes.resize(len(sizes) + 1)
        shot.nodes.array["size"][:-1], shot.nodes.array["first"][1:] = sizes, np.cumsum(counts)
        shot.family = table_of(Family, hierarchy.family_of(sizes))
        shot.frames.resize(len(self.names))
        shot.primitives.resize(len(self.polyhedra))
        primitives = shot.primitives.array
        primitives["link"] = [polyhedron.link for polyhedron in self.polyhedra]
        primitives["root"] = np.concatenate([roots[k] + root for k, root in zip(order, self.link_roots, strict=True)])
        primitives["closed"] = [facets.closed for facets in self._facets]
        primitives["facet_sine"] = [
            0.0 if polyhedron.ground else math.sin(polyhedron.smooth) for polyhedron in self.polyhedra
        ]
        primitives["exact"] = [polyhedron.exact for polyhedron in self.polyhedra]
        primitives["convex"] = [facets.convex for facets in self._facets]
        shifted = list(zip(self._facets, firsts, strict=True))
        shot.triangles = table_of(Triangle, np.concatenate([facets.triangles + first for facets, first in shifted]))
        is_point = np.array([name != "kind" for name in Edge.FIELDS])
        shot.edges = table_of(Edge, np.concatenate([facets.edges + first * is_point for facets, first in shifted]))
        self.set_points(np.concatenate(points), np.repeat(np.arange(len(points)), [*map(len, points)]))

    def set_points(self, points: Array, owners: Indices) -> None:
        """In their links' frames, each with its primitive."""
        self.shot.set(local=Table.of(Vec3, points), points=Table.of(Vec3, points), owners=Table.of(int, owners))
