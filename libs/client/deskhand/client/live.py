"""A task as it runs: what it prints, and the apps that it serves."""

import time
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from deskhand.client.errors import ApiError, Unreachable
from deskhand.client.transport import Transport, is_passing, path_of

_RECONNECT_S = 0.2


class Printed(Struct, frozen=True):
    stream: str  # "command", "stdout", "stderr", or "skipped" for a gap.
    text: str


class _Port(Struct):
    port: int


class _Preview(Struct):
    url: str


class Live:
    def __init__(self, transport: Transport) -> None:
        self._api = transport

    def terminal(self, task_id: str) -> Iterator[Printed]:
        """A short backlog and then each piece as it is printed, across reconnections, until the task ends."""
        last_id = b""
        while True:
            try:
                headers = {"Last-Event-ID": last_id}
                with self._api.open(
                    "GET", path_of("tasks", task_id, "terminal"), headers=headers
                ) as response:
                    for fields in _events(response.iter_bytes()):
                        if fields.get(b"event") == b"end":
                            return
                        if b"data" in fields:
                            last_id = fields[b"id"]
                            yield msgspec.json.decode(fields[b"data"], type=Printed)
            except (Unreachable, ApiError) as error:
                if not is_passing(error):
                    raise
            time.sleep(_RECONNECT_S)

    def ports(self, task_id: str) -> list[int]:
        """Those on which the task's programs listen."""
        return [each.port for each in self._api.items(path_of("tasks", task_id, "ports"), _Port)]

    def preview_url(self, task_id: str, port: int, *, expires_in_s: int = 3600) -> str:
        """A link for a browser. Whoever has it can use the app until it expires."""
        path = path_of("tasks", task_id, "ports", str(port), "preview") + f"?expires_in_s={expires_in_s}"
        return self._api.post(path, _Preview, {}).url


def _events(chunks: Iterator[bytes]) -> Iterator[dict[bytes, bytes]]:
    rest = b""
    for chunk in chunks:
        *events, rest = (rest + chunk).split(b"\n\n")
        for event in events:
            yield dict(line.partition(b": ")[::2] for line in event.split(b"\n"))
