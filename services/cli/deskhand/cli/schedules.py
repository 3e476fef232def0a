"""`deskhand schedules`: tasks that start by the clock."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

import click
from msgspec.structs import asdict

from deskhand.cli import session
from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.task_options import task_options
from deskhand.cli.text_options import Command, text_or_file
from deskhand.cli.wording import one_line, printable
from deskhand.client import Client, RunView, ScheduleView
from deskhand.client.schedules import ScheduleFields

_RESETTABLE = [name.replace("_", "-") for name in ScheduleFields.__annotations__ if name != "workspace"]
name_argument = click.argument("schedule", metavar="NAME")


def _schedule_options(command: Command) -> Command:
    for option in (
        json_option,
        task_options,
        click.option("--repair/--no-repair", default=None, help="Whether a model may repair the routine."),
        click.option(
            "--routine-version", type=click.IntRange(min=1), metavar="N", help="[default: the latest]"
        ),
        click.option("--routine", metavar="NAME", help="Play this routine, with --param for its values."),
        text_or_file("description", "What each run should do.  [default: the name]"),
        click.option(
            "--overlap",
            type=click.Choice(["skip", "allow"]),
            help="If the last run has not ended.  [default: skip]",
        ),
        click.option(
            "--missed", type=click.Choice(["once", "skip"]), help="After the stack was down.  [default: once]"
        ),
        click.option("--timezone", metavar="ZONE", help="Such as Europe/Berlin.  [default: UTC]"),
        click.option("--cron", metavar="LINE", help='In quotes, such as "0 9 * * mon-fri" or @daily.'),
    ):
        command = option(command)
    return command


@click.group()
def schedules() -> None:
    """Start tasks by the clock."""


@schedules.command()
@click.argument("name")
@_schedule_options
def create(name: str, as_json: bool, **options: Any) -> None:
    """Make a schedule. With no --cron it runs only when asked."""
    with _connected_and_told() as client:
        _print(client, client.schedules.create(name, **_fields(options)), as_json)


@schedules.command("set")
@name_argument
@click.option("--name", help="Its new name.")
@click.option("--reset", multiple=True, type=click.Choice(_RESETTABLE), metavar="FIELD", help="Repeatable.")
@_schedule_options
def set_(schedule: str, reset: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Change a schedule. From then on it runs with your rights. --reset puts a field back to its default."""
    fields, reset = _fields(options), tuple(name.replace("-", "_") for name in reset)
    with connected() as client:
        had = client.schedules.get(schedule)
        for name, values in {
            "params": had.params,
            "budget": asdict(had.budget),
            "models": had.models,
        }.items():
            if fields[name] and name not in reset and not (name == "models" and fields["model"]):
                fields[name] = values | fields[name]
        _print(client, client.schedules.change(had.id, reset=reset, **fields), as_json)


@schedules.command("list")
@click.option("--workspace", metavar="NAME")
@json_option
def list_(workspace: str | None, as_json: bool) -> None:
    """List schedules, with when each runs next."""
    with connected() as client:
        found = list(client.schedules.list(workspace=workspace))
    print_json(found) if as_json else click.echo("\n".join(map(_schedule_line, found)) or "No schedules.")


@schedules.command()
@name_argument
@json_option
def show(schedule: str, as_json: bool) -> None:
    """Show a schedule, its next times and its last run."""
    with connected() as client:
        _print(client, client.schedules.get(schedule), as_json)


@schedules.command()
@name_argument
@json_option
def pause(schedule: str, as_json: bool) -> None:
    """Start no more runs by the clock. One that has begun goes on."""
    with connected() as client:
        paused = client.schedules.pause(schedule)
    print_json(paused) if as_json else click.echo(_schedule_line(paused))


@schedules.command()
@name_argument
@json_option
def resume(schedule: str, as_json: bool) -> None:
    """Go on from now, with your rights. Times that passed meanwhile are not made up for."""
    with _connected_and_told() as client:
        resumed = client.schedules.resume(schedule)
        print_json(resumed) if as_json else click.echo(_schedule_line(resumed))


@schedules.command()
@name_argument
@json_option
def run(schedule: str, as_json: bool) -> None:
    """Start a run now, print its task's id and leave it running. Exits 1 if it was skipped."""
    with session.in_background() as client:
        made = client.schedules.run(schedule)
    if as_json:
        print_json(made)
    else:
        click.echo(made.task or f"Not started. {printable(made.reason or '')}", err=not made.task)
    sys.exit(0 if made.task else 1)


@schedules.command()
@name_argument
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True)
@json_option
def runs(schedule: str, limit: int, as_json: bool) -> None:
    """List a schedule's runs, newest first."""
    with connected() as client:
        found = client.schedules.get(schedule)
        made = list(islice(client.schedules.runs(found.id), limit))
    lines = "\n".join(_run_line(found, each) for each in made)
    print_json(made) if as_json else click.echo(lines or "No runs yet.")


@schedules.command()
@name_argument
@click.confirmation_option(prompt="Its tasks are kept. Delete the schedule?")
@json_option
def delete(schedule: str, as_json: bool) -> None:
    """Delete a schedule."""
    with connected() as client:
        found = client.schedules.get(schedule)
        client.schedules.delete(found.id)
    print_json(found) if as_json else click.echo(f"Deleted {printable(found.name)}.")


@contextmanager
def _connected_and_told() -> Iterator[Client]:
    with session.local_stack(workers=False) as stack, session.client_of(stack.settings) as client:
        yield client
    if not stack.borrowed:
        click.echo("Schedules run only while a stack is up. Start one with `deskhand up`.", err=True)


def _fields(options: dict[str, Any]) -> dict[str, Any]:
    budget = session.budget_of(options.pop("usd"), options.pop("turns"), options.pop("seconds"))
    several = {"budget": budget, "models": session.pop_models(options)}
    several |= {"params": options["params"], "labels": options["labels"]}
    return options | {name: values or None for name, values in several.items()}


def _time(schedule: ScheduleView, at: datetime) -> str:
    return f"{at.astimezone(ZoneInfo(schedule.timezone)):%a %Y-%m-%d %H:%M %Z}"


def _schedule_line(schedule: ScheduleView) -> str:
    failed = schedule.last_run and schedule.last_run.outcome == "failed"
    parts = (
        f"{one_line(schedule.name):20}",
        schedule.in_words,
        "paused" if schedule.paused else "",
        *(f"next {_time(schedule, at)}" for at in schedule.next_runs[:1]),
        "(its last run could not start)" if failed else "",
    )
    return "  ".join(filter(None, parts))


def _run_line(schedule: ScheduleView, run: RunView) -> str:
    parts = (
        _time(schedule, run.due_at),
        f"{run.status or run.outcome:12}",
        run.task or run.reason,
        "(late)" if run.late and run.task else "",
        f"asked by {run.asked_by}" if run.asked_by else "",
    )
    return printable("  ".join(filter(None, parts)))


def _bot_name(client: Client, schedule: ScheduleView) -> str:
    """Its bot may be of a workspace that the reader cannot see."""
    return next((bot.name for bot in client.bots.list() if bot.id == schedule.bot), schedule.bot)


def _print(client: Client, schedule: ScheduleView, as_json: bool) -> None:
    if as_json:
        print_json(schedule)
        return
    line = f" ({schedule.cron}), {schedule.timezone}" if schedule.cron else ""
    facts = {
        "id": schedule.id,
        "when": schedule.in_words + line,
        "next": "paused"
        if schedule.paused
        else ", ".join(_time(schedule, at) for at in schedule.next_runs[:3]),
        "last run": _run_line(schedule, schedule.last_run) if schedule.last_run else "",
        "missed": schedule.missed,
        "overlap": schedule.overlap,
        "workspace": client.workspaces.get(schedule.workspace).name,
        "bot": _bot_name(client, schedule),
        "computer": schedule.computer and client.computers.get(schedule.computer).name,
        "routine": schedule.routine and client.routines.get(schedule.routine).name,
        "version": schedule.routine_version and str(schedule.routine_version),
        "session": schedule.session,
        "params": ", ".join(f"{name}={value}" for name, value in schedule.params.items()),
        "runs as": schedule.runs_as,
    }
    lines = [f"  {name:12}{one_line(fact, 1000)}" for name, fact in facts.items() if fact]
    click.echo("\n".join([one_line(schedule.name), *lines, "", printable(schedule.description)]))
