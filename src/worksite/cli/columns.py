"""Tables for a terminal, as plain text that can be piped."""

from collections.abc import Iterable, Sequence


def aligned(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> str:
    """The first `left` columns are text, and the others are numbers. Control characters are not passed on."""
    lines = [["".join(c if c.isprintable() else " " for c in cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = (
        [cell.ljust(widths[k]) if k < left else cell.rjust(widths[k]) for k, cell in enumerate(row)] for row in lines
    )
    return "".join("  ".join(row).rstrip() + "\n" for row in padded)
