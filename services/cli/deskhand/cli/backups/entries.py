"""What a backup holds, in this order. Like events, these are stored for good: a new field needs a default."""

from datetime import datetime
from typing import Literal

from msgspec import Struct


class Heading(Struct, frozen=True, tag="heading"):
    made_at: datetime
    release: str
    migrations: tuple[str, ...] | None  # None for a machine that only runs desktopd.


class Kept(Struct, frozen=True, tag="kept"):
    """A small file of the data folder."""

    path: str


class Table(Struct, frozen=True, tag="table"):
    """Its data is in the text format of Postgres's COPY."""

    name: str
    columns: tuple[str, ...]


class Stored(Struct, frozen=True, tag="blob"):
    """Its data is short if the installation had lost it already."""

    sha256: str
    size: int


class Home(Struct, frozen=True, tag="home"):
    """Its data is desktopd's record of the computer. Its nodes follow, each folder before its content."""

    computer: str


class Node(Struct, frozen=True, tag="node"):
    """It has a name and a depth but no path, so nothing can name a place outside its home."""

    kind: Literal["folder", "file", "link"]  # A link's data is its target.
    depth: int  # 0 is the home itself.
    name: bytes
    mode: int
    uid: int
    gid: int
    modified_ns: int


class End(Struct, frozen=True, tag="end"):
    pass


Entry = Heading | Kept | Table | Stored | Home | Node | End


def describe(entry: Entry) -> str:
    match entry:
        case Kept(path):
            return f"the file {path!r}"
        case Table(name):
            return f"the table {name!r}"
        case Stored(sha256):
            return f"the blob {sha256[:12]!r}"
        case Home(computer):
            return f"the home of {computer!r}"
        case Node(name=name):
            return f"{name.decode(errors='replace')!r} in a home"
        case _:
            return f"its {entry.__struct_config__.tag}"
