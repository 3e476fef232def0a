"""Runs a command or a piece of code in a sandbox's shell, and words its result for the model."""

from msgspec import Struct

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.performance import Performance
from deskhand.desktopd.results import INTERRUPTED, TEXT_LIMIT, Result
from deskhand.events import actions
from deskhand.runtime.text import shorten

_SHOWN_CHARACTERS = TEXT_LIMIT - 1000  # The rest is for remarks.
_STDERR_HEADING = "[stderr]\n"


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
    if action.restart:
        on.note_shell_folder(await on.guest.call("restart_shell", {}, str))
        if not action.command:
            return Result("ok", "The shell was restarted, in the home folder.")
    if not action.command:
        raise Failure("There is nothing to run. Give a command, or restart: true.")
    if "\0" in action.command:
        raise Failure("A command cannot hold a NUL character. Write it as printf '\\0'.")
    return await _run(on, "bash", action.command)


async def _run(on: Performance, language: str, code: str) -> Result:
    if not code:
        raise Failure("There is nothing to run. Give some code.")
    on.guest.on_printed = on.terminal.write  # It stays, for what background jobs print later.
    shown = code if language == "bash" else f"{language} <<'CODE'\n{code}\nCODE"
    on.terminal.write("command", f"{shown}\n".encode(errors="replace"))
    args = {"language": language, "code": code}
    ran = await on.guest.call("run", args, _Ran, on.settings.command_timeout_s, on.stop)
    on.note_shell_folder(ran.folder)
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
    return (
        f"The command timed out after {on.settings.command_timeout_s:g} s, and its processes were ended. "
        "Run long work in the background: COMMAND >log 2>&1 &"
    )


def _size(ran: _Ran) -> str:
    return f"{(ran.stdout.size + ran.stderr.size) // 10**6} MB"
