"""`deskhand workspaces`."""

from typing import Any

import click
from msgspec.structs import asdict

from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.text_options import Command, text_or_file
from deskhand.cli.wording import one_line, printable
from deskhand.client import WorkspaceView

_NO_LIMIT = "none"
name_argument = click.argument("workspace", metavar="NAME")


class _Quota(click.ParamType[float | str]):
    name = "N|none"

    def __init__(self, number: click.IntRange | click.FloatRange) -> None:
        self._number = number

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float | str:
        return _NO_LIMIT if str(value).lower() == _NO_LIMIT else self._number.convert(value, param, ctx)


def _setup_options(command: Command) -> Command:
    count, dollars = _Quota(click.IntRange(min=0)), _Quota(click.FloatRange(min=0))
    for option in reversed(
        [
            text_or_file("context", "What every bot that works there should know."),
            click.option("--max-tasks", "tasks", type=count, help="Running at once."),
            click.option("--max-computers", "computers", type=count, help="In use at once."),
            click.option("--daily-usd", type=dollars, help="Most model cost in a day."),
            click.option("--learns/--no-learns", default=None, help="Whether it keeps lessons."),
            json_option,
        ]
    ):
        command = option(command)
    return command


@click.group()
def workspaces() -> None:
    """Make, limit and archive workspaces."""


@workspaces.command()
@click.argument("name")
@_setup_options
def create(name: str, context: str | None, learns: bool | None, as_json: bool, **quotas: Any) -> None:
    """Make a workspace."""
    with connected() as client:
        _print(client.workspaces.create(name, context=context, quotas=_given(quotas), learns=learns), as_json)


@workspaces.command("set")
@name_argument
@click.option("--name", help="Its new name.")
@_setup_options
def set_(
    workspace: str, name: str | None, context: str | None, learns: bool | None, as_json: bool, **quotas: Any
) -> None:
    """Change a workspace."""
    with connected() as client:
        merged = asdict(client.workspaces.get(workspace).quotas) | _given(quotas)
        changed = client.workspaces.change(
            workspace, name=name, context=context, quotas=merged, learns=learns
        )
    _print(changed, as_json)


@workspaces.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List workspaces, with their use of their quotas."""
    with connected() as client:
        found = list(client.workspaces.list())
    print_json(found) if as_json else click.echo("\n".join(map(_line, found)))


@workspaces.command()
@name_argument
@json_option
def show(workspace: str, as_json: bool) -> None:
    """Show a workspace's quotas and context."""
    with connected() as client:
        _print(client.workspaces.get(workspace), as_json)


@workspaces.command()
@name_argument
@json_option
def archive(workspace: str, as_json: bool) -> None:
    """Close a workspace to new work. All in it stays readable."""
    with connected() as client:
        _print(client.workspaces.archive(workspace), as_json)


@workspaces.command()
@name_argument
@json_option
def restore(workspace: str, as_json: bool) -> None:
    """Open an archived workspace again."""
    with connected() as client:
        _print(client.workspaces.restore(workspace), as_json)


@workspaces.command()
@name_argument
@click.confirmation_option(prompt="Its context and lessons go with it. Delete it?")
def delete(workspace: str) -> None:
    """Delete a workspace that holds nothing."""
    with connected() as client:
        client.workspaces.delete(workspace)
    click.echo(f"Deleted {printable(workspace)}.")


def _given(quotas: dict[str, Any]) -> dict[str, float | None]:
    return {
        name: None if limit == _NO_LIMIT else limit for name, limit in quotas.items() if limit is not None
    }


def _line(workspace: WorkspaceView) -> str:
    def of(limit: float | None, unit: str = "") -> str:
        return "" if limit is None else f" of {unit}{limit:g}"

    used, quotas = workspace.used, workspace.quotas
    use = (
        f"tasks {used.tasks}{of(quotas.tasks)} · computers {used.computers}{of(quotas.computers)} · "
        f"today ${used.daily_usd:.2f}{of(quotas.daily_usd, '$')}"
    )
    return f"{one_line(workspace.name):20}  {'archived' if workspace.archived else use}"


def _print(workspace: WorkspaceView, as_json: bool) -> None:
    learns = "It keeps lessons." if workspace.learns else "It keeps no lessons."
    lines = [_line(workspace), f"Its id is {workspace.id}. {learns}", workspace.held_back]
    told = "\n\n".join(filter(None, ["\n".join(filter(None, lines)), printable(workspace.context)]))
    print_json(workspace) if as_json else click.echo(told)
