"""What does not move, as figures to touch."""

import os
from pathlib import Path

import numpy as np

from worksite.errors import LONGEST_QUOTE, InputError
from worksite.geometry import mesh_file
from worksite.geometry.shapes import Shape
from worksite.geometry.vectors import Array
from worksite.model.figures import Figure
from worksite.model.machine import Machine
from worksite.model.machine_file import load_machine
from worksite.model.material import Material
from worksite.model.parts import Part


def still_figures(source: object) -> tuple[list[Figure], Array]:
    """Of a shape at the origin, or a machine in its starting pose, or a file of either."""
    if isinstance(source, str | os.PathLike):
        source = mesh_file.load_mesh(source) if is_mesh_file(source) else load_machine(source)
    if isinstance(source, Shape):
        return [Figure("", 0, (Part(source, Material()),), True)], np.eye(4)[None, :3]
    if not isinstance(source, Machine):
        taken = "a World, a Machine, a shape, or a mesh's or machine's file"
        raise InputError(f"Proxy takes {taken}, not {source!r:.{LONGEST_QUOTE}}")
    figures = [Figure(link.name, index, link.looks, True) for index, link in enumerate(source.links)]
    return figures, source.kinematics.poses(source.full_q(source.start_q))[:, :3]


def is_mesh_file(source: str | os.PathLike[str]) -> bool:
    return Path(source).suffix.lower() in mesh_file.SUFFIXES
