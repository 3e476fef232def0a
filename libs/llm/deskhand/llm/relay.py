"""`relay/NAME`: each request goes into a folder, and whoever plays the model writes the reply there.

A folder is named for the task's version, so a worker that restarts finds the same one and its
reply. Recording the reply raises the version, so no reply is used twice.
"""

import asyncio
from pathlib import Path

import msgspec

from deskhand.llm.blocks import Block, estimated_tokens
from deskhand.llm.outgoing import Outgoing
from deskhand.llm.relay_reply import PROBLEM, REPLY, read_reply
from deskhand.llm.relay_request import request_files
from deskhand.llm.replies import Malformed
from deskhand.llm.streamed import Streamed
from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import decode_saved
from deskhand.runtime.settings import Settings, variable

_POLL_S = 0.1
_STILL_POLLS = 4  # Plain text cannot show that it is unfinished, so it has to stay the same for a while.
_MAX_REPLY_BYTES = 2_000_000


def relay_folder(settings: Settings) -> Path:
    return (settings.relay_dir or settings.data_dir / "relay").expanduser().absolute()


async def exchange(settings: Settings, outgoing: Outgoing, reply: Streamed) -> None:
    root, name = relay_folder(settings), f"{outgoing.version:05}-{outgoing.role}"
    folder, link = root / outgoing.task_id / name, root / "waiting" / f"{outgoing.task_id}-{name}"
    try:
        await asyncio.to_thread(_write, root, folder, outgoing)
        _offer(link, folder, outgoing.task_id)
        try:
            reply.blocks = await _reply_in(folder, outgoing)
        finally:
            link.unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"Cannot use {folder}: {error.strerror}. Correct {variable('relay_dir')}.") from None
    asked = estimated_tokens(msgspec.json.decode(outgoing.body))
    reply.tokens = {"input_tokens": asked, "output_tokens": estimated_tokens(reply.blocks)}
    reply.stop_reason = "tool_use" if reply.blocks[-1]["type"] == "tool_use" else "end_turn"
    reply.whole = True


def _write(root: Path, folder: Path, outgoing: Outgoing) -> None:
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / REPLY).exists():  # It answers what is there.
        return
    for name, content in request_files(outgoing).items():
        _put(folder / name, content)


def _put(path: Path, content: bytes) -> None:
    unfinished = path.with_name(f".{path.name}")
    unfinished.write_bytes(content)
    unfinished.replace(path)


def _offer(link: Path, folder: Path, task_id: str) -> None:
    link.parent.mkdir(exist_ok=True)
    for left_by_a_crash in link.parent.glob(f"{task_id}-*"):
        left_by_a_crash.unlink(missing_ok=True)
    link.symlink_to(Path("..", folder.parent.name, folder.name))


async def _reply_in(folder: Path, outgoing: Outgoing) -> list[Block]:
    last, still_for = b"", 0
    while True:
        raw = _bytes_of(folder / REPLY)
        last, still_for = raw, still_for + 1 if raw == last else 0
        if raw and still_for == _STILL_POLLS:
            try:
                if len(raw) > _MAX_REPLY_BYTES:
                    raise Malformed(f"It is over {_MAX_REPLY_BYTES} bytes.")
                blocks = read_reply(decode_saved(raw), outgoing)
            except Malformed as error:
                _put(folder / PROBLEM, f"{REPLY} cannot be used yet. {error} Save it again.\n".encode())
            else:
                (folder / PROBLEM).unlink(missing_ok=True)
                return blocks
        await asyncio.sleep(_POLL_S)


def _bytes_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_MAX_REPLY_BYTES + 1)
    except FileNotFoundError:
        path.parent.stat()  # Nobody can answer in a folder that has been removed.
        return b""
