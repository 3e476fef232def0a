"""What the reflector gathers for itself, since the executor's word is only a claim."""

from datetime import UTC, datetime

from deskhand.bus import desks
from deskhand.events import actions, desk
from deskhand.events.commands import RecordVerification
from deskhand.events.task import Lease, Task
from deskhand.events.values import Look, Result
from deskhand.llm import briefing
from deskhand.llm.transcript import Block, image_block, text_block
from deskhand.runtime.text import shorten
from deskhand.worker.computer import DEADLINE, lease_of
from deskhand.worker.secrets import send_with_secrets
from deskhand.worker.tasks import Tasks

_LOOK_CHARS = 16_000


async def verify(tasks: Tasks, task: Task) -> RecordVerification:
    assert task.brief.verify, "Verifying is only owed by a task with a command for it."
    acted = await _act(tasks, task, "verify", actions.Verify(task.brief.verify))
    output = await tasks.blobs.put(acted.output) if acted.output else None
    result = Result(
        acted.outcome, acted.text, exit_code=acted.exit_code, output=output, blocked=acted.blocked
    )
    return RecordVerification(task.version, result, acted.boot)


async def the_outputs(tasks: Tasks, lease: Lease) -> Block:
    listing = await desks.send(tasks.bus, lease.machine, desk.ListOutputs(lease.computer), desk.Listing)
    lines = [*(f"~/outputs/{name} ({size} bytes)" for name, size in listing.sizes.items()), *listing.left_out]
    return text_block(
        briefing.section("result_files", briefing.quoted(shorten("\n".join(lines), 4000)) or "None.")
    )


async def the_looks(tasks: Tasks, task: Task, room: int) -> list[Block]:
    """Taken afresh for each request. `room` is in characters."""
    blocks, limit = [], briefing.share(room, len(task.evidence.looks), most=_LOOK_CHARS)
    for number, look in enumerate(task.evidence.looks):
        acted = await _look(tasks, task, number, look)
        told = f"{look.kind} {look.target}\n{briefing.tell_result(Result(acted.outcome, acted.text), limit)}"
        blocks.append(text_block(briefing.section("your_look", briefing.quoted(told))))
        if acted.png:
            blocks.append(image_block(await tasks.blobs.put(acted.png)))
    return blocks


async def _look(tasks: Tasks, task: Task, number: int, look: Look) -> desk.Acted:
    lease = lease_of(task)
    try:
        match look.kind:
            case "file":
                return await _act(tasks, task, f"look{number}", actions.ViewFile(look.target))
            case "page":
                offset = int(look.target) if look.target.isdecimal() and len(look.target) < 10 else 0
                return await _act(tasks, task, f"look{number}", actions.BrowserText(offset))
            case "command":
                command = desk.Inspect(lease.computer, look.target)
                return await send_with_secrets(tasks, task.workspace, lease.machine, command)
    except desks.Refused as refused:
        if refused.gone or refused.stale:
            raise
        return desk.Acted("failed", str(refused), lease.boot)


async def _act(tasks: Tasks, task: Task, name: str, action: actions.Action) -> desk.Acted:
    lease, deadline = lease_of(task), datetime.now(UTC) + DEADLINE
    command = desk.Act(
        lease.computer, f"{task.id}.{task.version}.{name}", lease.epoch, lease.boot, deadline, action
    )
    return await send_with_secrets(tasks, task.workspace, lease.machine, command)
