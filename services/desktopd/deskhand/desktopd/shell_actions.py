"""Runs a command in a sandbox's shell, and words its result for the model."""

from msgspec import Struct

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.performance import Performance
from deskhand.desktopd.results import INTERRUPTED, Result
from deskhand.events import actions


class _Ran(Struct):
    output: str
    status: int | None
    shell_ended: bool
    folder: str


async def perform(on: Performance, action: actions.ShellAction) -> Result:
    if not isinstance(action, actions.Bash):
        raise Failure("This computer has no code runners. Use bash.")
    guest = on.guest
    if action.restart:
        on.note_shell_folder(await guest.call("restart_shell", {}, str))
        if not action.command:
            return Result("ok", "The shell was restarted, in the home folder.")
    if not action.command:
        raise Failure("There is nothing to run. Give a command, or restart: true.")
    if "\0" in action.command:
        raise Failure("A command cannot hold a NUL character. Write it as printf '\\0'.")
    ran = await guest.call("bash", {"command": action.command}, _Ran, on.settings.command_timeout_s, on.stop)
    on.note_shell_folder(ran.folder)
    text = "\n".join(filter(None, [ran.output.rstrip("\n"), *_remarks(on, ran)]))
    return Result("ok" if ran.status == 0 else "failed", text if text.strip() else "(no output)")


def _remarks(on: Performance, ran: _Ran) -> list[str]:
    remarks = [f"Exit code {ran.status}."] if ran.status else []
    if ran.status is None and on.stop.is_set():
        remarks.append(INTERRUPTED)
    elif ran.status is None:
        remarks.append(
            f"The command timed out after {on.settings.command_timeout_s:g} s, and its processes were ended. "
            "Run long work in the background: COMMAND >log 2>&1 &"
        )
    if ran.shell_ended:
        remarks.append(f"The shell ended. A new one starts in {ran.folder}, with earlier exported variables.")
    return remarks
