"""What the services and desktopd say to each other. Every command is safe to send twice."""

import re
from datetime import datetime
from typing import Literal

from msgspec import Struct

from deskhand.events.actions import Action, Point
from deskhand.events.direct import DirectAction
from deskhand.events.values import Ability, Control, Gesture, Kind, Load, Outcome, Played, Trace, Window

CHUNK_BYTES = 512 * 1024
HEARTBEAT_S = 1.0
# A machine that cannot renew its leases freezes them well before the scheduler may give them away.
FREEZE_AFTER_S = 20.0
LOST_AFTER_S = 60.0
PLACEHOLDER = re.compile(r"\{\{ *(secret|totp) *: *([^{}\n]{0,200}?) *\}\}", re.IGNORECASE)  # In typed text.


class SecretValue(Struct, frozen=True):
    name: str
    value: str
    sites: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"SecretValue({self.name})"


Folder = Literal["inputs", "outputs", "Desktop"]


class _Command(Struct, frozen=True):
    computer: str  # Matches [a-z0-9-]+.


class Open(_Command, frozen=True, tag="open"):
    """Make the computer, unless it exists. Answer: `Sight`."""

    epoch: int
    kind: Kind = "throwaway"
    wants_root: bool = False  # Granted only by a machine that has the LXC back end.
    task: str | None = None  # Another than the last gets empty inputs and outputs.
    screen: str | None = None  # Its size, as WIDTHxHEIGHT, if that is not the machine's usual one.


class PutFile(_Command, frozen=True, tag="put_file"):
    """Write one chunk; offset 0 starts the file anew. Answer: `Done`."""

    folder: Folder
    name: str  # A relative path.
    offset: int
    data: bytes
    epoch: int = 1
    executable: bool = False


class Act(_Command, frozen=True, tag="act"):
    """Run an action at most once. Answer: `Acted`, the same one however often it is asked."""

    id: str
    epoch: int
    boot: int  # Input aimed at the screen of an earlier boot is not run.
    deadline: datetime  # The latest moment to begin.
    action: Action | DirectAction
    # For a turn's first click: the SHA-256 of the last pictures that the model saw, newest first.
    seen: tuple[str, ...] = ()
    secrets: tuple[SecretValue, ...] = ()  # Of two with one name, the later is used.


class TypeSecret(Act, frozen=True, tag="type_secret"):
    """Its text has placeholders. A desktopd that would type them as they stand cannot read it."""


class Withdraw(_Command, frozen=True, tag="withdraw"):
    """Give an action's result, or promise that it never runs. Answer: `Acted`."""

    id: str


class Look(_Command, frozen=True, tag="look"):
    """Capture the screen, under any epoch. Answer: `Sight`."""


class Capture(_Command, frozen=True, tag="capture"):
    """Answer: `Sight`, of which the picture is never scaled down."""


class FindPointer(_Command, frozen=True, tag="find_pointer"):
    """Answer: `Pointer`."""


class ReadBytes(_Command, frozen=True, tag="read_bytes"):
    """Of any file that the sandbox can read. Answer: as for `GetOutput`."""

    path: str
    offset: int


class Inspect(_Command, frozen=True, tag="inspect"):
    """Run a command that can change nothing, under any epoch. Answer: `Acted`."""

    command: str
    secrets: tuple[SecretValue, ...] = ()  # Only to be masked.


class Recount(_Command, frozen=True, tag="recount"):
    """Answer: `Recounted`, all that people have done through the live screen from `epoch` on."""

    epoch: int


class ListOutputs(_Command, frozen=True, tag="list_outputs"):
    """Answer: `Listing` of the regular files below ~/outputs."""


class GetOutput(_Command, frozen=True, tag="get_output"):
    """Answer: `Chunk` of up to CHUNK_BYTES; a shorter one is the last."""

    name: str
    offset: int


class Fence(_Command, frozen=True, tag="fence"):
    """Store the epoch, stop what is under way and let go of all keys. Answer: `Done`."""

    epoch: int


class Release(_Command, frozen=True, tag="release"):
    """Destroy a throw-away computer; shut any other down, unless it has a newer epoch. Answer: `Done`."""

    epoch: int = 0


class Done(Struct, frozen=True, tag="done"):
    pass


class Sight(Struct, frozen=True, tag="sight"):
    png: bytes
    width: int
    height: int
    boot: int  # From 1; rises each time the desktop starts again on the same home.
    settled: bool = True
    abilities: tuple[Ability, ...] = ()
    has_work: bool = False  # Its task has acted on it, so its files are newer than any stored ones.


class Acted(Struct, frozen=True, tag="acted"):
    outcome: Outcome
    text: str  # For the model. Empty only beside a picture.
    boot: int  # As of this answer.
    png: bytes | None = None  # What a screenshot or zoom shows.
    before_png: bytes | None = None  # The screen just before an input.
    window: Window | None = None  # Where an input went.
    control: Control | None = None
    exit_code: int | None = None
    output: bytes | None = None  # All that a command printed, where `text` is cut.
    blocked: tuple[str, ...] = ()
    trace: Trace | None = None
    played: Played | None = None


class Recounted(Struct, frozen=True, tag="recounted"):
    gestures: tuple[Gesture, ...]
    whole: bool = True  # False if some or all of it went unrecorded.
    spots: tuple[Acted, ...] = ()  # Where each gesture went. An older desktopd gives none.


class Listing(Struct, frozen=True, tag="listing"):
    sizes: dict[str, int]
    left_out: tuple[str, ...] = ()  # A sentence for each entry that cannot be a result.
    executable: tuple[str, ...] = ()


class Chunk(Struct, frozen=True, tag="chunk"):
    data: bytes


class Pointer(Struct, frozen=True, tag="pointer"):
    at: Point  # In the screen's own pixels.


class Refusal(Struct, frozen=True, tag="refusal"):
    """Any command's other answer: there is no such computer, it has a newer epoch, or it failed."""

    cause: Literal["gone", "stale", "broken"]
    message: str


class Heartbeat(Struct, frozen=True):
    host: str
    pid: int
    capacity: int
    computers: tuple[str, ...]
    problem: str | None = None  # Why no sandbox can start here, with the fix.
    labels: tuple[str, ...] = ()
    has_root: bool = False  # It has the LXC back end.
    has_screen: bool = False  # It offers its own screen.
    loads: dict[str, Load] = {}
    has_shell: bool = False  # It offers its own shell with that screen.
    draining: bool = False  # It is about to stop, and takes no new lease.


class Renewal(Struct, frozen=True):
    """The current epoch of each reported computer that is still leased; the others must stop."""

    epochs: dict[str, int]
    deleted: tuple[str, ...] = ()  # A named computer's home goes only when the log says so.
    leases: int = 0  # For a machine that is draining: how many it has, opened or not.


DirectQuestion = Capture | FindPointer | ReadBytes
DirectAnswer = Sight | Pointer | Chunk
DeskCommand = (
    Open
    | PutFile
    | Act
    | TypeSecret
    | Withdraw
    | Look
    | Inspect
    | Recount
    | ListOutputs
    | GetOutput
    | Fence
    | Release
    | DirectQuestion
)
DeskAnswer = Done | Sight | Acted | Recounted | Listing | Chunk | Pointer | Refusal
