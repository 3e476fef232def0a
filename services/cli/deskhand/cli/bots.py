"""`deskhand bots`: named ways of working."""

from pathlib import Path
from typing import Any

import click

from deskhand.cli.session import connected, json_option, model_options, pop_models, print_json
from deskhand.cli.text_options import Command, text_or_file
from deskhand.cli.wording import one_line, printable
from deskhand.client import BotView, Client
from deskhand.tools.approvals import load_rules

_LISTS = ("tools", "computers", "servers")
name_argument = click.argument("bot", metavar="NAME")


def _setup_options(command: Command) -> Command:
    for option in reversed(
        [
            click.option("--workspace", metavar="NAME"),
            click.option(
                "--description", metavar="TEXT", help="What it is good for. Coordinators read this."
            ),
            text_or_file("prompt", "Its standing instructions."),
            model_options,
            click.option("--tool", "tools", multiple=True, metavar="PATTERN", help="One that it may call."),
            click.option(
                "--rules-file", type=click.Path(path_type=Path), help="Its approval rules, as TOML."
            ),
            click.option("--computer", "computers", multiple=True, metavar="NAME", help="One of its own."),
            click.option("--server", "servers", multiple=True, metavar="NAME", help="An MCP server to use."),
            click.option("--throwaway/--no-throwaway", default=None, help="Whether it gets such computers."),
            click.option(
                "--coordinator/--no-coordinator", default=None, help="Whether it can hand work over."
            ),
            json_option,
        ]
    ):
        command = option(command)
    return command


@click.group()
def bots() -> None:
    """Make and change bots."""


@bots.command()
@click.argument("name")
@_setup_options
def create(name: str, as_json: bool, **options: Any) -> None:
    """Make a bot. --tool, --computer and --server can be repeated."""
    fields = _fields(options)
    with connected() as client:
        _print(client, client.bots.create(name, **fields), as_json)


@bots.command("set")
@name_argument
@click.option("--name", help="Its new name.")
@_setup_options
def set_(bot: str, as_json: bool, **options: Any) -> None:
    """Change a bot. A list that is given replaces the old one, and "" empties it."""
    fields = _fields(options)
    with connected() as client:
        if fields["models"] and fields["model"] is None:
            fields["models"] = client.bots.get(bot).models | fields["models"]
        if fields["model"] == "":
            fields["model"], fields["models"] = None, fields["models"] or {}
        _print(client, client.bots.change(bot, **fields), as_json)


@bots.command("list")
@click.option("--workspace", metavar="NAME")
@json_option
def list_(workspace: str | None, as_json: bool) -> None:
    """List bots, with what each is doing."""
    with connected() as client:
        found = list(client.bots.list(workspace=workspace))
        places = {each.id: each.name for each in client.workspaces.list()}
    if as_json:
        print_json(found)
    for bot in [] if as_json else found:
        parts = (
            f"{one_line(bot.name):20}",
            f"{one_line(places.get(bot.workspace, '')):20}",
            f"{bot.state:12}",
        )
        click.echo("  ".join([*parts, one_line(bot.description, 60)]).rstrip())


@bots.command()
@name_argument
@json_option
def show(bot: str, as_json: bool) -> None:
    """Show how a bot is set up."""
    with connected() as client:
        _print(client, client.bots.get(bot), as_json)


@bots.command()
@name_argument
@click.confirmation_option(prompt="Its tasks are kept. Delete the bot?")
def delete(bot: str) -> None:
    """Delete a bot that nothing uses."""
    with connected() as client:
        client.bots.delete(bot)
    click.echo(f"Deleted {printable(bot)}.")


def _fields(options: dict[str, Any]) -> dict[str, Any]:
    models, rules_file = pop_models(options) or None, options.pop("rules_file")
    lists = {name: [*filter(None, options[name])] if options[name] else None for name in _LISTS}
    rules = load_rules(rules_file, "--rules-file") if rules_file else None
    return options | lists | {"models": models, "rules": rules}


def _print(client: Client, bot: BotView, as_json: bool) -> None:
    if as_json:
        print_json(bot)
        return
    computers = [client.computers.get(each).name or each for each in bot.computers]
    facts = {
        "id": bot.id,
        "workspace": client.workspaces.get(bot.workspace).name,
        "state": bot.state + (", a coordinator" if bot.coordinator else ""),
        "description": bot.description,
        "models": ", ".join(f"{model} as {role}" for role, model in bot.models.items()),
        "tools": ", ".join(bot.tools) or "none",
        "rules": "; ".join(f"{rule.tool} {rule.pattern}".strip() for rule in bot.rules),
        "computers": ", ".join(computers) or ("throw-away ones" if bot.throwaway else "none"),
        "servers": ", ".join(bot.servers),
    }
    lines = [f"  {name:12}{one_line(fact, 1000)}" for name, fact in facts.items() if fact]
    click.echo("\n".join([one_line(bot.name), *lines, *(["", printable(bot.prompt)] if bot.prompt else [])]))
