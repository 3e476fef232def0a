"""One read-only command on all of a bot's computers at once. It needs no lease and disturbs no task."""

import asyncio

from deskhand.bus import desks
from deskhand.events import desk
from deskhand.events.task import Task
from deskhand.events.values import Result, Wanted
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.text import shorten
from deskhand.store import fleet
from deskhand.worker.secrets import send_with_secrets
from deskhand.worker.tasks import Tasks

_CHARS_IN_ALL, _LEAST_CHARS = 30_000, 1000


async def search_computers(tasks: Tasks, task: Task, command: str) -> Result:
    computers = task.brief.bot.computers if task.brief.bot else ()
    found = await asyncio.gather(*(_search(tasks, task, each, command) for each in computers))
    share = max(_CHARS_IN_ALL // len(computers), _LEAST_CHARS)
    # Indented, so that no computer's output can pass for another's.
    sections = (
        "\n  ".join([f"{computer.name}:", *(shorten(text, share).splitlines() or ["(no output)"])])
        for computer, (_, text) in zip(computers, found, strict=True)
    )
    return Result("ok" if any(has_run for has_run, _ in found) else "failed", "\n".join(sections))


async def _search(tasks: Tasks, task: Task, wanted: Wanted, command: str) -> tuple[bool, str]:
    computer = await fleet.find(tasks.database, wanted.id)
    if computer is None or computer.workspace != task.workspace:
        return False, "Not searched: it has been deleted, or is in another workspace."
    try:
        acted = await send_with_secrets(
            tasks, task.workspace, computer.machine, desk.Inspect(computer.id, command)
        )
    except desks.Refused as refused:
        return False, f"Not searched: {'it has never been started.' if refused.gone else refused}"
    except Unavailable:
        return False, "Not searched: its machine does not answer."
    return True, acted.text
