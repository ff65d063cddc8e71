"""The table that `worksite draw --stats` prints."""

from typing import Any


def stats_text(stats: dict[str, Any]) -> str:
    if not stats:
        return "Nothing is in front of the eye.\n"
    faces, primitives, links, clipping, lines = (
        stats[key] for key in ("faces", "primitives", "links", "clipping", "lines")
    )
    levels = [
        ("Primitive: faces", faces, "primitives have no order of faces, or too many"),
        ("Link: primitives", primitives, "primitives interfere or hide each other"),
        ("Robot: links", links, "links cross, and were taken apart"),
    ]
    rows = [f"{'Level':<18}{'Items':>9}{'Runs':>7}{'Box tests':>12}{'Depth tests':>13}"]
    for name, level, note in levels:
        counts = f"{level['items']:>9,}{level['runs']:>7,}{level['box_tests']:>12,}{level['depth_tests']:>13,}"
        rows.append(f"{name:<18}{counts}   {level['split']} {note}")
    rows.append(f"{'Exact clipping':<18}{clipping['faces']:>9,}{clipping['tests']:>32,}")
    made = clipping["tests"] + sum(level["box_tests"] + level["depth_tests"] for _, level, _ in levels)
    rows += [
        "",
        f"Faces: {made:,} tests, against {stats['all_faces_tests']:,} for all faces with each other.",
        f"Lines: {lines['tests']:,} tests of {lines['edges']:,} edges, "
        f"against {lines['all_faces_tests']:,} for all faces ({stats['triangles']:,} triangles).",
    ]
    return "\n".join(rows) + "\n"
