"""Recordings put to use: simulated again to check them, or turned into solids at one moment."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass

from worksite.errors import LONGEST_WORD, InputError, SimulationError
from worksite.geometry.vectors import Array
from worksite.model.figures import Figure
from worksite.recording.frames import Json
from worksite.recording.reader import Recording
from worksite.release import FIRST_RELEASE, RELEASE
from worksite.scene.simulation import Simulation, steps_per_hash


@dataclass(frozen=True)
class Verification:
    agreed_until: float | None  # s, the last time at which the hashes were equal
    differed_at: float | None  # s
    state_hash: str  # the last that was simulated


def verify(recording: Recording, announce: Callable[[str], None] = lambda message: None) -> Verification:
    """Give the recorded inputs to a fresh simulation, and compare every recorded hash."""
    with recording.reading():
        require_this_release(recording, "verified")
        return simulate_again(recording, _rebuild(recording, announce))


def require_this_release(recording: Recording, done: str) -> None:
    if (release := recording.setup.get("release", FIRST_RELEASE)) != RELEASE:
        raise InputError(
            f"{recording.path} was made by another release of Worksite, {release!s:.{LONGEST_WORD}}. "
            f"This is {RELEASE}. It can be played here, but {done} only by that release."
        )


def simulate_again(recording: Recording, simulation: Simulation, to_the_end: bool = False) -> Verification:
    """As far as the journal goes or, `to_the_end`, on to the last frame of a run that was killed."""
    last_step = between_hashes = steps_per_hash(simulation.dt)
    agreed, found = None, ""
    try:
        for step, kind, value in recording.journal():
            if not simulation.steps <= step <= last_step:
                raise ValueError("its journal goes back in time, or runs on without a hash")
            while simulation.steps < step:
                simulation.step()
            if kind == "input":
                simulation.apply(_finite(value))
            elif (found := simulation.state_hash()) == value:
                agreed, last_step = step * simulation.dt, step + between_hashes
            else:
                return Verification(agreed, step * simulation.dt, found)
        end = min(round(recording.duration / simulation.dt), last_step) if to_the_end else 0
        while simulation.steps < end:
            simulation.step()
    except SimulationError as error:
        simulation.halt(error)
        if not (to_the_end and recording.ended == "diverged"):
            return Verification(agreed, simulation.steps * simulation.dt, simulation.state_hash())
    if agreed is None:
        raise InputError(f"{recording.path} was cut off before its first hash, so there is nothing to compare.")
    return Verification(agreed, None, found)


def _finite(value: Json) -> Json:
    """Kernels trust their numbers."""
    json.dumps(value, allow_nan=False)
    return value


def _rebuild(recording: Recording, announce: Callable[[str], None]) -> Simulation:
    setup = recording.setup
    if setup["kind"] == "harvest":
        from worksite.app.shift import Shift
        from worksite.app.site_setup import site_from
        from worksite.app.site_simulation import SiteSimulation

        site = site_from(setup, announce)[0]
        return SiteSimulation(site, Shift(site, is_unattended=True))
    if setup["kind"] == "world":
        from worksite.app.world_setup import simulations_of

        return simulations_of(setup, announce)()
    if setup["kind"] == "touch":
        from worksite.app.touch import touched_world

        return touched_world(setup, announce)
    if setup["kind"] == "program":
        from worksite.app.program import load_setup, watched_check

        return watched_check(*load_setup(setup))
    raise InputError(f"{recording.path} does not say how its world was made, so it can be played but not verified.")


def figures_at(run: str | os.PathLike[str], time: float | None = None) -> tuple[list[Figure], dict[int, Array]]:
    """What a recording shows at a time, or at its end: the figures, and a (4, 4) pose for each one's `body`.

    Poses are those of the last frame by then, in single precision.
    """
    from worksite.viewer.figures import figures_of

    recording = Recording(run)
    moment = recording.at(recording.duration if time is None else time)
    with recording.reading():
        return figures_of(recording.scene, moment)
