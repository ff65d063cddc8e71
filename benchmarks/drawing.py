"""Line drawings

From joint values to chained lines, for a new pose and view, on both cores. The targets are 5 times each peer's speed on
the three real robots, 2 ms for `puma`, and at most 12 times the cost for ten times the triangles. The peers need
`pip install bpy cadquery-ocp`, best in an environment of their own, whose Python `WORKSITE_PEERS` names.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import trimesh

from common import judged, progress, table

import worksite as ws
from worksite.drawing.sources import MachineSource
from worksite.drawing.subject import CREASE_ANGLE

ROBOTS = distribution("example-robot-data").locate_file("cmeel.prefix/share/example-robot-data/robots")
FILES = {"UR5": "ur5_robot", "Panda": "panda", "Talos": "talos_reduced"}
MODELS = ("puma", "harvester", *FILES)
PEERS = {"blender": "Blender Line Art", "occ": "Open CASCADE"}


def source_of(name):
    return str(next(ROBOTS.rglob(f"{FILES[name]}.urdf"))) if name in FILES else name


def random_shots(machine, count):
    rng, joints = np.random.default_rng(0), [link.joint for link in machine.independent_links]
    lower, upper = np.clip([(joint.lower, joint.upper) for joint in joints], -np.pi, np.pi).reshape(-1, 2).T
    return [(rng.uniform(lower, upper), rng.normal(size=3)) for _ in range(count)]


def ours(machine, shots, **options):
    """The mean time from joint values to chained polylines in the world, and the drawings."""
    ws.draw(machine, *shots[0], **options)
    start, drawings = time.perf_counter(), []
    for q, view in shots:
        drawings.append(ws.draw(machine, q, view, **options))
        assert drawings[-1].visible
    return (time.perf_counter() - start) / len(shots), drawings


def theirs(python, peer, machine, shots, drawings):
    """The same triangles, poses and views. The first picture is drawn twice, and the first time is left out."""
    source = MachineSource(machine)
    polyhedra = source.subject(CREASE_ANGLE, True, source.poses(None), None).polyhedra
    views = [each.picture.camera.to_view @ source.poses(q) for (q, _), each in zip(shots, drawings, strict=True)]
    job = {
        "poses": [[view[polyhedron.link] @ polyhedron.pose for polyhedron in polyhedra] for view in (views[0], *views)]
    }
    for number, polyhedron in enumerate(polyhedra):
        job |= {f"vertices{number}": polyhedron.mesh.vertices, f"triangles{number}": polyhedron.mesh.triangles}
    with tempfile.TemporaryDirectory() as folder:
        asked, answer = Path(folder, "job.npz"), Path(folder, "result.npz")
        np.savez(asked, **job)
        command = [python, Path(__file__).with_name("drawing_peers.py"), peer, asked, answer]
        done = subprocess.run(command, capture_output=True, text=True)
        if not answer.exists():
            progress(f"{PEERS[peer]} was not run: {done.stderr.strip().splitlines()[-1:]}")
            return None
        with np.load(answer) as result:
            return result["seconds"][1:].mean(), result["strokes"][1:].mean(), result["last"]


def save_pictures(path, lines):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7 * len(lines), 9), layout="tight")
    for axes, (name, points) in zip(figure.subplots(1, len(lines), squeeze=False)[0], lines.items(), strict=True):
        axes.plot(*points.T, color="black", linewidth=0.6)
        axes.set(title=name, aspect="equal")
        axes.axis("off")
    figure.savefig(path, dpi=150)


def poses(options):
    columns = []
    for name in MODELS:
        machine = ws.load_machine(source_of(name))
        shots = random_shots(machine, options.poses if name in FILES else 300)
        seconds, drawings = ours(machine, shots)
        mine = judged(f"{1000 * seconds:,.1f}", name != "puma" or seconds <= 0.002)
        columns.append([f"{drawings[0].stats['triangles']:,}", mine])
        shots, drawings = shots[: options.poses], drawings[: options.poses]
        on_page = drawings[-1].picture.camera.on_page
        lines = {"Worksite": np.vstack([row for line in drawings[-1].visible for row in (on_page(line), [np.nan] * 2)])}
        for peer, title in PEERS.items():
            columns[-1].append("Not installed")
            if found := theirs(options.peers, peer, machine, shots, drawings):
                ratio, lines[title] = found[0] / seconds, found[2]
                columns[-1][-1] = f"{1000 * found[0]:,.0f} ({judged(f'{ratio:.1f}×', name not in FILES or ratio >= 5)})"
        if options.pictures:
            save_pictures(options.pictures / f"{name}.png", lines)
    table(["ms", *MODELS], zip(("Triangles", "Worksite", *PEERS.values()), *columns, strict=True))


def scaling(options):
    before, rows = np.inf, []
    for triangles in (10_000, 100_000, 1_000_000):
        around = round((triangles / 16) ** 0.5)
        along = np.linspace(0, 2 * np.pi, triangles // (2 * around), endpoint=False)
        radius = 2 + np.cos(3 * along)
        path = np.column_stack([radius * np.cos(2 * along), radius * np.sin(2 * along), np.sin(3 * along)])
        side = trimesh.util.unitize(np.cross(way := np.roll(path, -1, axis=0) - path, (0, 0, 1)))
        up, angles = trimesh.util.unitize(np.cross(side, way)), np.arange(around)[:, None] * 2 * np.pi / around
        points = path[:, None] + 0.6 * (np.cos(angles) * side[:, None] + np.sin(angles) * up[:, None])
        a = np.arange(len(along) * around).reshape(-1, around)
        b, c, d = np.roll(a, -1, 0), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 1)
        mesh = ws.Mesh(points.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))
        start = time.perf_counter()
        ws.draw(mesh)
        first = time.perf_counter() - start
        seconds = ours(mesh, [(None, view) for view in np.random.default_rng(0).normal(size=(options.poses, 3))])[0]
        figure = judged(f"{1000 * seconds:.1f}", seconds <= 12 * before)
        rows.append([f"{len(mesh.triangles):,}", f"{first:.2f}", figure])
        before = seconds
    table(["Triangles of a knotted tube", "First drawing, s", "Each later view, ms"], rows)


def hierarchy(options):
    columns = []
    for name in MODELS:
        machine = ws.load_machine(source_of(name))
        seconds, (drawing,) = ours(machine, random_shots(machine, 1), style="shaded")
        stats, lines = drawing.stats, drawing.stats["lines"]
        levels = sum(stats[key]["box_tests"] + stats[key]["depth_tests"] for key in ("faces", "primitives", "links"))
        made = levels + stats["clipping"]["tests"]
        shares = (lines["all_faces_tests"] / lines["tests"], stats["all_faces_tests"] / made)
        columns.append([*(f"1/{share:,.0f}" for share in shares), f"{1000 * seconds:,.0f}"])
    names = ("Tests for lines, as a share of those on all faces", "The same for ordering faces", "A shaded picture, ms")
    table(["", *MODELS], zip(names, *columns, strict=True))


def start_up(options):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from worksite.cli.main import main; main()", "draw", source_of("Panda")]
        command += ["--joints", "panda_joint4=-2,panda_joint6=1.7", "-o", str(Path(folder, "panda.svg"))]
        for style in ("lines", "shaded"):
            environment = os.environ | {"WORKSITE_CACHE": str(Path(folder, style))}
            rows.append([style.capitalize()])
            for limit in (30, 4):
                start = time.perf_counter()
                subprocess.run([*command, "--style", style], env=environment, check=True, capture_output=True)
                seconds = time.perf_counter() - start
                rows[-1].append(judged(f"{seconds:.1f}", seconds < limit))
    table(["The whole command for the Panda, s", "With an empty cache (target 30)", "Later (target 4)"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (poses, scaling, hierarchy, start_up)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument(
        "--peers",
        default=os.environ.get("WORKSITE_PEERS", sys.executable),
        metavar="PYTHON",
        help="one that has bpy and OCP",
    )
    parser.add_argument("--poses", type=int, default=8)
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="for each tool's last picture, side by side")
    options = parser.parse_args()
    for part in [parts[options.only]] if options.only else parts.values():
        part(options)
