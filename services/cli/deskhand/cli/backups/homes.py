"""Persistent homes. Untrusted programs write them, also during a backup.

So every step is one name below a folder that is already open, and no link is ever followed.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec

from deskhand.cli.backups.entries import Home, Node
from deskhand.cli.backups.frames import CHUNK_BYTES, Writer

DEEPEST = 200  # Each level holds a descriptor.


def persistent_computers(data_dir: Path) -> Iterator[tuple[Path, bytes]]:
    """Each one's folder and record."""
    for path in sorted(data_dir.glob("desktopd/computers/*/record.json")):
        try:
            record = path.read_bytes()
        except FileNotFoundError:
            continue  # It has just been destroyed.
        if msgspec.json.decode(record).get("kind") == "persistent":
            yield path.parent, record


def save_home(writer: Writer, folder: Path, record: bytes) -> list[str]:
    """Returns what had to be left out, and why."""
    writer.begin(Home(folder.name), record)
    left_out = list[str]()
    with _opened(os.fsencode(folder), None) as descriptor:
        _save(writer, descriptor, [b"home"], left_out)
    return left_out


def _save(writer: Writer, parent: int, names: list[bytes], left_out: list[str]) -> None:
    name, depth = names[-1], len(names) - 1
    with ExitStack() as held:
        try:
            status = os.lstat(name, dir_fd=parent)
            if stat.S_ISLNK(status.st_mode):
                target = os.readlink(name, dir_fd=parent)
            elif not (stat.S_ISDIR(status.st_mode) or stat.S_ISREG(status.st_mode)):
                return  # A socket or a pipe means nothing without its program.
            elif depth >= DEEPEST:
                raise OSError(0, f"It is {DEEPEST} folders deep")
            else:
                descriptor = held.enter_context(_opened(name, parent))
                status = os.fstat(descriptor)  # It may have been replaced since.
        except FileNotFoundError:
            return
        except OSError as error:
            left_out.append(f"{b'/'.join(names[1:]).decode(errors='replace')[-200:]!r}: {error.strerror}")
            return
        facts = depth, name, stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid, status.st_mtime_ns
        if stat.S_ISLNK(status.st_mode):
            writer.begin(Node("link", *facts), target)
        elif stat.S_ISREG(status.st_mode):
            writer.begin(Node("file", *facts))
            for start in range(0, status.st_size, CHUNK_BYTES):  # No further, however it grows.
                writer.write(os.pread(descriptor, min(CHUNK_BYTES, status.st_size - start), start))
        elif stat.S_ISDIR(status.st_mode):
            writer.begin(Node("folder", *facts))
            with os.scandir(descriptor) as children:
                for child in children:
                    _save(writer, descriptor, [*names, os.fsencode(child.name)], left_out)


@contextmanager
def _opened(name: bytes, parent: int | None) -> Iterator[int]:
    descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def is_in_place(node: Node, open_folders: int) -> bool:
    if node.depth == 0:
        return open_folders == 0 and (node.kind, node.name) == ("folder", b"home")
    is_name = node.name not in (b"", b".", b"..") and b"/" not in node.name and b"\0" not in node.name
    return is_name and 0 < node.depth <= min(open_folders, DEEPEST)


class HomeBuilder:
    """Makes one computer's folder anew, from nodes that are in place."""

    def __init__(self, folder: Path, record: bytes) -> None:
        folder.mkdir(mode=0o700)
        (folder / "journal").mkdir(mode=0o700)
        restored = msgspec.json.decode(record) | {"restored": True}
        (folder / "record.json").write_bytes(msgspec.json.encode(restored))
        self._top = os.open(folder, os.O_RDONLY)
        self._open: list[tuple[int, Node]] = []
        self._user = 0, 0  # Whom the sandbox ran as, where the backup was made.

    def add(self, node: Node, data: Iterable[bytes]) -> None:
        self._leave(node.depth)
        parent = self._open[-1][0] if self._open else self._top
        if node.depth == 0:
            self._user = node.uid, node.gid
        if node.kind == "link":
            os.symlink(b"".join(data), node.name, dir_fd=parent)
            os.chown(node.name, *self._owner(node), dir_fd=parent, follow_symlinks=False)
        elif node.kind == "folder":
            os.mkdir(node.name, 0o700, dir_fd=parent)
            self._open.append((os.open(node.name, os.O_RDONLY | os.O_NOFOLLOW, dir_fd=parent), node))
        else:
            descriptor = os.open(node.name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=parent)
            with os.fdopen(descriptor, "wb") as file:
                for chunk in data:
                    if chunk.strip(b"\0"):
                        file.write(chunk)
                    else:  # A sparse file must not fill the disk.
                        file.seek(len(chunk), os.SEEK_CUR)
                file.truncate()
                self._finish(descriptor, node)

    def close(self) -> None:
        self._leave(0)
        os.close(self._top)

    def _leave(self, depth: int) -> None:
        """A folder gets its mode last, since that may forbid writing in it."""
        while len(self._open) > depth:
            descriptor, node = self._open.pop()
            self._finish(descriptor, node)
            os.close(descriptor)

    def _finish(self, descriptor: int, node: Node) -> None:
        owner = self._owner(node)
        os.fchown(descriptor, *owner)
        os.fchmod(descriptor, node.mode & (0o1777 if 0 in owner else 0o7777))  # Nothing may run as root.
        os.utime(descriptor, ns=(node.modified_ns, node.modified_ns))

    def _owner(self, node: Node) -> tuple[int, int]:
        from deskhand.desktopd.bubblewrap import sandbox_ids

        if os.geteuid() != 0:
            return -1, -1
        uid, gid = sandbox_ids()
        return uid if node.uid == self._user[0] else node.uid, gid if node.gid == self._user[1] else node.gid
