"""A cell's file, edited in the browser."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from worksite.app.program import progress_of, start_run
from worksite.app.view import run_live
from worksite.app.world_setup import people_of
from worksite.cell.cell import Cell
from worksite.cell.document import Document
from worksite.cell.editor_part import EditorPart
from worksite.cell.report import report_lines
from worksite.model.packages import checked_folders
from worksite.scene.scene import Scene
from worksite.scene.scene_file import read_scene
from worksite.scene.simulation import Run
from worksite.scene.world_simulation import WorldSimulation
from worksite.viewer.live import Live
from worksite.viewer.server import Address

_LINES = 12  # of a check, on the page
_STRETCH = 0.1  # s of checking between frames


def edit_cell(
    scene: Scene, source: str, package_path: Sequence[Path], address: Address, say: Callable[[str], None]
) -> None:
    with _editing(scene, source, package_path, say) as simulation:
        run_live(lambda: simulation, address, False, None, None, say, ("finish",))


def edit_in(live: Live, scene: Scene, source: str, package_path: Sequence[Path], say: Callable[[str], None]) -> None:
    """In a page that is open already."""
    with _editing(scene, source, package_path, say) as simulation, suppress(KeyboardInterrupt):
        live.commands = ("finish",)
        live.show(Run(simulation)).keep_time(lambda: live.request is not None)


@contextmanager
def _editing(
    scene: Scene, source: str, package_path: Sequence[Path], say: Callable[[str], None]
) -> Iterator[WorldSimulation]:
    """Changes that were not saved are kept in a file beside it."""
    document = Document(scene, os.path.relpath(source) if Path(source).is_file() else source)

    def read(table: Any) -> Scene:
        return read_scene(table, document.path, str(document.path), checked_folders(package_path))

    def check(table: Any) -> Iterator[list[str]]:
        shown_by = time.monotonic() + _STRETCH
        while time.monotonic() < shown_by:  # Setting out may take long, so the page hears of it first.
            yield ["Checking…"]
        run = start_run(read(table), ())
        yield from ([line] for line in progress_of(run, _STRETCH))
        yield report_lines(run.report())[:_LINES]

    editor = EditorPart(scene, cell := _opened(scene), document, check, lambda table: _opened(read(table)))
    try:
        yield WorldSimulation(cell.world, scene.name, [editor])
    finally:
        document.keep_draft()
        if document.draft:
            say(f"The changes that were not saved are in {document.draft}.")


def _opened(scene: Scene) -> Cell:
    cell = Cell(scene, scene.build())
    people_of(scene, cell.world)
    return cell
