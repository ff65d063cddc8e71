"""The `worksite` command. Each subcommand imports what it needs when it runs, so that --help is quick."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from worksite.cli import commands, console
from worksite.cli.help import PlainHelp
from worksite.errors import SimulationError, WorksiteError
from worksite.files.protection import protecting

_app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for _module in iter_modules(commands.__path__):
    _command = getattr(import_module(f"{commands.__name__}.{_module.name}"), _module.name)
    _name = _module.name.removesuffix("_")  # as `class` must be spelt in Python
    _app.command(_name, cls=PlainHelp, short_help=_command.__doc__.splitlines()[0])(_command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        console.output(f"worksite {version('worksite')}\n")
        raise typer.Exit


@_app.callback()
def _worksite(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Simulate machines and the people around them."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command and exit."""
    console.tolerate_any_encoding()
    try:
        with protecting():
            _app(args=arguments, prog_name="worksite")
    except WorksiteError as error:
        console.say(f"Error: {error}")
        sys.exit(console.EXIT_FAILED if isinstance(error, SimulationError) else console.EXIT_BAD_INPUT)
    except OSError as error:
        if error.filename is None:
            raise
        console.say(f"Error: {error.filename}: {error.strerror}.")  # such as a folder that may not be entered
        sys.exit(console.EXIT_BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(console.EXIT_INTERRUPTED)
