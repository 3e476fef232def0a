"""Where a task stands, what it has to show, and what a person can do next."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import click

from deskhand.cli import wording
from deskhand.cli.approvals import what_waits
from deskhand.cli.session import print_json
from deskhand.client import Client, DeskhandError, Status, TaskView
from deskhand.events.values import MODEL_ROLES
from deskhand.runtime.kept import owner_token

if TYPE_CHECKING:
    from deskhand.cli.local.stack import Stack

_LONGEST_LINK_S = 7 * 86400


def print_task(task: TaskView, as_json: bool, stack: "Stack | None" = None) -> None:
    if as_json:
        print_json(task)
        return
    origin = f", forked from {task.forked_from} at version {task.forked_at}" if task.forked_from else ""
    parts = [
        f"Task {task.id}, version {task.version}{origin}\n{task.description}",
        overview(task),
        "\n".join(task.blocked),
        outcome(task),
        keeping(task, stack),
    ]
    click.echo(wording.printable("\n\n".join(filter(None, parts))))


def overview(task: TaskView) -> str:
    """The plan, the status, and the cost in all and by role."""
    took = task.updated_at - task.created_at if task.worked_s is None else timedelta(seconds=task.worked_s)
    by_role = [
        f"  {role:10}  {wording.spending(task.usage_by_role[role])}"
        for role in MODEL_ROLES
        if role in task.usage_by_role
    ]
    total = f"{task.status} · {wording.clock(took)} · {wording.spending(task.usage)}"
    handed = [
        f"  handed to {wording.one_line(each.bot)}: {each.id}  {each.status or 'running'}  ${each.usd:.4f}"
        for each in task.children
    ]
    is_shown_whole = task.approval is not None and task.approval.subject == "plan"
    return "\n".join([*([] if is_shown_whole else wording.checklist(task)), total, *by_role, *handed])


def outcome(task: TaskView) -> str:
    """The report and result, or the reason, and the commands that answer."""
    parts = [what_waits(task) or wording.printable(_account(task)), _choices(task)]
    return "\n\n".join(filter(None, parts))


def keeping(task: TaskView, stack: "Stack | None" = None) -> str:
    """Until when it keeps its computer. With its `stack`, also how to reach a preview."""
    if task.computer_until is None:
        return ""
    until = wording.moment(task.computer_until)
    if not task.status.ended:
        return f"Its computer is kept until {until}."
    if stack and not stack.borrowed:
        return (
            "A preview of its app needs `deskhand up`: this command's own stack stops with it. Start that, "
            f'then run: deskhand tasks say {task.id} "Start the app again"'
        )
    links = _preview_links(task.id, task.computer_until, stack) if stack else []
    return "\n".join([f"Its preview is kept until {until}.", *links])


def _account(task: TaskView) -> str:
    # A failed task's report opens with its reason.
    reason = None if task.reason and task.reason in (task.report or "") else task.reason
    result = None if task.result is None else json.dumps(task.result, ensure_ascii=False, indent=2)
    on = task.help_on
    where = f"It needs you on the computer {on.name}: see `deskhand computers drive`." if on else None
    return "\n\n".join(filter(None, [task.report, result and f"Result:\n{result}", reason, where]))


def _choices(task: TaskView) -> str:
    seen = f"{task.id} --version {task.version}"
    more = _larger_budget(task)
    answer = [] if more else [f'say {task.id} "your answer"']  # Words do not raise a budget.
    commands = {
        Status.PAUSED: [f"resume {task.id}{more}"],
        Status.NEEDS_HELP: [f"resume {task.id}{more}", *answer],
        Status.NEEDS_REVIEW: [f"approve {seen}", f'reject {seen} --note "what to change"'],
    }
    return "\n".join(f"  deskhand tasks {command}" for command in commands.get(task.status, []))


def _larger_budget(task: TaskView) -> str:
    """The flags without which `resume` would be refused."""
    budget = task.budget
    spent = {
        "usd": (task.usage.usd + task.drawn_usd, budget.usd),
        "turns": (task.turns + task.drawn_turns, budget.turns),
        "seconds": (task.worked_s or 0, budget.seconds),
    }
    doubled = {name: round(2 * used, 6) for name, (used, limit) in spent.items() if used >= limit}
    return "".join(f" --budget-{name} {limit}" for name, limit in doubled.items())


def _preview_links(task_id: str, until: datetime, stack: "Stack") -> list[str]:
    lasts_s = min(max(int((until - datetime.now(UTC)).total_seconds()), 1), _LONGEST_LINK_S)
    # The links are a courtesy, so a machine that does not answer is not waited for.
    impatient = Client(stack.settings.server_url, owner_token(stack.settings), patience_s=0)
    with impatient as client, suppress(DeskhandError):
        return [
            f"  port {port}: {client.live.preview_url(task_id, port, expires_in_s=lasts_s)}"
            for port in client.live.ports(task_id)
        ]
    return []
