from functools import partial
from typing import get_args

from msgspec import Struct

from deskhand.bus import desks
from deskhand.events import desk
from deskhand.events.commands import RecordComputer, WorkerCommand
from deskhand.events.owed import Duty
from deskhand.events.task import Lease, Task
from deskhand.events.task_events import StepJudged
from deskhand.events.values import Role, Verdict
from deskhand.llm import briefing
from deskhand.llm.ask import Question, ask
from deskhand.llm.replies import object_schema, parse_structured
from deskhand.llm.transcript import text_block
from deskhand.runtime.settings import Settings
from deskhand.runtime.text import shorten
from deskhand.worker.computer import observe
from deskhand.worker.loop import serve_role
from deskhand.worker.tasks import Tasks

_SCHEMA = object_schema(
    verdict={"type": "string", "enum": list(get_args(Verdict))}, reason={"type": "string"}
)


class _Judgement(Struct):
    verdict: Verdict
    reason: str


async def serve(settings: Settings) -> None:
    await serve_role(Role.REFLECTOR, {Duty.JUDGE: judge}, settings)


async def judge(tasks: Tasks, task: Task) -> WorkerCommand:
    prompt = [text_block(_the_case(task))]
    if task.lease:
        screenshot = await observe(tasks, task.lease)
        if isinstance(screenshot, RecordComputer):
            return screenshot
        prompt += [text_block(await _the_outputs(tasks, task.lease)), *briefing.the_screen(screenshot)]
    question = Question(
        role=Role.REFLECTOR,
        system=briefing.load_prompt("deskhand.reflector", "reflector"),
        prompt=prompt,
        schema=_SCHEMA,
        interpret=partial(_read_verdict, task.step),
    )
    return await ask(tasks, task, question)


def _the_case(task: Task) -> str:
    return briefing.joined(
        briefing.the_request(task),
        briefing.the_plan(task),
        briefing.the_summary(task),
        briefing.the_step(task),
        briefing.the_setbacks(task),
        briefing.the_actions(task.deeds, limit=3000),
        briefing.the_closing_text(task),
        *briefing.computer_news(task),
    )


async def _the_outputs(tasks: Tasks, lease: Lease) -> str:
    listing = await desks.send(tasks.bus, lease.machine, desk.ListOutputs(lease.computer), desk.Listing)
    lines = [*(f"~/outputs/{name} ({size} bytes)" for name, size in listing.sizes.items()), *listing.left_out]
    return briefing.section("result_files", briefing.quoted(shorten("\n".join(lines), 4000)) or "None.")


def _read_verdict(step: int, text: str) -> StepJudged:
    judgement = parse_structured(text, _Judgement, enum_field="verdict")
    reason = judgement.reason.strip() or f"The reflector's verdict was {judgement.verdict}, with no reason."
    return StepJudged(step, judgement.verdict, reason)
