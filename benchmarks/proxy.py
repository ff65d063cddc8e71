"""One `Proxy.update` from Python, sliding 2 mm deep at 0.1 mm a tick over a sphere of radius 50 mm, with μ = 0.3."""

from time import perf_counter_ns

import numpy as np
import trimesh

import worksite as ws
from common import verdict

TICKS = 20_000
TARGETS = {0.0: 5, 0.001: 20, 0.005: 80}  # µs
CHAI3D = {0.0: 7, 0.001: 37, 0.005: 244}  # µs, as measured elsewhere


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
    print(f"{len(mesh.triangles):,} triangles")
    for radius, target in TARGETS.items():
        median, slow = np.percentile(microseconds(mesh, radius), [50, 99])
        words = f"median {median:.1f} µs, p99 {slow:.1f} µs; under {target} is wanted (CHAI3D took {CHAI3D[radius]})"
        print(f"Radius {1000 * radius:g} mm: {words}: {verdict(median < target)}")
    growth = np.median([np.median(microseconds(fine, 0)) / np.median(microseconds(mesh, 0)) for _ in range(5)])
    print(f"{len(fine.triangles):,} triangles cost {growth:.2f}× at radius 0; 1.5× at most: {verdict(growth <= 1.5)}")
