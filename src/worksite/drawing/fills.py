"""A picture's faces on the page, gathered by colour."""

import numpy as np

from worksite.drawing.page import SEAL, Fill
from worksite.drawing.picture import Picture
from worksite.geometry.profiles import cross_2d
from worksite.geometry.vectors import Array

_AS_HEX = np.array([0x10000, 0x100, 1])  # red, green and blue in one number


def fills_of(picture: Picture, corners: Array) -> list[Fill]:
    """One for each colour of each link in each layer. Slivers go first, so that their seals are painted over."""
    faces, links = picture.faces, picture.face_links
    assert faces is not None and links is not None
    starts = np.cumsum(faces.counts) - faces.counts
    owners, following = np.repeat(np.arange(len(starts)), faces.counts), np.arange(1, len(corners) + 1)
    following[starts + faces.counts - 1] = starts
    areas = np.bincount(owners, cross_2d(corners, corners[following])) / 2
    perimeters = np.bincount(owners, np.hypot(*(corners[following] - corners).T))
    lengths = perimeters / 2  # of a sliver
    broad, colours = np.abs(areas) > SEAL / 2 * lengths, faces.colours @ _AS_HEX
    groups: dict[tuple[int, int, int, int], list[Array]] = {}
    for layer, rank, link, colour, start, count, way in zip(
        *(each.tolist() for each in (faces.layers, broad, links, colours, starts, faces.counts)),
        np.where(areas < 0, -1, 1).tolist(),
        strict=True,
    ):
        groups.setdefault((layer, rank, link, colour), []).append(corners[start : start + count][::way])
    return [Fill(picture.names[key[2]], f"#{key[3]:06x}", groups[key]) for key in sorted(groups)]
