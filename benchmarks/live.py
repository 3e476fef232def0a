"""The live screen, against the task's own first screenshot and against a task that nobody watches."""

import time
from contextlib import ExitStack
from statistics import median

from benchmarks.report import report
from tests.stack.harness import ONE_DESKTOP_STEP, Gate, running_stack
from tests.stack.test_screen import screen_of
from tests.support.standin import Reply, bash, computer, say
from tests.support.viewer import Viewer

ROUNDS = 5
WORK = Reply(*[bash("seq 100000"), computer("type", text="seq 999\n"), computer("screenshot")] * 3)


def time_first_picture(stack):
    planning, closing = Gate(ONE_DESKTOP_STEP), Gate(say("Done."))
    stack.script(planner=planning, executor=closing)
    task_id = stack.start()
    with screen_of(stack, task_id) as socket:
        socket.recv(60)
        planned = time.time()
        planning.open()
        Viewer(socket).picture()
        shown = time.time()
    ready = stack.until(task_id, "computer_opened").at.timestamp()
    closing.open()
    stack.settle(task_id)
    return shown - ready, ready - planned


def time_work(stack, stalled_viewers):
    work, closing = Gate(WORK), Gate(say("Done."))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[work, closing])
    task_id = stack.start()
    work.wait_until_reached()
    with ExitStack() as views:
        for _ in range(stalled_viewers):
            views.enter_context(stack.http.stream("GET", f"/tasks/{task_id}/terminal"))
            viewer = Viewer(views.enter_context(screen_of(stack, task_id, max_queue=1)))
            for _ in range(10):
                viewer.ask_for_picture()
        started = time.monotonic()
        work.open()
        closing.wait_until_reached()
        seconds = time.monotonic() - started
    closing.open()
    stack.settle(task_id)
    return seconds


def run(folder):
    with running_stack(folder) as stack:
        picture, ready = map(median, zip(*(time_first_picture(stack) for _ in range(ROUNDS)), strict=True))
        watched, alone = (median(time_work(stack, viewers) for _ in range(ROUNDS)) for viewers in (2, 0))
    report("desktop ready to live picture", picture, ready, "s", "2 s", picture <= 2)
    report("nine actions, two stalled viewers", watched, alone, "s")
