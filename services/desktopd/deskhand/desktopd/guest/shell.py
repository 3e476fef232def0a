"""One bash that lasts from command to command."""

import os
import select
import subprocess
from contextlib import suppress
from pathlib import Path

from . import processes
from .output import Output
from .wire import Failure, stop_requested

_SCRATCH = Path("/run/shell")
_COMMAND, _STATE = _SCRATCH / "command", _SCRATCH / "state"
_STOP_CHECK_S = 0.05
# bash reads these lines from its standard input and reports on its standard output. The command
# has neither: sourced from a file, no quote or `read` of its own can swallow what follows it.
_RUN = """\
builtin export {mark}; builtin source {command} </dev/null >{output} 2>&1
__status=$?; builtin set +e; {{ builtin export -p; builtin declare -f; }} >|{state}
builtin printf '\\0%s\\0%s\\0' "$__status" "${{PWD-}}"
"""


class Shell:
    def __init__(self, folder: str | None) -> None:
        self.folder = folder or str(Path.home())
        self._bash: subprocess.Popen[bytes] | None = None
        self._commands = 0

    def run(self, command: str) -> dict[str, object]:
        """`status` is None if it was stopped. After `shell_ended`, the next command gets a new shell."""
        self._commands += 1
        try:
            bash = self._living_bash()
            _COMMAND.write_bytes(command.encode() + b"\n")
            output = Output(_SCRATCH / f"output-{self._commands}")
        except OSError as error:
            raise Failure(f"Cannot run a command: {error}. Restart the shell and try again.") from None
        mark, earlier = f"DESKHAND_COMMAND={self._commands}", set(processes.running())
        _tell(bash, _RUN.format(mark=mark, command=_COMMAND, output=output.path, state=_STATE))
        status = self._wait(bash, output)
        if status is None:
            processes.end_command(bash.pid, mark, earlier)
            bash.wait()
        ended = bash.poll() is not None
        return {"output": output.finish(), "status": status, "shell_ended": ended, "folder": self.folder}

    def restart(self) -> str:
        self._end_bash()
        with suppress(OSError):
            _STATE.unlink()
        self.folder = str(Path.home())
        return self.folder

    def _wait(self, bash: "subprocess.Popen[bytes]", output: Output) -> int | None:
        assert bash.stdout
        report, ended = b"", os.pidfd_open(bash.pid)
        watched = [output.fd, bash.stdout.fileno(), ended]
        try:
            while not stop_requested():
                ready = select.select(watched, [], [], _STOP_CHECK_S)[0]
                output.read()
                if ended in ready:
                    return bash.wait() if bash.wait() >= 0 else 128 - bash.wait()
                if bash.stdout.fileno() in ready:
                    data = os.read(bash.stdout.fileno(), 65536)
                    if not data:  # The command was an `exec`.
                        watched.remove(bash.stdout.fileno())
                    report = (report + data)[-65536:]
                    if (status := self._take_report(report)) is not None:
                        return status
            return None
        finally:
            os.close(ended)

    def _take_report(self, report: bytes) -> int | None:
        match report.split(b"\0"):
            case [_, *_, status, folder, _] if status.isdigit():
                self.folder = os.fsdecode(folder) or self.folder
                return int(status)
        return None

    def _living_bash(self) -> "subprocess.Popen[bytes]":
        if self._bash and self._bash.poll() is None:
            return self._bash
        self._end_bash()
        if not (os.path.isdir(self.folder) and os.access(self.folder, os.X_OK)):
            self.folder = str(Path.home())
        self._bash = subprocess.Popen(
            ["bash", "--norc", "--noprofile"],
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        _tell(self._bash, f"source {_STATE} >/dev/null; cd -P .\n")
        return self._bash

    def _end_bash(self) -> None:
        if self._bash:
            with self._bash as bash:
                bash.kill()
            self._bash = None


def _tell(bash: "subprocess.Popen[bytes]", lines: str) -> None:
    assert bash.stdin
    with suppress(BrokenPipeError):  # It has just died, which the caller sees next.
        bash.stdin.write(lines.encode())
