"""What the reflector may look at before it judges."""

from deskhand.events.task import Task

_ROUNDS = 2
_NEEDS = {"file": "shell", "command": "shell", "page": "browser"}


def looks_left(task: Task) -> list[str]:
    """The kinds of look that it may still ask for."""
    if task.lease is None or task.evidence.look_rounds >= _ROUNDS:
        return []
    return [kind for kind, ability in _NEEDS.items() if ability in task.lease.abilities]
