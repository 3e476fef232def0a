"""A task's result files and the blobs that its events refer to."""

import re
from collections.abc import AsyncIterator
from typing import Annotated
from urllib.parse import quote

from litestar import Controller, get
from litestar.exceptions import NotFoundException
from litestar.params import Parameter
from litestar.response import Stream

from deskhand.api.archive import zipped
from deskhand.api.dropped import screenshot_gone
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, TaskId, existing, page_of
from deskhand.events.values import Blob
from deskhand.events.views import FileView, Page
from deskhand.store import retention
from deskhand.worker.tasks import Tasks

_BYTES, _ZIP, _PNG = "application/octet-stream", "application/zip", "image/png"
_FOR_GOOD = "private, max-age=31536000, immutable"


class FileRoutes(Controller):
    path = "/tasks/{id:str}"
    tags = ("Files",)

    @get("/files", summary="List a task's result files")
    async def list_files(
        self, tasks: Tasks, id: TaskId, limit: Limit = MAX_PAGE, cursor: Cursor = None
    ) -> Page[FileView]:
        outputs = (await existing(tasks, id)).outputs
        return page_of(
            [FileView(file.name, file.blob.size, file.executable) for file in outputs], limit, cursor
        )

    @get("/files/{name:path}", media_type=_BYTES, summary="Download a result file")
    async def get_file(
        self, tasks: Tasks, id: TaskId, name: Annotated[str, Parameter(description="As listed.")]
    ) -> Stream:
        name = name.removeprefix("/")
        for file in (await existing(tasks, id)).outputs:
            if file.name == name:
                return await _download(tasks, file.blob, name.rpartition("/")[2])
        raise NotFoundException(
            f"The task has no result named {name}. GET /api/v1/tasks/{id}/files lists them."
        )

    @get("/archive", media_type=_ZIP, summary="Download all result files as one zip")
    async def get_archive(self, tasks: Tasks, id: TaskId) -> Stream:
        task = await existing(tasks, id)
        await tasks.blobs.require_readable([file.blob for file in task.outputs])
        chunks = zipped(tasks.blobs, task.outputs, task.updated_at)
        return Stream(chunks, media_type=_ZIP, headers=as_attachment(f"deskhand-{id[:8]}.zip"))

    @get("/blobs/{sha256:str}", media_type=_BYTES, summary="Download a blob that the task's events refer to")
    async def get_blob(
        self, tasks: Tasks, id: TaskId, sha256: Annotated[str, Parameter(description="From an event.")]
    ) -> Stream:
        await existing(tasks, id)
        blob = await tasks.blobs.find(id, sha256) if re.fullmatch("[0-9a-f]{64}", sha256) else None
        if blob is None:
            if sha256 in await retention.dropped_from(tasks.database, id):
                raise screenshot_gone()
            raise NotFoundException(f"No event of this task refers to the blob {sha256}.")
        chunks = tasks.blobs.stream(blob)
        first = await anext(chunks)
        headers = as_attachment(sha256) | {"Content-Length": str(blob.size), "Cache-Control": _FOR_GOOD}
        # Browsers show a picture only under its own type. No other kind of content is named.
        return Stream(
            _joined(first, chunks),
            media_type=_PNG if first.startswith(b"\x89PNG") else _BYTES,
            headers=headers,
        )


async def _begun(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Before the status is sent, while an outage can still be answered as one."""
    return _joined(await anext(chunks), chunks)


async def _joined(first: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield first
    async for chunk in rest:
        yield chunk


async def _download(tasks: Tasks, blob: Blob, name: str) -> Stream:
    headers = as_attachment(name) | {"Content-Length": str(blob.size)}
    return Stream(await _begun(tasks.blobs.stream(blob)), media_type=_BYTES, headers=headers)


def as_attachment(name: str) -> dict[str, str]:
    """A page that the agent wrote must not run on the gateway's origin."""
    return {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "X-Content-Type-Options": "nosniff",
    }
