"""The checks, and the site, that a user's suite can ask for."""

import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from deskhand.evals.case import Evidence, Wrong, expect, expect_each
from deskhand.evals.web import Request, Response, static
from deskhand.runtime.errors import SetupError
from deskhand.runtime.text import shorten

_COMMAND_S = 300.0

Words = Annotated[str, Meta(pattern=r"\S")]


class Check(Struct, frozen=True, forbid_unknown_fields=True):
    command: Words | None = None
    files: dict[str, str] = {}
    result: Any = None
    answer: Words | None = None
    submitted: list[dict[str, str]] | None = None


class FolderSite:
    """Serves a folder, and keeps every form that is posted to it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.submitted: list[dict[str, str]] = []

    def __call__(self, request: Request) -> Response:
        page = static(self._root, request.path)
        if request.form is None:
            return page
        self.submitted.append(request.form)
        return page if page.status == 200 else Response(b"<h1>Received</h1>")


def check_all(
    check: Check, submitted: list[dict[str, str]], folder: Path, variables: dict[str, str], evidence: Evidence
) -> None:
    for name, text in check.files.items():
        expect(evidence.text(name).strip(), text.strip(), name)
    if check.result is not None:
        expect(evidence.result, msgspec.json.decode(msgspec.json.encode(check.result)), "The result")
    if check.answer and not re.search(check.answer, evidence.report, re.IGNORECASE):
        raise Wrong(f"The report does not match {check.answer}: {shorten(evidence.report, 200)!r}.")
    if check.submitted is not None:
        expect(len(submitted), len(check.submitted), "Forms submitted")
        for number, (form, wanted) in enumerate(zip(submitted, check.submitted, strict=True), 1):
            expect_each({name: form.get(name, "") for name in wanted}, wanted, f"Form {number}")
    if check.command:
        facts = {"status": evidence.status, "report": evidence.report, "result": evidence.result}
        with tempfile.NamedTemporaryFile(suffix=".json") as file:
            Path(file.name).write_bytes(msgspec.json.encode(facts | {"submitted": submitted}))
            given = {"EVAL_OUTPUTS": str(evidence.outputs), "EVAL_FACTS": file.name}
            code, said = run_command(check.command, folder, variables | given)
        if code == 1:
            raise Wrong(said or "The check command exited with 1.")
        if code:
            raise SetupError(f"The check command exited with {code}, which is neither 0 nor 1. {said}")


def run_command(command: str, folder: Path, variables: dict[str, str]) -> tuple[int, str]:
    """Its output goes to a file, so that a server which it leaves running holds nothing up."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            code = process.wait(_COMMAND_S)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            raise SetupError(f"`{command}` was stopped after {_COMMAND_S:g} s.") from None
        output.seek(max(output.tell() - 500, 0))
        return code, output.read(500).decode(errors="replace").strip()
