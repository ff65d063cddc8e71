"""class.html: who has passed what, what went wrong, and how each trainee is getting on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from itertools import groupby

from worksite.outputs.charts import curve
from worksite.outputs.debrief import circumstances_of, incidents_of, shortfall, verdict_of
from worksite.outputs.markup import document, figure
from worksite.scoring.catalogue import SCORES
from worksite.training.exercise import WORK_LEFT, Mark
from worksite.training.roster import Attempt, exercises_passed

Links = Callable[[Attempt], Mapping[str, str]]
"""An attempt's addresses, by their labels."""

_MOST_CURVES = 4  # for one exercise
_TONES = {"Passed": "met", "Not passed": "missed", "Accident": "missed"}


def class_page(attempts: Sequence[Attempt], links: Links, damaged: Sequence[str], course: Sequence[str]) -> str:
    """`attempts` are in order, `damaged` says which runs could not be read, and `course` orders the exercises."""
    trainees = {name: list(own) for name, own in groupby(attempts, lambda attempt: attempt.trainee)}
    counts = f"Trainees: {len(trainees):,} · attempts: {len(attempts):,}"
    body = ["<h1>Class results</h1>", f'<p class="quiet">{counts if attempts else "No attempt has ended yet."}</p>']
    body += [f'<p class="advice">Left out: {escape(message)}</p>' for message in damaged]
    if titles := _exercises(attempts, course):
        body += ["<h2>Who has passed what</h2>", _passes(trainees, titles)]
    if attempts:
        body += ["<h2>Accidents and danger</h2>", _incidents(attempts, links)]
    for number, (name, own) in enumerate(trainees.items()):
        body += [f'<h2 id="t{number}">{escape(name)}</h2>', _attempts(own, links), *_curves(own)]
    return document("Class results", body, "class")


def _exercises(attempts: Iterable[Attempt], course: Sequence[str]) -> dict[str, str]:
    titles, places = {k.exercise: k.title for k in attempts if k.exercise}, {k: n for n, k in enumerate(course)}
    return {name: titles[name] for name in sorted(titles, key=lambda name: (places.get(name, len(places)), name))}


def _table(header: Iterable[str], rows: Iterable[Iterable[str]], kind: str = "words") -> str:
    """The cells are markup."""
    names = "".join(f"<th>{escape(name)}</th>" for name in header)
    lines = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="wide"><table class="{kind}"><tr>{names}</tr>{lines}</table></div>'


def _passes(trainees: Mapping[str, list[Attempt]], titles: Mapping[str, str]) -> str:
    def cell(own: list[Attempt]) -> str:
        if first := next((each for each in own if each.own_pass), None):
            return f'<span class="met">✓ on try {first.attempt}</span>'
        return f'<span class="missed">✗ {len(own)} {"try" if len(own) == 1 else "tries"}</span>' if own else "–"

    rows = [
        [
            f'<a href="#t{number}">{escape(name)}</a>',
            str(exercises_passed(own)),
            *(cell([each for each in own if each.exercise == exercise]) for exercise in titles),
        ]
        for number, (name, own) in enumerate(trainees.items())
    ]
    return _table(["Trainee", "Passed", *titles.values()], rows, "passes")


def _links(attempt: Attempt, links: Links) -> str:
    anchors = (f'<a href="{escape(to)}" target="_blank">{label}</a>' for label, to in links(attempt).items())
    return f'<span class="whole">{" · ".join(anchors)}</span>'


def _when(attempt: Attempt) -> str:
    return f'<span class="whole">{attempt.started:%Y-%m-%d %H:%M}</span>'


def _incidents(attempts: Iterable[Attempt], links: Links) -> str:
    rows = [
        [_when(each), escape(each.trainee), escape(each.title), escape(" ".join(found)), _links(each, links)]
        for each in sorted(attempts, key=lambda each: each.started)
        if (found := incidents_of(each))
    ]
    return _table(["Started", "Trainee", "Work", "What happened", ""], rows) if rows else "<p>None.</p>"


def _attempts(own: Iterable[Attempt], links: Links) -> str:
    def row(each: Attempt) -> list[str]:
        lines = [*incidents_of(each), *(shortfall(*missed) for missed in each.missed), *circumstances_of(each)]
        verdict = f'<span class="whole {_TONES.get(verdict_of(each), "")}">{verdict_of(each)}</span>'
        details = "<br>".join(map(escape, lines if each.missed else [_figures(each), *lines]))
        return [_when(each), escape(each.title), verdict, details, _links(each, links)]

    return _table(["Started", "Work", "Result", "Details", ""], map(row, own))


def _figures(attempt: Attempt) -> str:
    keys = ("time_s", "trees", "loads", "volume_m3", "m3_per_hour", "damaged_trees", "dropped_logs")
    return " · ".join(f"{SCORES[k].label}: {SCORES[k].show(got)}" for k in keys if (got := attempt.scores.get(k)))


def _curves(own: Sequence[Attempt]) -> list[str]:
    """For whatever was tried more than once: its pace, and each mark that was ever missed."""
    body = []
    for work, title in {each.exercise or each.title: each.title for each in own}.items():
        tries = [each for each in own if (each.exercise or each.title) == work and not each.aided_s]
        marks = {mark.score: mark for each in tries for mark, _ in each.marks}
        pace = "time_s" if marks and "m3_per_hour" not in marks else "m3_per_hour"
        missed = [mark.score for each in tries for mark, _ in each.missed if mark.score not in WORK_LEFT]
        charts = [_curve(tries, marks.get(key, Mark(key))) for key in dict.fromkeys([pace, *missed])]
        if charts := list(filter(None, [_marks_met(tries) if marks and tries[1:] else "", *charts])):
            body += [f"<h3>Learning curves: {escape(title)}</h3>"]
            body += [f'<div class="curves">{"".join(charts[:_MOST_CURVES])}</div>']
    return body


def _marks_met(tries: Sequence[Attempt]) -> str:
    points = [(each.attempt, len(each.marks) - len(each.missed), not each.missed) for each in tries]
    return figure("Marks met", curve(points, len(tries[-1].marks), is_whole=True))


def _curve(tries: Sequence[Attempt], mark: Mark) -> str:
    """The time of work that was left undone says nothing."""
    if mark.score == "time_s":
        tries = [each for each in tries if not (each.accident or set(each.failed) & set(WORK_LEFT))]
    points = [(k.attempt, got, mark.is_met(got)) for k in tries if (got := k.scores.get(mark.score)) is not None]
    score, limit = SCORES[mark.score], mark.at_least if mark.at_most is None else mark.at_most
    caption = f"{score.label}, {score.unit}" if score.unit else score.label
    return figure(caption, curve(points, limit, is_whole=not (score.unit or score.decimals))) if points[1:] else ""
