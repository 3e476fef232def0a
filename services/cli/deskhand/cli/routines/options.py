"""The flags that several of the routine commands take."""

from collections.abc import Callable

import click

from deskhand.cli.text_options import Command
from deskhand.cli.wording import one_line

name_argument = click.argument("routine", metavar="NAME")
version_option = click.option(
    "--version", type=click.IntRange(min=1), metavar="N", help="[default: the latest]"
)
note_option = click.option("--note", metavar="TEXT", help="What this version changes.")


def pairs_option(flag: str, name: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, name, multiple=True, metavar="NAME=VALUE", callback=_read_pairs, help=help)


def _read_pairs(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    values = dict[str, str]()
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (equals and (name := name.strip())):
            raise click.BadParameter("write each as NAME=VALUE.")
        if name in values:
            raise click.BadParameter(f"{one_line(name)} is given twice. Give it once.")
        values[name] = value
    return values
