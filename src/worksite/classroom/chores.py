"""What the server gives to a process of its own. Each imports the simulator there, so that the server need not."""

import time
from collections.abc import Callable
from pathlib import Path

from worksite.classroom.channel import Parent, give_way
from worksite.classroom.demonstrations import SCORES_FILE, Demonstration
from worksite.classroom.orders import Order
from worksite.errors import InputError, WorksiteError
from worksite.files.atomic import write_files
from worksite.files.lock import holding
from worksite.recording.blocks import FILE_NAME as RECORDING

_LONGEST_DEMONSTRATION = 3600.0  # s
_TRIES, _NAP = 30, 1.0  # for the folder of a site that has outlived its server, and s between them


def run_site(parent: Parent, order: Order, folder: Path) -> None:
    from worksite.classroom.site_host import host_site

    host_site(parent, order, folder)


def do(parent: Parent, chore: Callable[..., None], *arguments: object) -> None:
    """What it sends is for the terminal."""
    try:
        chore(parent, *arguments)
    except WorksiteError as error:
        parent.send(str(error))


def prepare(parent: Parent) -> None:
    """Else each site would compile the same kernels at once, and a sent worker would stall one."""
    from worksite.app.kernels import FORWARDING, KERNELS
    from worksite.dynamics.compiling import compile_engine
    from worksite.people.casting import PEOPLE_KERNELS

    compile_engine(parent.send, *KERNELS, *FORWARDING, *PEOPLE_KERNELS)


def demonstrate(parent: Parent, exercise: Path, folder: Path) -> None:
    give_way()
    from worksite.app.harvest import HarvestJob
    from worksite.app.harvest_inputs import HarvestInputs

    job = HarvestJob(HarvestInputs(exercise=str(exercise)).load(), seconds=_LONGEST_DEMONSTRATION)
    with holding(folder):
        (folder / RECORDING).unlink(missing_ok=True)
        job.ticker.record(folder / RECORDING, {"kind": "python"}, parent.send)
        result = job.run(should_stop=parent.has_gone)
        if result.verdict and result.ended != "interrupted":
            shown = Demonstration(passed=result.verdict.passed, reasons=result.verdict.reasons(), scores=result.scores)
            write_files({folder / SCORES_FILE: shown.model_dump_json()})


def recover_run(parent: Parent, folder: Path) -> None:
    """From its recording, if its site's process died."""
    give_way()
    from worksite.app.recovery import recover
    from worksite.outputs.run_files import REPORT
    from worksite.recording.reader import Recording

    _await_free(folder)
    if (folder / RECORDING).is_file() and not (folder / REPORT).is_file():
        with holding(folder):
            recover(Recording(folder), parent.send)
        parent.send(f"Recovered {folder} from its recording.")


def _await_free(folder: Path) -> None:
    for _ in range(_TRIES if folder.is_dir() else 0):
        try:
            with holding(folder):
                return
        except InputError:
            time.sleep(_NAP)
