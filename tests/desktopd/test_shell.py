from deskhand.events.actions import Bash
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
        ("echo out; echo err >&2; (exit 3)", "failed", "out\nerr\nExit code 3."),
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


async def test_long_output_keeps_its_start_and_end(seat):
    for last in (10_000, 3_000_000):
        text = await seat.bash(f"seq {last}")

        assert text.startswith("1\n2\n")
        assert text.endswith(f"\n{last}")
        assert "left out" in text
        assert len(text) < 16_100


async def test_a_background_job_runs_on_and_its_output_reaches_no_other_command(seat):
    await seat.bash("(until [ -e go ]; do sleep 0.02; done; seq 200000 && touch finished) &")

    assert await seat.bash("touch go; until [ -e finished ]; do sleep 0.02; done; echo mine") == "mine"


async def test_a_timeout_ends_that_commands_processes_and_no_others(tmp_path):
    async with seat_on(tmp_path, command_timeout_s=1.5) as seat:
        await seat.bash("cd outputs; sleep 900 &")

        acted = await seat.act(Bash("sleep 901 & setsid -f sleep 902; env -i sleep 903 & yes; touch after"))

        assert acted.outcome == "failed"
        assert acted.text.startswith("y\ny\n")
        assert "timed out after 1.5 s" in acted.text
        await eventually(lambda: seat.bash(SLEEPERS), "sleep 900")
        assert await seat.bash("pwd; ls") == "/home/user/outputs"
