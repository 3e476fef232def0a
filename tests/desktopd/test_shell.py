import asyncio
import shutil

import pytest

from deskhand.events.actions import Bash, CreateFile, RunNode, RunPython, ViewFile
from tests.desktopd.seat import eventually, seat_on

SLEEPERS = "cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' ' | grep -o 'sleep 9[0-9]*' | sort"


async def test_it_keeps_folder_and_variables_until_a_restart(seat):
    assert await seat.bash("echo $PWD $DISPLAY; ls") == "/home/user :0\ninputs\noutputs"
    assert await seat.bash("cd outputs; word=kept") == "(no output)"
    assert await seat.bash("echo $PWD $word") == "/home/user/outputs kept"

    await seat.do(Bash(restart=True))

    assert await seat.bash("echo $PWD $word") == "/home/user"


async def test_no_command_wedges_it(seat):
    await seat.bash("cd outputs; export WORD=kept")
    for command, outcome, says in [
        ("echo out; echo err >&2; (exit 3)", "failed", "out\n[stderr]\nerr\nExit code 3."),
        ("echo bye; exit 7", "failed", "bye\nExit code 7.\nThe shell ended."),
        ("echo 'unclosed", "failed", "unexpected EOF"),
        ("if then", "failed", "syntax error"),
        ("cat; read line; echo read", "ok", "read"),
        ("cat <<EOF\nhere\nEOF", "ok", "here"),
        ("set -eu; false; echo never", "failed", "Exit code 1."),
        ("set -ex", "ok", ""),
        ("set +x; exec >/dev/null 2>&1", "ok", ""),
        ("exec echo replaced", "ok", "replaced"),
        ("kill -9 $$", "failed", "Exit code 137."),
        ("printf 'a\\0b\\377'", "ok", "a\ufffdb\ufffd"),
        ("printf ' '", "ok", "(no output)"),
        ("echo a\0b", "failed", "NUL"),
        ("", "failed", "Give a command"),
        ("rm -rf /tmp/* /run/shell/*; echo gone >/dev/stderr", "ok", "gone"),
    ]:
        acted = await seat.act(Bash(command))

        assert (command, acted.outcome, says in acted.text) == (command, outcome, True), acted.text
        assert (await seat.bash("echo $PWD $WORD")).endswith("/home/user/outputs kept"), command


def printed(machine, seat, stream):
    terminal, last_id, text = machine.computer(seat.name).running_desktop.terminal, "", ""
    while piece := terminal.next_after(last_id):
        last_id, text = piece.id, text + piece.text * (piece.stream == stream)
    return text


async def test_long_output_is_cut_for_the_model_and_kept_whole(seat):
    assert (await seat.do(Bash("seq 10"))).output is None

    acted = await seat.act(Bash("echo why >&2; seq 300000; (exit 4)"))

    assert acted.text.startswith("1\n2\n")
    assert acted.text.endswith("\n300000\n[stderr]\nwhy\nExit code 4.")
    assert (acted.exit_code, acted.text.count("left out"), len(acted.text) < 16_000) == (4, 1, True)
    assert acted.output.decode() == "".join(f"{n}\n" for n in range(1, 300_001)) + "[stderr]\nwhy\n"


async def test_output_past_the_limit_keeps_its_ends_and_endless_output_is_ended(seat):
    acted = await seat.do(Bash("seq 3000000"))
    assert "\n3000000\nIt printed 22 MB, too much to keep whole" in acted.text
    assert acted.output.endswith(b"\n3000000\n")

    acted = await seat.act(Bash("yes"))

    assert (acted.outcome, acted.exit_code, "no end in sight" in acted.text) == ("failed", None, True)
    assert 16_000_000 < len(acted.output) < 16_100_000
    assert await seat.bash("echo fine") == "fine"


async def test_the_terminal_gets_both_streams_apart_while_the_command_runs_and_after(machine, seat):
    wait = "until [ -e {} ]; do sleep 0.02; done".format
    command = f"printf 'a\\303'; echo b >&2; {wait('go')}; printf '\\251'; ({wait('late')}; echo c >&2) &"
    running = asyncio.create_task(seat.bash(command))

    await eventually(
        lambda: (printed(machine, seat, "stdout"), printed(machine, seat, "stderr")), ("a", "b\n")
    )
    (seat.home / "go").touch()
    assert await running == "aé\n[stderr]\nb"
    (seat.home / "late").touch()

    await eventually(lambda: printed(machine, seat, "stderr"), "b\nc\n")
    assert (printed(machine, seat, "command"), printed(machine, seat, "stdout")) == (command + "\n", "aé")


async def test_python_runs_in_the_shells_folder_and_environment(seat):
    await seat.bash("cd outputs; export WORD=é; echo 'n = 7' >mine.py")

    acted = await seat.act(RunPython("import os, mine\nprint(mine.n, os.environ['WORD'], '$HOME')\n1 / 0"))

    assert (acted.outcome, acted.exit_code) == ("failed", 1)
    assert acted.text.startswith("7 é $HOME\n[stderr]\nTraceback")


@pytest.mark.skipif(not shutil.which("node", path="/usr/bin:/usr/local/bin"), reason="Node is not installed.")
async def test_node_runs_both_kinds_of_module(seat):
    await seat.bash("cd outputs; export WORD=é; echo 'exports.n = 7' >mine.js")

    for code in ("const mine = require('./mine.js')", "import mine from './mine.js'; await 0"):
        assert (await seat.do(RunNode(f"{code}; console.log(mine.n + process.env.WORD)"))).text == "7é"


async def test_a_missing_node_is_a_plain_error(seat):
    await seat.bash("PATH=/nowhere")

    acted = await seat.act(RunNode("1"))

    assert (acted.outcome, "node is not installed" in acted.text) == ("failed", True)


async def test_the_editor_stays_inside_and_within_its_size_limit(seat, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("the host's")
    await seat.bash(f"ln -s {outside} link; truncate -s 11M big")

    for path in ("link", str(outside), "../" * 9 + str(outside), "../../../../outside.txt"):
        assert "does not exist" in (await seat.act(ViewFile(path))).text
    await seat.act(CreateFile("link", "the task's"))

    assert outside.read_text() == "the host's"
    assert "is over 10,000,000 bytes" in (await seat.act(ViewFile("big"))).text


async def test_a_background_job_runs_on_and_its_output_reaches_no_other_command(seat):
    await seat.bash("(until [ -e go ]; do sleep 0.02; done; seq 200000 && touch finished) &")

    assert await seat.bash("touch go; until [ -e finished ]; do sleep 0.02; done; echo mine") == "mine"


async def test_a_timeout_ends_that_commands_processes_and_no_others(tmp_path):
    async with seat_on(tmp_path, command_timeout_s=1.5) as seat:
        await seat.bash("cd outputs; sleep 900 &")

        acted = await seat.act(
            Bash("sleep 901 & setsid -f sleep 902; env -i sleep 903 & echo y; sleep 904; touch after")
        )

        assert acted.outcome == "failed"
        assert acted.text.startswith("y\n")
        assert "timed out after 1.5 s" in acted.text
        await eventually(lambda: seat.bash(SLEEPERS), "sleep 900")
        assert await seat.bash("pwd; ls") == "/home/user/outputs"
