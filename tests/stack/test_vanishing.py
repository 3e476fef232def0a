"""A machine goes silent for longer than its leases last, and then comes back."""

import os
import signal
import subprocess

import pytest

from deskhand.cli.local.services import DESKHAND
from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP, running_stack
from tests.support.standin import Reply, bash, say


def once_and_then_look(request):
    if request.turn == 0:
        return Reply(bash("echo begun >> ~/lines; sleep 1000"))
    return Reply(bash("cat ~/lines")) if request.turn == 1 else say("Done.")


@pytest.mark.timeout(400)
@pytest.mark.thorough
def test_a_throwaway_task_starts_again_elsewhere_and_a_persistent_one_waits_for_its_machine(tmp_path):
    with running_stack(tmp_path, DESKHAND_WARM_DESKTOPS="0") as stack:
        stack.script(planner=ONE_DESKTOP_STEP, executor=once_and_then_look)
        computers, far_data = stack.client.computers, tmp_path / "far"
        [near] = computers.machines()
        computers.drain(near.id)
        variables = {"DESKHAND_DATA_DIR": str(far_data), "DESKHAND_NATS_URL": stack.site.record.urls.nats}
        far = subprocess.Popen([*DESKHAND, "serve", "desktopd"], env=stack.site.env | variables, cwd=tmp_path)
        try:
            eventually(lambda: len(list(computers.machines())) == 2)
            office = computers.create("office")
            roaming, bound = stack.start("Roam."), stack.start("Stay.", computer="office")
            eventually(lambda: len(list(far_data.glob("desktopd/computers/*/home/lines"))) == 2)
            computers.undrain(near.id)

            far.send_signal(signal.SIGSTOP)

            assert stack.wait(roaming).status == "COMPLETED"
            stack.until(bound, "computer_lost")
            assert "the computer office" in stack.client.task(bound).reason
            assert computers.get("office").state == "offline"

            far.send_signal(signal.SIGCONT)

            assert stack.wait(bound).status == "COMPLETED"
            eventually(lambda: os.listdir(far_data / "desktopd/computers") == [office.id])
        finally:
            far.send_signal(signal.SIGCONT)
            far.terminate()
            far.wait()

        assert [each["machine"] for each in stack.data(roaming, "computer_leased")] == [
            office.machine,
            near.id,
        ]
        assert [result["outcome"] for result in stack.results(roaming)] == ["unknown", "failed"]
        assert any(
            "has been replaced" in each.last_text for each in stack.asked("executor") if "Roam." in each.text
        )
        assert [result["outcome"] for result in stack.results(bound)] == ["unknown", "ok"]
        assert stack.results(bound)[1]["text"].strip() == "begun"
