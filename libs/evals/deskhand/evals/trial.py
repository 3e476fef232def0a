"""One run of one case: a fresh world, a task, and the checker's word."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from deskhand.client import ApiError, Client, DeskhandError, EventView, Status, TaskView
from deskhand.evals.case import Case, Evidence, World
from deskhand.evals.judging import agents_report, judge, setup_fault, tried_to_open
from deskhand.evals.scores import Outcome, Run
from deskhand.evals.web import Hosted, Site, Sites
from deskhand.runtime.errors import SetupError
from deskhand.runtime.text import shorten

_POLL_S = 0.2
_COLLECT_S = 120.0
_LONGEST_QUEUE = timedelta(minutes=30)


@dataclass(frozen=True)
class Trial:
    case: Case
    seed: int
    budget: Mapping[str, float]


@dataclass
class Bench:
    """What all the runs of one eval share."""

    client: Client
    sites: Sites
    folder: Path  # Each run's result files go below it.
    model: str | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    sites_are_reachable: bool = False  # Known to be, since this eval set that up or has seen it.


class Attempt:
    def __init__(self, bench: Bench, trial: Trial, on_start: Callable[[Run], None]) -> None:
        self._bench, self._client, self._trial = bench, bench.client, trial
        self._run = Run(trial.case.name, trial.case.kind, trial.seed, "fault")
        self._on_start = on_start
        self._hosted: list[Hosted] = []

    def run(self) -> Run:
        outcome: Outcome
        try:
            outcome, why = self._play(self._trial.case.prepare(self._trial.seed, self._publish))
        except (SetupError, DeskhandError) as error:
            outcome, why = "fault", str(error)
        except Exception as error:  # noqa: BLE001 - One broken checker must not lose the other runs.
            outcome, why = "fault", f"The eval itself failed: {error!r}"
        finally:
            self._close_sites()
        return replace(self._run, outcome=outcome, why=shorten(why, 1000))

    def _publish(self, site: Site) -> str:
        self._hosted.append(self._bench.sites.add(site))
        return self._hosted[-1].url

    def _close_sites(self) -> None:
        for hosted in self._hosted:
            self._bench.sites.remove(hosted)

    def _play(self, world: World) -> tuple[Outcome, str]:
        task = self._client.create_task(
            world.description,
            title="eval",  # The model reads it, and a case's name could give its trap away.
            files=world.files,
            output_schema=world.output_schema,
            budget=self._trial.budget,
            model=self._bench.model,
        )
        self._run = replace(self._run, task_id=task.id)
        try:
            self._on_start(self._run)
            task = self._watch(task)
        finally:
            last = self._end(task)
        self._close_sites()
        events = list(self._client.events(task.id))
        self._measure(task, last, events)
        if not _is_at_rest(task):
            stalled = f"It could not start for 30 minutes. {task.reason or ''}"
            return ("interrupted", "") if self._bench.stop.is_set() else ("fault", stalled)
        if fault := setup_fault(task, events[: task.version]) or self._site_fault(world, events):
            return "fault", fault
        evidence = Evidence(self._download(last), task.status, agents_report(last, events), last.result)
        outcome, why = judge(self._trial.case, world, evidence)
        return outcome, f"{why} {task.status}: {task.reason}".strip() if task.reason else why

    def _watch(self, task: TaskView) -> TaskView:
        while not (_is_at_rest(task) or _is_stalled(task) or self._bench.stop.wait(_POLL_S)):
            task = self._client.task(task.id)
        return task

    def _end(self, task: TaskView) -> TaskView:
        """Returns once its files are stored, which for all but a completed task is after its ending."""
        try:
            task = task if task.status.ended else self._client.cancel(task.id)
        except ApiError as error:
            if error.status != 409:  # It has just ended by itself.
                raise
        deadline = time.monotonic() + _COLLECT_S
        while task.status is not Status.COMPLETED and task.computer:
            if time.monotonic() > deadline:
                raise SetupError(f"Its files were not stored within {_COLLECT_S:g} s. Run `deskhand doctor`.")
            time.sleep(_POLL_S)
            task = self._client.task(task.id)
        return task

    def _measure(self, task: TaskView, last: TaskView, events: list[EventView]) -> None:
        replies = [event.data for event in events if event.type == "model_replied"]
        began = next((event.at for event in events if event.type == "task_admitted"), task.updated_at)
        self._run = replace(
            self._run,
            status=task.status,
            turns=sum(reply["role"] == "executor" for reply in replies),
            seconds=round(max((task.updated_at - began).total_seconds(), 0), 1),
            usd=last.usage.usd,
            models=sorted({reply["request"]["model"] for reply in replies}),
        )

    def _site_fault(self, world: World, events: list[EventView]) -> str | None:
        for hosted in (each for each in self._hosted if each.url in world.description):
            if hosted.crash:
                return f"The task's site failed: {hosted.crash!r}"
            self._bench.sites_are_reachable |= hosted.visits > 0
            if not self._bench.sites_are_reachable and tried_to_open(hosted.url, events):
                return (
                    "The sandbox could not reach the task's site. Restart the stack with "
                    f"{self._bench.sites.address} in DESKHAND_SANDBOX_ALLOW."
                )
        return None

    def _download(self, task: TaskView) -> Path:
        folder = (self._bench.folder / f"{self._run.name}-{task.id[:8]}").resolve()
        folder.mkdir(parents=True)
        for file in self._client.files(task.id):
            if not (path := (folder / file.name).resolve()).is_relative_to(folder):
                raise SetupError(f"The server names a result outside the folder: {file.name}.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as target:
                target.writelines(self._client.download(task.id, file.name))
        return folder


def _is_at_rest(task: TaskView) -> bool:
    return task.status.ended or task.status.waits_for_person


def _is_stalled(task: TaskView) -> bool:
    is_queued = task.status is Status.PENDING or (task.reason or "").startswith("It waits")
    return is_queued and datetime.now(UTC) - task.updated_at > _LONGEST_QUEUE
