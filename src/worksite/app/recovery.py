"""A harvest's result from its recording: what the recording must keep for that, and simulating it again."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from worksite.app.harvest import HarvestJob
from worksite.app.harvest_inputs import HarvestInputs, Work
from worksite.app.harvest_setup import HarvestSetup
from worksite.app.recorded_setup import check_setup
from worksite.app.replay import simulate_again
from worksite.errors import InputError
from worksite.files.text import is_file
from worksite.forestry.outputs import Label, write_run
from worksite.forestry.results import HarvestResult
from worksite.forestry.training.exercise import Exercise
from worksite.forestry.training.exercise_file import load_exercise
from worksite.recording.frames import Json
from worksite.recording.reader import Recording
from worksite.timber.price_files import load_prices
from worksite.timber.prices import PriceList

_RECOVERED = "Rebuilt from the recording, which keeps neither the timings nor the trees that were skipped."
_UNLABELLED = "This recording names no price list or exercise, so the values are by the built-in list."


class _About(BaseModel):
    """The price list and the exercise are read again, and `digest` shows whether they still say the same."""

    label: Label
    inputs: dict[str, str | int | None] = {}
    notes: tuple[str, ...] = (_UNLABELLED,)
    prices: Path | None = None
    species: dict[str, str] | None = None
    exercise: str | None = None
    digest: str | None = None


def about_run(given: HarvestInputs, work: Work, label: Label) -> Json:
    exercise = (
        str(Path(given.exercise).resolve()) if given.exercise and is_file(Path(given.exercise)) else given.exercise
    )
    files = {"prices": given.prices and given.prices.resolve(), "species": given.species, "exercise": exercise}
    found = {"label": label, "inputs": work.named, "notes": work.site.notes, **files}
    return _About.model_validate(found | {"digest": _digest(work.prices, work.exercise)}).model_dump(mode="json")


def recover(recording: Recording, announce: Callable[[str], None]) -> HarvestResult:
    """Write the files that are missing beside a recording."""
    with recording.reading():
        recorded, scene = recording.setup, recording.scene
        if recorded["kind"] != "harvest":
            raise InputError(f"{recording.path} is not of a harvest, so there are no tables to recover.")
        check_setup(recorded)
        changed = datetime.fromtimestamp(recording.path.stat().st_mtime).astimezone()
        label = Label(scene["title"], None, Label.driver if scene["unattended"] else "Unnamed driver", changed)
        about = _About.model_validate(recorded.get("about") or {"label": label})
        prices, exercise = _read_again(about)
        job = HarvestJob(replace(HarvestSetup.from_json(recorded), prices=prices), announce=announce, exercise=exercise)
        simulation = job.simulation
        if scene["unattended"]:
            simulation.apply({"driver": "automatic" if about.label.driver == Label.driver else "program"})
        verdict = simulate_again(recording, simulation, to_the_end=True)
        ended = simulation.ended or recording.ended or "interrupted"
    if verdict.differed_at is not None:
        raise InputError(
            f"{recording.path} does not repeat here: it differs at {verdict.differed_at:.1f} s. "
            "Recover it on the installation that recorded it."
        )
    result = job.close(ended, math.nan)
    result = replace(result, step_ms=dict.fromkeys(result.step_ms, math.nan), notes=(*result.notes, _RECOVERED))
    write_run(
        recording.path.parent, replace(job.setup.site, notes=about.notes), result, about.inputs, about.label, keep=True
    )
    return result


def _read_again(about: _About) -> tuple[PriceList | None, Exercise | None]:
    exercise = load_exercise(about.exercise) if about.exercise else None
    prices = load_prices(about.prices, about.species) if about.prices else exercise.prices if exercise else None
    if about.digest not in (None, _digest(prices, exercise)):
        named = " or ".join(str(each) for each in (about.prices, about.exercise) if each)
        raise InputError(f"{named} has changed since the run, and would give other figures. Put it back as it was.")
    return prices, exercise


def _digest(prices: PriceList | None, exercise: Exercise | None) -> str:
    said = prices and (prices.groups, prices.products), exercise and exercise.marks
    return hashlib.sha256(repr(said).encode()).hexdigest()
