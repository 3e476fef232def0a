"""Words that must not reach the log by way of a page that repeats them. They live in memory alone."""

import re
from urllib.parse import unquote_plus

_MOST_CHARACTERS = 16_000
_TELLING_LENGTH = 4  # A shorter word is found inside others by chance.


class Withheld:
    def __init__(self) -> None:
        self._text = ""
        self._pattern: re.Pattern[str] | None = None

    def __repr__(self) -> str:
        return "Withheld()"

    def learn(self, text: str) -> None:
        """Whole words, which are put before the one that may be half typed."""
        if new := set(text[:_MOST_CHARACTERS].split()).difference(self._text.split()):
            done, _, unfinished = self._text.rpartition(" ")
            self._keep(" ".join([done, *new, unfinished]))

    def type(self, character: str) -> None:
        """A blank ends the word, and a backspace takes a character of it back."""
        if character not in "\b ":
            self._keep(self._text + character)
        elif not self._text.endswith(" "):  # So a key that is held down pushes no word out.
            self._keep(self._text[:-1] if character == "\b" else f"{self._text} ")

    def occurs_in(self, text: str) -> bool:
        if not self._text.strip():
            return False
        if self._pattern is None:
            words = set(self._text.casefold().split())
            self._pattern = re.compile("|".join(map(_expression, words)))
        return any(self._pattern.search(each.casefold()) for each in (text, unquote_plus(text)))

    def unless_in(self, text: str) -> str:
        return "" if self.occurs_in(text) else text

    def _keep(self, text: str) -> None:
        self._text, self._pattern = text[-_MOST_CHARACTERS:], None


def _expression(word: str) -> str:
    return re.escape(word) if len(word) >= _TELLING_LENGTH else rf"(?<!\w){re.escape(word)}(?!\w)"
