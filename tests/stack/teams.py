"""Bots and workspaces on the shared stack, under names that no other test has."""

import secrets

from tests.local.processes import eventually


def unique(name):
    return f"{name}-{secrets.token_hex(3)}"


def by_description(**replies):
    """For tasks that run side by side: each description has its own replies, by turn."""

    def reply(request):
        own = request.text.partition("<task_description>\n")[2].partition("\n")[0]
        each = replies[own][min(request.turn, len(replies[own]) - 1)]
        return each(request) if callable(each) else each

    return reply


def remembered(stack, task):
    eventually(lambda: not stack.client.task(task.id).remembering)
    return stack.client.task(task.id)


def tool_names(request):
    return {each.get("name", "computer") for each in request.body["tools"]}


def whole(request):
    return request.raw.decode()
