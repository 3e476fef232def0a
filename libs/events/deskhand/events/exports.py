"""The parts of an export, which is a zip. See docs/replay.md. web/src/rewind/file reads it too."""

from msgspec import Struct

from deskhand.events.values import Status
from deskhand.events.views import StepView, TaskView

FORMAT = 1  # Parts and fields may be added under the same number.
MANIFEST, EVENTS, STATES = "deskhand-export.json", "events.jsonl", "states.jsonl"
BLOBS, REQUESTS = "blobs/", "requests/"

# In a stored request, this and a hash stand where the picture's base64 goes. They are valid base64 too.
PICTURE = "deskhandpicture0"


class Manifest(Struct, frozen=True):
    format: int
    release: str
    task: TaskView  # As the server had it stored. The events end at its version.
    dropped: tuple[str, ...] = ()  # The hashes of blobs that the server no longer had.


class State(Struct, frozen=True):
    """It holds from `version` until the next."""

    version: int
    status: Status
    plan: list[StepView]
