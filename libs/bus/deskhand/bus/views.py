"""What a tunnel to a computer can be for, and what travels in each kind."""

from msgspec import Struct


class _View(Struct, frozen=True):
    computer: str


class Screen(_View, frozen=True, tag="screen"):
    """Inwards, one `FromViewer` a message. Outwards, the VNC server's bytes."""


class Printing(_View, frozen=True, tag="printing"):
    """Outwards, one `Printed` a message."""

    last_id: str = ""


class Ports(_View, frozen=True, tag="ports"):
    """Outwards, one list of numbers."""


class Connection(_View, frozen=True, tag="connection"):
    """Plain bytes, to and from one of the ports that `Ports` lists."""

    port: int


class Inputs(_View, frozen=True, tag="inputs"):
    """Outwards, one `InputEvent` a message: what is done through the live screen from now on."""


View = Screen | Printing | Ports | Connection | Inputs


class KeyEvent(Struct, frozen=True, tag="key"):
    is_down: bool
    keysym: int


class PointerEvent(Struct, frozen=True, tag="pointer"):
    buttons: int  # Those that are down: bit 0 is X's button 1.
    x: int
    y: int


InputEvent = KeyEvent | PointerEvent


class FromViewer(Struct, frozen=True, array_like=True):
    data: bytes
    epoch: int | None  # The one under which the person drives, if any.


class Printed(Struct, frozen=True):
    id: str
    stream: str
    text: str
