"""report.html: one page that needs no other file."""

import base64
from collections.abc import Sequence
from html import escape

from worksite.outputs.charts import GREEN, RED, columns
from worksite.outputs.costs import cost_section
from worksite.outputs.haul_page import haul_sections
from worksite.outputs.lost_time import HARVESTING, where_time_went
from worksite.outputs.markup import AUTOMATIC, document, figures, score_tables, table
from worksite.outputs.results import HarvestResult, Log
from worksite.scoring.catalogue import ELEMENTS, SCORES, Scores
from worksite.site.endings import FAILURES
from worksite.training.exercise import Verdict
from worksite.units import MM_PER_M

_COUNTDOWNS = ("wrong_trees", "trees_left", "stems_left", "gates_left", "targets_left")  # shown as marks
_OF_DRIVERS = ("time_s", "trees", "loads", "logs", "volume_m3", "m3_per_hour", "damaged_trees")
_MOST_LISTED = 2000  # logs
_OF_TIMBER = ("trees", "logs", "volume_m3", "value", "value_optimal", "felling_s", "processing_s")


def report_page(
    result: HarvestResult, theirs: Scores | None, title: str, who: str, when: str, map_png: bytes, crew: Sequence[str]
) -> str:
    """`theirs` are the automatic operator's scores for the same work. `crew` has a shared site's drivers."""
    ending = "" if result.ended == "finished" else f" · ended: {result.ended}"
    body = [f"<h1>{escape(title)}</h1>", f'<p class="quiet">{escape(f"{who} · {when}{ending}")}</p>']
    if result.ended in FAILURES:
        body.append(f'<p class="verdict missed"><b>{FAILURES[result.ended]}.</b></p>')
    if aided := result.scores.get("automatic_s"):
        body.append(f'<p class="quiet">The automatic operator drove for {aided:,.0f} s of this run.</p>')
    if result.verdict:
        body += _marks(result.verdict, theirs)
    if crew:
        body += ["<h2>Drivers</h2>", _drivers(result, crew)]
    if result.has_harvest:
        body += _harvest_sections(result, theirs)
    if result.haul:
        body += haul_sections(result.haul, *((None, "Forwarding") if result.has_harvest else (theirs, "Scores")))
    if any(cost.effort.volume for cost in result.costs):
        body += cost_section(result.costs)
    picture = base64.b64encode(map_png).decode()
    body += ["<h2>Map</h2>", f'<img alt="A map of the work" src="data:image/png;base64,{picture}">'] * bool(picture)
    body += _logs(result)
    body += [f'<p class="quiet">{escape(note)}</p>' for note in result.notes]
    return document(title, body)


def _marks(verdict: Verdict, theirs: Scores | None) -> list[str]:
    rows = []
    for mark, value in verdict.marks:
        score, (sign, kind) = SCORES[mark.score], ("✓", "met") if mark.is_met(value) else ("✗", "missed")
        beside = [(score.show(theirs.get(mark.score)), "")] if theirs else []
        rows.append([(score.label, ""), (mark.describe(), ""), (f"{mark.show(value)} {sign}", kind), *beside])
    word, kind = f"{verdict.word.capitalize()}.", "met" if verdict.passed else "missed"
    remarks = [remark for remark in verdict.remarks() if remark != f"{verdict.accident}."]  # It has its own banner.
    banner = f'<p class="verdict {kind}"><b>{word}</b> {escape(" ".join(remarks))}</p>'
    return [banner, table(["", "Pass mark", "This run", *[AUTOMATIC] * bool(theirs)], rows)]


def _drivers(result: HarvestResult, crew: Sequence[str]) -> str:
    rows = (
        [(f"{who}, {machine.name}", ""), *((SCORES[key].show(machine.scores.get(key)), "") for key in _OF_DRIVERS)]
        for who, machine in zip(crew, result.machines, strict=True)
    )
    return table(["", *(SCORES[key].label for key in _OF_DRIVERS)], rows)


def _logs(result: HarvestResult) -> list[str]:
    """Those of logs.csv."""

    def row(number: int, log: Log) -> list[tuple[str, str]]:
        what = f"{number}. {log.species.value.capitalize()}, {log.product or 'does not sell'}"
        sizes = f"{log.length:.2f} m", f"{MM_PER_M * log.top_diameter:.0f} mm", f"{log.volume:.3f} m³"
        return [(cell, "") for cell in (what, str(log.tree), *sizes, *[log.place] * bool(result.haul))]

    logs = result.handled_logs
    header = ["Log", "Tree", "Length", "Top diameter", "Volume", *["Place"] * bool(result.haul)]
    rows = [row(number, log) for number, log in enumerate(logs[:_MOST_LISTED], 1)]
    rest = [f'<p class="quiet">logs.csv has all {len(logs):,}.</p>'] * (len(logs) > _MOST_LISTED)
    return ["<h2>Logs</h2>", table(header, rows), *rest] if logs else []


def _harvest_sections(result: HarvestResult, theirs: Scores | None) -> list[str]:
    has_timber = any(run and run.get("trees") for run in (result.scores, theirs))
    hidden = ("automatic_s", "cost_per_m3", *_COUNTDOWNS, *(() if has_timber else _OF_TIMBER))
    body = [f'<p class="advice">{escape(where_time_went(result.scores, theirs))}</p>']
    body += [f"<h2>{'Harvesting' if result.haul else 'Scores'}</h2>", score_tables(result.scores, theirs, hidden)]
    return [*body, "<h2>Charts</h2>", figures(_charts(result, theirs))]


def _charts(result: HarvestResult, theirs: Scores | None) -> dict[str, str]:
    runs = {"This run": result.scores} | ({AUTOMATIC: theirs} if theirs else {})
    per_tree = HARVESTING.is_by_unit(*runs.values())
    spent = [HARVESTING.seconds(run, per_tree) for run in runs.values()]
    shares = {name: [run[key] for run in spent] for key, name in ELEMENTS.items()}
    charts = {"Seconds per tree, on average" if per_tree else "Seconds of work": columns(list(runs), shares, "")}
    if trees := [row for row in result.trees if row["outcome"] == "felled"]:
        labels, across = [str(row["tree"]) for row in trees], "Tree, in the order of felling"

        def values(key: str) -> list[float]:
            return [float(row[key] or 0) for row in trees]

        def level(key: str) -> tuple[str, float | None]:
            return f"{AUTOMATIC}'s mean", theirs.get(key) if theirs else None

        elements = {name: values(key) for key, name in ELEMENTS.items()}
        charts["Seconds for each tree"] = columns(labels, elements, across, line=level("s_per_tree"))
        lost = [max(best - got, 0.0) for best, got in zip(values("value_optimal"), values("value"), strict=True)]
        charts["Value of each tree"] = columns(labels, {"As cut": values("value"), "Lost": lost}, across, (GREEN, RED))
        for caption, key, mean in (
            ("Boom-tip path, m", "tip_path_m", "tip_path_m_per_tree"),
            ("Stump height, m", "stump_height_m", "stump_height_m"),
            ("Felling direction error, degrees", "felling_error_deg", "felling_error_deg"),
        ):
            charts[caption] = columns(labels, {caption: values(key)}, across, line=level(mean))
    return charts
