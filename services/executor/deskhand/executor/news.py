"""The one user message that a turn adds: all that is new since the model's last reply."""

from deskhand.events import task_events as e
from deskhand.events.budget import spent
from deskhand.events.task import Task
from deskhand.llm import briefing
from deskhand.llm.transcript import Block, image_block, text_block
from deskhand.tools.catalog import COMPUTER
from deskhand.worker.computer import Screenshot

_PICTURES_AT_ONCE, _REPORT_CHARS = 10, 8000
_STILL_AWAITED = (
    "Of the tasks that you handed over, {} still run. After this reply you go on waiting for them."
)
_REJECTED = "The person rejected the result. Mend it."
_AFTER_VERDICT = {
    "success": "The reviewer accepted step {step}",
    "retry": "The reviewer did not accept step {step}, so it is yours again",
    "replan": "The reviewer found that step {step} cannot work as planned",
    "needs_help": "The reviewer stopped at step {step} and asked the person for help",
    "fail": "The reviewer ended the task as failed at step {step}",
}


def opening_prompt(task: Task, screenshot: Screenshot | None, room: int, notes: str) -> list[Block]:
    """For a new conversation. `room` is in characters."""
    actions = briefing.untold_actions(task)
    opening = briefing.joined(
        notes,
        briefing.the_request(task),
        briefing.the_plan(task),
        briefing.the_summary(task),
        briefing.the_children(task, room // 4),
        briefing.the_actions(actions, briefing.share(room // 2, len(actions), most=16_000)),
        *(briefing.computer_news(task) if task.summaries or task.children else ()),
        briefing.the_persons_doings(task),
        briefing.the_restore(task),
        _REJECTED if any(isinstance(news.event, e.ResultRejected) for news in task.untold) else "",
        briefing.the_setbacks(task),
        briefing.the_step(task),
        f"The budget allows you {task.budget.turns - spent(task)[1]} more replies.",
    )
    return [text_block(opening), *briefing.the_screen(screenshot)]


def next_prompt(task: Task, screenshot: Screenshot | None) -> list[Block]:
    """Results come first, as the API demands, even before a message that arrived while they ran."""
    actions = briefing.untold_actions(task)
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


def _news(task: Task) -> str:
    events = [news.event for news in task.untold]
    replanned = any(isinstance(event, e.PlanMade) for event in events)
    moved = replanned or any(isinstance(event, e.StepJudged | e.ResultRejected) for event in events)
    return briefing.joined(
        *map(_tell, events),
        *(briefing.the_report_of(child, _REPORT_CHARS) for child in task.children if child.ending in events),
        _STILL_AWAITED.format(len(task.awaited)) if task.awaited and task.has_unheard_message() else "",
        briefing.the_persons_doings(task),
        briefing.the_restore(task),
        *briefing.computer_news(task),
        briefing.joined("The task has been planned again.", briefing.the_plan(task)) if replanned else "",
        briefing.the_step(task) if moved else "",
    )


def _tell(event: e.Event) -> str:
    match event:
        case e.MessageSent(text) | e.ApprovalRefused(text):
            return briefing.person_said(text.strip() and text)
        case e.AttemptEnded(stuck=str(stuck)):
            return f"You were stopped as stuck. {stuck} Doing the same again will not help."
        case e.StepJudged(step, verdict, reason):
            return f"{_AFTER_VERDICT[verdict].format(step=step + 1)}: {briefing.quoted(reason)}"
        case e.ResultRejected(note):
            return briefing.joined(_REJECTED, briefing.person_said(note.strip() and note))
        case e.TaskReopened():
            return "The task had ended, and the person has now followed it up."
        case e.TaskResumed():
            return "The task was waiting and has been resumed. A person may have changed things meanwhile."
        case _:
            return ""
