"""The browser task with one service killed on the way, against the same task left alone."""

from statistics import median

from benchmarks.report import report
from deskhand.cli.local.services import ROLES
from tests.stack.harness import running_stack
from tests.stack.killing import sign_while_killing
from tests.support.guest_book import ENTRY


def time_task(stack, role):
    task = sign_while_killing(stack, role)
    assert (task.status, stack.book.entries) == ("COMPLETED", [ENTRY])
    stack.finish_test()
    return (task.updated_at - task.created_at).total_seconds()


def run(folder):
    with running_stack(folder) as stack:
        undisturbed = median(time_task(stack, None) for _ in range(3))
        for role in ROLES:
            seconds = time_task(stack, role)
            report(f"kill -9 {role}", seconds, undisturbed, "s", "10 s more", seconds - undisturbed <= 10)
