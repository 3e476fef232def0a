"""`search_computers` on five computers, against the same command on one."""

from itertools import pairwise
from statistics import median

from benchmarks.report import report
from tests.stack.harness import ONE_DESKTOP_STEP, running_stack
from tests.support.standin import Reply, bash, say, tool

ROUNDS = 9
COMMANDS = {"grep in small homes": "grep -rl invoice outputs notes", "a command of 1 s": "sleep 1; ls notes"}


def search_ms(stack, bot, command):
    """From the model's reply to its result, both as the log has them."""
    search = Reply(tool("search_computers", command=command))
    searches = [Reply(tool("search_computers", command=f"{command} # {n}")) for n in range(ROUNDS)]
    stack.script(planner=ONE_DESKTOP_STEP, executor=[search, *searches, say("Done.")])
    events = stack.settle(stack.start(bot=bot))
    done = [(asked, found) for asked, found in pairwise(events) if found.type == "action_finished"]
    computers = len(stack.client.bots.get(bot).computers)
    assert all(found.data["result"]["text"].count("\n  notes") == computers for _, found in done)
    return median(1000 * (found.at - asked.at).total_seconds() for asked, found in done[1:])


def run(folder):
    with running_stack(folder) as stack:
        computers = [stack.client.computers.create(f"desk {n}").id for n in range(5)]
        for computer in computers:
            stack.script(
                planner=ONE_DESKTOP_STEP, executor=[Reply(bash("echo invoice > notes")), say("Done.")]
            )
            stack.settle(stack.start(computer=computer))
        stack.client.bots.create("one", computers=computers[:1])
        stack.client.bots.create("five", computers=computers)
        for what, command in COMMANDS.items():
            one, five = (search_ms(stack, bot, command) for bot in ("one", "five"))
            report(what, five, one, "ms", "about 1", five <= 1.25 * one)
