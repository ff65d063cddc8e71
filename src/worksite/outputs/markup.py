"""The tables and figures of a report's page. Cells are escaped here."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from worksite.scoring.catalogue import SCORES, Scores

AUTOMATIC = "Automatic operator"
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def document(title: str, body: Iterable[str], kind: str = "run") -> str:
    """A page that needs no other file, and runs no script."""
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    return (
        f'<!doctype html>\n<html lang="en" class="{kind}"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{style}</style>\n" + "\n".join(body) + "\n</html>\n"
    )


def table(header: Sequence[str], rows: Iterable[Sequence[tuple[str, str]]]) -> str:
    """A cell is its text and its class."""
    lines = ("".join(f'<td class="{kind}">{escape(text)}</td>' for text, kind in row) for row in rows)
    names = "".join(f"<th>{escape(name)}</th>" for name in header)
    return f"<table><tr>{names}</tr>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def score_tables(mine: Scores, theirs: Scores | None, hidden: Collection[str]) -> str:
    """In the order of `mine`."""
    runs = [mine, theirs] if theirs else [mine]
    keys = [key for key in mine if key in SCORES and key not in hidden and any(r.get(key) is not None for r in runs)]
    rows = [[(SCORES[key].label, ""), *((SCORES[key].show(run.get(key)), "") for run in runs)] for key in keys]
    header, half = ["", "This run", *["Automatic"] * bool(theirs)], (len(rows) + 1) // 2
    return f'<div class="pair">{table(header, rows[:half])}{table(header, rows[half:])}</div>'


def figure(caption: str, chart: str) -> str:
    return f"<figure><figcaption>{escape(caption)}</figcaption>{chart}</figure>"


def figures(charts: Mapping[str, str]) -> str:
    """By their captions."""
    parts = (figure(caption, chart) for caption, chart in charts.items())
    return f'<div class="pair">{"".join(parts)}</div>'
