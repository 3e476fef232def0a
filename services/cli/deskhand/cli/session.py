"""What the commands that talk to the API share: the connection, options and exit codes."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click
import msgspec

from deskhand.cli.wording import printable
from deskhand.client import ApiError, Client, DeskhandError, Status, TaskView
from deskhand.events.values import MODEL_ROLES
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import owner_token
from deskhand.runtime.settings import Settings, load_settings

if TYPE_CHECKING:
    from deskhand.cli.local.stack import Stack

F = TypeVar("F", bound=Callable[..., Any])

_PATIENCE_S = 60.0
_POSITIVE = click.FloatRange(min=0, min_open=True)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
id_argument = click.argument("task_id", metavar="ID")


def budget_options(command: F) -> F:
    for option in (
        click.option("--budget-seconds", "seconds", type=_POSITIVE, metavar="N", help="Most working time."),
        click.option("--budget-turns", "turns", type=click.IntRange(min=1), metavar="N", help="Most turns."),
        click.option("--budget-usd", "usd", type=_POSITIVE, metavar="N", help="Most model cost, in dollars."),
    ):
        command = option(command)
    return command


def model_options(command: F) -> F:
    for role in reversed(MODEL_ROLES):
        option = click.option(f"--{role}-model", metavar="NAME", help=f"For the {role}; outranks --model.")
        command = option(command)
    return click.option("--model", metavar="NAME", help="For every role. Also openai/NAME or relay/NAME.")(
        command
    )


def pop_models(options: dict[str, Any]) -> dict[str, str]:
    """Takes the flags for single roles out of a command's `options`."""
    chosen = {str(role): options.pop(f"{role}_model") for role in MODEL_ROLES}
    return {role: name for role, name in chosen.items() if name is not None}


def budget_of(usd: float | None, turns: int | None, seconds: float | None) -> dict[str, float]:
    return {name: limit for name, limit in {"usd": usd, "turns": turns, "seconds": seconds}.items() if limit}


def local_stack(*, workers: bool) -> "AbstractContextManager[Stack]":
    from deskhand.cli.local.stack import ensure_stack  # It needs Linux, and `computers join` must not.

    return ensure_stack(load_settings(), workers=workers)


@contextmanager
def connected(*, workers: bool = False) -> Iterator[Client]:
    """With no stack up, one is started for as long as this lasts; tasks advance only with `workers`."""
    with local_stack(workers=workers) as stack, client_of(stack.settings) as client:
        yield client


def in_background() -> AbstractContextManager[Client]:
    """With no stack up, one is started that outlasts the command."""
    from deskhand.cli.local.stack import start_in_background

    return client_of(start_in_background(load_settings()))


@contextmanager
def client_of(settings: Settings) -> Iterator[Client]:
    try:
        with Client(settings.server_url, owner_token(settings), patience_s=_PATIENCE_S) as client:
            yield client
    except DeskhandError as error:
        is_token = isinstance(error, ApiError) and error.status == 401
        fix = "The server refuses this token. Set DESKHAND_TOKEN to its own, or to one that is not revoked."
        raise SetupError(fix if is_token else printable(str(error))) from None


def print_json(value: object) -> None:
    click.echo(msgspec.json.encode(value))


def exit_code(task: TaskView) -> int:
    if not task.status.ended:
        return 3
    return 0 if task.status is Status.COMPLETED else 1
