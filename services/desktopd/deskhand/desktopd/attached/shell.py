"""Has the host process run a command, shows it to those who watch, and words its result."""

import asyncio
from collections.abc import Callable

from msgspec import Struct

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.line import Line
from deskhand.desktopd.results import TEXT_LIMIT, Result
from deskhand.desktopd.terminal import Terminal
from deskhand.events import actions

_SHOW_EVERY_S = 0.05


class Ran(Struct, frozen=True):
    output: bytes
    status: int | None  # None if it was stopped.
    folder: str


class Shell:
    def __init__(self, host: Line, terminal: Terminal, timeout_s: float) -> None:
        self._host, self._terminal, self._timeout_s = host, terminal, timeout_s

    async def perform(
        self, action: actions.ShellAction, stop: asyncio.Event, note_folder: Callable[[str], None]
    ) -> Result:
        if isinstance(action, actions.Bash):
            language, text = "bash", action.command
            if action.restart:
                note_folder(await self._host.call("restart", {}, str))
                if not text:
                    return Result("ok", "The next command starts afresh, in the home folder.")
        else:
            language, text = "python" if isinstance(action, actions.RunPython) else "node", action.code
        if not text or "\0" in text:
            raise Failure("There is nothing to run, or it holds a NUL character. Give a command as text.")
        ran = await self._run(language, text, stop)
        note_folder(ran.folder)
        if ran.status is None and stop.is_set():
            raise Failure("Interrupted.")
        return self._worded(ran)

    async def _run(self, language: str, text: str, stop: asyncio.Event) -> Ran:
        self._terminal.write("command", text.encode())
        call = self._host.call("run", {"language": language, "text": text}, Ran, self._timeout_s, stop)
        running = asyncio.create_task(call)
        try:
            ended = False
            while not ended:
                ended = bool((await asyncio.wait([running], timeout=_SHOW_EVERY_S))[0])
                for stream, data in await self._host.call("take_unseen", {}, list[tuple[str, bytes]]):
                    self._terminal.write(stream, data)
            return running.result()
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)

    def _worded(self, ran: Ran) -> Result:
        printed = ran.output.decode(errors="replace").rstrip("\n")
        remark = f"Exit code {ran.status}." if ran.status else ""
        if ran.status is None:
            remark = (
                f"It timed out after {self._timeout_s:g} s, and the processes that it started were ended."
            )
        text = "\n".join(filter(None, [printed, remark]))
        return Result(
            "ok" if ran.status == 0 else "failed",
            text if text.strip() else "(no output)",
            exit_code=ran.status,
            output=ran.output if len(text) > TEXT_LIMIT else None,
        )
