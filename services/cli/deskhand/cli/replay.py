"""`deskhand replay`: a task's past, from its log alone. Heavy parts are imported only when used."""

import asyncio
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from deskhand.cli.outcome import print_task
from deskhand.cli.replaying.export_file import opened
from deskhand.cli.replaying.past import BlobsOfRequest, Dropped, Past, from_server, making_sense
from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.telling import tell
from deskhand.cli.wording import one_line
from deskhand.client import ApiError, Client, EventView
from deskhand.events import NewerEvent
from deskhand.events.evolve import fold
from deskhand.events.task import Task
from deskhand.events.views import view_task
from deskhand.runtime.errors import SetupError

if TYPE_CHECKING:
    from deskhand.cli.replaying.checking import Findings


@click.command()
@click.argument("sources", metavar="ID|FILE", nargs=-1)
@click.option("--at", type=click.IntRange(min=1), metavar="VERSION", help="The task as it stood then.")
@click.option("--requests", is_flag=True, help="Each model request that got a reply, one JSON body a line.")
@click.option(
    "--try", "tries", is_flag=True, help="Ask the model again with today's prompts, without acting."
)
@click.option("--model", metavar="NAME", help="With --try: ask this one.  [default: the one that answered]")
@click.option("--check", is_flag=True, help="Report where today's code differs, for these tasks or for all.")
@click.option("--open", "opens", is_flag=True, help="Show FILE in a browser.")
@json_option
def replay(
    sources: tuple[str, ...],
    at: int | None,
    requests: bool,
    tries: bool,
    model: str | None,
    check: bool,
    opens: bool,
    as_json: bool,
) -> None:
    """Show the timeline of a task, or of a file from `deskhand export`. A file needs no server."""
    if requests + tries + check + opens > 1:
        raise click.UsageError("Give only one of --requests, --try, --check and --open.")
    if at and (requests or check):
        raise click.UsageError(f"Give --at or {'--requests' if requests else '--check'}, not both.")
    if model is not None and not tries:
        raise click.UsageError("--model goes with --try. To go on with another model, use `deskhand fork`.")
    if check:
        sys.exit(_check(sources, as_json))
    if len(sources) != 1:
        raise click.UsageError("Give one task's ID, or one FILE.")
    [source] = sources
    if opens:
        _open(source, at)
    elif tries:
        from deskhand.cli.replaying.trying import try_again

        with _past_of(source, at) as past:
            try_again(past, at, model, as_json)
    elif _is_file(source):
        with _past_of(source, at) as past:
            _show_file(past, at, requests, as_json)
    else:
        with connected() as client:
            _show_stored(client, source, at, requests, as_json)


def _is_file(source: str) -> bool:
    return re.fullmatch(r"[\w-]*", source) is None or Path(source).is_file()


@contextmanager
def _past_of(source: str, at: int | None) -> Iterator[Past]:
    with ExitStack() as stack:
        if _is_file(source):
            past = stack.enter_context(opened(Path(source)))
            stack.enter_context(making_sense())
        else:
            past = from_server(stack.enter_context(connected()), source)
        if at and at > past.task.version:
            raise click.BadParameter(f"the task has versions 1 to {past.task.version}.", param_hint="--at")
        try:
            yield past
        except NewerEvent as error:
            raise SetupError(one_line(str(error), 300)) from None


def _open(source: str, at: int | None) -> None:
    from deskhand.cli.replaying.viewing import view

    if not _is_file(source):
        raise click.UsageError("--open takes a FILE. For a stored task, use `deskhand open ID`.")
    with _past_of(source, at):
        pass
    view(Path(source), at)


def _show_stored(client: Client, task_id: str, at: int | None, requests: bool, as_json: bool) -> None:
    if requests:
        for body in client.requests(task_id):
            click.echo(body)
    elif at:
        print_task(client.task(task_id, at=at), as_json)
    else:
        _print_timeline(list(client.events(task_id)), as_json)


def _show_file(past: Past, at: int | None, requests: bool, as_json: bool) -> None:
    if requests:
        asyncio.run(_print_requests(past))
    elif at:
        print_task(view_task(fold(Task(past.task.id), map(past.recorded, past.events[:at]))), as_json)
    else:
        _print_timeline(past.events, as_json)


async def _print_requests(past: Past) -> None:
    from deskhand.llm.transcript import AlteredRequest, rebuilt, requests_in

    for version, request, earlier in requests_in(past.history):
        try:
            click.echo(await rebuilt(BlobsOfRequest(past), version, request, earlier))
        except Dropped:
            click.echo(f"Left out: the request at version {version}, whose pictures were dropped.", err=True)
        except AlteredRequest as error:
            raise SetupError(f"{error} `deskhand replay --check` lists all that differs.") from None


def _print_timeline(events: list[EventView], as_json: bool) -> None:
    if as_json:
        print_json(events)
        return
    for event in events:
        elapsed_s = (event.at - events[0].at).total_seconds()
        click.echo(f"{event.version:>4} {elapsed_s:>8.2f}s  {one_line(event.type, 40):19} {_tell(event)}")


def _tell(event: EventView) -> str:
    try:
        return tell(event.typed())
    except NewerEvent:
        return "(from a newer deskhand)"


def _check(sources: tuple[str, ...], as_json: bool) -> int:
    all_found = []
    for found in _findings(sources):
        all_found.append(found)
        for each in [] if as_json else found.differences:
            place = f" at version {each.version}" if each.version else ""
            click.echo(one_line(f"{found.task}{place}, {each.check}: {each.detail}", 1000))
    differing = sum(bool(each.differences) for each in all_found)
    events, requests = sum(each.events for each in all_found), sum(each.requests for each in all_found)
    if as_json:
        print_json(all_found)
    else:
        counts = f"Tasks: {len(all_found):,}. Events: {events:,}. Requests: {requests:,}."
        click.echo(f"{counts} Tasks that differ: {differing or 'none'}.", err=True)
        if unchecked := sum(each.unchecked_requests for each in all_found):
            click.echo(f"Requests not checked, since their pictures were dropped: {unchecked:,}.", err=True)
    return 1 if differing else 0


def _findings(sources: tuple[str, ...]) -> "Iterator[Findings]":
    from deskhand.cli.replaying.checking import Difference, Findings, check

    with ExitStack() as stack:
        client = cache(lambda: stack.enter_context(connected()))
        for source in sources or (task.id for task in client().tasks()):
            if _is_file(source):
                with opened(Path(source)) as past:
                    yield asyncio.run(check(past))
                continue
            try:
                yield asyncio.run(check(from_server(client(), source)))
            except ApiError as error:
                if error.status == 500 or "newer deskhand" in error.detail:  # Nor can the server decode it.
                    yield Findings(source, differences=[Difference("events", None, error.detail)])
                elif sources or error.status != 404:  # Else it has been deleted since it was listed.
                    raise
