"""The proxy

One `Proxy.update` from Python, sliding 2 mm deep at 0.1 mm a tick over a sphere of radius 50 mm, with μ = 0.3.
"""

from time import perf_counter_ns

import numpy as np
import trimesh

from common import judged, paragraph, table

import worksite as ws

TICKS = 20_000
TARGETS = {0.0: 5, 0.001: 20, 0.005: 80}  # µs


def sphere(rings: int) -> ws.Mesh:
    made = trimesh.creation.uv_sphere(0.05, (rings, rings))
    return ws.Mesh(made.vertices, made.faces)


def microseconds(mesh: ws.Mesh, radius: float) -> np.ndarray:
    proxy, reach = ws.Proxy(mesh, radius=radius, stiffness=1000, friction=0.3), 0.048 + radius
    angles = np.arange(TICKS) * 1e-4 / reach
    tilts = 0.7 * np.sin(0.37 * angles)
    path = reach * np.column_stack([np.cos(angles) * np.cos(tilts), np.sin(angles) * np.cos(tilts), np.sin(tilts)])
    proxy.update((0.1, 0, 0), 0.001)
    times = []
    for position in path.tolist():
        start = perf_counter_ns()
        proxy.update(position, 0.001)
        times.append(perf_counter_ns() - start)
        assert proxy.touching
    return np.array(times) / 1000


if __name__ == "__main__":
    mesh, fine = sphere(159), sphere(501)
    rows = []
    for radius, target in TARGETS.items():
        median, slow = np.percentile(microseconds(mesh, radius), [50, 99])
        rows.append([f"{1000 * radius:g}", judged(f"{median:.1f}", median < target), target, f"{slow:.0f}"])
    table(["Radius, mm", f"Median on {len(mesh.triangles):,} triangles, µs", "Target", "p99, µs"], rows)
    growth = np.median([np.median(microseconds(fine, 0)) / np.median(microseconds(mesh, 0)) for _ in range(5)])
    figure = judged(f"{growth:.2f}", growth <= 1.5)
    paragraph(f"On {len(fine.triangles):,} triangles a point costs {figure} times as much; the target is 1.5.")
