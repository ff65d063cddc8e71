"""A cell's file, edited in the browser."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from worksite.app.program import report_lines, start_run
from worksite.app.view import run_live
from worksite.app.world_setup import people_of
from worksite.cell.cell import Cell
from worksite.cell.document import Document
from worksite.cell.editor_part import EditorPart
from worksite.model.packages import checked_folders
from worksite.scene.scene import Scene
from worksite.scene.scene_file import read_scene
from worksite.scene.world_simulation import WorldSimulation
from worksite.viewer.server import Address

_LINES = 12  # of a check, on the page


def edit_cell(
    scene: Scene, source: str, package_path: Sequence[Path], address: Address, say: Callable[[str], None]
) -> None:
    """Changes that were not saved are kept in a file beside it."""
    document = Document(scene, os.path.relpath(source) if Path(source).is_file() else source)

    def read(table: Any) -> Scene:
        return read_scene(table, document.path, str(document.path), checked_folders(package_path))

    def check(table: Any) -> list[str]:
        return report_lines(start_run(read(table), ()).finish())[:_LINES]

    editor = EditorPart(scene, cell := _opened(scene), document, check, lambda table: _opened(read(table)))
    simulation = WorldSimulation(cell.world, scene.name, [editor])
    try:
        run_live(lambda: simulation, address, False, None, None, say, ("finish",))
    finally:
        document.keep_draft()
        if document.draft:
            say(f"The changes that were not saved are in {document.draft}.")


def _opened(scene: Scene) -> Cell:
    cell = Cell(scene, scene.build())
    people_of(scene, cell.world)
    return cell
