"""A run on a site from the command line: in a browser or as fast as it goes, and then its files."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import typer

from worksite.cli import console
from worksite.cli.interrupt import CtrlC
from worksite.errors import InputError, WorksiteError
from worksite.site.endings import FAILURES

if TYPE_CHECKING:
    from worksite.app.harvest import DriverMaker, HarvestJob
    from worksite.app.harvest_inputs import HarvestInputs, Work
    from worksite.cab.handle import HandleOptions
    from worksite.outputs.results import HarvestResult
    from worksite.scoring.catalogue import Scores
    from worksite.viewer.live import Live

_OWN_OPERATORS_TIME = 3600.0  # s, since it may never finish


class RunOptions(NamedTuple):
    """Who drives, for how long, and where the results go."""

    auto: bool
    view: bool
    operator: str | None
    trainee: str | None
    machines: int | None
    seconds: float | None
    out: Path | None
    overwrite: bool
    handle: tuple[str | None, float | None, float | None, bool]  # the device, its two scales, and --rate
    address: tuple[str, int, bool]  # the host, the port, and whether to open a browser


def run_on_site(inputs: Callable[[], "HarvestInputs"], options: RunOptions) -> None:
    """`inputs` is called once Ctrl-C is being watched, since its imports are slow."""
    operator, auto = options.operator, options.auto or options.operator is not None
    ctrl_c, in_browser, recording = CtrlC(), options.view or not auto, None
    try:
        with ctrl_c.watching(), ExitStack() as stack:
            from worksite.cli.harvest_summary import summary
            from worksite.cli.progress import showing_progress
            from worksite.outputs.run_files import Label, write_run
            from worksite.outputs.run_folder import RunFolder

            handle = _handle(*options.handle, auto)
            own, limit = _own_operator(operator), _time_limit(options.seconds, auto, operator)
            work = inputs().load()
            work.check_machine()
            destination = stack.enter_context(RunFolder(options.out, options.overwrite, console.say))
            for note in work.origin.tract.notes:
                console.say(note)
            is_own = not auto or own is not None

            def label(job: "HarvestJob") -> Label:
                driver = "Unnamed driver" if is_own else Label.driver
                trainee = options.trainee or (operator and Path(operator).name)
                return Label(work.title, trainee, driver, job.site.started)

            def finish(job: "HarvestJob", result: "HarvestResult") -> Path:
                ctrl_c.patience = math.inf
                beside = _automatic_scores(job, result) if is_own else None
                folder = destination.write(
                    lambda to: write_run(to, job.site.tract, result, work.named, label(job), beside)
                )
                destination.is_whole &= not (job.autosave and job.autosave.has_failed)
                console.output(summary(result, folder, timed=not in_browser))
                return folder

            def start() -> "HarvestJob":
                from worksite.app.harvest import HarvestJob  # Bad input is refused before the kernels are compiled.

                nonlocal recording
                job = HarvestJob(
                    work, unattended=auto, machines=options.machines, operator=own, seconds=limit, announce=console.say
                )
                for note in job.site.notes:
                    console.say(note)
                if ctrl_c.pressed():  # The compiler's callbacks can swallow the exception.
                    raise KeyboardInterrupt
                job.record(recording := destination.open(), label(job))
                ctrl_c.patience = 1
                return job

            live = stack.enter_context(_page(options.address)) if in_browser else None
            work = _harvested(work, ctrl_c, live) if work.awaits_harvest else work
            job = start() if auto else _soon(start, stack)
            if live:
                while True:
                    with job.held_by(handle) if handle else nullcontext():
                        result = job.show(live, ctrl_c.pressed)
                    folder, asked = finish(job, result), live.request
                    if asked != "restart" or ctrl_c.pressed():
                        is_open = asked == "finish" and not (auto or ctrl_c.pressed())
                        _debrief(live, folder, summary(result, folder, timed=False), is_open)
                        if is_open:
                            console.say("The page offers another try. Close it, or press Ctrl-C, to end.")
                            live.await_request(ctrl_c.pressed)
                    if live.request != "restart" or ctrl_c.pressed():
                        break
                    job = start()
                live.say_farewell(summary(result, folder, timed=False))
            else:
                with showing_progress(job.shift.goal, job.shift.unit) as progress:
                    result = job.run(progress, ctrl_c.pressed)
                finish(job, result)
    except KeyboardInterrupt:
        rest = (
            f"Only {recording} was written. `worksite replay {recording.parent} --recover` writes the rest."
            if recording
            else ""
        )
        console.say(f"Interrupted. {rest or 'Nothing was written.'}")
        raise typer.Exit(console.EXIT_INTERRUPTED) from None

    if result.ended in FAILURES:
        console.say(f"{FAILURES[result.ended]} after {result.simulated_s:.1f} s. The files show the work until then.")
        raise typer.Exit(console.EXIT_FAILED)
    if result.ended == "interrupted":
        console.say("Interrupted. The files show the work until then.")
        raise typer.Exit(console.EXIT_INTERRUPTED)
    if not destination.is_whole:
        raise typer.Exit(console.EXIT_FAILED)


@contextmanager
def _page(address: tuple[str, int, bool]) -> Iterator["Live"]:
    """It opens at once, and shows how the preparations go."""
    from worksite.viewer.live import Live
    from worksite.viewer.server import Address, Server

    with Server(Address(*address)) as server:
        live = Live(server)
        server.invite(console.say, "Others can watch at")
        try:
            yield live
        except WorksiteError:
            live.say_farewell("The simulator has stopped. The terminal says why.")
            raise


def _soon(start: Callable[[], "HarvestJob"], stack: ExitStack) -> "HarvestJob":
    """On a first run, a driver can set off while the last kernels are compiled."""
    from worksite.app.kernels import NEEDED_LATER
    from worksite.kernel import postponing

    compile_the_rest = stack.enter_context(postponing(NEEDED_LATER))
    job = start()
    compile_the_rest()
    return job


def _harvested(work: "Work", ctrl_c: CtrlC, live: "Live | None") -> "Work":
    from worksite.app.first_harvest import harvest_for, left_by
    from worksite.cli.progress import showing_progress

    job = harvest_for(work, console.say)
    console.say("The automatic harvester goes first. Give a RUN to forward the logs of a harvest of your own.")
    with showing_progress(job.shift.goal) as show:

        def progress(done: int, seconds: float, activity: str) -> None:
            show(done, seconds, activity)
            if live:
                live.preparing = "A harvester is cutting the logs that you will fetch.", done / max(job.shift.goal, 1)

        result = job.run(progress, ctrl_c.pressed)
    if ctrl_c.pressed():
        raise KeyboardInterrupt
    return left_by(job, result, work)


def _handle(
    device: str | None, scale: float | None, force_scale: float | None, rate: bool, auto: bool
) -> "HandleOptions | None":
    if device is None:
        if scale is not None or force_scale is not None or rate:
            raise InputError("--workspace-scale, --force-scale and --rate need a --device.")
        return None
    if auto:
        raise InputError("--device is for driving yourself, so leave out --auto.")
    from worksite.cab.handle import HandleOptions

    return HandleOptions(device, scale, force_scale, rate)


def _own_operator(words: str | None) -> "DriverMaker | None":
    if words is None:
        return None
    from worksite.files.imports import user_class

    kind = user_class("--operator", words)
    from worksite.cab.own_operator import maker_of

    return maker_of(kind, {})


def _time_limit(seconds: float | None, auto: bool, operator: str | None) -> float | None:
    if seconds is None:
        return _OWN_OPERATORS_TIME if operator else None
    if not auto:
        raise InputError("--seconds needs --auto or --operator.")
    if not 0 < seconds < math.inf:
        raise InputError(f"--seconds must be above 0, not {seconds:g}.")
    return seconds


def _debrief(live: "Live", folder: Path, words: str, is_open: bool) -> None:
    """From the report as it was written, or else by the terminal's `words`."""
    from worksite.outputs.debrief import debrief_of
    from worksite.outputs.run_files import REPORT
    from worksite.training.roster import attempts_in

    try:
        debrief = debrief_of(attempts_in(folder / REPORT)[0]) | {"note": f"Results are in {folder}"}
    except InputError:
        debrief = {"title": "", "verdict": "Not all saved", "passed": False, "rows": [], "advice": []}
        debrief["remarks"] = [*words.splitlines(), "The terminal says what could not be written."]
    live.report = folder / "report.html"
    live.debrief(debrief, is_open)


def _automatic_scores(job: "HarvestJob", result: "HarvestResult") -> "Scores | None":
    from worksite.app.trial import automatic_result, is_worth_comparing

    if is_worth_comparing(result):
        console.say("The automatic operator is doing the same work, for the report.")
    return theirs.scores if (theirs := automatic_result(job, result)) else None
