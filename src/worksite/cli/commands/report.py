"""`worksite report`: how each trainee of a class is getting on."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worksite.cli import console
from worksite.cli.columns import aligned
from worksite.cli.options import option
from worksite.errors import InputError
from worksite.site.endings import FAILURES

if TYPE_CHECKING:
    from worksite.training.roster import Attempt

_SHOWN = {
    "time_s": "time s",
    "m3_per_hour": "m3/h",
    "s_per_tree": "s/tree",
    "value_percent": "value %",
    "loads": "loads",
    "grapple_m3": "grapple m3",
    "dropped_logs": "dropped",
    "missorted_logs": "mis-sorted",
    "damaged_trees": "damaged",
}


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Runs' folders, or folders that hold them.")],
    csv: Annotated[Path, typer.Option(metavar="FILE", help="The class table, with a row for each run.")] = Path(
        "class.csv"
    ),
    html: Annotated[Path | None, option("FILE", "The class page.", "class.html, beside the table")] = None,
    no_replays: Annotated[bool, typer.Option("--no-replays", help="Write no page that plays each run.")] = False,
) -> None:
    """Show each trainee's progress, and write the class page and every run's scores as CSV."""
    from worksite.app.class_files import page_for, write_replays
    from worksite.files.atomic import write_files
    from worksite.files.cells import csv_text
    from worksite.training.roster import COLUMNS, read_class

    damaged: list[InputError] = []
    found, html = read_class(runs, damaged.append), html or csv.parent / "class.html"
    if not found:
        raise damaged[0]
    for error in damaged:
        console.say(f"Left out: {error}")
    attempts = [each for each in found if not each.is_untouched]
    # Without the mark, Excel misreads names such as Åsa.
    write_files({csv: "\ufeff" + csv_text(COLUMNS, [attempt.row() for attempt in attempts])})
    if not no_replays:
        write_replays(html, attempts, console.say)
    write_files({html: page_for(html, attempts, [str(error) for error in damaged])})
    for _, own in groupby(attempts, lambda attempt: attempt.trainee):
        console.output(_progress(list(own)) + "\n")
    if untouched := len(found) - len(attempts):
        console.output(f"Runs in which no control was touched are left out: {untouched:,}.\n")
    console.output(f"The class page is in {html}, and the class table is in {csv}\n")


def _outcome(attempt: "Attempt") -> str:
    from worksite.scoring.catalogue import SCORES

    aided = f" (the operator drove {attempt.aided_s:.0f} s)" if attempt.aided_s else ""
    if attempt.passed is None or attempt.is_cut_short:
        return attempt.ended + aided
    failure = [attempt.ended] * (attempt.ended in FAILURES)
    if attempt.passed:
        return ", then ".join(["passed" if attempt.own_pass else f"not counted{aided}", *failure])
    faults = failure + [SCORES[key].label.lower() if key in SCORES else key for key in attempt.failed]
    return f"failed: {', '.join(faults) or attempt.ended}{aided}"


def _progress(attempts: list["Attempt"]) -> str:
    from worksite.scoring.catalogue import FORWARDERS_OWN, HARVESTERS_OWN, SCORES

    lacking = set.intersection(*(HARVESTERS_OWN if each.is_forwarding else FORWARDERS_OWN for each in attempts))
    shown = {key: name for key, name in _SHOWN.items() if key not in lacking}
    exercises = [each for each in attempts if each.exercise]  # A shared site has marks too, but is none.
    tried, passed = {each.exercise for each in exercises}, {each.exercise for each in exercises if each.own_pass}
    rows, first = [], dict[str, float | None]()
    for each in attempts:
        figures = ["-" if (got := each.scores.get(key)) is None else f"{got:.{SCORES[key].decimals}f}" for key in shown]
        pace = each.scores.get("s_per_tree") or (each.scores.get("time_s") if each.passed else None)
        before = first[each.exercise] = first.get(each.exercise) or pace
        change = f"{pace / before - 1:+.0%}" if pace and before and each.exercise and each.attempt > 1 else ""
        work = each.exercise or each.title.lower()
        rows.append([f"{each.started:%Y-%m-%d %H:%M}", work, _outcome(each), *figures, change])
    heading = attempts[0].trainee + (f": passed {len(passed)} of {len(tried)} exercises tried" if tried else "")
    if aided := {each.exercise for each in exercises if each.passed} - passed:
        heading += f", and {len(aided)} only with the automatic operator, which does not count"
    return aligned([heading], []) + aligned(
        ["started", "exercise", "result", *shown.values(), "time vs first"], rows, 3
    )
