"""One action of a logged call, to the computer that it was meant for."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from deskhand.bus import desks
from deskhand.events import desk
from deskhand.events.actions import Action
from deskhand.events.task import Lease, Task
from deskhand.events.values import Result
from deskhand.worker.computer import DEADLINE
from deskhand.worker.secrets import send_with_secrets
from deskhand.worker.tasks import Tasks


async def send_action(
    tasks: Tasks, task: Task, lease: Lease, action_id: str, action: Action, seen: tuple[str, ...] = ()
) -> desk.Acted:
    """Even when the action is no longer wanted, only desktopd can say whether it has run."""
    send = partial(send_with_secrets, tasks, task.workspace, lease.machine)
    current = (await tasks.load(task.id)).lease
    if current and (current.computer, current.epoch) == (lease.computer, lease.epoch):
        deadline = datetime.now(UTC) + DEADLINE
        command = desk.Act(lease.computer, action_id, lease.epoch, lease.boot, deadline, action, seen)
        with suppress(desks.Refused):
            return await send(command)
    try:
        return await send(desk.Withdraw(lease.computer, action_id))
    except desks.Refused as refused:  # The results so far still count. The next look deals with it.
        return desk.Acted("unknown", f"Outcome unknown: this may or may not have run. {refused}", boot=0)


async def stored(tasks: Tasks, acted: desk.Acted) -> Result:
    image, before, output = [
        await tasks.blobs.put(data) if data else None for data in (acted.png, acted.before_png, acted.output)
    ]
    return Result(
        acted.outcome,
        acted.text,
        image,
        before,
        acted.window,
        acted.control,
        acted.exit_code,
        output,
        acted.blocked,
        acted.trace,
        acted.played,
    )
