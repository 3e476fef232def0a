"""The flags that describe a task, for `run` and for schedules."""

import click

from deskhand.cli import session
from deskhand.cli.schema_file import read_schema
from deskhand.cli.text_options import Command
from deskhand.client import Priority


def _read_params(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    parts = [pair.partition("=") for pair in pairs]
    if not all(name and equals for name, equals, _value in parts):
        raise click.BadParameter("write each as NAME=VALUE.")
    return {name: value for name, _equals, value in parts}


_OPTIONS = (
    click.option("--title", help="A short name for lists."),
    click.option(
        "--param", "params", multiple=True, metavar="NAME=VALUE", callback=_read_params, help="Repeatable."
    ),
    click.option("--priority", type=click.Choice(Priority, case_sensitive=False), help="[default: medium]"),
    click.option("--bot", metavar="NAME", help="Give it to this bot."),
    click.option("--workspace", metavar="NAME", help="[default: the bot's]"),
    click.option("--session", metavar="NAME", help="It gets the carry-over of earlier tasks with the same."),
    click.option("--computer", metavar="NAME", help="Use this named computer, not a throw-away one."),
    click.option("--label", "labels", multiple=True, help="One that the machine must have. Repeatable."),
    click.option("--review/--no-review", default=None, help="Wait for a person to approve the result."),
    click.option(
        "--approve-plan/--no-approve-plan", default=None, help="Wait for a person to approve each plan."
    ),
    click.option(
        "--verify", metavar="COMMAND", help="It must exit 0 in the sandbox before the task completes."
    ),
    click.option(
        "--output-schema",
        metavar="FILE|JSON",
        callback=read_schema,
        help="A JSON Schema that the result must fit.",
    ),
    session.model_options,
    session.budget_options,
)


def task_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
