"""However tasks end, nothing of their desktops stays."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.local.processes import eventually, family
from tests.sandboxes.back_ends import ROOTFS, disks_in, mounts_in
from tests.stack.harness import ONE_DESKTOP_STEP, running_stack
from tests.support.standin import Reply, bash, plan, say, tool, verdict

LITTER = "mkdir -p locked/deep; chmod 000 locked; setsid sleep 1000 & xterm & touch outputs/begun"
ENDINGS = {
    "complete": "COMPLETED",
    "fail": "FAILED",
    "run out of attempts": "FAILED",
    "be refused": "FAILED",
    "lose its display": "COMPLETED",
    "be cancelled in an action": "CANCELLED",
    "be deleted in an action": None,
    "be cancelled while it waits": "CANCELLED",
    "be cancelled once taken over": "CANCELLED",
    "be cancelled as it opens": "CANCELLED",
}


def script(request):
    ending = re.search(r"It will (.*?)\.", request.text)[1]
    if request.role == "planner":
        return plan("app_create", ("Do it", "Done")) if "As root" in request.text else ONE_DESKTOP_STEP
    if request.role == "reflector":
        return verdict({"fail": "fail", "run out of attempts": "retry"}.get(ending, "success"))
    if request.turn == 0:
        lasting = "action" in ending or "taken over" in ending
        then = "sleep 1000" if lasting else "kill -9 -1" if ending == "lose its display" else "true"
        return Reply(bash(f"{LITTER}; {then}"))
    if ending == "be cancelled while it waits":
        return Reply(tool("ask_user_to_take_over", reason="Well?"))
    return Reply(stop_reason="refusal") if ending == "be refused" else say("Done.")


def bring_to_its_end(stack, ending, as_root):
    task_id = stack.start(f"It will {ending}.{' As root.' * as_root}")
    if "action" in ending or "taken over" in ending:
        eventually(stack.home_file(task_id, "outputs/begun").exists)
    elif ending.startswith("be cancelled"):
        stack.until(task_id, "help_needed" if "waits" in ending else "computer_leased")
    if "taken over" in ending:
        stack.client.take_over(task_id)
    if "deleted" in ending:
        return stack.client.delete(task_id)
    if "cancelled" in ending:
        stack.client.cancel(task_id)
    return stack.wait(task_id).status


def traces(stack):
    """desktopd's processes, open files and folders, and the mounts below its data."""
    desktopd, data = stack.site.child("serve desktopd"), stack.site.settings.data_dir / "desktopd"
    return {
        "processes": [member.command_line for member in family(desktopd.pid) if member.alive],
        "open files": len(os.listdir(f"/proc/{desktopd.pid}/fd")),
        "folders": list(data.glob("*/*")),
        "mounts": mounts_in(stack.site.folder) + disks_in(stack.site.folder),
    }


@pytest.mark.timeout(600)
@pytest.mark.thorough
def test_fifty_tasks_that_end_in_every_way_leave_no_process_display_mount_or_folder(tmp_path):
    """The first ten are in containers, where this machine can run them."""
    variables = {"DESKHAND_DESKTOPS": "3", "DESKHAND_WARM_DESKTOPS": "0", "DESKHAND_LXC_ROOTFS": str(ROOTFS)}
    variables["DESKHAND_PREVIEW_HOLD_S"] = "1"
    with running_stack(tmp_path, **variables) as stack:
        stack.model.script = script
        before, endings = traces(stack), list(ENDINGS) * 5

        with ThreadPoolExecutor(3) as people:
            statuses = list(
                people.map(partial(bring_to_its_end, stack), endings, [n < len(ENDINGS) for n in range(50)])
            )

        assert statuses == [ENDINGS[ending] for ending in endings]
        eventually(lambda: not list(stack.client.computers.list()))
        after = traces(stack)
        assert after.pop("open files") <= before.pop("open files") + 3
        assert after == before
        completed = [task.id for task in stack.client.tasks(q="As root", status="completed")]
        assert all(stack.data(each, "computer_expired") for each in completed)
        rooted = ["root" in stack.data(each, "computer_opened")[0]["abilities"] for each in completed]
        assert rooted == [next(stack.client.computers.machines()).has_root] * 2
