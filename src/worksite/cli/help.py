"""The tables of a command's --help."""

import re
from typing import Any

from typer.core import TyperArgument, TyperCommand

_IN_WORDS = (  # Click's notation, and ours
    (r"(?<=default: )\((.*)\)(?=[;\]])", r"\1"),
    (r"([-\d.]+)<=x<=([-\d.]+)", r"from \1 to \2"),
    (r"\bx>=([-\d.]+)", r"\1 or more"),
)


def _in_words(text: str) -> str:
    for notation, words in _IN_WORDS:
        text = re.sub(notation, words, text)
    return text.strip()


class PlainHelp(TyperCommand):
    """Without an argument's Python type, and with defaults and ranges in plain words."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [re.sub("[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        tables: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                name, text = record
                title, name = (
                    ("Arguments", name.split()[0]) if isinstance(parameter, TyperArgument) else ("Options", name)
                )
                tables[title].append((name, _in_words(text)))
        for title, rows in tables.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
