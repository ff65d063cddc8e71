"""report.html: one page that needs no other file."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from worksite.outputs.charts import GREEN, RED, columns
from worksite.outputs.lost_time import where_time_went
from worksite.outputs.results import HarvestResult
from worksite.scoring.catalogue import ELEMENTS, SCORES, Scores
from worksite.site.endings import FAILURES
from worksite.training.exercise import Verdict

_AUTOMATIC = "Automatic operator"
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_COUNTDOWNS = ("wrong_trees", "trees_left", "stems_left", "gates_left", "targets_left")  # shown as marks
_OF_TIMBER = ("trees", "logs", "volume_m3", "value", "value_optimal", "felling_s", "processing_s")


def report_page(
    result: HarvestResult, automatic: HarvestResult | None, title: str, who: str, when: str, map_png: bytes
) -> str:
    """`automatic` is the automatic operator's result on the same stand, if someone else drove."""
    theirs, style = automatic.scores if automatic else None, Path(__file__).with_name("page.css").read_text("utf-8")
    ending = "" if result.ended == "finished" else f" · ended: {result.ended}"
    body = [f"<h1>{escape(title)}</h1>", f'<p class="quiet">{escape(f"{who} · {when}{ending}")}</p>']
    if result.ended in FAILURES:
        body.append(f'<p class="verdict missed"><b>{FAILURES[result.ended]}.</b></p>')
    if aided := result.scores.get("automatic_s"):
        body.append(f'<p class="quiet">The automatic operator drove for {aided:,.0f} s of this run.</p>')
    if result.verdict:
        body += _marks(result.verdict, theirs)
    body += [f'<p class="advice">{escape(where_time_went(result.scores, theirs))}</p>', "<h2>Scores</h2>"]
    body += [_scores(result.scores, theirs), "<h2>Charts</h2>", f'<div class="pair">{_charts(result, theirs)}</div>']
    picture = base64.b64encode(map_png).decode()
    body += ["<h2>Map</h2>", f'<img alt="A map of the work" src="data:image/png;base64,{picture}">'] * bool(picture)
    body += [f'<p class="quiet">{escape(note)}</p>' for note in result.notes]
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{style}</style>\n" + "\n".join(body) + "\n</html>\n"
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[tuple[str, str]]]) -> str:
    """A cell is its text and its class."""
    lines = ("".join(f'<td class="{kind}">{escape(text)}</td>' for text, kind in row) for row in rows)
    names = "".join(f"<th>{escape(name)}</th>" for name in header)
    return f"<table><tr>{names}</tr>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _marks(verdict: Verdict, theirs: Scores | None) -> list[str]:
    rows = []
    for mark, value in verdict.marks:
        score, (sign, kind) = SCORES[mark.score], ("✓", "met") if mark.is_met(value) else ("✗", "missed")
        beside = [(score.show(theirs.get(mark.score)), "")] if theirs else []
        rows.append([(score.label, ""), (mark.describe(), ""), (f"{mark.show(value)} {sign}", kind), *beside])
    word, kind = f"{verdict.word.capitalize()}.", "met" if verdict.passed else "missed"
    remarks = [remark for remark in verdict.remarks() if remark != f"{verdict.accident}."]  # It has its own banner.
    banner = f'<p class="verdict {kind}"><b>{word}</b> {escape(" ".join(remarks))}</p>'
    return [banner, _table(["", "Pass mark", "This run", *[_AUTOMATIC] * bool(theirs)], rows)]


def _scores(mine: Scores, theirs: Scores | None) -> str:
    runs = [mine, theirs] if theirs else [mine]
    hidden = ("automatic_s", *_COUNTDOWNS, *(() if any(run.get("trees") for run in runs) else _OF_TIMBER))
    keys = [key for key in SCORES if key not in hidden and any(run.get(key) is not None for run in runs)]
    rows = [[(SCORES[key].label, ""), *((SCORES[key].show(run.get(key)), "") for run in runs)] for key in keys]
    header, half = ["", "This run", *["Automatic"] * bool(theirs)], (len(rows) + 1) // 2
    return f'<div class="pair">{_table(header, rows[:half])}{_table(header, rows[half:])}</div>'


def _charts(result: HarvestResult, theirs: Scores | None) -> str:
    runs = {"This run": result.scores} | ({_AUTOMATIC: theirs} if theirs else {})
    per_tree = all(run.get("trees") for run in runs.values())
    shares = {
        name: [(run.get(key) or 0) / ((run.get("trees") or 1) if per_tree else 1) for run in runs.values()]
        for key, name in ELEMENTS.items()
    }
    figures = {"Seconds per tree, on average" if per_tree else "Seconds of work": columns(list(runs), shares, "")}
    if trees := [row for row in result.trees if row["outcome"] == "felled"]:
        labels, across = [str(row["tree"]) for row in trees], "Tree, in the order of felling"

        def values(key: str) -> list[float]:
            return [float(row[key] or 0) for row in trees]

        def level(key: str) -> tuple[str, float | None]:
            return f"{_AUTOMATIC}'s mean", theirs.get(key) if theirs else None

        elements = {name: values(key) for key, name in ELEMENTS.items()}
        figures["Seconds for each tree"] = columns(labels, elements, across, line=level("s_per_tree"))
        lost = [max(best - got, 0.0) for best, got in zip(values("value_optimal"), values("value"), strict=True)]
        figures["Value of each tree"] = columns(labels, {"As cut": values("value"), "Lost": lost}, across, (GREEN, RED))
        for caption, key, mean in (
            ("Boom-tip path, m", "tip_path_m", "tip_path_m_per_tree"),
            ("Stump height, m", "stump_height_m", "stump_height_m"),
            ("Felling direction error, degrees", "felling_error_deg", "felling_error_deg"),
        ):
            figures[caption] = columns(labels, {caption: values(key)}, across, line=level(mean))
    return "".join(f"<figure><figcaption>{caption}</figcaption>{chart}</figure>" for caption, chart in figures.items())
