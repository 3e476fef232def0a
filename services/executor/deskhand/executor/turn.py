"""A turn: tell the model what is new since its last reply, and ask what to do next."""

from deskhand.events import task_events as e
from deskhand.events.commands import RecordComputer, WorkerCommand
from deskhand.events.task import Task
from deskhand.events.values import Role
from deskhand.llm import briefing
from deskhand.llm.ask import Question, ask
from deskhand.llm.transcript import Block, image_block, text_block
from deskhand.tools.catalog import COMPUTER, tool_definitions, works_the_screen
from deskhand.worker.computer import Screenshot, observe
from deskhand.worker.tasks import Tasks

_PICTURES_AT_ONCE = 10


async def take_turn(tasks: Tasks, task: Task) -> WorkerCommand:
    screenshot = await observe(tasks, task.lease) if task.lease and _needs_screenshot(task) else None
    if isinstance(screenshot, RecordComputer):
        return screenshot
    question = Question(
        role=Role.EXECUTOR,
        system=_system(task),
        tools=tool_definitions(task.lease.abilities if task.lease else None),
        prompt=next_prompt(task, screenshot),
        continues=task.conversation,
    )
    return await ask(tasks, task, question)


def _system(task: Task) -> str:
    lease, names = task.lease, ["executor", "answer"]
    if lease:
        names = ["executor", "screen", lease.kind, *lease.abilities]
        names += [task.intent] if task.intent in ("research", "app_create") else []
    return briefing.joined(*(briefing.load_prompt("deskhand.executor", name) for name in names))


def _needs_screenshot(task: Task) -> bool:
    actions = briefing.untold_actions(task)
    if task.conversation is None or len(actions) < len(task.untold):
        return True
    if any(action.result.outcome in ("unknown", "not_run") for action in actions):
        return True
    if actions and actions[-1].result.image:
        return False
    return any(works_the_screen(action.call) for action in actions)


def next_prompt(task: Task, screenshot: Screenshot | None) -> list[Block]:
    """Results come first, as the API demands, even before a message that arrived while they ran."""
    actions = briefing.untold_actions(task)
    if task.conversation is None:
        return [text_block(_opening(task)), *briefing.the_screen(screenshot)]
    pictured = [action for action in actions if action.result.image][-_PICTURES_AT_ONCE:]
    results = [briefing.result_block(action, with_image=action in pictured) for action in actions]
    if news := _news(task):
        return [*results, text_block(news), *briefing.the_screen(screenshot)]
    if screenshot and not screenshot.settled:
        return [*results, *briefing.the_screen(screenshot)]
    # Text after results invites empty replies, so the picture goes without a caption.
    if screenshot and actions and actions[-1].call.toolset == COMPUTER and actions[-1].result.outcome == "ok":
        results[-1]["content"].append(image_block(screenshot.png))
        return results
    return [*results, *([image_block(screenshot.png)] if screenshot else [])]


def _opening(task: Task) -> str:
    rejections = (news.event for news in task.untold if isinstance(news.event, e.ResultRejected))
    return briefing.joined(
        briefing.the_request(task),
        briefing.the_plan(task),
        briefing.the_summary(task),
        briefing.the_actions(briefing.untold_actions(task), limit=16_000),
        *(briefing.computer_news(task) if task.summaries else ()),
        *(_tell(task, rejection) for rejection in rejections),
        briefing.the_setbacks(task),
        briefing.the_step(task),
    )


def _news(task: Task) -> str:
    events = [news.event for news in task.untold]
    moved = any(isinstance(event, e.PlanMade | e.StepJudged | e.ResultRejected) for event in events)
    told = (_tell(task, event) for event in events)
    return briefing.joined(*told, *briefing.computer_news(task), briefing.the_step(task) if moved else "")


def _tell(task: Task, event: e.Event) -> str:
    match event:
        case e.MessageSent(text):
            return briefing.person_said(text)
        case e.StepJudged(step, verdict, reason):
            return f"The reviewer's verdict on step {step + 1} is {verdict}: {briefing.quoted(reason)}"
        case e.PlanMade():
            return briefing.joined("The task has been planned again.", briefing.the_plan(task))
        case e.ResultRejected(note):
            return briefing.joined("The person rejected the result. Mend it.", briefing.person_said(note))
        case e.TaskResumed():
            return "The task was waiting and has been resumed. A person may have changed things meanwhile."
        case _:
            return ""
