"""`deskhand routine list`, `show`, `versions` and `diff`."""

import difflib
import hashlib
import re
from collections.abc import Iterator
from itertools import groupby

import click
import msgspec

from deskhand.cli.routines.options import name_argument, version_option
from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.wording import moment, one_line, printable
from deskhand.client import Client, ParamView, RoutineView, ScriptView, VersionSummary, VersionView

_PARTS = {"setup": "On a new desktop", "between": "Instead, after another row", "steps": "Each time"}
_BASE64_PNG = re.compile(r"iVBORw0KGgo[A-Za-z0-9+/=]+")


@click.command("list")
@click.option("--workspace", metavar="NAME")
@json_option
def list_(workspace: str | None, as_json: bool) -> None:
    """List routines."""
    with connected() as client:
        found = list(client.routines.list(workspace=workspace))
    print_json(found) if as_json else click.echo("\n".join(map(_routine_line, found)) or "No routines.")


@click.command()
@name_argument
@version_option
@json_option
def show(routine: str, version: int | None, as_json: bool) -> None:
    """Show a routine's parameters and steps."""
    with connected() as client:
        found = client.routines.get(routine)
        _print(found, client.routines.version(found.id, version or found.version), as_json)


@click.command()
@name_argument
@json_option
def versions(routine: str, as_json: bool) -> None:
    """List a routine's versions, newest first."""
    with connected() as client:
        found = list(client.routines.versions(routine))
    print_json(found) if as_json else click.echo("\n".join(map(_version_line, found)) or "No versions.")


@click.command()
@name_argument
@click.argument("old", type=click.IntRange(min=1), required=False)
@click.argument("new", type=click.IntRange(min=1), required=False)
def diff(routine: str, old: int | None, new: int | None) -> None:
    """Show what changed from version OLD to version NEW. They default to the last two."""
    with connected() as client:
        new = new or client.routines.get(routine).version
        old = old or max(new - 1, 1)
        before, after = (_lines_of(client.routines.file(routine, number)) for number in (old, new))
    lines = difflib.unified_diff(before, after, f"version {old}", f"version {new}", lineterm="")
    click.echo(
        printable("\n".join(lines)) or ("No change." if old != new else f"That is version {new} alone.")
    )


def print_saved(client: Client, routine: RoutineView, as_json: bool) -> None:
    _print(routine, client.routines.version(routine.id, routine.version), as_json)


def _print(routine: RoutineView, version: VersionView, as_json: bool) -> None:
    if as_json:
        print_json(msgspec.to_builtins(routine) | {"shown": version})
        return
    script = version.script
    facts = {
        "id": routine.id,
        "params": ", ".join(map(_param, script.params)),
        "key": script.key,
        "outputs": ", ".join(script.outputs),
        "verify": script.verify or "none, so only the screen says that it worked",
        "secrets": ", ".join(version.secrets),
        "inputs": ", ".join(version.files),
        "computer": script.computer,
    }
    lines = [f"  {name:10}{one_line(fact, 1000)}" for name, fact in facts.items() if fact]
    title = f"{one_line(routine.name)}, version {version.number} of {routine.version}"
    remarks = [f"\nNote: {one_line(each, 1000)}" for each in script.remarks]
    click.echo(
        "\n".join([title, *lines, *_step_lines(script)]) + ("\n" if remarks else "") + "".join(remarks)
    )


def _step_lines(script: ScriptView) -> Iterator[str]:
    """Numbered as a run on a new desktop numbers them, when it says which one failed."""
    set_up = sum(step.part == "setup" for step in script.steps)
    for part, steps in groupby(script.steps, lambda step: step.part):
        yield f"\n{_PARTS[part]}"
        for number, step in enumerate(steps, 1 + set_up * (part == "steps")):
            marks = {"submits": step.commits, "optional": step.optional, "needs approval": step.approval}
            yield f"{number:4}. {one_line(step.goal)}" + "".join(
                f" ({mark})" for mark, on in marks.items() if on
            )


def _param(param: ParamView) -> str:
    return param.name if param.default is None else f"{param.name} (default “{param.default}”)"


def _routine_line(routine: RoutineView) -> str:
    params = one_line(", ".join(param.name for param in routine.params), 80)
    return f"{one_line(routine.name):20}  version {routine.version:<3}  {params}".rstrip()


def _version_line(version: VersionSummary) -> str:
    parts = (version.created_by, version.task and f"task {version.task}", version.note)
    said = one_line(" · ".join(filter(None, parts)), 300)
    return f"{version.number:3}  {moment(version.created_at)}  {version.origin:8}  {said}"


def _lines_of(text: str) -> list[str]:
    """With a short mark in place of each picture."""
    return _BASE64_PNG.sub(
        lambda png: f"(PNG {hashlib.sha256(png[0].encode()).hexdigest()[:8]})", text
    ).split("\n")
