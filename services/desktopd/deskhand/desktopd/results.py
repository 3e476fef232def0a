"""What an action came to, and the words for the cases in which it did not simply run."""

from msgspec import Struct

from deskhand.events import actions
from deskhand.events.direct import DirectAction
from deskhand.events.values import Control, Outcome, Played, Trace, Window

TEXT_LIMIT = 16_000


class Result(Struct, frozen=True):
    """An `Acted` without its boot, which belongs to the moment of answering."""

    outcome: Outcome
    text: str
    png: bytes | None = None
    before_png: bytes | None = None
    window: Window | None = None
    control: Control | None = None
    exit_code: int | None = None
    output: bytes | None = None
    blocked: tuple[str, ...] = ()
    trace: Trace | None = None
    played: Played | None = None


class Picture(Struct, frozen=True):
    """The screen as the model gets it, which may be scaled down."""

    png: bytes
    width: int
    height: int
    settled: bool = True


def not_run(reason: str) -> Result:
    return Result("not_run", f"Not run: {reason}")


def unknown(cause: str) -> Result:
    return Result(
        "unknown",
        f"Outcome unknown: {cause} while this was running. It may have had all, some or none of its "
        "effect, so check before you repeat it. Files in the home folder are kept; programs have closed.",
    )


def after_loss(action: actions.Action | DirectAction) -> Result:
    if isinstance(action, actions.Screenshot | actions.Zoom | actions.CursorPosition | actions.ViewFile):
        return Result("failed", "The desktop stopped, and starts again with the next action. Try again.")
    return unknown("the desktop stopped")


WITHDRAWN = not_run("it was withdrawn before it began.")
STALE_EPOCH = not_run("control of the computer changed hands before it began.")
PAST_DEADLINE = not_run("it reached the computer too late. Ask for it again if it is still needed.")
STALE_BOOT = not_run("the desktop restarted after the screen that it was aimed at. Look at the new screen.")
INTERRUPTED = "It was interrupted, because control of the computer changed hands; part of it may have run."
