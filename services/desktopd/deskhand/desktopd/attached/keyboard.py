"""What the gestures need of a keyboard. Keys are named as the model names them: `ctrl+a Delete`."""

from contextlib import AbstractContextManager
from typing import Protocol

from deskhand.events.actions import Point
from deskhand.events.values import Window


class Keyboard(Protocol):
    def type(self, text: str) -> None: ...

    def press(self, keys: str, repeat: int) -> None: ...

    def holding(self, keys: str | None) -> AbstractContextManager[None]:
        """After an error the keys are still down: the caller lets go of everything."""

    def let_go(self) -> None: ...

    def window(self, pointer: Point | None) -> Window | None:
        """The one under `pointer`, or else the one that keys go to, where the system says."""
