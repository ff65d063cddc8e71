"""The command line, in this process."""

import io
from contextlib import redirect_stderr, redirect_stdout

import pytest

from worksite.cli.main import main


def run_command(*words):
    """Returns the exit status, the output, and what was said beside it."""
    with (
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as said,
        pytest.raises(SystemExit) as stop,
    ):
        main([str(word) for word in words])
    return stop.value.code, out.getvalue(), said.getvalue()
