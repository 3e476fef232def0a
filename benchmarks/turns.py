"""What deskhand adds to a model's turns, in a short task and a very long one."""

from itertools import pairwise
from pathlib import Path
from statistics import median

import anthropic

from benchmarks.instant_model import InstantModel
from benchmarks.report import report
from deskhand.cli.local.services import ROLES
from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP, running_stack
from tests.support.standin import Reply, bash, computer, say, text, tool

ENOUGH = {"turns": 5000, "usd": 1000}
# Every screenshot differs, as in real work, so that none is shared with an earlier one.
PAGE = "<body onkeydown='n.innerText = (performance.now() + ` `).repeat(400)'><p id=n>"
OPEN_PAGE = [
    tool("str_replace_based_edit_tool", command="create", path="/tmp/page.html", file_text=PAGE),
    tool("browser_open", url="file:///tmp/page.html"),
]


def do(stack, model, calls, followed=False):
    model.calls, model.arrivals = iter(calls), []
    task_id = stack.start(budget=ENOUGH)
    if not followed:
        eventually(lambda: model.times("reflector"), 1000)
    task = stack.wait(task_id)
    assert task.status == "COMPLETED", task.reason
    return task


def gaps_ms(times):
    return [1000 * (after - before) for before, after in pairwise(times)]


def bare_turns_ms(model):
    """The same number of turns through the SDK, with no log, bus or sandbox."""
    client, messages, model.arrivals = anthropic.Anthropic(api_key="key", base_url=model.url), [], []
    for number in range(50):
        messages.append({"role": "user", "content": f"Result {number}"})
        list(client.messages.create(model="model", max_tokens=16, messages=messages, stream=True))
        messages.append({"role": "assistant", "content": f"Call {number}"})
    return gaps_ms(model.times("summarizer"))


def text_turns(stack, model):
    ours, followed, bare = [], [], []
    for _ in range(5):
        task = do(stack, model, (bash(f": {number}") for number in range(50)))
        turns = len(model.times("executor"))
        ours += gaps_ms(model.times("executor"))
        do(stack, model, (bash(f": {number}") for number in range(50)), followed=True)
        followed += gaps_ms(model.times("executor"))
        bare += bare_turns_ms(model)
    report(
        "model calls, to executor turns",
        task.usage.model_calls,
        turns,
        "",
        "2 more",
        task.usage.model_calls == turns + 2,
    )
    report("text turn, median", median(ours), median(bare), "ms", "25 ms", median(ours) <= 25)
    report("the same, with a client following", median(followed), median(bare), "ms")


def resident_mb(pids):
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return sum(int(status.partition("VmRSS:")[2].split()[0]) for status in statuses) / 1024


def long_task(stack, model):
    pids, memory = [pid for role in ROLES for pid in stack.pids(role)], []
    model.on_request = lambda role: role == "summarizer" and memory.append(resident_mb(pids))
    do(stack, model, [*OPEN_PAGE, *[computer("key", text="a")] * 1000])
    cycles = gaps_ms(model.times("summarizer"))
    met = cycles[-1] <= 1.2 * cycles[0]
    report(f"compaction cycle {len(cycles)}, to the first", cycles[-1], cycles[0], "ms", "ratio 1.2", met)
    report(
        "memory then, to after the first",
        memory[-1],
        memory[1],
        "MB",
        "ratio 1.1",
        memory[-1] <= 1.1 * memory[1],
    )


def cached_share(stack):
    turns = [Reply(text("Looking again."), computer("mouse_move", coordinate=[n, n])) for n in range(49)]
    stack.script(planner=ONE_DESKTOP_STEP, executor=[*turns, say("Done.")])
    usage = stack.do(budget=ENOUGH).usage
    met = usage.cache_read_tokens >= 0.85 * usage.input_tokens
    report(
        "input read from the cache",
        usage.cache_read_tokens / 1000,
        usage.input_tokens / 1000,
        "k",
        "ratio 0.85",
        met,
    )


def run(folder):
    for name in ("instant", "strict"):
        (folder / name).mkdir()
    with InstantModel() as model, running_stack(folder / "instant", ANTHROPIC_BASE_URL=model.url) as stack:
        text_turns(stack, model)
        long_task(stack, model)
    with running_stack(folder / "strict") as stack:
        cached_share(stack)
