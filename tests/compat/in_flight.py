"""Brings a running stack's tasks into many states at once."""

from tests.local.processes import eventually
from tests.stack.harness import FAR_OFF, ONE_DESKTOP_STEP
from tests.support.standin import Reply, bash, computer, say, tool

# It counts its own runs, and never ends.
UNDER_WAY = "echo kept >note; chmod 750 note; ln -s /etc/passwd link; echo ran >>count; sleep 600"


def start_tasks(stack, computer_name):
    """Their ids, by state."""
    stack.script(
        planner=ONE_DESKTOP_STEP,
        executor=[
            Reply(bash("cp inputs/given.txt outputs/copy.txt"), computer("screenshot")),
            say("Copied."),
        ],
    )
    ids = {"done": stack.do("Copy it.", files={"given.txt": b"given"}).id}
    stack.settle(ids["done"])
    stack.script(executor=Reply(tool("ask_user_to_take_over", reason="Which one?")))
    ids["asking"] = stack.do("Ask me.").id
    stack.script()
    ids["in_review"] = stack.do("Show me.", review=True).id
    ids["queued"] = stack.start("Later.", run_at=FAR_OFF)
    stack.client.computers.create(computer_name)
    stack.script(planner=ONE_DESKTOP_STEP, executor=Reply(bash(UNDER_WAY)))
    ids["acting"] = stack.start("Act.", computer=computer_name)
    eventually(stack.home_file(ids["acting"], "count").exists)
    return ids
