"""`worksite replay`: play a recording, make a page of it, check it, or rebuild its run's files."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worksite.cli import console
from worksite.cli.options import LOCAL, Host, NoBrowser, Port
from worksite.errors import InputError
from worksite.units import MB

if TYPE_CHECKING:
    from worksite.recording.reader import Recording
    from worksite.viewer.server import Address

_WORTH_SAYING = 0.1  # s
_NAP = 1.0  # s between looks for Ctrl-C


def replay(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A recording, or the folder of its run.")],
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one page that plays it with no server or network.")
    ] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Simulate its controls again, and compare the hashes.")
    ] = False,
    recover: Annotated[
        bool, typer.Option("--recover", help="Simulate a killed harvest again, and write the files that it lacks.")
    ] = False,
    host: Host = LOCAL,
    port: Port = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Play a recorded run in the browser."""
    from worksite.recording.reader import Recording

    recording = Recording(_unfinished(run) if recover else run)
    if not recording.is_complete:
        console.say(f"{recording.path} has no proper end. It is whole up to {recording.duration:.1f} s.")
    if html is not None:
        _write_page(recording, html)
    if verify:
        _verify(recording)
    if recover:
        _recover(recording)
    if html is None and not verify and not recover:
        from worksite.viewer.server import Address

        _serve(recording, Address(host, port, not no_browser))


def _write_page(recording: "Recording", path: Path) -> None:
    from worksite.files.atomic import write_files
    from worksite.viewer.page import stand_alone_page

    write_files({path: stand_alone_page(recording.for_viewing())})
    console.output(f"Wrote {path} ({path.stat().st_size / MB:.1f} MB).\n")


def _verify(recording: "Recording") -> None:
    from worksite.app.replay import verify

    verification = verify(recording, console.say)
    if verification.differed_at is None:
        console.output(
            f"Verified: {verification.agreed_until:.2f} s simulated again give state_hash {verification.state_hash}\n"
        )
        if (rest := recording.duration - (verification.agreed_until or 0.0)) >= _WORTH_SAYING:
            console.say(f"The last {rest:.1f} s come after the last recorded hash, and could not be checked.")
        return
    agreed = "" if verification.agreed_until is None else f", having agreed at {verification.agreed_until:.2f} s"
    console.output(f"Not verified: the hashes differ at {verification.differed_at:.2f} s{agreed}.\n")
    console.say("A run repeats exactly only on the installation that recorded it, and from the same files.")
    raise typer.Exit(console.EXIT_FAILED)


def _unfinished(run: Path) -> Path:
    """The last run that was killed on its way to replacing this one, or else this one."""
    from worksite.outputs.run_files import REPORT
    from worksite.outputs.run_folder import UNFINISHED
    from worksite.recording.blocks import FILE_NAME as RECORDING

    killed = [path for path in run.glob(f"{UNFINISHED}*/{RECORDING}") if not path.with_name(REPORT).exists()]
    return max(killed, key=lambda path: path.stat().st_mtime, default=run)


def _recover(recording: "Recording") -> None:
    from worksite.cli.harvest_summary import summary
    from worksite.files.lock import holding
    from worksite.outputs.run_folder import lacks_results
    from worksite.recording.blocks import FILE_NAME as RECORDING

    folder = recording.path.parent
    if recording.path.name != RECORDING:
        raise InputError(f"To recover {recording.path}, put it in a folder of its own as {RECORDING}.")
    with holding(folder):
        if not lacks_results(folder):
            console.output(f"{folder} lacks none of its files.\n")
            return
        from worksite.app.recovery import recover

        console.output(summary(recover(recording, console.say), folder, timed=False))


def _serve(recording: "Recording", address: "Address") -> None:
    from worksite.viewer.drawings import drawing_route, shown_in
    from worksite.viewer.page import served_page
    from worksite.viewer.server import Server, fixed

    with Server(address) as server:
        page = fixed("/", served_page("recording"), "text/html")
        drawings = drawing_route(lambda time: shown_in(recording, time))
        server.start([page, fixed("/recording", recording.for_viewing(), "application/octet-stream"), drawings])
        server.invite(console.say, None if address.host == LOCAL else "Others can open")
        console.say("Ctrl-C stops the server.")
        try:
            while True:
                time.sleep(_NAP)
        except KeyboardInterrupt:
            return
