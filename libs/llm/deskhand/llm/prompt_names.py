"""Which prompt files make up a role's system prompt, as the task stands."""

from deskhand.events.looks import looks_left
from deskhand.events.task import Task
from deskhand.events.values import Role
from deskhand.tools.allowed import is_allowed, may_use_screen

_CHIEF_TOOL = {"shell": "bash", "root": "bash", "browser": "browser_open"}


def prompt_names(task: Task, role: Role) -> list[str]:
    match role:
        case Role.EXECUTOR:
            return _for_executor(task)
        case Role.REFLECTOR if looks_left(task):
            return ["reflector", "looking"]
        case Role.SUMMARIZER if task.chores:
            return [task.chores[0].subject]
        case _:
            return [role]


def _for_executor(task: Task) -> list[str]:
    if task.lease is None:
        return ["executor", "computerless" if task.brief.computerless else "answer"]
    screen = ["screen"] if may_use_screen(task) else []
    abilities = [each for each in task.lease.abilities if is_allowed(task, _CHIEF_TOOL[each])]
    purpose = [task.intent] if task.intent in ("research", "app_create") else []
    return ["executor", *screen, task.lease.kind, *abilities, *purpose]
