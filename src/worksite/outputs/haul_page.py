"""The forwarders' part of report.html."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

from worksite.outputs.charts import COLOURS, GREY, columns
from worksite.outputs.lost_time import HAULING, where_time_went
from worksite.outputs.markup import AUTOMATIC, figures, score_tables, table
from worksite.outputs.results import HauledLog, HaulResult
from worksite.scoring.catalogue import HAULING_ELEMENTS, SCORES, Scores
from worksite.units import SECONDS_PER_MINUTE

_HIDDEN = ("automatic_s", "cost_per_m3", "gates_left", "targets_left")
_ELEMENT_COLOURS = (*COLOURS[:-1], "#7b5aa6", GREY)
_OF_LOADS = ("logs", "volume_m3", "time_s", "grapple_m3", "crane_cycle_s", "distance_m", "fuel_l")


def haul_sections(haul: HaulResult, theirs: Scores | None, heading: str) -> list[str]:
    """`theirs` are the automatic operator's scores."""
    advice = f'<p class="advice">{escape(where_time_went(haul.scores, theirs, HAULING))}</p>'
    body = [advice, f"<h2>{heading}</h2>", score_tables(haul.scores, theirs, _HIDDEN)]
    body += ["<h2>Time study</h2>", figures(_charts(haul, theirs))]
    body += ["<h2>Loads</h2>", _loads(haul)] if haul.loads else []
    body += ["<h2>Products</h2>", _products(haul)] if haul.logs else []
    return body + (["<h2>Logs left</h2>", _left(haul)] if haul.left else [])


def _charts(haul: HaulResult, theirs: Scores | None) -> dict[str, str]:
    runs = {"This run": haul.scores} | ({AUTOMATIC: theirs} if theirs else {})
    by_unit = HAULING.is_by_unit(*runs.values())
    spent = [HAULING.seconds(run, by_unit) for run in runs.values()]
    shares = {name: [run[key] for run in spent] for key, name in HAULING_ELEMENTS.items()}
    caption = "Seconds for each m³" if by_unit else "Seconds of work"
    charts = {caption: columns(list(runs), shares, "", _ELEMENT_COLOURS)}
    if haul.loads:
        minutes = {
            name: [float(row[key] or 0) / SECONDS_PER_MINUTE for row in haul.loads]
            for key, name in HAULING_ELEMENTS.items()
        }
        labels = [str(row["load"]) for row in haul.loads]
        charts["Minutes for each load"] = columns(labels, minutes, "Load", _ELEMENT_COLOURS)
    return charts


def _plain(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return table(header, ([(str(cell), "") for cell in row] for row in rows))


def _volume(logs: Iterable[HauledLog]) -> str:
    return SCORES["volume_m3"].show(sum(each.log.volume for each in logs))


def _loads(haul: HaulResult) -> str:
    rows = (
        [
            f"{row['load']}. {row['products']}",
            *(SCORES[key].show(None if (got := row[key]) is None else float(got)) for key in _OF_LOADS),
        ]
        for row in haul.loads
    )
    return _plain(["Load", "Logs", "Volume", "Time", "Grapple load", "Crane cycle", "Driven", "Fuel"], rows)


def _products(haul: HaulResult) -> str:
    def row(label: str) -> list[object]:
        own = [each for each in haul.logs if each.assortment == label]
        there, left = [each for each in own if not each.why_left], [each for each in own if each.why_left]
        stacks = sum(stack.assortment == label for stack in haul.stacks)
        return [label, len(there), _volume(there), stacks, sum(k.is_missorted for k in own), len(left), _volume(left)]

    header = ["", "Logs at the landing", "Volume", "Stacks", "In a wrong stack", "Logs left", "Volume left"]
    return _plain(header, map(row, sorted({each.assortment for each in haul.logs})))


def _left(haul: HaulResult) -> str:
    reasons = Counter(each.why_left for each in haul.left).most_common()
    rows = ([why, count, _volume(each for each in haul.left if each.why_left == why)] for why, count in reasons)
    return _plain(["Reason", "Logs", "Volume"], rows)
