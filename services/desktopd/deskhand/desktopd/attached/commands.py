"""Runs commands as desktopd's user: a new bash for each, with the folder and exports of the last."""

import os
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from deskhand.desktopd.attached.offspring import MARK, end_marked
from deskhand.desktopd.attached.printed import Printed
from deskhand.desktopd.guest.feed import Feed
from deskhand.desktopd.guest.wire import Failure, stop_requested

_STOP_CHECK_S = 0.02
_ENDLESS_BYTES = 256_000_000
_SAVE = (
    "{{ set +ex; export -n PWD SHLVL {names}; export -p >|{exports}; declare -f >>{exports}; "
    "pwd -W >|{folder} || pwd >|{folder}; }} 2>/dev/null"  # Git Bash names a folder to Windows by -W.
)


class Commands:
    def __init__(self) -> None:
        self._folder: str | None = None
        self._scratch = Path(tempfile.mkdtemp(prefix="deskhand-shell-"))
        self._exports, self._last_folder = self._scratch / "exports", self._scratch / "folder"
        self._mark = secrets.token_hex(8)
        self._feed, self._running = Feed(), threading.Lock()

    def folder(self) -> str:
        return self._folder if self._folder and os.access(self._folder, os.X_OK) else str(Path.home())

    def move_to(self, folder: str | None) -> None:
        self._folder = folder

    def run(self, language: str, code: str, variables: dict[str, str]) -> dict[str, object]:
        """Answers as a sandbox's shell does. `status` is None if it was stopped.

        The language "check" is bash in the home, with nothing from earlier commands and nothing left after.
        """
        mark = f"{self._mark}-{secrets.token_hex(8)}"
        with self._running:
            out, err = Printed("stdout", self._feed), Printed("stderr", self._feed)
            try:
                status = _wait(self._start(language, code, variables, mark, out, err), mark, out, err)
                if language == "check":
                    end_marked(mark)
            except OSError as error:
                raise Failure(f"Cannot run a command: {error}. Restart the shell and try again.") from None
            finally:
                printed = {"endless": _is_endless(out, err), "stdout": out.finish(), "stderr": err.finish()}
            self._feed.flush()
            with suppress(OSError):
                self._folder = os.fsdecode(self._last_folder.read_bytes()).removesuffix("\n") or self._folder
            return {**printed, "status": status, "shell_ended": False, "folder": self.folder()}

    def restart(self) -> str:
        for state in (self._exports, self._last_folder):
            state.unlink(missing_ok=True)
        self._folder = None
        return self.folder()

    def close(self) -> None:
        with self._running:
            end_marked(self._mark)
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _start(
        self, language: str, code: str, variables: dict[str, str], mark: str, out: Printed, err: Printed
    ) -> "subprocess.Popen[bytes]":
        self._scratch.mkdir(mode=0o700, exist_ok=True)
        script = self._scratch / language
        script.write_bytes(code.encode() + b"\n")
        with open(os.devnull if language in ("bash", "check") else script, "rb") as stdin:
            return subprocess.Popen(
                self._command(language, script, mark, [*variables]),
                cwd=Path.home() if language == "check" else self.folder(),
                env=os.environ | variables | {MARK: mark},
                stdin=stdin,
                stdout=out.fd,
                stderr=err.fd,
                start_new_session=True,  # So that its `kill 0` reaches nothing else.
            )

    def _command(self, language: str, script: Path, mark: str, names: list[str]) -> list[str]:
        runner = {"python": [_python(), "-u", "-"], "node": ["node", "-"]}.get(language)
        if not (bash := shutil.which("bash")):
            if runner:
                return runner
            raise Failure("This machine has no bash. Use the Python runner, or ask for bash to be installed.")
        if language == "check":
            return [bash, "--norc", "--noprofile", script.as_posix()]
        exports, folder = _quoted(self._exports), _quoted(self._last_folder)
        save = shlex.quote(_SAVE.format(exports=exports, folder=folder, names=" ".join(names)))
        body = f"exec {shlex.join(runner)}" if runner else f"trap {save} EXIT; source {_quoted(script)}"
        # An earlier command may have exported a variable that has since become a secret's.
        given = "".join(f' "{name}=${name}"' for name in names)
        restore = f'set -- {MARK}={mark}{given}; source {exports} 2>/dev/null; export "$@"; set --'
        return [bash, "-c", f"{restore}; {body}", "bash"]


def _wait(process: "subprocess.Popen[bytes]", mark: str, out: Printed, err: Printed) -> int | None:
    while not (stop_requested() or _is_endless(out, err)):
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(_STOP_CHECK_S)
            return status if status >= 0 else 128 - status
    end_marked(mark, process.pid)
    process.wait()
    return None


def _is_endless(out: Printed, err: Printed) -> bool:
    return out.size + err.size > _ENDLESS_BYTES


def _python() -> str:
    # By name where there is one, so that a virtual environment that the shell has activated counts.
    return "python3" if sys.platform != "win32" and shutil.which("python3") else sys.executable


def _quoted(path: Path) -> str:
    return shlex.quote(path.as_posix())
