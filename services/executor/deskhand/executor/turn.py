"""A turn: tell the model what is new since its last reply, and ask what to do next."""

from functools import partial

from msgspec.structs import replace

from deskhand.events.commands import RecordComputer, RecordReply, WorkerCommand
from deskhand.events.task import Task
from deskhand.events.task_events import AttemptEnded
from deskhand.events.values import Role
from deskhand.executor.news import next_prompt, opening_prompt
from deskhand.executor.outside.listing import Offer, offer_for
from deskhand.llm import briefing
from deskhand.llm.ask import Question, ask
from deskhand.llm.background import Background, background_of
from deskhand.llm.prompt_names import prompt_names
from deskhand.llm.prompts import system_prompt
from deskhand.runtime.settings import Settings, load_settings
from deskhand.tools.allowed import definitions_for
from deskhand.tools.approvals import approval_for, load_rules
from deskhand.tools.catalog import works_the_screen
from deskhand.tools.results import Unfit, read_result
from deskhand.worker.computer import Screenshot, observe
from deskhand.worker.tasks import Tasks

_NO_OFFER = Offer()


async def take_turn(tasks: Tasks, task: Task) -> WorkerCommand:
    settings = load_settings()
    rules = load_rules(settings.rules_file)  # Before the call, so that a broken file wastes no reply.
    rules += task.brief.bot.rules if task.brief.bot else ()
    offer = _NO_OFFER
    if not task.conversation:  # Before the screenshot, which a slow server would leave stale.
        offer = await offer_for(tasks.database, task, briefing.room_of(task, Role.EXECUTOR, settings) // 2)
    screenshot = await observe(tasks, task.lease) if task.lease and _needs_screenshot(task) else None
    if isinstance(screenshot, RecordComputer):
        return screenshot
    background = (
        Background() if task.conversation else await background_of(tasks, task, Role.EXECUTOR, settings)
    )
    command = await ask(tasks, task, question_for(task, screenshot, settings, background, offer))
    if isinstance(command, RecordReply):
        return replace(command, approval=approval_for(command.reply.calls, rules))
    return command


def question_for(
    task: Task,
    screenshot: Screenshot | None,
    settings: Settings,
    background: Background,
    offer: Offer = _NO_OFFER,
) -> Question:
    if task.conversation:
        system, prompt = "", next_prompt(task, screenshot)
    else:
        system = briefing.joined(
            system_prompt(settings, *prompt_names(task, Role.EXECUTOR)), background.standing
        )
        room = briefing.room_of(task, Role.EXECUTOR, settings)
        prompt = opening_prompt(task, screenshot, room, briefing.joined(background.notes, offer.note))
    return Question(
        role=Role.EXECUTOR,
        system=system,
        tools=definitions_for(task) + offer.definitions,
        prompt=prompt,
        continues=task.conversation,
        interpret=partial(_read_closing_text, task),
    )


def _needs_screenshot(task: Task) -> bool:
    actions = briefing.untold_actions(task)
    if task.conversation is None or len(actions) < len(task.untold):
        return True
    if any(action.result.outcome in ("unknown", "not_run") for action in actions):
        return True
    if actions and actions[-1].result.image:
        return False
    return any(works_the_screen(action.call) for action in actions)


def _read_closing_text(task: Task, text: str) -> AttemptEnded:
    """A missing result is the reflector's to weigh. Demanding one here would invite a made-up one."""
    if task.brief.output_schema is None or not task.on_last_step:
        return AttemptEnded(text)
    try:
        return AttemptEnded(text, read_result(text, task.brief.output_schema))
    except Unfit as unfit:
        return AttemptEnded(text, result_problem=str(unfit))
