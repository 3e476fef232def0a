"""`deskhand lessons` and `deskhand sessions`: what one task leaves for the next."""

import click

from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.wording import one_line
from deskhand.client import Lesson

workspace_argument = click.argument("workspace")
lesson_argument = click.argument("lesson", metavar="ID")


@click.group()
def lessons() -> None:
    """Read, reword and delete what a workspace has learnt."""


@lessons.command("list")
@workspace_argument
@json_option
def list_(workspace: str, as_json: bool) -> None:
    """List a workspace's lessons, newest first."""
    with connected() as client:
        found = list(client.workspaces.lessons(workspace))
    print_json(found) if as_json else click.echo("\n\n".join(map(_told, found)) or "No lessons yet.")


@lessons.command()
@workspace_argument
@lesson_argument
@click.argument("text")
@json_option
def edit(workspace: str, lesson: str, text: str, as_json: bool) -> None:
    """Reword a lesson. Newer ones then never push it out."""
    with connected() as client:
        edited = client.workspaces.edit_lesson(workspace, lesson, text)
    print_json(edited) if as_json else click.echo(_told(edited))


@lessons.command()
@workspace_argument
@lesson_argument
def delete(workspace: str, lesson: str) -> None:
    """Delete a lesson."""
    with connected() as client:
        client.workspaces.delete_lesson(workspace, lesson)
    click.echo("Deleted the lesson.")


@click.group()
def sessions() -> None:
    """Choose the computer for a session's next tasks."""


@sessions.command()
@click.argument("name")
@click.argument("computer", required=False)
@click.option("--workspace", metavar="NAME")
@json_option
def switch(name: str, computer: str | None, workspace: str | None, as_json: bool) -> None:
    """Have a session's next tasks use COMPUTER, or with none, their bot's usual one."""
    with connected() as client:
        session = client.sessions.switch(name, computer, workspace=workspace)
    told = one_line(f"The next task of {name} uses {computer or 'the usual computer of its bot'}.", 400)
    print_json(session) if as_json else click.echo(told)


def _told(lesson: Lesson) -> str:
    source = f"from task {lesson.task}{', edited' if lesson.edited else ''}"
    return f"{one_line(lesson.text, 1000)}\n  {lesson.id}, {source}"
