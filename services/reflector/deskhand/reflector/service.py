from functools import partial

from deskhand.events.commands import RecordComputer, WorkerCommand
from deskhand.events.owed import Duty
from deskhand.events.reports import unmet_condition
from deskhand.events.task import DEEDS_KEPT, Task
from deskhand.events.values import Role
from deskhand.llm import briefing
from deskhand.llm.ask import Question, ask
from deskhand.llm.background import standing_orders
from deskhand.llm.prompt_names import prompt_names
from deskhand.llm.prompts import system_prompt
from deskhand.llm.transcript import text_block
from deskhand.reflector.evidence import the_looks, the_outputs, verify
from deskhand.reflector.judgement import judgement_schema, read_judgement
from deskhand.runtime.settings import Settings, load_settings
from deskhand.runtime.text import shorten
from deskhand.worker.computer import observe
from deskhand.worker.loop import serve_role
from deskhand.worker.tasks import Tasks


async def serve(settings: Settings) -> None:
    await serve_role(Role.REFLECTOR, {Duty.VERIFY: verify, Duty.JUDGE: judge}, settings)


async def judge(tasks: Tasks, task: Task) -> WorkerCommand:
    settings = load_settings()
    room = briefing.room_of(task, Role.REFLECTOR, settings)
    prompt = [text_block(_the_case(task, room // 2))]
    if task.lease:
        screenshot = await observe(tasks, task.lease)
        if isinstance(screenshot, RecordComputer):
            return screenshot
        looks = await the_looks(tasks, task, room // 3)
        prompt += [await the_outputs(tasks, task.lease), *looks, *briefing.the_screen(screenshot)]
    system = system_prompt(settings, *prompt_names(task, Role.REFLECTOR))
    question = Question(
        role=Role.REFLECTOR,
        system=briefing.joined(system, await standing_orders(tasks.database, task)),
        prompt=prompt,
        schema=judgement_schema(task),
        interpret=partial(read_judgement, task),
    )
    return await ask(tasks, task, question)


def _the_case(task: Task, room: int) -> str:
    return briefing.joined(
        briefing.the_request(task),
        briefing.the_plan(task),
        briefing.the_summary(task),
        briefing.the_step(task),
        briefing.the_setbacks(task),
        _the_tries(task),
        "Earlier actions of this step may be left out." if len(task.deeds) >= DEEDS_KEPT else "",
        briefing.the_actions(task.deeds, briefing.share(room // 2, len(task.deeds), most=3000)),
        briefing.the_children(task, room // 4),
        briefing.the_closing_text(task),
        briefing.the_persons_doings(task),
        *briefing.computer_news(task),
        _the_conditions(task),
    )


def _the_tries(task: Task) -> str:
    limits = task.brief.limits
    return (
        f"This is attempt {task.failed_attempts + 1} of {limits.attempts} at this step, and "
        f"{limits.replans - task.replans} replans are left. Asking for one more than that fails the task."
    )


def _the_conditions(task: Task) -> str:
    ran = task.evidence.verification
    passed = f"The task's verify command exited 0. {shorten(ran.text, 2000)}" if ran else ""
    unmet = unmet_condition(task)
    told = f"The task cannot complete as it stands.\n{unmet}" if unmet else passed
    return briefing.section("automatic_checks", briefing.quoted(told))
