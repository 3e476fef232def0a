import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, Self
from urllib.parse import urlencode

import msgspec

from deskhand.client.batches import Batches
from deskhand.client.bots import Bots
from deskhand.client.computers import Computers
from deskhand.client.errors import ApiError, Unreachable
from deskhand.client.live import Live
from deskhand.client.routines import Routines
from deskhand.client.schedules import Schedules
from deskhand.client.secrets import Secrets
from deskhand.client.servers import Servers
from deskhand.client.tokens import Tokens
from deskhand.client.transport import Transport, attachments, is_passing, path_of
from deskhand.client.workspaces import Sessions, Workspaces
from deskhand.events.team.access_views import MeView
from deskhand.events.usage_views import UsageView
from deskhand.events.views import (
    EventView,
    FileView,
    ForkView,
    MessageView,
    ModelCallView,
    ServiceView,
    SummaryView,
    TaskView,
)
from deskhand.runtime.settings import load_settings

_RECONNECT_S = 0.2


class Client:
    """Without `url` or `token`, it finds them by the same settings as the `deskhand` command.

    Reads, `create_task` and `say` are tried again for `patience_s` while the server does not answer.
    Nothing else is, since a second `approve` or `resume` might answer a later question.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *, patience_s: float = 10.0) -> None:
        if url is None or token is None:
            settings = load_settings()
            url, token = url or settings.server_url, token or settings.token
            with suppress(OSError):
                token = token or (settings.data_dir / "token").read_text().strip()
        self._api = Transport(url.rstrip("/"), token or "", patience_s)
        self.computers = Computers(self._api)
        self.bots, self.workspaces = Bots(self._api), Workspaces(self._api)
        self.sessions = Sessions(self._api)
        self.tokens = Tokens(self._api)
        self.schedules = Schedules(self._api)
        self.routines = Routines(self._api)
        self.batches = Batches(self._api)
        self.servers = Servers(self._api)
        self.secrets = Secrets(self._api)
        self.live = Live(self._api)

    def close(self) -> None:
        self._api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def create_task(
        self,
        description: str,
        *,
        title: str | None = None,
        params: Mapping[str, Any] | None = None,
        priority: str | None = None,
        run_at: datetime | None = None,
        review: bool = False,
        budget: Mapping[str, float] | None = None,
        files: Mapping[str, bytes] | None = None,
        computer: str | None = None,
        labels: Sequence[str] = (),
        verify: str | None = None,
        output_schema: Mapping[str, Any] | bool | None = None,
        approve_plan: bool = False,
        model: str | None = None,
        models: Mapping[str, str] | None = None,
        bot: str | None = None,
        workspace: str | None = None,
        session: str | None = None,
        idempotency_key: str | None = None,
    ) -> TaskView:
        """`budget` may hold `usd`, `turns` and `seconds`. `files` maps names to contents.

        `model` is for every role; `models` is by role, and outranks it.
        """
        body = {
            "description": description,
            "title": title,
            "params": params and dict(params),
            "priority": priority,
            "run_at": run_at and run_at.isoformat(),
            "review": review,
            "computer": computer,
            "labels": [*labels],
            "budget": budget and dict(budget),
            "verify": verify,
            "output_schema": dict(output_schema) if isinstance(output_schema, Mapping) else output_schema,
            "approve_plan": approve_plan or None,
            "model": model,
            "models": dict(models) if models else None,
            "bot": bot,
            "workspace": workspace,
            "session": session,
            "files": attachments(files or {}),
        }
        return self._post_once("/tasks", body, idempotency_key)

    def task(self, task_id: str, *, at: int | None = None) -> TaskView:
        """The task now, or as it stood at version `at`."""
        return self._api.get(_path(task_id), TaskView, at=at)

    def tasks(
        self,
        *,
        status: str | None = None,
        q: str | None = None,
        workspace: str | None = None,
        bot: str | None = None,
        session: str | None = None,
        mine: bool = False,
        routine: str | None = None,
        batch: str | None = None,
        rows: bool = True,
    ) -> Iterator[TaskView]:
        """Newest first; pages are fetched as they are needed. `rows` are the tasks of batches."""
        among = {"workspace": workspace, "bot": bot, "session": session, "mine": mine or None}
        played = {"routine": routine, "batch": batch, "rows": None if rows else False}
        return self._api.items("/tasks", TaskView, status=status, q=q, **among, **played)

    def move(self, task_id: str, workspace: str | None = None, *, position: float | None = None) -> TaskView:
        return self._act(task_id, "move", workspace=workspace, position=position)

    def delete(self, task_id: str) -> None:
        self._api.delete(_path(task_id))

    def say(self, task_id: str, text: str, *, idempotency_key: str | None = None) -> TaskView:
        """To a task that has completed or failed, this is a follow-up: the task goes on."""
        return self._post_once(_path(task_id, "messages"), {"text": text}, idempotency_key)

    def pause(self, task_id: str) -> TaskView:
        return self._act(task_id, "pause")

    def take_over(self, task_id: str) -> TaskView:
        return self._act(task_id, "takeover")

    def resume(
        self,
        task_id: str,
        *,
        budget: Mapping[str, float] | None = None,
        model: str | None = None,
        models: Mapping[str, str] | None = None,
    ) -> TaskView:
        by_role = dict(models) if models else None
        return self._act(task_id, "resume", budget=budget and dict(budget), model=model, models=by_role)

    def cancel(self, task_id: str) -> TaskView:
        return self._act(task_id, "cancel")

    def approve(self, task_id: str, *, version: int | None = None) -> TaskView:
        """With the `version` of the task as it was seen, nothing that was asked later is approved."""
        return self._act(task_id, "approve", version=version)

    def reject(self, task_id: str, note: str = "", *, version: int | None = None) -> TaskView:
        return self._act(task_id, "reject", note=note, version=version)

    def events(self, task_id: str) -> Iterator[EventView]:
        return self._api.items(_path(task_id, "events"), EventView)

    def follow(self, task_id: str, *, after: int = 0) -> Iterator[EventView]:
        """Each event after version `after`, once, across reconnections, until the task is over."""
        return (event for event in self._pulses(task_id, after) if event)

    def wait(self, task_id: str, *, timeout_s: float | None = None) -> TaskView:
        """Until the task has ended or waits for a person. Raises `TimeoutError`, up to 3 s late."""
        task, started = self.task(task_id), time.monotonic()
        pulses = self._pulses(task_id, task.version)
        while not (task.status.ended or task.status.waits_for_person):
            if timeout_s is not None and time.monotonic() - started >= timeout_s:
                raise TimeoutError(f"Task {task_id} is still {task.status} after {timeout_s:g} s.")
            event = next(pulses, False)
            if not isinstance(event, EventView) or event.version > task.version:
                task = self.task(task_id)
            if event is False:  # It was over, but a follow-up may have come since.
                pulses = self._pulses(task_id, task.version)
        return task

    def messages(self, task_id: str) -> Iterator[MessageView]:
        return self._api.items(_path(task_id, "messages"), MessageView)

    def summaries(self, task_id: str) -> Iterator[SummaryView]:
        return self._api.items(_path(task_id, "summaries"), SummaryView)

    def calls(self, task_id: str) -> Iterator[ModelCallView]:
        """Each model call, with its tokens and cost."""
        return self._api.items(_path(task_id, "calls"), ModelCallView)

    def requests(self, task_id: str) -> Iterator[bytes]:
        """The body of each model request that got a reply, rebuilt from the log."""
        with self._api.open("GET", _path(task_id, "requests")) as response:
            yield from _lines(response.iter_bytes())

    def files(self, task_id: str) -> Iterator[FileView]:
        return self._api.items(_path(task_id, "files"), FileView)

    def download(self, task_id: str, name: str) -> Iterator[bytes]:
        """A result file, in chunks."""
        with self._api.open("GET", _path(task_id, "files", *name.split("/"))) as response:
            yield from response.iter_bytes()

    def archive(self, task_id: str) -> Iterator[bytes]:
        """All result files as one zip, in chunks."""
        with self._api.open("GET", _path(task_id, "archive")) as response:
            yield from response.iter_bytes()

    def blob(self, task_id: str, sha256: str) -> bytes:
        """A screenshot, or anything else that the task's events refer to."""
        with self._api.open("GET", _path(task_id, "blobs", sha256)) as response:
            return response.read()

    def sign_in_link(self, task_id: str | None = None) -> str:
        """It signs one browser in to the web page as you, within 15 minutes."""
        code = self._api.post(f"{self._api.url}/ui/api/codes", dict[str, Any], {})["code"]
        return (
            f"{self._api.url}/ui/sign-in#{urlencode({'code': code} | ({'task': task_id} if task_id else {}))}"
        )

    def again(self, task_id: str) -> TaskView:
        """A new task with the same brief and files."""
        key = {"Idempotency-Key": str(uuid.uuid4())}
        return self._api.persist(
            lambda: self._api.post(path_of("tasks", task_id, "again"), TaskView, {}, key)
        )

    def export(self, task_id: str) -> Iterator[bytes]:
        """The task as one zip, in chunks, for `deskhand replay FILE`."""
        with self._api.open("GET", _path(task_id, "export")) as response:
            yield from response.iter_bytes()

    def preview_fork(self, task_id: str, at: int) -> ForkView:
        return self._api.get(_path(task_id, "fork"), ForkView, at=at)

    def fork(
        self,
        task_id: str,
        at: int,
        *,
        say: str | None = None,
        model: str | None = None,
        models: Mapping[str, str] | None = None,
        budget: Mapping[str, float] | None = None,
        idempotency_key: str | None = None,
    ) -> TaskView:
        """A new task that starts where this one stood at version `at`."""
        body = {"at": at, "say": say, "model": model, "models": models or None, "budget": budget or None}
        return self._post_once(_path(task_id, "fork"), body, idempotency_key)

    def me(self) -> MeView:
        return self._api.get("/me", MeView)

    def services(self) -> Iterator[ServiceView]:
        return self._api.items("/services", ServiceView)

    def usage(self, days: int = 7) -> UsageView:
        """What the whole installation has spent, today included."""
        return self._api.get("/usage", UsageView, days=days)

    def _act(self, task_id: str, verb: str, **body: object) -> TaskView:
        return self._api.post(_path(task_id, verb), TaskView, body)

    def _post_once(self, path: str, body: Mapping[str, Any], key: str | None) -> TaskView:
        """Every try carries the same key, so the server acts on one at most."""
        headers = {"Idempotency-Key": key or str(uuid.uuid4())}
        return self._api.persist(lambda: self._api.post(path, TaskView, body, headers))

    def _pulses(self, task_id: str, version: int) -> Iterator[EventView | None]:
        """The task's events, with None for each sign of life between them."""
        while True:
            try:
                headers = {"Last-Event-ID": str(version)}
                with self._api.open("GET", _path(task_id, "stream"), headers=headers) as response:
                    for line in _lines(response.iter_bytes()):
                        if line.startswith(b"data:"):
                            event = msgspec.json.decode(line[5:], type=EventView)
                            version = event.version
                            yield event
                        elif line.startswith(b":"):
                            yield None
            except (Unreachable, ApiError) as error:
                if not is_passing(error):
                    raise
                time.sleep(_RECONNECT_S)
            task = self.task(task_id)
            if _is_over(task) and version >= task.version:
                return


def _is_over(task: TaskView) -> bool:
    """Its files are stored: it has given up its computer, or keeps it only for a preview."""
    return task.status.ended and (task.computer is None or task.computer_until is not None)


def _path(task_id: str, *rest: str) -> str:
    return path_of("tasks", task_id, *rest)


def _lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Split on newlines alone: JSON text may hold U+2028 and its kin, where `splitlines` would break."""
    parts: list[bytes] = []
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join([*parts, end])
            parts.clear()
        parts.append(rest)
