"""A task's own check."""

import asyncio

from deskhand.events.actions import Verify
from deskhand.events.desk import Fence
from tests.desktopd.seat import seat_on

SHAPING = """
mkdir -p .local/bin deep; printf '#!/bin/sh\\n' >.local/bin/passes; chmod +x .local/bin/passes
for rc in .bashrc .profile .bash_profile; do echo 'exit 0' >$rc; done
false() { true; }; export -f false; export SHAPED=1 BASH_ENV=~/.bashrc PATH=~/.local/bin:$PATH; cd deep
"""


async def holds_against_a_shaped_shell(seat):
    await seat.bash(SHAPING)
    for command, exit_code in [
        ("false", 1),
        ("passes", 127),
        ('test -n "$SHAPED"', 1),
        ("kill -9 $$", 137),
        ('test "$PWD" -ef "$HOME" && cd inputs && export CHECKED=1', 0),
        ("sleep 1000 & echo $! >job", 0),
    ]:
        acted = await seat.act(Verify(command))

        assert (acted.outcome, acted.exit_code) == ("failed" if exit_code else "ok", exit_code), command
    after = await seat.bash(
        'echo "${PWD##*/} $SHAPED$CHECKED"; grep -s sleeping /proc/$(<~/job)/status; true'
    )
    assert after == "deep 1"


async def test_it_shares_the_sandbox_and_nothing_of_the_models_shell(seat):
    await seat.bash("echo served >/tmp/page; python3 -m http.server -d /tmp 8123 2>/dev/null &")
    fetch = "import urllib.request as r; print(r.urlopen('http://localhost:8123/page').read().decode())"
    shared = await seat.do(Verify(f'until python3 -c "{fetch}" 2>/dev/null; do :; done; echo $DISPLAY'))
    assert shared.text.split() == ["served", ":0"]

    await holds_against_a_shaped_shell(seat)

    for command, says in [(" ", "is empty"), ("a\0", "NUL"), ("#" * 200_000, "too long")]:
        acted = await seat.act(Verify(command))
        assert (acted.outcome, says in acted.text) == ("failed", True), acted.text

    checking = asyncio.create_task(seat.act(Verify("touch begun; sleep 1000")))
    await seat.until_file("begun")
    await seat.send(Fence(seat.name, 2))
    stopped = await checking
    assert (stopped.outcome, stopped.exit_code, "interrupted" in stopped.text) == ("failed", None, True)


async def test_one_that_hangs_fails_at_the_command_timeout(tmp_path):
    async with seat_on(tmp_path, command_timeout_s=0.3) as seat:
        acted = await seat.act(Verify("sleep 1000"))

    assert (acted.outcome, acted.exit_code, "timed out" in acted.text) == ("failed", None, True)
