"""All the rows of one task, read and checked. Pictures and files go into blobs as they come."""

import re
from collections.abc import Callable
from functools import partial

import msgspec
from msgspec import Struct

from deskhand.bytebot.importing.blocks import BlockReader
from deskhand.bytebot.importing.contents import MAX_CHARS, Keeper, from_base64, plain_name
from deskhand.bytebot.importing.source import Damaged, Entry, Row, Source
from deskhand.events.task_events import MessageImported, SummaryImported
from deskhand.events.values import File, Passage, Piece

Complain = Callable[[Entry, str], None]

MAX_TASK_BYTES = 32 * 2**20  # Of text. A task is one append, so that it arrives whole or not at all.
_FILE_NOTE = re.compile(r"File .* written to desktop\.")


class Said(Struct, frozen=True):
    entry: Entry
    event: MessageImported | SummaryImported
    summary_id: str | None  # A message's summary, or a summary's parent.


class Gathering:
    def __init__(self, keeper: Keeper, complain: Complain) -> None:
        self.files: list[File] = []
        self.file_types: list[str] = []
        self.said: list[Said] = []
        self.messages = 0
        self._keeper, self._complain, self._bytes = keeper, complain, 0

    async def read(self, source: Source, entries: list[Entry], description: str) -> None:
        for entry in entries:
            try:
                row = await source.row(entry)
                if entry.table == "File":
                    await self._add_file(row)
                elif entry.table == "Summary":
                    text = text_of(self._keeper, row, "content", partial(self._complain, entry))
                    self._add(Said(entry, SummaryImported(text, 1, (), entry.id), row.get("parentId")))
                else:
                    await self._add_message(entry, row, description)
            except Damaged as damage:
                self._complain(entry, f"It {damage}, and is left out.")

    async def _add_file(self, row: Row) -> None:
        if (data := row["data"]) is None:
            raise Damaged("has no data")
        name = plain_name(row["name"] or "", {file.name for file in self.files})
        self.files.append(await self._keeper.file(name, from_base64(data)))
        self.file_types.append(self._keeper.text(row.get("type") or "")[:200])

    async def _add_message(self, entry: Entry, row: Row, description: str) -> None:
        if row["role"] not in ("USER", "ASSISTANT"):
            raise Damaged(f"has the unknown role {row['role']!r:.40}")
        passages = await BlockReader(self._keeper, partial(self._complain, entry)).passages(row["content"])
        message = MessageImported("user" if row["role"] == "USER" else "assistant", passages, entry.id)
        if self.messages or not _repeats(message, description):
            self._add(Said(entry, message, row.get("summaryId")))
        self.messages += 1

    def _add(self, said: Said) -> None:
        size = len(msgspec.json.encode(said.event))
        if self._bytes + size > MAX_TASK_BYTES:
            raise Damaged(f"would take its task past {MAX_TASK_BYTES >> 20} MB of text")
        if said.entry.at is None:
            self._complain(said.entry, "It has no usable time, and takes that of the row before it.")
        self._bytes += size
        self.said.append(said)


def text_of(keeper: Keeper, row: Row, column: str, complain: Callable[[str], None]) -> str:
    text = row.get(column) or ""
    if len(text) > MAX_CHARS:
        complain(f"Its {column} is over {MAX_CHARS:,} characters, and the middle is left out.")
    return keeper.text(text)


def _repeats(message: MessageImported, description: str) -> bool:
    """Bytebot's first message is the description again, with a line for each file."""
    match message.role, message.passages:
        case "user", [Passage("own", [Piece("text", text)])] if text.startswith(description):
            rest = text.removeprefix(description)
            return all(_FILE_NOTE.fullmatch(line) for line in rest.splitlines() if line.strip())
        case _:
            return False
