"""A class's page as a file, with a page that plays each run."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import quote

from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.outputs.class_page import class_page
from worksite.recording.blocks import FILE_NAME as RECORDING
from worksite.recording.reader import Recording
from worksite.training.exercise_file import course_names
from worksite.training.roster import Attempt
from worksite.viewer.page import stand_alone_page


def page_for(path: Path, attempts: Sequence[Attempt], damaged: Sequence[str]) -> str:
    """It links to the reports and replays that exist."""

    def links(attempt: Attempt) -> dict[str, str]:
        seat = f"?seat={attempt.seat}" if attempt.seat else ""
        files = {"Report": (attempt.run / "report.html", ""), "Replay": (_replay_of(attempt, path), seat)}
        return {label: _address(file, path) + query for label, (file, query) in files.items() if file.is_file()}

    return class_page(attempts, links, damaged, course_names())


def write_replays(page: Path, attempts: Sequence[Attempt], complain: Callable[[str], None]) -> None:
    """Those that are missing, in a folder beside the page."""
    for attempt in attempts:
        if (attempt.run / RECORDING).is_file() and not (replay := _replay_of(attempt, page)).exists():
            try:
                playable = stand_alone_page(Recording(attempt.run).for_viewing())
            except InputError as error:
                complain(f"No replay: {error}")
                continue
            replay.parent.mkdir(exist_ok=True)
            write_files({replay: playable})


def _replay_of(attempt: Attempt, page: Path) -> Path:
    return page.with_name(f"{page.stem}-replays") / f"{attempt.key}.html"


def _address(file: Path, page: Path) -> str:
    try:
        return "./" + quote(os.fsencode(Path(os.path.relpath(file.resolve(), page.resolve().parent)).as_posix()))
    except ValueError:  # They are on different drives.
        return file.resolve().as_uri()
