"""Stacks that a command starts because none is up."""

import signal
import sys

from deskhand.cli.local.ports import free_port
from tests.local.processes import eventually, family, survivors

DETACH = """
from deskhand.cli.local.stack import start_in_background
from deskhand.runtime.settings import load_settings
print(start_in_background(load_settings()).server_url)
"""


def test_commands_share_one_stack_that_ends_with_the_last_of_them(site):
    first, second = site.user(workers=False), site.user(workers=False)
    assert first.stdout.readline() == second.stdout.readline() == f"{site.settings.server_url} temporary\n"
    assert site.child("serve api")
    assert not site.child("serve scheduler")

    worker = site.user(workers=True)
    assert "temporary" in worker.stdout.readline()
    everyone = family(site.record.pid)
    for reader in (first, second):
        reader.communicate()
        assert reader.returncode == 0
    assert site.ready

    worker.communicate()
    assert not survivors(everyone)


def test_ctrl_c_during_the_start_leaves_nothing(site):
    user = site.user(workers=True)
    eventually(lambda: site.record and site.child("serve api"))
    everyone = family(site.record.pid)

    user.send_signal(signal.SIGINT)
    user.wait()

    assert not survivors(everyone)


def test_the_stack_follows_a_killed_command(site):
    user = site.user(workers=False)
    assert "temporary" in user.stdout.readline()
    everyone = family(site.record.pid)

    user.kill()

    eventually(lambda: not survivors(everyone))


def test_a_background_stack_lasts_until_down_even_if_it_began_as_temporary(site):
    user = site.user(workers=False)
    assert "temporary" in user.stdout.readline()

    assert site.execute([sys.executable, "-c", DETACH]).stdout == f"{site.settings.server_url}\n"
    user.communicate()
    assert site.ready

    everyone = family(site.record.pid)
    assert site.run("down").stdout == "Stopped.\n"
    assert not survivors(everyone)


def test_a_url_that_does_not_answer_starts_nothing(site):
    user = site.user(workers=True, DESKHAND_URL=f"http://127.0.0.1:{free_port()}")

    assert "correct DESKHAND_URL" in user.communicate()[0]
    assert not site.settings.data_dir.exists()
