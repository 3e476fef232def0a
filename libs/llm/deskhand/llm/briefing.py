"""The parts of a task that more than one role's prompt tells, each in a tagged section."""

import re
from collections.abc import Iterable

import msgspec

from deskhand.events.forks import what_comes_along
from deskhand.events.task import Child, Task
from deskhand.events.task_events import (
    ActionFinished,
    ComputerLost,
    ComputerReleased,
    DesktopRestarted,
    PersonActed,
    TaskRestored,
)
from deskhand.events.values import Call, Gesture, Result, Role
from deskhand.llm.models import model_of
from deskhand.llm.transcript import Block, image_block, text_block
from deskhand.runtime.settings import Settings
from deskhand.runtime.text import shorten
from deskhand.worker.computer import Screenshot

_ANY_SECTION = re.compile(r"<(?=[\s/]*[a-z]+(_[a-z]+)+\b)", re.IGNORECASE)
# A tool's result has its own block, so only the person's voice needs guarding, and other markup stays exact.
_PERSONS_SECTION = re.compile(
    r"<(?=[\s/]*(message_from_person|task_(title|description|params))\b)", re.IGNORECASE
)

_FORKED = (
    "This task is a fork: it began partway through another task, the original. This held as it began. "
    "Before you do anything that has effects elsewhere, check whether the original has done it already."
)
_IMPORTED = (
    "This task began in another program, with other tools and another computer, and was brought here {}. "
    "What stands above was said there. No files, open programs or logins came along, except the attached "
    "files. What it did elsewhere stays done, so check before you do anything that must not happen twice."
)
_REPAIR = (
    "A recorded routine plays this task, and its current step has failed, for the reason below. The "
    "application may have changed, so its names and wording may differ from the step's. Reach this one "
    "step's goal, clearing whatever is in the way, with exactly the values given, and stop. The routine "
    "plays every later step itself, so doing any of them would do it twice. What is done here is recorded, "
    "and replaces the step for all rows. If it is unclear which control is meant, ask the person."
)
_DONE_ONCE = (
    "The routine has already done the step once. See whether that took effect before it is done again."
)
_VERIFY = "After the last step this runs in a new shell in the home folder, and must exit 0:\n{}"
_SCHEMA = (
    "If the task is done, the last step's closing text must end with the result, in a ```json block, "
    "that fits this JSON Schema:\n{}"
)


def room_of(task: Task, role: Role, settings: Settings) -> int:
    """How many characters of history a prompt may hold, leaving half of the context for the rest."""
    return min(model_of(task, role, settings).context_tokens * 3 // 2, 300_000)


def share(room: int, among: int, most: int) -> int:
    return max(100, min(most, room // max(among, 1)))


def section(name: str, body: str) -> str:
    """Empty when there is nothing to tell."""
    return f"<{name}>\n{body}\n</{name}>" if body else ""


def quoted(text: str) -> str:
    """For text that came from a computer or a model: it cannot close its section or pose as another."""
    return _ANY_SECTION.sub("&lt;", text)


def joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def the_request(task: Task) -> str:
    """All that the person has said, word for word."""
    brief = task.brief
    inherited = len(task.fork.messages) if task.fork else task.imported.messages if task.imported else 0
    attached = "\n".join(f"~/inputs/{file.name} ({file.blob.size} bytes)" for file in brief.files)
    return joined(
        f"The task was given on {task.created_at:%A, %Y-%m-%d at %H:%M} UTC.",
        section("task_title", brief.title or ""),
        section("task_description", brief.description),
        section("task_params", _json(brief.params) if brief.params else ""),
        section("attached_files", attached),
        section("verify_command", _VERIFY.format(brief.verify) if brief.verify else ""),
        section(
            "output_schema", "" if brief.output_schema is None else _SCHEMA.format(_json(brief.output_schema))
        ),
        *map(person_said, task.messages[:inherited]),
        _the_fork(task),
        _the_import(task),
        *map(person_said, task.messages[inherited:]),
    )


def _the_fork(task: Task) -> str:
    if task.fork is None:
        return ""
    return section("forked_task", quoted("\n".join([_FORKED, *what_comes_along(task.brief, task.fork)])))


def _the_import(task: Task) -> str:
    if task.imported is None:
        return ""
    status = task.imported.status
    state = (
        f"after it had ended as {status}. Any message below follows it up" if status.ended else "unfinished"
    )
    return section("imported_task", _IMPORTED.format(state))


def person_said(text: str) -> str:
    return section("message_from_person", text)


def the_plan(task: Task) -> str:
    lines = []
    for number, step in enumerate(task.plan):
        lines.append(f"{number + 1}. {step.goal} (check: {step.check})")
        if number < len(task.step_reports):
            lines.append(f"   Finished. The executor reported: {shorten(task.step_reports[number], 4000)}")
    return section("current_plan", quoted("\n".join(lines)))


def the_step(task: Task) -> str:
    step = task.plan[task.step]
    heading = f"Step {task.step + 1} of {len(task.plan)}{', the last' if task.on_last_step else ''}."
    told = section("current_step", quoted(f"{heading}\nGoal: {step.goal}\nCheck: {step.check}"))
    return joined(told, _the_repair(task))


def _the_repair(task: Task) -> str:
    if (playing := task.playing) is None:
        return ""
    lines = [_REPAIR, _DONE_ONCE if playing.touched else "", playing.trouble]
    return section("routine_repair", quoted("\n".join(filter(None, lines))))


def the_setbacks(task: Task) -> str:
    lines = (f"{setback.verdict}: {setback.reason}" for setback in task.setbacks)
    return section("earlier_verdicts", quoted("\n".join(lines)))


def the_summary(task: Task) -> str:
    latest = task.summaries[-1] if task.summaries else task.fork or task.imported
    return section("summary_so_far", quoted(latest.text) if latest else "")


def the_children(task: Task, room: int) -> str:
    return joined(
        *(the_report_of(each, share(room, len(task.children), most=8000)) for each in task.children)
    )


def the_report_of(child: Child, limit: int) -> str:
    brief, ending = child.brief, child.ending
    lines = [
        f"Task {child.id}, given to {brief.bot.name if brief.bot else 'the default bot'}: "
        + shorten(brief.title or brief.description, 200),
        f"It ended as {ending.status}, and reports: {shorten(ending.report, limit)}"
        if ending
        else "It still runs.",
        f"Its result files, for the person: {', '.join(ending.files)}" if ending and ending.files else "",
    ]
    return section("handed_over", quoted("\n".join(filter(None, lines))))


def the_screen(screenshot: Screenshot | None) -> list[Block]:
    if screenshot is None:
        return []
    caption = (
        "The screen now:" if screenshot.settled else "The screen now, while it was still changing or loading:"
    )
    return [text_block(caption), image_block(screenshot.png)]


def the_closing_text(task: Task) -> str:
    if task.attempt.stuck:
        return f"The executor was stopped as stuck. {quoted(task.attempt.stuck)}"
    return section("closing_text", quoted(task.attempt.text))


def the_persons_doings(task: Task) -> str:
    doings = [news.event for news in task.untold if isinstance(news.event, PersonActed)]
    if not doings:
        return ""
    lines = [_tell_gesture(gesture) for each in doings for gesture in each.gestures]
    if not all(each.whole for each in doings):
        lines.append("(They may have done more than was recorded.)")
    heading = "The person took over the computer, and has handed it back. What they typed is hidden."
    return section("during_take_over", "\n".join([heading, quoted("\n".join(lines)) or "They did nothing."]))


def _tell_gesture(gesture: Gesture) -> str:
    if gesture.action == "paste":
        return "paste [hidden text]"
    if gesture.action == "type":
        return f"type [{gesture.count} hidden keystrokes]"
    places = " to ".join(f"({x}, {y})" for x, y in filter(None, (gesture.coordinate, gesture.end)))
    times = f"x{gesture.count}" if gesture.count > 1 else ""
    return " ".join(filter(None, (gesture.action, gesture.key, places, times)))


def computer_news(task: Task) -> list[str]:
    """What has befallen the computer since the executor's last reply."""
    kinds = {type(news.event) for news in task.untold}
    was_away = bool(kinds & {ComputerLost, ComputerReleased})
    if was_away and not task.brief.computer:
        return [
            "The computer has been replaced by a new one. ~/inputs is as before, and ~/outputs holds what "
            "was last stored from it, without links, installed packages or caches. "
            "Other files are gone, and so are all programs and logins. "
            "What was done elsewhere, such as on a website, stays done."
        ]
    if was_away:
        return [
            "The computer was out of reach, and its programs have closed. Check what ~/outputs still holds."
        ]
    if DesktopRestarted in kinds:
        return [
            "The desktop restarted. Files in the home folder are kept; programs and shell variables are gone."
        ]
    return []


def the_restore(task: Task) -> str:
    if not any(isinstance(news.event, TaskRestored) for news in task.untold):
        return ""
    return (
        "The task has been restored from a backup. You may have done more after it was made than you can see "
        "here. Before anything that must not happen twice, look whether it has been done already."
    )


def untold_actions(task: Task) -> list[ActionFinished]:
    return [news.event for news in task.untold if isinstance(news.event, ActionFinished)]


def the_actions(actions: Iterable[ActionFinished], limit: int) -> str:
    lines = (
        f"{tell_call(each.call, limit)}{_tell_target(each)}\n{tell_result(each.result, limit)}"
        for each in actions
    )
    return section("latest_actions", quoted("\n".join(lines)))


def tell_call(call: Call, limit: int) -> str:
    return f"{call.name} {shorten(_json(call.input), limit)}"


def result_block(action: ActionFinished, with_image: bool = True) -> Block:
    """An error may hold only text, and a toolset's result has to name the toolset."""
    call, result = action.call, action.result
    content = [
        text_block(_PERSONS_SECTION.sub("&lt;", text))
        for text in (result.text, *result.blocked)
        if text.strip()
    ]
    if result.image and result.outcome == "ok":
        content.append(image_block(result.image) if with_image else text_block("[Picture left out.]"))
    block = {"type": "tool_result", "tool_use_id": call.id, "content": content or [text_block("(no output)")]}
    if call.toolset:
        block["toolset_name"] = call.toolset
    return block if result.outcome == "ok" else block | {"is_error": True}


def _tell_target(action: ActionFinished) -> str:
    """Coordinates mean nothing to a reader who has not seen that screen."""
    result = action.result
    clicked = result.control if action.call.name.endswith("_click") else None
    control = f" on the {clicked.role} {_json(clicked.name)}" if clicked else ""
    return control + (f" in {_json(result.window.title[:80])}" if result.window else "")


def tell_result(result: Result, limit: int) -> str:
    """Indented, so that no line of it can pass for another action."""
    told = " ".join([f"{result.outcome}:", shorten(result.text, limit) or "[a picture]", *result.blocked])
    return "  -> " + "\n     ".join(told.splitlines())


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
