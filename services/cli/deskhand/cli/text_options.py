"""A long text, given on the command line or in a file."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from deskhand.runtime.saved import read_saved

Command = Callable[..., None]


def text_or_file(name: str, help: str) -> Callable[[Command], Command]:
    """Adds `--NAME` and `--NAME-file`. The command gets the one argument `name`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_text(**options: Any) -> None:
            if (path := options.pop(f"{name}_file")) is not None:
                if options[name] is not None:
                    raise click.UsageError(f"Give --{name} or --{name}-file, not both.")
                options[name] = read_saved(path, f"--{name}-file").strip()
            command(**options)

        from_file = click.option(f"--{name}-file", type=click.Path(dir_okay=False, path_type=Path))
        return click.option(f"--{name}", metavar="TEXT", help=help)(from_file(with_text))

    return decorate
