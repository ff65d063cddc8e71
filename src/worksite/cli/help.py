"""The tables of a command's --help."""

import re
from typing import Any

from typer.core import TyperArgument, TyperCommand

_IN_WORDS = re.compile(r"(?<=default: )\((.*)\)(?=[;\]])")


class PlainHelp(TyperCommand):
    """Without an argument's Python type, and with a default in words shown as any other default is."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        tables: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                name, text = record
                title, name = (
                    ("Arguments", name.split()[0]) if isinstance(parameter, TyperArgument) else ("Options", name)
                )
                tables[title].append((name, _IN_WORDS.sub(r"\1", text).strip()))
        for title, rows in tables.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
