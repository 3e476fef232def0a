"""`deskhand replay`: a task's past, from its log alone."""

import click

from deskhand.cli.session import connected, id_argument, json_option, print_json
from deskhand.cli.tasks import print_task
from deskhand.cli.telling import tell
from deskhand.client import EventView
from deskhand.events import NewerEvent


@click.command()
@id_argument
@click.option("--at", type=click.IntRange(min=1), metavar="VERSION", help="The task as it stood then.")
@click.option("--requests", is_flag=True, help="Each model request that got a reply, one JSON body a line.")
@json_option
def replay(task_id: str, at: int | None, requests: bool, as_json: bool) -> None:
    """Show a task's timeline."""
    if requests and at:
        raise click.UsageError("Give --at or --requests, not both.")
    with connected() as client:
        if requests:
            for body in client.requests(task_id):
                click.echo(body)
        elif at:
            print_task(client.task(task_id, at=at), as_json)
        elif as_json:
            print_json(list(client.events(task_id)))
        else:
            events = list(client.events(task_id))
            for event in events:
                elapsed_s = (event.at - events[0].at).total_seconds()
                click.echo(f"{event.version:>4} {elapsed_s:>8.2f}s  {event.type:19} {_tell(event)}")


def _tell(event: EventView) -> str:
    try:
        return tell(event.typed())
    except NewerEvent:
        return "(from a newer deskhand)"
