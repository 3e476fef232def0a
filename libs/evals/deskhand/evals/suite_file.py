"""Reads a user's suite, which is TOML. Every mistake that can be is found before anything is spent."""

import re
import tomllib
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from deskhand.evals.case import Case, Publish, World
from deskhand.evals.own_checks import Check, FolderSite, check_all, run_command
from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import read_saved

_MAX_ATTACHED_BYTES = 47 * 2**20
_SITE = "{site}"

Amount = Annotated[float, Meta(gt=0, le=10**9)]


class _Budget(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    usd: Amount | None = None
    turns: Annotated[int, Meta(gt=0, le=10**9)] | None = None
    seconds: Amount | None = None


class _Task(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    description: Annotated[str, Meta(max_length=100_000)]
    kind: str = "task"
    files: list[str] = []
    site: str | None = None
    setup: str | None = None
    impossible: bool = False
    output_schema: dict[str, Any] | None = None
    budget: _Budget = _Budget()
    check: Check = Check()


def load(path: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    folder = path.absolute().parent
    for number, table in enumerate(_tables(path), 1):
        try:
            task = msgspec.convert(table, _Task)
            mistake = "Another task has that name." if task.name in cases else _mistake(task, path.absolute())
        except msgspec.ValidationError as error:
            mistake = f"{str(error).replace('$.', '')}. docs/eval.md lists the fields."
        except (OSError, ValueError) as error:
            mistake = f"A path cannot be used: {error}."
        if mistake:
            raise SetupError(f"{path}, task {number} ({table.get('name', '')!r}): {mistake}")
        about, budget = " ".join(task.description.split()), msgspec.to_builtins(task.budget)
        prepare = partial(_prepare, task, folder)
        cases[task.name] = Case(
            task.name, task.kind, about, prepare, bool(task.site), task.impossible, budget
        )
    return [*cases.values()]


def _tables(path: Path) -> list[dict[str, Any]]:
    try:
        document = tomllib.loads(read_saved(path, "SUITE, which is office, miniwob or a TOML file"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SetupError(f"{path} is not valid TOML: {error}.") from None
    tables = document.pop("task", None)
    if document:
        raise SetupError(f"{path} has `{next(iter(document))}` outside a task. Start each with [[task]].")
    if not (tables and isinstance(tables, list) and all(isinstance(each, dict) for each in tables)):
        raise SetupError(f"{path} has no tasks. Start each with the line [[task]].")
    return tables


def _mistake(task: _Task, suite: Path) -> str | None:
    folder = suite.parent
    check, paths = task.check, [folder / name for name in task.files]
    if not all(re.fullmatch(r"\w[\w.-]{0,49}", word) for word in (task.name, task.kind)):
        return "Write its name and kind with at most 50 letters, digits and hyphens, like order-total."
    if not task.description.strip():
        return "Its description is empty. Say what should be done."
    if check == Check() and not task.impossible:
        return "Nothing checks it. Add [task.check], with command, files, result, answer or submitted."
    if missing := [path for path in paths if not path.is_file()]:
        return f"There is no file {missing[0]}. Paths start from the suite's folder."
    if any(path.samefile(suite) for path in paths):
        return "It attaches the suite, answers and all. Leave that file out."
    if len({path.name for path in paths}) < len(paths):
        return "Two of its files have one name. Rename one."
    if sum(path.stat().st_size for path in paths) > _MAX_ATTACHED_BYTES:
        return "Its files are over 47 MiB. Attach fewer, or compress them."
    if check.result is not None and task.output_schema is None:
        return "check.result needs an output_schema, without which a task has no result."
    try:
        re.compile(check.answer or "")
    except re.error as error:
        return f"check.answer is not a regular expression: {error}."
    return _site_mistake(task, folder)


def _site_mistake(task: _Task, folder: Path) -> str | None:
    if not task.site:
        needs_one = _SITE in task.description or task.check.submitted is not None
        return f"{_SITE} and check.submitted need `site`, a folder to serve." if needs_one else None
    if not (folder / task.site).is_dir():
        return f"There is no folder {folder / task.site}. Paths start from the suite's folder."
    if folder.resolve().is_relative_to((folder / task.site).resolve()):
        return "Its site would serve the suite, answers and all. Give the site a folder of its own."
    return None if _SITE in task.description else f"Put {_SITE} in its description, for the site's address."


def _prepare(task: _Task, folder: Path, seed: int, publish: Publish) -> World:
    variables = {"EVAL_NAME": task.name, "EVAL_SEED": str(seed)}
    if task.setup:
        code, said = run_command(task.setup, folder, variables)
        if code:
            raise SetupError(f"Its setup command exited with {code}. {said}")
    site = FolderSite(folder / (task.site or ""))
    return World(
        task.description.replace(_SITE, publish(site)) if task.site else task.description,
        partial(check_all, task.check, site.submitted, folder, variables),
        {Path(name).name: (folder / name).read_bytes() for name in task.files},
        task.output_schema,
    )
