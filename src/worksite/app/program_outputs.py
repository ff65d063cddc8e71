"""One run of a cell's programs, watched or not, and the files that it leaves."""

from collections.abc import Callable
from pathlib import Path

from worksite.app.cell_editor import edit_in
from worksite.app.program import load_setup, progress_of, start_run, watched_check
from worksite.app.storyboard import Storyboard
from worksite.app.view import run_live
from worksite.cell.program_part import ProgramPart
from worksite.cell.report import Report
from worksite.errors import SimulationError
from worksite.files.atomic import check_writable, write_files
from worksite.recording.frames import Json
from worksite.scene.simulation import Run
from worksite.scene.world_simulation import WorldSimulation
from worksite.viewer.live import Live
from worksite.viewer.server import Address

_REPORT_EVERY = 3.0  # s


def carry_out(
    setup: Json,
    csv: Path | None,
    storyboard: Path | None,
    record: Path | None,
    address: Address | None,
    say: Callable[[str], None],
) -> Report:
    """If the viewer is closed early, the rest is checked without it."""
    scene, programs = load_setup(setup)
    for path, like in ((csv, "t,robot.step"), (storyboard, "%PDF")):
        if path:
            check_writable(path, like)
    for warning in scene.warnings:
        say(warning)
    board = Storyboard(scene.name)

    def begin() -> WorldSimulation:
        board.clear()
        return watched_check(scene, programs, board.shoot if storyboard else None)

    def edit(live: Live) -> None:
        edit_in(live, scene, setup["source"], [Path(folder) for folder in setup["package_path"]], say)

    if address:
        is_as_saved = not (programs or setup["robot"])  # The editor knows only the cell's own file.
        run = (
            run_live(begin, address, False, record, setup, say, edit=edit if is_as_saved else None)
            .part(ProgramPart)
            .run
        )
    elif record:
        run = _recorded(begin(), record, setup, say).part(ProgramPart).run
    else:
        run = start_run(scene, programs, board.shoot if storyboard else None)
    for line in progress_of(run, _REPORT_EVERY):
        say(line)
    report, files = run.finish(), dict[Path, str | bytes]()
    if csv:
        files[csv] = report.as_csv()
    if storyboard:
        files[storyboard] = board.pdf(run, report)
    write_files(files)
    return report


def _recorded(simulation: WorldSimulation, path: Path, setup: Json, say: Callable[[str], None]) -> WorldSimulation:
    run = Run(simulation)
    run.record(path, setup, say)
    try:
        while not simulation.ended:
            run.tick()
    finally:
        run.close(simulation.ended or "interrupted")
    if run.failure:
        raise SimulationError(run.failure)
    return simulation
