"""One peer's side of drawing.py: `python drawing_peers.py blender|occ JOB.npz RESULT.npz`.

It needs only NumPy and the peer (`bpy` or `cadquery-ocp`), so it runs in any environment that has them.
The job holds welded meshes and, for each picture, their poses in the view: x right, y up, z to the eye.
"""

import sys
import time

import numpy as np

CREASE = np.radians(30)


def blender(meshes, pictures):
    """Line Art with contours, creases and intersections, chained. Setting the poses and evaluating are timed."""
    import bpy
    from mathutils import Matrix

    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, things = bpy.context.scene, []
    for vertices, triangles in meshes:
        mesh = bpy.data.meshes.new("part")
        mesh.from_pydata(vertices.tolist(), [], triangles.tolist())
        things.append(bpy.data.objects.new("part", mesh))
        scene.collection.objects.link(things[-1])
    scene.camera = camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(camera)
    scene.render.resolution_x = scene.render.resolution_y = 2000
    bpy.ops.object.grease_pencil_add(type="LINEART_SCENE")
    pencil = bpy.context.object
    pencil.modifiers[0].crease_threshold = np.pi - CREASE
    for poses in pictures:
        points = np.concatenate(placed(meshes, poses))
        middle, size = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
        camera.data.type, camera.data.ortho_scale = "ORTHO", 1.05 * size[:2].max()
        camera.location, camera.data.clip_end = (*middle[:2], middle[2] + size[2] + 1), 2 * size[2] + 2
        start = time.perf_counter()
        for thing, pose in zip(things, poses, strict=True):
            thing.matrix_world = Matrix(pose.tolist())
        drawn = pencil.evaluated_get(bpy.context.evaluated_depsgraph_get())
        seconds = time.perf_counter() - start
        strokes = [stroke for layer in drawn.data.layers for frame in layer.frames for stroke in frame.drawing.strokes]
        yield seconds, [np.array([point.position[:2] for point in stroke.points]) for stroke in strokes]


def occ(meshes, pictures):
    """HLRBRep_PolyAlgo. It is handed the creases and silhouettes, and only its hiding is timed."""
    from OCP.BRep import BRep_Tool
    from OCP.gp import gp_Ax2
    from OCP.HLRAlgo import HLRAlgo_Projector
    from OCP.HLRBRep import HLRBRep_PolyAlgo, HLRBRep_PolyHLRToShape
    from OCP.TopAbs import TopAbs_VERTEX
    from OCP.TopExp import TopExp_Explorer
    from OCP.TopoDS import TopoDS

    for poses in pictures:
        shape = _occ_shape(placed(meshes, poses), [triangles for _, triangles in meshes])
        start = time.perf_counter()
        hider, result = HLRBRep_PolyAlgo(shape), HLRBRep_PolyHLRToShape()
        hider.Projector(HLRAlgo_Projector(gp_Ax2()))
        hider.Update()
        result.Update(hider)
        seconds = time.perf_counter() - start
        points, explorer = [], TopExp_Explorer(result.VCompound(), TopAbs_VERTEX)
        while explorer.More():
            points.append(BRep_Tool.Pnt_s(TopoDS.Vertex(explorer.Current())).Coord()[:2])
            explorer.Next()
        yield seconds, list(np.array(points).reshape(-1, 2, 2))


def _occ_shape(vertices, triangles):
    from OCP.BRep import BRep_Builder
    from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
    from OCP.gp import gp_Pnt
    from OCP.Poly import Poly_Polygon3D, Poly_Triangle, Poly_Triangulation
    from OCP.TopoDS import TopoDS_Compound, TopoDS_Face

    builder, shape = BRep_Builder(), TopoDS_Compound()
    builder.MakeCompound(shape)
    for points, corners in zip(vertices, triangles, strict=True):
        a, b, c = points[corners.T]
        turned = np.where(np.cross(b - a, c - a)[:, 2:] < 0, corners[:, ::-1], corners)
        mesh, face = Poly_Triangulation(len(points), len(corners), False), TopoDS_Face()
        for number, point in enumerate(points.tolist(), 1):
            mesh.SetNode(number, gp_Pnt(*point))
        for number, triangle in enumerate((turned + 1).tolist(), 1):
            mesh.SetTriangle(number, Poly_Triangle(*triangle))
        builder.MakeFace(face, mesh)
        builder.Add(shape, face)
        for ends in _feature_edges(points, corners).tolist():
            line, edge = Poly_Polygon3D(2, False), BRepBuilderAPI_MakeEdge(*(gp_Pnt(*point) for point in ends))
            if not edge.IsDone():
                continue
            for number, point in enumerate(ends, 1):
                line.ChangeNodes().SetValue(number, gp_Pnt(*point))
            builder.UpdateEdge(edge.Edge(), line)
            builder.Add(shape, edge.Edge())
    return shape


def _feature_edges(points, triangles):
    sides = np.concatenate([np.roll(triangles, turn, axis=1) for turn in range(3)])
    keys = sides[:, :2].min(axis=1) * len(points) + sides[:, :2].max(axis=1)
    sides = sides[np.argsort(keys)]
    _, first, counts = np.unique(np.sort(keys), return_index=True, return_counts=True)
    (a, b, left), right = points[sides[first].T], points[sides[first + (counts > 1), 2]]
    one, other = np.cross(b - a, left - a), np.cross(right - a, b - a)
    sharp = (one * other).sum(axis=1) < np.cos(CREASE) * np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
    drawn = (counts != 2) | sharp | (one[:, 2] * other[:, 2] < 0)
    return np.stack([a, b], axis=1)[drawn & (np.linalg.norm(b - a, axis=1) > 1e-6)]  # It refuses shorter edges.


def placed(meshes, poses):
    return [vertices @ pose[:3, :3].T + pose[:3, 3] for (vertices, _), pose in zip(meshes, poses, strict=True)]


def main(peer, job_path, result_path):
    job = np.load(job_path)
    meshes = [(job[f"vertices{k}"], job[f"triangles{k}"]) for k in range(job["poses"].shape[1])]
    seconds, strokes = zip(*{"blender": blender, "occ": occ}[peer](meshes, job["poses"]), strict=True)
    last = np.concatenate([np.vstack([stroke, [np.nan, np.nan]]) for stroke in strokes[-1]])
    np.savez(result_path, seconds=seconds, strokes=[*map(len, strokes)], last=last)


if __name__ == "__main__":
    main(*sys.argv[1:])
