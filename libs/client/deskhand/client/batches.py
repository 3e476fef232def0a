import time
import uuid
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Unpack

from deskhand.client.routines import PlayFields
from deskhand.client.transport import Transport, attachments, path_of
from deskhand.events.team.batch_views import BatchView, RowView

_LOOK_S = 0.2
_HELD_UP_S = 2.0  # Between one row and the next, the others may be all that is open.


class BatchFields(PlayFields, total=False):
    name: str | None
    workspace: str | None
    values: Mapping[str, str] | None  # The same for every row.
    sheet: str | None
    encoding: str | None
    key: str | None  # Empty for none, even if the routine has one.
    stop_after: int | None
    at_once: int | None
    dry_run: bool | None


class Batches:
    """`Client.batches`. A batch is given by its id, or by a name that no other has."""

    def __init__(self, api: Transport) -> None:
        self._api = api

    def create(
        self,
        routine: str,
        file_name: str,
        data: bytes,
        *,
        idempotency_key: str | None = None,
        **fields: Unpack[BatchFields],
    ) -> BatchView:
        """Starts one batch, however often it has to ask."""
        body = {"routine": routine, "file": attachments({file_name: data})[0], **fields}
        headers = {"Idempotency-Key": idempotency_key or str(uuid.uuid4())}
        return self._api.persist(lambda: self._api.post("/batches", BatchView, body, headers))

    def list(self, *, routine: str | None = None, workspace: str | None = None) -> Iterator[BatchView]:
        """Newest first."""
        return self._api.items("/batches", BatchView, routine=routine, workspace=workspace)

    def get(self, batch: str) -> BatchView:
        return self._api.get(_path(batch), BatchView)

    def follow(self, batch: str, *, timeout_s: float | None = None) -> Iterator[BatchView]:
        """As it stands, a few times a second, until it rests or all its open rows wait for a person."""
        view, started = self.get(batch), time.monotonic()
        moved_at = started
        while view.active and time.monotonic() - moved_at < _HELD_UP_S:
            yield view
            if timeout_s is not None and time.monotonic() - started >= timeout_s:
                raise TimeoutError(f"The batch is still at work after {timeout_s:g} s.")
            time.sleep(_LOOK_S)
            before, view = view, self.get(view.id)
            if view.version != before.version or not 0 < view.counts.running <= len(view.awaiting):
                moved_at = time.monotonic()
        yield view

    def wait(self, batch: str, *, timeout_s: float | None = None) -> BatchView:
        """The last that `follow` gives. Raises `TimeoutError`."""
        return deque(self.follow(batch, timeout_s=timeout_s), maxlen=1)[0]

    def rows(self, batch: str, *, states: Sequence[str] = ()) -> Iterator[RowView]:
        return self._api.items(_path(batch, "rows"), RowView, state=",".join(states) or None, limit=1000)

    def pause(self, batch: str) -> BatchView:
        return self._api.post(_path(batch, "pause"), BatchView, {})

    def resume(self, batch: str, *, stop_after: int | None = None) -> BatchView:
        return self._api.post(_path(batch, "resume"), BatchView, {"stop_after": stop_after})

    def retry(self, batch: str, *, stop_after: int | None = None) -> BatchView:
        return self._api.post(_path(batch, "retry"), BatchView, {"stop_after": stop_after})

    def cancel(self, batch: str) -> BatchView:
        return self._api.post(_path(batch, "cancel"), BatchView, {})

    def settle(self, batch: str, row: int, *, entered: bool) -> RowView:
        """For a doubtful or refused row, once a person has looked in the application."""
        return self._api.post(_path(batch, "rows", str(row), "settle"), RowView, {"entered": entered})

    def export(self, batch: str, kind: str = "xlsx") -> bytes:
        """The ledger, as `xlsx` or `csv`."""

        def once() -> bytes:
            with self._api.open("GET", _path(batch, "export"), params={"format": kind}) as response:
                return response.read()

        return self._api.persist(once)

    def delete(self, batch: str) -> None:
        self._api.delete(_path(batch))


def _path(*parts: str) -> str:
    return path_of("batches", *parts)
