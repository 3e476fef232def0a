"""One bash that lasts from command to command."""

import os
import select
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

from . import processes
from .feed import Feed
from .output import Output
from .wire import Failure, stop_requested

SCRATCH = Path("/run/shell")
_COMMAND, _CODE, _STATE = SCRATCH / "command", SCRATCH / "code", SCRATCH / "state"
STOP_CHECK_MS = 50
_ENDLESS_BYTES = 256_000_000
# bash reads these lines from its standard input and reports on its standard output. The command
# has neither: sourced from a file, no quote or `read` of its own can swallow what follows it.
_RUN = """\
builtin export {mark} {secrets}; builtin source {command} </dev/null >{stdout} 2>{stderr}
__status=$?; builtin set +e; builtin unset -v {names}; {{ builtin export -p; builtin declare -f; }} >|{state}
builtin printf '\\0%s\\0%s\\0' "$__status" "${{PWD-}}"
"""
_IF_INSTALLED = """\
if builtin command -v {program} >/dev/null; then {command}; else
builtin echo "{program} is not installed on this computer, or not on PATH. Install it, or use bash." >&2
(builtin exit 127); fi"""
# Code comes on standard input, so that its imports are looked for in the shell's folder.
_RUNNERS = {
    "python": _IF_INSTALLED.format(program="python3", command=f"python3 -u - <{_CODE}"),
    # What does not parse as CommonJS may use `import`, or `await` at the top.
    "node": _IF_INSTALLED.format(
        program="node",
        command=f"node --input-type=$(node --input-type=commonjs --check <{_CODE} 2>/dev/null"
        f" && builtin echo commonjs || builtin echo module) <{_CODE}",
    ),
}


class Shell:
    def __init__(self, folder: str | None, feed: Feed) -> None:
        self.folder = folder or str(Path.home())
        self._bash: subprocess.Popen[bytes] | None = None
        self._commands = 0
        self._feed = feed

    def run(self, language: str, code: str, variables: dict[str, str]) -> dict[str, object]:
        """`status` is None if it was stopped. After `shell_ended`, the next command gets a new shell.

        The shell has `variables` for this command only, so that none outlives its secret.
        """
        self._commands += 1
        try:
            bash = self._living_bash()
            _write_command(language, code)
            out, err = self._output("stdout"), self._output("stderr")
        except OSError as error:
            raise Failure(f"Cannot run a command: {error}. Restart the shell and try again.") from None
        mark, earlier = f"DESKHAND_COMMAND={self._commands}", set(processes.running())
        secrets = shlex.join(f"{name}={value}" for name, value in variables.items())
        paths = {"command": _COMMAND, "stdout": out.path, "stderr": err.path, "state": _STATE}
        _tell(bash, _RUN.format(mark=mark, secrets=secrets, names=" ".join(variables), **paths))
        status = self._wait(bash, out, err)
        if status is None:
            processes.end_command(bash.pid, mark, earlier)
            bash.wait()
        printed = {"endless": is_endless(out, err), "stdout": out.finish(), "stderr": err.finish()}
        self._feed.flush()
        return {**printed, "status": status, "shell_ended": bash.poll() is not None, "folder": self.folder}

    def restart(self) -> str:
        self._end_bash()
        with suppress(OSError):
            _STATE.unlink()
        self.folder = str(Path.home())
        return self.folder

    def _output(self, stream: str) -> Output:
        return Output(SCRATCH / f"{stream}-{self._commands}", stream, self._feed)

    def _wait(self, bash: "subprocess.Popen[bytes]", out: Output, err: Output) -> int | None:
        assert bash.stdout
        report, reports, ended = b"", bash.stdout.fileno(), os.pidfd_open(bash.pid)
        watched = select.poll()  # select() fails on a descriptor above 1023.
        for fd in (out.fd, err.fd, reports, ended):
            watched.register(fd, select.POLLIN)
        try:
            while not (stop_requested() or is_endless(out, err)):
                ready = dict(watched.poll(STOP_CHECK_MS))
                out.read()
                err.read()
                if ended in ready:
                    return bash.wait() if bash.wait() >= 0 else 128 - bash.wait()
                if reports in ready:
                    data = os.read(reports, 65536)
                    if not data:  # The command was an `exec`.
                        watched.unregister(reports)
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


def _write_command(language: str, code: str) -> None:
    if language in _RUNNERS:
        _CODE.write_bytes(code.encode())
    _COMMAND.write_bytes(_RUNNERS.get(language, code).encode() + b"\n")


def is_endless(out: Output, err: Output) -> bool:
    return out.size + err.size > _ENDLESS_BYTES


def _tell(bash: "subprocess.Popen[bytes]", lines: str) -> None:
    assert bash.stdin
    with suppress(BrokenPipeError):  # It has just died, which the caller sees next.
        bash.stdin.write(lines.encode())
