"""The shared stack, as a program that was written for Bytebot's agent meets it."""

import httpx2

from deskhand.runtime.kept import owner_token
from tests.local.processes import eventually
from tests.support.socket_io import SocketIo

MODEL = {"provider": "anthropic", "name": "claude-opus-4-1-20250805", "title": "Claude Opus 4.1"}
LATER = "2999-01-01T00:00:00.000Z"


class Bytebot(httpx2.Client):
    def __init__(self, stack, token=None):
        self.url, self.token = stack.site.settings.server_url, token or owner_token(stack.site.settings)
        super().__init__(base_url=self.url, headers={"Authorization": f"Bearer {self.token}"}, timeout=60)

    def create(self, description="x", **fields):
        reply = self.post("/tasks", json={"description": description, "model": MODEL} | fields)
        assert reply.status_code == 201, reply.text
        return reply.json()["id"]

    def task(self, task_id):
        return self.get(f"/tasks/{task_id}").json()

    def until(self, task_id, status):
        eventually(lambda: self.task(task_id)["status"] == status)
        return self.task(task_id)

    def ids(self, query=""):
        return [task["id"] for task in self.get(f"/tasks?{query}").json()["tasks"]]

    def socket(self, **options):
        return SocketIo(self.url, self.token, **options)


def refusal(reply):
    body = reply.json()
    assert (body.keys(), body["statusCode"]) == ({"statusCode", "message", "error"}, reply.status_code)
    return reply.status_code, body["message"]
