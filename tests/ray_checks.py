"""Checks of a drawing against rays cast by Embree, which share nothing with it but the triangles and the camera."""

import numpy as np
import shapely
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from scipy.spatial import cKDTree

from worksite.drawing.polyhedra import polyhedra_of
from worksite.drawing.sources import MachineSource

RING = np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(6) * np.pi / 3 + 0.2])
TOLERANCE = 5e-4  # of the diagonal, on the page


def random_pose(machine, rng):
    joints = [link.joint for link in machine.independent_links]
    return np.array([rng.uniform(max(joint.lower, -np.pi), min(joint.upper, np.pi)) for joint in joints])


def scene_of(meshes):
    scene = EmbreeScene(robust=True)
    for vertices, triangles in meshes:
        TriangleMesh(scene, vertices.astype(np.float32), triangles.astype(np.int32))
    return scene


def samples(segments, lengths, spacing):
    """Evenly along the segments, as if they were laid end to end."""
    ends = np.cumsum(lengths)
    places = np.arange(spacing / 2, ends[-1], spacing)
    index = np.searchsorted(ends, places)
    share = ((ends[index] - places) / lengths[index])[:, None]
    return segments[index, 0] * share + segments[index, 1] * (1 - share)


class Rays:
    """A machine as a drawing's camera sees it. Lengths are in diagonals, with z towards the eye."""

    def __init__(self, machine, q, drawing):
        self.drawing, self.camera = drawing, drawing.picture.camera
        poses = np.array([machine.link_pose(q, name) for name in machine.link_names])
        self.polyhedra = polyhedra_of([link.looks for link in machine.links], MachineSource(machine).poses(None))
        frames = [poses[polyhedron.link] @ polyhedron.pose for polyhedron in self.polyhedra]
        points = [
            polyhedron.mesh.vertices @ f[:3, :3].T + f[:3, 3]
            for polyhedron, f in zip(self.polyhedra, frames, strict=True)
        ]
        self.size = np.linalg.norm(np.ptp(np.concatenate(points), axis=0))
        self.convergence = self.camera.convergence * self.size
        self.meshes = [
            (self.seen(p), polyhedron.mesh.triangles) for p, polyhedron in zip(points, self.polyhedra, strict=True)
        ]
        self.scene = scene_of(self.meshes)
        self.ink = self.seen(np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in drawing.visible]))

    def seen(self, world):
        return (world - self.camera.target) @ self.camera.axes.T / self.size

    def page(self, points):
        return points[..., :2] / (1 - self.convergence * points[..., 2:])

    def along(self, segments, spacing):
        return samples(segments, np.linalg.norm(np.diff(self.page(segments), axis=1)[:, 0], axis=1), spacing)

    def to_eye(self, points):
        ways = np.array([0.0, 0.0, 1.0]) - self.convergence * points
        return ways / np.linalg.norm(ways, axis=1, keepdims=True)

    def clear(self, points, lift, aside=(0, 0), turned=(0, 0)):
        ways = self.to_eye(points) + np.array([*turned, 0])
        origins = points + lift * ways + np.array([*aside, 0])
        return self.scene.run(origins.astype(np.float32), ways.astype(np.float32), query="OCCLUDED") == -1

    def cast(self, places, scene=None):
        """The part at each place on the page, or -1, and its depth."""
        points = np.column_stack([places, np.zeros(len(places))])
        ways = self.to_eye(points)
        hits = (scene or self.scene).run((points + ways).astype(np.float32), (-ways).astype(np.float32), output=1)
        return hits["geomID"], np.where(hits["geomID"] < 0, -9, (1 - hits["tfar"]) * ways[:, 2])

    def distance_to_ink(self, places):
        return cKDTree(self.page(self.along(self.ink, 1e-4))).query(places, distance_upper_bound=0.01)[0]

    def candidates(self):
        """Borders, silhouettes and creases of over 30°."""
        found = []
        for vertices, triangles in self.meshes:
            vertices, welded = np.unique(vertices.round(11), axis=0, return_inverse=True)
            triangles = welded.ravel()[triangles]
            triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
            triangles = triangles[np.unique(np.sort(triangles), axis=0, return_index=True)[1]]  # Twins are one.
            sides = np.concatenate([np.roll(triangles, turn, axis=1) for turn in range(3)])
            keys = sides[:, :2].min(axis=1) * len(vertices) + sides[:, :2].max(axis=1)
            sides = sides[np.argsort(keys)]
            _, first, counts = np.unique(np.sort(keys), return_index=True, return_counts=True)
            a, b, left = vertices[sides[first].T]
            right = vertices[sides[first + (counts > 1), 2]]
            one, other, eye = np.cross(b - a, left - a), np.cross(right - a, b - a), self.to_eye(a)
            sharp = (one * other).sum(1) < np.cos(np.radians(30.1)) * np.sqrt((one**2).sum(1) * (other**2).sum(1))
            turning = (one * eye).sum(1) * (other * eye).sum(1) < 0
            found.append(np.stack([a, b], axis=1)[(counts == 1) | sharp | turning])
        return np.concatenate(found)

    def ink_errors(self):
        """The shares of the ink that are false and missing. One ray errs too often, so a bundle must agree."""
        false = drawn = self.along(self.ink, 1e-3)
        for aside in [(0, 0), *(2e-5 * RING), *(2e-4 * RING)]:
            false = false[~self.clear(false, 1e-5, aside=aside)]
        wanted = self.along(self.candidates(), 1e-3)
        wanted = wanted[self.clear(wanted, 5e-7)]
        false = false[cKDTree(self.page(wanted)).query(self.page(false))[0] > TOLERANCE]
        for turned in 2e-3 * RING:
            wanted = wanted[self.clear(wanted, 5e-7, turned=turned)]
        self.false, self.missing = false, wanted[self.distance_to_ink(self.page(wanted)) > TOLERANCE]
        return len(false) / len(drawn), len(self.missing) / len(drawn)

    def pixels(self, count):
        """Their middles, (rows, columns, 2), with `count` along the longer side; and their width."""
        points = self.page(np.concatenate([vertices for vertices, _ in self.meshes]))
        lower, upper, width = points.min(axis=0), points.max(axis=0), np.ptp(points, axis=0).max() / count
        lines = (np.arange(low - 1.37 * width, high + 2 * width, width) for low, high in zip(lower, upper, strict=True))
        return np.stack(np.meshgrid(*lines), axis=-1), width

    def depth_of(self, parts, places):
        """Of the given part at each place, whatever lies in front of it."""
        depths = np.full(len(parts), 9.0)
        for part in np.unique(parts[parts >= 0]):
            depths[parts == part] = self.cast(places[parts == part], scene_of([self.meshes[part]]))[1]
        return depths

    def unmarked_borders(self, count=1000, jump=0.03):
        """The share of depth jumps and part borders in an image that have no line within a pixel."""
        grid, width = self.pixels(count)
        places, index = grid.reshape(-1, 2), np.arange(grid.size // 2).reshape(grid.shape[:2])
        parts, depths = self.cast(places)
        one = np.concatenate([index[:-1].ravel(), index[:, :-1].ravel()])
        other = np.concatenate([index[1:].ravel(), index[:, 1:].ravel()])
        border = (parts[one] != parts[other]) | (np.abs(depths[one] - depths[other]) > jump)
        one, other = one[border], other[border]
        bare = self.distance_to_ink((places[one] + places[other]) / 2) > width
        one, other = one[bare], other[bare]
        # Where two parts lie in one surface at both pixels, rounding picks the part, and there is no border.
        tied = np.abs(self.depth_of(parts[other], places[one]) - depths[one]) < 2e-6
        tied &= np.abs(self.depth_of(parts[one], places[other]) - depths[other]) < 2e-6
        # Nor is there a jump between two points of one steep plane.
        middle = self.cast((places[one] + places[other]) / 2)[1]
        steep = np.abs(2 * middle - depths[one] - depths[other]) < 1e-3
        self.bare = places[one[~np.where(parts[one] == parts[other], steep, tied)]]
        return len(self.bare) / border.sum()

    def wrongly_painted(self, count=300):
        """Of the pixels that either covers, the share where the last face painted is not the part and depth seen."""
        picture, places = self.drawing.picture, self.pixels(count)[0].reshape(-1, 2)
        faces, corners = picture.faces, self.seen(picture.faces.corners)
        owners = np.repeat(np.arange(len(faces.counts)), faces.counts)
        polygons = shapely.polygons(shapely.linearrings(self.page(corners), indices=owners))
        polygon, pixel = shapely.STRtree(shapely.points(places)).query(polygons, predicate="intersects")
        top = np.full(len(places), -1)
        order = np.argsort(faces.layers[polygon], kind="stable")
        top[pixel[order]] = polygon[order]
        parts, depths = self.cast(places)
        both = np.flatnonzero((top >= 0) & (parts >= 0))
        following = np.arange(1, len(corners) + 1)
        starts = np.cumsum(faces.counts) - faces.counts
        following[starts + faces.counts - 1] = starts
        normals = np.add.reduceat(np.cross(corners, corners[following]), starts)[top[both]]
        points = np.column_stack([places[both], np.zeros(len(both))])
        ways = self.to_eye(points)
        painted = ways[:, 2] * ((corners[starts[top[both]]] - points) * normals).sum(1) / (ways * normals).sum(1)
        links = np.array([polyhedron.link for polyhedron in self.polyhedra])
        error = np.abs(painted - depths[both])
        right = (error < 2e-6) | ((error < 1e-3) & (picture.face_links[top[both]] == links[parts[both]]))
        return 1 - right.sum() / ((top >= 0) | (parts >= 0)).sum()
