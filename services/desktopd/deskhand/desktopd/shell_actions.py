"""Runs a command or a piece of code in a sandbox's shell, and words its result for the model."""

import asyncio
import re

from msgspec import Struct

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.performance import Performance
from deskhand.desktopd.results import INTERRUPTED, TEXT_LIMIT, Result
from deskhand.desktopd.secrets import variables_of
from deskhand.events import actions
from deskhand.runtime.masking import Flow, Mask
from deskhand.runtime.text import shorten

_SHOWN_CHARACTERS = TEXT_LIMIT - 1000  # The rest is for remarks.
_STDERR_HEADING = "[stderr]\n"
_GAP = re.compile(r"(\n\[… \d+ bytes left out …\]\n)".encode())


class _Stream(Struct):
    kept: bytes
    size: int
    lost: int


class _Ran(Struct):
    stdout: _Stream
    stderr: _Stream
    status: int | None
    endless: bool
    shell_ended: bool
    folder: str


async def perform(on: Performance, action: actions.ShellAction) -> Result:
    match action:
        case actions.RunPython(code):
            return await _run(on, "python", code)
        case actions.RunNode(code):
            return await _run(on, "node", code)
        case actions.Verify(command):
            return await _check(on, command)
    if action.restart:
        on.note_shell_folder(await on.guest.call("restart_shell", {}, str))
        if not action.command:
            return Result("ok", "The shell was restarted, in the home folder.")
    if not action.command:
        raise Failure("There is nothing to run. Give a command, or restart: true.")
    _refuse_nul(action.command)
    return await _run(on, "bash", action.command)


def _refuse_nul(command: str) -> None:
    if "\0" in command:
        raise Failure("A command cannot hold a NUL character. Write it as printf '\\0'.")


async def _check(on: Performance, command: str) -> Result:
    if not command.strip():
        raise Failure("The check is empty, so it proves nothing. Give a command.")
    _refuse_nul(command)
    return _result(on, await _call(on, command, "check", {"command": command}))


async def _run(on: Performance, language: str, code: str) -> Result:
    if not code:
        raise Failure("There is nothing to run. Give some code.")
    shown = code if language == "bash" else f"{language} <<'CODE'\n{code}\nCODE"
    ran = await _call(on, shown, "run", {"language": language, "code": code})
    on.note_shell_folder(ran.folder)
    return _result(on, ran)


async def _call(on: Performance, shown: str, name: str, args: dict[str, str]) -> _Ran:
    on.guest.on_printed = on.terminal.write  # It stays, for what background jobs print later.
    on.terminal.write("command", f"{shown}\n".encode(errors="replace"))
    given = {**args, "variables": variables_of(on.act.secrets)}
    ran = await on.guest.call(name, given, _Ran, on.settings.command_timeout_s, on.stop)
    on.terminal.flush()
    if mask := on.terminal.mask:
        for stream in (ran.stdout, ran.stderr):
            stream.kept = await asyncio.to_thread(_masked, stream, mask, is_cut=ran.status is None)
    return ran


def _masked(stream: _Stream, mask: Mask, *, is_cut: bool) -> bytes:
    flow = Flow(mask)
    start, *rest = _GAP.split(stream.kept) if stream.lost else [stream.kept]
    parts = [flow.feed(start)]
    for gap, after in zip(rest[::2], rest[1::2], strict=True):
        parts += [flow.skip(), gap, flow.feed(after)]
    return b"".join([*parts, flow.cut() if is_cut else flow.flush()])


def _result(on: Performance, ran: _Ran) -> Result:
    printed, is_cut = _for_model(ran)
    text = "\n".join(filter(None, [printed, *_remarks(on, ran)]))
    return Result(
        "ok" if ran.status == 0 else "failed",
        text if text.strip() else "(no output)",
        exit_code=ran.status,
        output=_whole(ran) if is_cut else None,
    )


def _for_model(ran: _Ran) -> tuple[str, bool]:
    """Each stream is cut by itself, so that a flood on one cannot hide the other."""
    out, err = (each.kept.decode(errors="replace").rstrip("\n") for each in (ran.stdout, ran.stderr))
    out_limit, err_limit = (max(_SHOWN_CHARACTERS // 2, _SHOWN_CHARACTERS - len(each)) for each in (err, out))
    parts = [shorten(out, out_limit), err and _STDERR_HEADING + shorten(err, err_limit)]
    is_cut = len(out) > out_limit or len(err) > err_limit or bool(ran.stdout.lost or ran.stderr.lost)
    return "\n".join(filter(None, parts)), is_cut


def _whole(ran: _Ran) -> bytes:
    out, err = ran.stdout.kept, ran.stderr.kept
    line_end = b"\n" if out and not out.endswith(b"\n") else b""
    return out + line_end + _STDERR_HEADING.encode() + err if err else out


def _remarks(on: Performance, ran: _Ran) -> list[str]:
    remarks = [f"Exit code {ran.status}."] if ran.status else []
    if ran.status is None:
        remarks.append(_why_ended(on, ran))
    elif ran.stdout.lost or ran.stderr.lost:
        remarks.append(f"It printed {_size(ran)}, too much to keep whole. To keep it all: COMMAND >log 2>&1")
    if ran.shell_ended:
        remarks.append(f"The shell ended. A new one starts in {ran.folder}, with earlier exported variables.")
    return remarks


def _why_ended(on: Performance, ran: _Ran) -> str:
    if on.stop.is_set():
        return INTERRUPTED
    if ran.endless:
        return (
            f"The command had printed {_size(ran)} with no end in sight, so its processes were ended. "
            "Print less, for example through head or grep."
        )
    timed_out = (
        f"The command timed out after {on.settings.command_timeout_s:g} s, and its processes were ended."
    )
    if isinstance(on.act.action, actions.Verify):
        return f"{timed_out} A check gets as long as DESKHAND_COMMAND_TIMEOUT_S allows."
    return f"{timed_out} Run long work in the background: COMMAND >log 2>&1 &"


def _size(ran: _Ran) -> str:
    return f"{(ran.stdout.size + ran.stderr.size) // 10**6} MB"
