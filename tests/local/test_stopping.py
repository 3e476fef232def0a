import signal
import subprocess

from deskhand.cli.local.record import Mode, Record, StackFiles
from deskhand.cli.local.stack import with_local_servers
from tests.local.processes import eventually, family, survivors


def test_after_any_hard_stop_it_starts_unaided_and_a_signal_leaves_nothing(site):
    everyone = family(site.up().pid)
    for number in (signal.SIGSTOP, signal.SIGKILL):  # Frozen first, so that nothing can tidy up.
        for member in everyone:
            member.send(number)
    eventually(lambda: not survivors(everyone))
    assert (site.settings.data_dir / "postgres/cluster/postmaster.pid").exists()
    assert with_local_servers(site.settings) == site.settings

    up = site.up()
    everyone = family(up.pid)
    up.kill()
    eventually(lambda: not survivors(everyone))

    up = site.up()
    everyone = family(up.pid)
    up.send_signal(signal.SIGINT)
    assert up.wait() == 0
    assert not survivors(everyone)


def test_down_does_not_signal_a_pid_that_no_lock_vouches_for(site):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        with StackFiles(site.settings.data_dir).claimed(Record(bystander.pid, "127.0.0.1", 1, Mode.LASTING)):
            assert site.record.pid == bystander.pid

        down = site.run("down")

        assert "No stack is running" in down.stdout
        assert bystander.poll() is None
