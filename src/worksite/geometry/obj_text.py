"""An OBJ file's text, with only what trimesh reads rightly: no comments, and faces that are triangles."""

import re

import numpy as np

from worksite.geometry.faces import triangulate

_COMMENT = re.compile(rb"(?m)^[ \t]*(?:#.*|((?:v|vn|vt|f)[ \t][^#\n]*)#.*)")  # A material's name may hold a #.
_LOOSE_KEYWORD = re.compile(rb"(?m)^(?:[ \t]+|(?=\w+\t))(v[nt]?|f)[ \t]")  # trimesh would pass over its line.
_NOT_PLAIN = re.compile(rb"(?m)^[ \t]*f(?:(?:[ \t]+\S+){4}|[ \t].*-)")  # over three corners, or one counted backwards


def with_triangles(data: bytes) -> bytes:
    data = _COMMENT.sub(lambda found: found[1] or b"", data).replace(b"\\\n", b" ")
    data = _LOOSE_KEYWORD.sub(rb"\1 ", data)
    if not _NOT_PLAIN.search(data):
        return data
    lines, vertices, faces = data.split(b"\n"), [], {}
    seen = {b"v": 0, b"vt": 0, b"vn": 0}
    for number, line in enumerate(lines):
        kind, *values = line.split() or [b""]
        if kind == b"f":
            faces[number] = [_counted_forwards(corner, seen) for corner in values] if b"-" in line else values
        elif kind in seen:
            seen[kind] += 1
            vertices += [values[:3]] * (kind == b"v")
    corners = [corner for face in faces.values() for corner in face]
    indices = np.array([int(corner.partition(b"/")[0]) for corner in corners], dtype=np.int64) - 1
    counts = np.array([len(face) for face in faces.values()])
    triangles, owners = triangulate(np.array(vertices).astype(np.float64)[indices], counts)
    numbers, cut = list(faces), {number: list[bytes]() for number in faces}
    for triangle, owner in zip(triangles.tolist(), owners.tolist(), strict=True):
        cut[numbers[owner]].append(b" ".join([b"f", *(corners[corner] for corner in triangle)]))
    return b"\n".join(b"\n".join(cut[number]) if number in cut else line for number, line in enumerate(lines))


def _counted_forwards(corner: bytes, seen: dict[bytes, int]) -> bytes:
    """A negative index counts back from the line that it is on."""
    parts = zip(corner.split(b"/"), seen.values(), strict=False)
    return b"/".join(b"%d" % (count + 1 + int(part)) if part.startswith(b"-") else part for part, count in parts)
