"""A link is opened only for a person who can see it."""

import os
import pty
import subprocess
import sys

import pytest

from tests.local.processes import program

OPEN = "from deskhand.cli.opening import open_in_browser; open_in_browser('http://link')"


@pytest.mark.parametrize(
    ("display", "at_terminal", "opened"), [(":9", True, "http://link\n"), ("", True, ""), (":9", False, "")]
)
def test_it_takes_a_display_and_a_terminal(tmp_path, display, at_terminal, opened):
    program(tmp_path / "xdg-open", f'echo "$1" >"{tmp_path}/opened"')
    (tmp_path / "opened").touch()
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-c", f"{OPEN}; import os; os.wait()"]  # Which fails if nothing was started.
    output = terminal if at_terminal else subprocess.DEVNULL

    subprocess.run(command, env={"PATH": str(tmp_path), "DISPLAY": display}, stdout=output, stderr=output)
    os.close(keyboard)
    os.close(terminal)

    assert (tmp_path / "opened").read_text() == opened
