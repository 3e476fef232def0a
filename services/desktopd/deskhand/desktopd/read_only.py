"""A command that can change nothing: a sandbox of its own, in which every mount is read-only."""

import asyncio
import errno
import os
import platform
import struct
from contextlib import ExitStack
from pathlib import Path

from deskhand.desktopd import bubblewrap, furnishing, limits
from deskhand.desktopd.bubblewrap_boot import furnished
from deskhand.desktopd.cgroups import Group
from deskhand.desktopd.children import Child, in_memory, readable
from deskhand.desktopd.requirements import explain_failure
from deskhand.desktopd.results import TEXT_LIMIT, Result
from deskhand.runtime.errors import SetupError
from deskhand.runtime.masking import Mask
from deskhand.runtime.settings import Settings
from deskhand.runtime.text import clean, shorten

_LONGEST_S = 20.0
_OUTPUT_BYTES = 256 * 1024
_COMMAND = "/run/deskhand/command"
# The byte on desktopd's socket says that the sandbox stands, so all that follows is the command's.
_SHELL = f'printf . >&"$1" && eval "exec $1>&-" && cd && exec bash {_COMMAND}'
# Each machine's audit number, and its socket, socketpair and io_uring_setup.
_SOCKET_CALLS = {"x86_64": (0xC000003E, (41, 53, 425)), "aarch64": (0xC00000B7, (198, 199, 425))}


async def run_read_only(settings: Settings, home: Path, command: str, mask: Mask) -> Result:
    """Raises `SetupError` if it cannot start. It needs no running desktop, and disturbs none."""
    output, limit_s = bytearray(), min(settings.command_timeout_s, _LONGEST_S)
    async with limits.limited(settings) as group:
        child, pipe = _start(settings, group, home, command)
        try:
            async with asyncio.timeout(limit_s):
                if not await _read_all(pipe, output):
                    return _result(
                        output, mask, "It was stopped, because it printed too much. Narrow it down."
                    )
                code = await child.exit_code()
            if not await asyncio.get_running_loop().sock_recv(child.socket, 1):
                raise SetupError(explain_failure(output.decode(errors="replace")))
        except TimeoutError:
            return _result(
                output, mask, f"It was stopped after {limit_s:g} s, the limit for a read-only command."
            )
        finally:
            os.close(pipe)
            await child.end()
    return _result(output, mask, f"Exit code {code}." if code else "", code)


def _start(settings: Settings, group: Group, home: Path, command: str) -> tuple[Child, int]:
    with ExitStack() as stack:
        seccomp = in_memory(stack, _no_sockets())
        options = ["--dir", "/home", "--ro-bind", str(home), furnishing.HOME, "--seccomp", str(seccomp)]
        options += ["--remount-ro", "/dev", "--remount-ro", "/proc"]
        files = furnishing.accounts() | {_COMMAND: command.encode(errors="replace")}
        sandbox, fds = furnished(stack, settings, options, furnishing.BASIC_VARIABLES, files)
        bounds = [f"--{name}={value}" for name, value in limits.rlimits(settings, group).items()]
        shell = [*_giving_up_root(), "prlimit", *bounds, "bash", "-c", _SHELL, "bash"]
        pipe, theirs = os.pipe()
        stack.callback(os.close, theirs)
        os.fchown(theirs, *bubblewrap.sandbox_ids())  # Or it could not open /dev/stdout.
        return Child([*group.joining(), *sandbox, *shell], {}, [seccomp, *fds], theirs, theirs), pipe


def _giving_up_root() -> list[str]:
    uid, gid = bubblewrap.sandbox_ids()
    dropped = [f"--reuid={uid}", f"--regid={gid}", "--clear-groups", "--inh-caps=-all"]
    return ["setpriv", *dropped] if os.geteuid() == 0 else []


def _no_sockets() -> bytes:
    """A seccomp program. A read-only mount does not stop a connection to a socket that lies in the home."""
    if platform.machine() not in _SOCKET_CALLS:
        raise SetupError(f"Read-only commands need an x86-64 or ARM64 machine, not {platform.machine()}.")
    machine, calls = _SOCKET_CALLS[platform.machine()]
    load, if_equal, if_at_least, answer = 0x20, 0x15, 0x35, 0x06
    allow, refuse, x32_calls = 0x7FFF0000, 0x00050000 | errno.EPERM, 0x40000000
    # An instruction: what to do, how many to skip if true and if false, and a value.
    program = [
        (load, 0, 0, 4),
        (if_equal, 0, len(calls) + 3, machine),
        (load, 0, 0, 0),
        (if_at_least, len(calls) + 1, 0, x32_calls),
        *((if_equal, len(calls) - index, 0, call) for index, call in enumerate(calls)),
        (answer, 0, 0, allow),
        (answer, 0, 0, refuse),
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)


async def _read_all(pipe: int, output: bytearray) -> bool:
    """False if there is too much."""
    while len(output) <= _OUTPUT_BYTES:
        await readable(pipe)
        if not (data := os.read(pipe, 65536)):
            return True
        output += data
    return False


def _result(raw: bytearray, mask: Mask, note: str, code: int | None = None) -> Result:
    output = mask.data(bytes(raw), is_cut=code is None)
    printed = clean(output.decode(errors="replace")).rstrip("\n")
    text = "\n".join(filter(None, (shorten(printed, TEXT_LIMIT), note))) or "It printed nothing."
    whole = output[:_OUTPUT_BYTES] if len(printed) > TEXT_LIMIT else None
    return Result("ok" if code == 0 else "failed", text, exit_code=code, output=whole)
