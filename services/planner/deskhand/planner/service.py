from typing import Annotated, get_args

from msgspec import Meta, Struct

from deskhand.events.commands import RecordComputer, WorkerCommand
from deskhand.events.owed import Duty
from deskhand.events.task import Task
from deskhand.events.task_events import PlanMade
from deskhand.events.values import Intent, Role, Step
from deskhand.llm import briefing
from deskhand.llm.ask import Question, ask
from deskhand.llm.background import background_of
from deskhand.llm.prompts import system_prompt
from deskhand.llm.replies import Malformed, object_schema, parse_structured
from deskhand.llm.transcript import text_block
from deskhand.planner.outside_tools import the_outside_tools
from deskhand.runtime.settings import Settings, load_settings
from deskhand.worker.computer import observe
from deskhand.worker.loop import serve_role
from deskhand.worker.tasks import Tasks

_SCHEMA = object_schema(
    intent={"type": "string", "enum": list(get_args(Intent))},
    steps={
        "type": "array",
        "minItems": 1,
        "items": object_schema(goal={"type": "string"}, check={"type": "string"}),
    },
)

_WHY = {
    "setback": "The current plan has failed at its current step. Take another way than the one that failed.",
    "rejection": "The person has rejected the current plan. Their last message, if there is one, says why.",
    "follow_up": "The task had ended, and the person has followed it up. Plan what they now ask for.",
}


class _Plan(Struct):
    intent: Intent
    steps: Annotated[tuple[Step, ...], Meta(min_length=1, max_length=50)]


async def serve(settings: Settings) -> None:
    await serve_role(Role.PLANNER, {Duty.PLAN: plan}, settings)


async def plan(tasks: Tasks, task: Task) -> WorkerCommand:
    outside_tools = await the_outside_tools(tasks, task)
    screenshot = await observe(tasks, task.lease) if task.lease else None
    if isinstance(screenshot, RecordComputer):
        return screenshot
    settings = load_settings()
    background = await background_of(tasks, task, Role.PLANNER, settings)
    case = briefing.joined(
        background.notes, briefing.the_request(task), _the_computer(task), outside_tools, _the_reason(task)
    )
    question = Question(
        role=Role.PLANNER,
        system=briefing.joined(system_prompt(settings, "planner"), background.standing),
        prompt=[text_block(case), *briefing.the_screen(screenshot)],
        schema=_SCHEMA,
        interpret=_read_plan,
    )
    return await ask(tasks, task, question)


def _the_computer(task: Task) -> str:
    if task.brief.computerless:
        return (
            "This agent has no computer, and cannot get one. Choose answer if it can do without. "
            "Any other intent stops the task, with a report that says it needs one."
        )
    if not (task.brief.computer and task.lease):
        return ""
    shell = "" if "shell" in task.lease.abilities else " It has a screen, keyboard and pointer, and no shell."
    return f"The task runs on the person's own {task.lease.kind} computer, which keeps its logins.{shell}"


def _the_reason(task: Task) -> str:
    if not task.plan:
        return briefing.the_summary(task)  # Of work that was done in another program.
    so_far = briefing.joined(
        f"{_WHY[task.planning_for]} Its intent is {task.intent}.",
        briefing.the_plan(task),
        briefing.the_summary(task),
        briefing.the_children(task, 8000),
    )
    if task.planning_for == "rejection" or len(task.step_reports) == len(task.plan):
        return so_far
    return briefing.joined(
        so_far,
        briefing.the_step(task),
        briefing.the_actions(task.deeds[-10:], limit=500),
        briefing.the_closing_text(task),
        briefing.the_setbacks(task),
    )


def _read_plan(text: str) -> PlanMade:
    plan = parse_structured(text, _Plan, enum_field="intent")
    if not all(step.goal.strip() for step in plan.steps):
        raise Malformed("A step has no goal.")
    return PlanMade(plan.intent, plan.steps)
