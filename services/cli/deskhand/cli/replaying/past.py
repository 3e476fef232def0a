"""A task's history and blobs, wherever they come from."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

from deskhand.client import ApiError, Client, EventView, TaskView
from deskhand.events.envelope import Recorded
from deskhand.events.values import Blob

_REQUEST_BYTES = 128 * 2**20  # Providers take a quarter of this.
_CACHE_BYTES = 64 * 2**20


class Dropped(Exception):
    """A blob is no longer kept, as when retention has dropped a screenshot."""


class Damaged(Exception):
    """The message says how, as a clause."""


class Past:
    def __init__(self, task: TaskView, events: list[EventView], read: Callable[[Blob], bytes]) -> None:
        self.task, self.events, self._read = task, events, read
        self._cache, self._cached_bytes = dict[Blob, bytes](), 0

    def read(self, blob: Blob) -> bytes:
        """Each request of a conversation needs the blobs of the one before."""
        if self._cached_bytes > _CACHE_BYTES:
            self._cache, self._cached_bytes = {}, 0
        if blob not in self._cache:
            self._cache[blob] = self._read(blob)
            self._cached_bytes += len(self._cache[blob])
        return self._cache[blob]

    @cached_property
    def history(self) -> list[Recorded]:
        """Raises `NewerEvent`."""
        return [self.recorded(each) for each in self.events]

    def recorded(self, event: EventView) -> Recorded:
        return Recorded(self.task.id, event.version, event.at, event.typed(), event.actor, event.cause)


class BlobsOfRequest:
    """For one request, which a stranger's file could otherwise make as large as it liked."""

    def __init__(self, past: Past) -> None:
        self._past, self._left = past, _REQUEST_BYTES

    async def get(self, blob: Blob) -> bytes:
        self._left -= max(blob.size, 0)
        if self._left < 0:
            raise Damaged(f"a request in it is over {_REQUEST_BYTES // 2**20} MiB")
        return self._past.read(blob)


def from_server(client: Client, task_id: str) -> Past:
    task = client.task(task_id)

    def read(blob: Blob) -> bytes:
        try:
            return client.blob(task.id, blob.sha256)
        except ApiError as error:
            if error.status in (404, 410):
                raise Dropped from None
            raise

    return Past(task, list(client.events(task.id))[: task.version], read)


@contextmanager
def making_sense() -> Iterator[None]:
    """The rules and the builder trust their input, and an export may hold anything."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, AssertionError) as error:
        raise Damaged(f"what it holds makes no sense ({type(error).__name__}: {error})") from error
    except RecursionError:
        raise Damaged("what it holds is nested too deeply") from None
