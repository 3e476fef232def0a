"""`deskhand up` and `deskhand down`."""

import shlex
import shutil
import sys
from functools import partial

import click
from msgspec.structs import replace

from deskhand.cli.local.detached import stop_stack
from deskhand.cli.local.output import notice
from deskhand.cli.local.record import AlreadyUp, Mode, StackFiles
from deskhand.runtime.kept import owner_token
from deskhand.runtime.settings import Settings, load_settings

_data_dir_option = click.option("--data-dir", metavar="DIR", help="Folder for all local state.")


@click.command()
@click.option("--host", help="Address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(1, 65535), help="Port of the API.  [default: 9991]")
@_data_dir_option
@click.option("--desktops", type=click.IntRange(min=0), help="Sandboxes at once.  [default: 2]")
@click.option("--executors", type=click.IntRange(min=1), help="Executor processes.  [default: 1]")
@click.option("--open", "opens", is_flag=True, help="Open the page, given a terminal and a display.")
@click.option("--detached", type=click.Choice(Mode, case_sensitive=False), hidden=True)
def up(detached: Mode | None, opens: bool, **flags: object) -> None:
    """Run Postgres, NATS and every service, until Ctrl-C."""
    # Imported here, because `down` and `--help` need no database driver.
    from deskhand.cli.local.lifetime import LocalStack
    from deskhand.desktopd.addresses import parse_allow

    settings = load_settings(flags)
    parse_allow(settings.sandbox_allow)
    on_ready = (lambda: None) if detached else partial(_greet, settings, opens)
    try:
        LocalStack(settings, detached or Mode.LASTING).run(on_ready)
    except AlreadyUp:
        if not detached:  # Otherwise another command won the race to start it, which serves as well.
            raise


def _greet(settings: Settings, opens: bool) -> None:
    from deskhand.cli.opening import open_in_browser
    from deskhand.desktopd.requirements import browser_problem, sandbox_problem
    from deskhand.llm.keys import key_problem

    if problem := key_problem(settings):
        notice(f"{problem} The page can set a model up too.")
    if settings.desktops and (problem := sandbox_problem(settings) or browser_problem(settings)):
        notice(problem)
    if settings.bytebot_open_to and settings.bytebot:
        notice(
            f"Any program at {settings.bytebot_open_to} can run tasks and work the desktop through Bytebot's "
            "routes, with no token. Unset DESKHAND_BYTEBOT_OPEN_TO to end that."
        )
    token = "the value of DESKHAND_TOKEN" if settings.token else settings.data_dir / "token"
    link, command = _sign_in_link(settings), how_to_call(settings)
    click.echo(
        f"deskhand is up at {settings.server_url}. Ctrl-C stops it.\n"
        f"  Page   {link}\n"
        f"         This link signs you in once. For another: {command} open\n"
        f"  API    {settings.server_url}/schema/openapi.json\n"
        f"  Token  {token}\n"
        f"  Logs   {settings.data_dir / 'logs'}\n"
        f'  Try    {command} run "Open a terminal and tell me today\'s date"'
    )
    if opens:
        open_in_browser(link)


def _sign_in_link(settings: Settings) -> str:
    from deskhand.client import Client, DeskhandError

    direct = replace(settings, url=None).server_url  # DESKHAND_URL may name a proxy that is not up yet.
    try:
        with Client(direct, owner_token(settings)) as client:
            return settings.server_url + client.sign_in_link().removeprefix(direct)
    except DeskhandError:
        return f"{settings.server_url}/ui/"


def how_to_call(settings: Settings) -> str:
    command = "deskhand" if shutil.which("deskhand") else shlex.quote(sys.argv[0])
    if command.endswith("__main__.py"):
        command = f"{shlex.quote(sys.executable)} -m deskhand.cli"
    if settings.data_dir == load_settings().data_dir:
        return command
    return f"DESKHAND_DATA_DIR={shlex.quote(str(settings.data_dir))} {command}"


@click.command()
@_data_dir_option
def down(**flags: object) -> None:
    """Stop the local stack. Its tasks go on when it is next up."""
    files = StackFiles(load_settings(flags).data_dir)
    stopped = None
    if files.running():
        with files.gate():
            stopped = stop_stack(files)
    click.echo("Stopped." if stopped else f"No stack is running on {files.data_dir}.")
