"""A harvest's files from its recording, by simulating it again."""

from collections.abc import Callable
from dataclasses import replace

from worksite.app.autosave import Autosave
from worksite.app.replay import require_this_release, simulate_again
from worksite.app.shift import Shift
from worksite.app.site_result import result_of
from worksite.app.site_setup import site_from
from worksite.app.site_simulation import SiteSimulation
from worksite.errors import InputError
from worksite.outputs.results import HarvestResult
from worksite.outputs.run_files import write_run
from worksite.recording.reader import Recording
from worksite.site.stored.name import SITE_FILE

_RECOVERED = "Rebuilt from the recording, which does not keep the timings."


def recover(recording: Recording, announce: Callable[[str], None]) -> HarvestResult:
    """Write the files that are missing beside a recording, and bring its site up to its end."""
    with recording.reading():
        if recording.scene["kind"] != "harvest":
            raise InputError(f"{recording.path} is not of a harvest, so there are no tables to recover.")
        require_this_release(recording, "recovered")
        if recording.setup["kind"] != "harvest":
            raise InputError(f"{recording.path} does not say how its site was made, so it cannot be recovered.")
        site, label = site_from(recording.setup, announce)
        simulation = SiteSimulation(site, Shift(site, is_unattended=True))
        verification = simulate_again(recording, simulation, to_the_end=True)
        ended = simulation.shift.failure or recording.ended or "interrupted"
    if verification.differed_at is not None:
        raise InputError(
            f"{recording.path} does not repeat here: it differs at {verification.differed_at:.1f} s. "
            "Recover it on the installation that recorded it."
        )
    result = result_of(site, ended)
    result = replace(result, notes=(*result.notes, _RECOVERED))
    Autosave(site, recording.path.with_name(SITE_FILE), announce).close()
    write_run(recording.path.parent, site.tract, result, site.work.named, label, keep=True)
    return result
