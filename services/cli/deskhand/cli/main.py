import io
import sys
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from deskhand.runtime.errors import SetupError, Unavailable

# A command's module is imported only when it is used, so that each service starts with only its own.
_MODULES = {
    "run": "run",
    "demo": "demo",
    "tasks": "tasks",
    "routine": "routines",
    "computers": "computers",
    "bots": "bots",
    "workspaces": "workspaces",
    "lessons": "memory",
    "sessions": "memory",
    "tokens": "tokens",
    "batches": "batches.commands",
    "schedules": "schedules",
    "servers": "servers",
    "secrets": "secrets",
    "replay": "replay",
    "export": "exporting",
    "fork": "forking",
    "usage": "usage",
    "prompts": "prompts",
    "open": "opening",
    "up": "up",
    "down": "up",
    "serve": "serve",
    "blobs": "blobs",
    "backup": "backup",
    "restore": "backup",
    "import": "importing",
    "purge": "purge",
    "migrate": "migrate",
    "rebuild": "rebuild",
    "doctor": "doctor",
    "eval": "evaluate",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _MODULES.get(cmd_name)
        name = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
        return getattr(import_module(f"deskhand.cli.{module}"), name) if module else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (SetupError, Unavailable) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="deskhand")
def deskhand() -> None:
    """Give a task in words; it gets done on a sandboxed desktop."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A report must not crash a terminal that lacks its script.
    deskhand(prog_name="deskhand")
