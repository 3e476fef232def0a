"""Reads a whole backup, before anything is changed."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from deskhand.cli.backups.entries import Heading, Home, Kept, Node, Stored
from deskhand.cli.backups.frames import CHUNK_BYTES, Reader
from deskhand.cli.backups.homes import is_in_place
from deskhand.cli.backups.kept_files import is_kept


@dataclass
class Contents:
    heading: Heading
    kept: dict[str, bytes] = field(default_factory=dict)
    homes: list[str] = field(default_factory=list)


def check(reader: Reader) -> Contents:
    entries = reader.entries()
    heading = next((entry for entry, _ in entries), None)
    if not isinstance(heading, Heading):
        raise reader.damaged("it has no heading")
    contents, open_folders = Contents(heading), 0
    for entry, data in reader.entries():
        match entry:
            case Kept(path):
                if not is_kept(path):
                    raise reader.too_new()
                contents.kept[path] = _small(reader, data)
            case Stored():
                _check_blob(reader, entry, data)
            case Home(computer):
                if not re.fullmatch(r"[a-z0-9-]{1,200}", computer) or computer in contents.homes:
                    raise reader.damaged("no computer can have that id")
                contents.homes.append(computer)
                open_folders = 0
                _small(reader, data)
            case Node():
                if not (contents.homes and is_in_place(entry, open_folders)):
                    raise reader.damaged("it is outside any home")
                open_folders = entry.depth + (entry.kind == "folder")
                if entry.kind == "link":
                    _small(reader, data)
    return contents


def _check_blob(reader: Reader, blob: Stored, data: Iterator[bytes]) -> None:
    digest, size = hashlib.sha256(), 0
    for chunk in data:
        digest.update(chunk)
        size += len(chunk)
    if size >= blob.size and digest.hexdigest() != blob.sha256:
        raise reader.damaged("it does not match its hash")


def _small(reader: Reader, data: Iterator[bytes]) -> bytes:
    content = next(data, b"")
    if len(content) == CHUNK_BYTES:
        raise reader.damaged("it is too large")
    return content
