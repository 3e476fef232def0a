"""A budget is checked before each model call, so the call that crosses it is still paid and used."""

from deskhand.events.task import Task
from deskhand.events.values import Budget


def spent(task: Task) -> tuple[float, int]:
    """Dollars and turns, with those of the tasks that it handed over. One that runs counts in full."""
    drawn = [child.ending or child.brief.budget for child in task.children]
    return round(task.usage.usd + sum(d.usd for d in drawn), 8), task.turns + sum(d.turns for d in drawn)


def share_of_budget(task: Task, children: int) -> Budget | None:
    """What is left, split evenly between the task and `children` new ones. None if that is nothing."""
    usd, turns = spent(task)
    share = Budget(
        round((task.budget.usd - usd) / (children + 1), 6),
        (task.budget.turns - turns) // (children + 1),
        round(task.budget.seconds - task.worked_s, 3),  # They work side by side, while it waits.
    )
    return share if min(share.usd, share.turns, share.seconds) > 0 else None


def spent_limit(task: Task, budget: Budget) -> str | None:
    """A sentence that names the limit which stops the next model call, if one does."""
    if task.phase == "finishing":
        return None
    usd, turns = spent(task)
    together = ", with the tasks that it handed over" if task.children else ""
    if usd >= budget.usd:
        return f"It has spent ${usd:.4g} of its budget of ${budget.usd:g} (usd){together}."
    if task.worked_s >= budget.seconds:
        return f"It has worked {task.worked_s:.0f} s of its budget of {budget.seconds:g} seconds."
    if turns >= budget.turns and task.phase == "working":
        return f"It has used all of its budget of {budget.turns} turns{together}."
    return None
