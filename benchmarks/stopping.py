"""From a pause, cancel or take-over until the agent has stopped, against the gateway's answer to it."""

import socket
import time
from datetime import UTC, datetime
from statistics import median

from benchmarks.report import report
from tests.desktopd.site import serving
from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP, Gate, running_stack
from tests.support.standin import Reply, bash, computer, say, tool

WAYS = ("pause", "takeover", "cancel")
UNDER_WAY_S = 0.3


def cases(site):
    """For each, the calls that prepare it and those that are stopped."""
    nothing, browser = [bash("true")], [tool("browser_open", url=f"http://{site.address}/")]
    hangs = site.page("<body style='height:100vh' onclick='for (;;);'>")
    never = site.page("", delay_s=None)
    link = site.page(f"<a href={never} style='display:block;height:100vh'>Go</a>")
    click = computer("left_click", coordinate=[600, 400])
    return {
        "typing": (browser, [computer("type", text="αβγδεζηθικλμνξοπρστυφχψω" * 8)] * 20),
        "hold_key": (nothing, [computer("hold_key", text="shift", duration=300)]),
        "wait": (nothing, [computer("wait", duration=300)]),
        "drags": (
            nothing,
            [computer("left_click_drag", start_coordinate=[99, 99], coordinate=[400, 300])] * 20,
        ),
        "bash with children": (nothing, [bash("sleep 900 | (trap '' TERM; sleep 900)")]),
        "run_python": (nothing, [tool("run_python", code="while True: pass")]),
        "browser_open, no answer": (browser, [tool("browser_open", url=never)]),
        "a link, no answer": ([tool("browser_open", url=link)], [click]),
        "clicks on a hung page": ([tool("browser_open", url=hangs), click], [click] * 20),
    }


def stop_action(stack, way, prepare, calls):
    """The fence is recorded once desktopd has ended the action and let go of every key."""
    work = Gate(Reply(*calls))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(*prepare), work, say("Done.")])
    task_id = stack.start()
    journal = stack.home_file(task_id, "").parent / "journal"
    work.wait_until_reached()
    work.open()
    eventually(lambda: len(list(journal.iterdir())) > len(prepare))
    time.sleep(UNDER_WAY_S)
    asked_at = datetime.now(UTC)
    stack.http.post(f"/tasks/{task_id}/{way}").raise_for_status()
    answered_at = datetime.now(UTC)
    ends = ("computer_fenced", "computer_released")
    stopped_at = next(event.at for event in stack.client.follow(task_id) if event.type in ends)
    stack.finish_test()
    return [1000 * (at - asked_at).total_seconds() for at in (stopped_at, answered_at)]


def stop_model_call(stack, provider, way):
    task_id = stack.start()
    with provider.accept()[0] as call:
        time.sleep(UNDER_WAY_S)
        asked_at = time.perf_counter()
        stack.http.post(f"/tasks/{task_id}/{way}").raise_for_status()
        answered_at = time.perf_counter()
        call.settimeout(60)
        while call.recv(65536):
            pass
        return [1000 * (at - asked_at) for at in (time.perf_counter(), answered_at)]


def report_worst(what, rounds):
    stopped_ms, answered_ms = zip(*rounds, strict=True)
    report(f"{what}, worst", max(stopped_ms), median(answered_ms), "ms", "1 s", max(stopped_ms) <= 1000)


def run(folder):
    for name in ("actions", "calls"):
        (folder / name).mkdir()
    with serving() as site, running_stack(folder / "actions", DESKHAND_SANDBOX_ALLOW=site.address) as stack:
        for what, case in cases(site).items():
            report_worst(what, [stop_action(stack, way, *case) for way in WAYS])
    with socket.create_server(("127.0.0.1", 0)) as provider:
        provider.settimeout(60)
        url = f"http://127.0.0.1:{provider.getsockname()[1]}"
        with running_stack(folder / "calls", ANTHROPIC_BASE_URL=url) as stack:
            report_worst(
                "a model call", [stop_model_call(stack, provider, way) for way in ["pause", "cancel"] * 2]
            )
