"""A budget is checked before each model call, so the call that crosses it is still paid and used."""

from deskhand.events.task import Task
from deskhand.events.values import Budget


def spent_limit(task: Task, budget: Budget) -> str | None:
    """A sentence that names the limit which stops the next model call, if one does."""
    if task.phase == "finishing":
        return None
    if task.usage.usd >= budget.usd:
        return f"It has spent ${task.usage.usd:.4g} of its budget of ${budget.usd:g} (usd)."
    if task.worked_s >= budget.seconds:
        return f"It has worked {task.worked_s:.0f} s of its budget of {budget.seconds:g} seconds."
    if task.turns >= budget.turns and task.phase == "working":
        return f"It has used all of its budget of {budget.turns} turns."
    return None
