"""A coordinator never asks for a person in its children's place, so whoever follows it must look."""

import time

from deskhand.client import ApiError, Client, Status, TaskView

_LOOK_S = 0.5


def held_up_by(client: Client, task: TaskView) -> list[TaskView]:
    """The tasks below it that wait for a person, if nothing else there can go on."""
    waiting: list[TaskView] = []
    for child_id in _awaited(task):
        try:
            child = client.task(child_id)
        except ApiError as error:
            if error.status != 404:  # It is not created yet, or is out of this token's reach.
                raise
            return []
        if not (below := [child] if child.status.waits_for_person else held_up_by(client, child)):
            return []
        waiting += below
    return waiting


def is_held_up(client: Client, task: TaskView) -> bool:
    """Waits until it is, or until the task changes."""
    while _awaited(task):
        is_held = bool(held_up_by(client, task))
        if client.task(task.id).version != task.version:
            return False
        if is_held:
            return True
        time.sleep(_LOOK_S)
    return False


def _awaited(task: TaskView) -> list[str]:
    is_waiting = task.status is Status.IN_PROGRESS and task.reason is not None
    return [child.id for child in task.children if is_waiting and child.status is None]
