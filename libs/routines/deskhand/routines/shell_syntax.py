"""Reads as much of bash as it takes to say which simple commands there are, and how each `SPOT` is quoted."""

import re
from dataclasses import dataclass, field

from deskhand.routines.templates import SPOT

_OPERATOR = re.compile(r"&&|\|\||;;&?|;&|\|&|[;&|\n]")
_REDIRECT = re.compile(r"\d*(<<<|<<-|<<|>>|>&|<&|>\||<>|[<>](?!\())|(&>>?)")
_NAME = re.compile(r"[A-Za-z_]\w*")
_DEFAULTING = re.compile(r"[!#]?\w+(\[[^]\0]*\])?(:?[-=+?]|[#%/])")
_WRAPPERS = (
    "!", "{", "if", "then", "elif", "else", "while", "until", "do", "time", "env", "sudo", "nohup",
    "setsid", "exec", "nice", "timeout", "command",
)  # fmt: skip
_LEADING = re.compile(r"\w+(\[.*\])?\+?=.*|-.*|[\d.]+[smh]?", re.DOTALL)


@dataclass
class Word:
    """Without its quotes. Each `SPOT` of `text` is the hole at a position, or a variable by its name."""

    text: str = ""
    spots: list[int | str] = field(default_factory=list)

    def add(self, spot: int | str) -> None:
        self.text += SPOT
        self.spots.append(spot)


@dataclass
class Command:
    start: int
    end: int = 0
    words: list[Word] = field(default_factory=list)
    redirects: list[tuple[str, Word]] = field(default_factory=list)  # Of a here-document, its body.
    then: str = ""  # The operator after it.
    is_nested: bool = False
    piped_to: "Command | None" = None

    @property
    def argv(self) -> list[Word]:
        """From the program's name on."""
        for number, word in enumerate(self.words):
            if word.text not in _WRAPPERS and not _LEADING.fullmatch(word.text):
                return self.words[number:]
        return []

    @property
    def program(self) -> str:
        return self.argv[0].text.rpartition("/")[2] if self.argv else ""


@dataclass
class Document:
    """A here-document, by where its parts lie."""

    body: Word
    delimiter: str
    named_at: tuple[int, int]
    is_quoted: bool
    strips_tabs: bool
    body_at: tuple[int, int] = (0, 0)
    end: int = 0


class Syntax:
    def __init__(self, text: str) -> None:
        self.text, self._at = text, 0
        self.commands: list[Command] = []
        self.documents: list[Document] = []
        self.quoting: dict[int, str] = {}  # By position: none, ', ", $', # or <<.
        self.computed: set[int | str] = set()  # The spots that are read as arithmetic.
        self.dangling: set[int] = set()  # Each \ or $ that would take hold of the spot after it.
        self._awaited: list[Document] = []
        self._list("")

    def _list(self, closer: str) -> None:
        command, last, cases = Command(self._at, is_nested=bool(closer)), None, 0
        while (sign := self._peek()) and (sign != closer or cases):
            if sign in " \t" or self._peek(2) == "\\\n":
                self._at += 1 if sign in " \t" else 2
            elif sign == "#":
                self._flat(self._line_end(), "#", Word())
            elif self._peek(2) == "((":
                self._arithmetic("(", ")")
            elif redirect := _REDIRECT.match(self.text, self._at):
                self._redirect(command, redirect)
            elif (operator := _OPERATOR.match(self.text, self._at)) or sign in "()":
                command.then = operator[0] if operator else sign
                self._at += len(command.then)
                last = self._finish(command, last)
                if sign == "\n":
                    self._bodies()
                elif sign == "(":
                    self._list(")")
                command = Command(self._at, is_nested=bool(closer))
            else:
                command.words.append(word := self._word(closer))
                command.end = self._at
                cases = max(0, cases + {"case": 1, "esac": -1}.get(word.text, 0) * (command.argv == [word]))
        self._finish(command, last)
        self._at += 1

    def _finish(self, command: Command, last: Command | None) -> Command | None:
        if not (command.words or command.redirects):
            return last
        if last and last.then in ("|", "|&"):
            last.piped_to = command
        self.commands.append(command)
        return command

    def _redirect(self, command: Command, found: re.Match[str]) -> None:
        self._at, operator = found.end(), found[1] or found[2]
        while self._peek() in (" ", "\t"):
            self._at += 1
        start, word = self._at, self._word("")
        if operator in ("<<", "<<-"):
            is_quoted = bool(re.search(r"['\"\\]", self.text[start : self._at]))
            self._awaited.append(Document(Word(), word.text, (start, self._at), is_quoted, operator == "<<-"))
            word = self._awaited[-1].body
        command.redirects.append((operator, word))
        command.end = self._at

    def _bodies(self) -> None:
        awaited, self._awaited = self._awaited, []
        for document in awaited:
            tabs = "\t*" if document.strips_tabs else ""
            last = re.compile(f"^{tabs}{re.escape(document.delimiter)}$|\\Z", re.M).search(
                self.text, self._at
            )
            end, after = last.span() if last else (self._at, self._at)
            document.body_at, document.end = (self._at, end), after
            if document.is_quoted:
                self._flat(end, "<<", document.body)
            while self._at < end:
                self._expanding(document.body, "<<", "$`\\\n")
            self._at = after + 1
            self.documents.append(document)

    def _word(self, closer: str) -> Word:
        word = Word()
        while sign := self._peek():
            if self._peek(2) in ("<(", ">("):
                self._at += 2
                self._list(")")
            elif sign in " \t\n;&|()<>" or sign == closer:
                break
            elif sign == "'":
                self._at += 1
                self._flat((self.text + "'").index("'", self._at), "'", word)
                self._at += 1
            elif self._peek(2) == "$'":
                self._ansi(word)
            elif sign == '"':
                self._double(word)
            else:
                self._expanding(word, "", None)
        return word

    def _double(self, word: Word) -> None:
        self._at += 1
        while self._peek() not in ('"', ""):
            self._expanding(word, '"', '$`"\\\n')
        self._at += 1

    def _ansi(self, word: Word) -> None:
        self._at += 2
        while (sign := self._peek()) not in ("'", ""):
            if self._peek(2) == f"\\{SPOT}":
                self.dangling.add(self._at)
            elif sign == "\\":
                word.text += {"n": "\n", "t": "\t"}.get(self._peek(2)[1:], self._peek(2)[1:])
                self._at += 2
                continue
            self._flat(self._at + 1, "$'", word)
        self._at += 1

    def _expanding(self, word: Word, quoting: str, escapable: str | None) -> None:
        """One character, escape or expansion."""
        sign, following = self._peek(), self._peek(2)[1:]
        if sign in "\\$" and following == SPOT:
            self.dangling.add(self._at)
            self._flat(self._at + 1, quoting, word)
        elif sign == "\\" and (escapable is None or following in escapable):
            word.text += following.strip("\n")
            self._at += 2
        elif self._peek(3) == "$((" or self._peek(2) == "$[":
            self._at += 1
            self._arithmetic(following, ")" if following == "(" else "]")
            word.text += "0"
        elif sign == "`" or self._peek(2) == "$(":
            self._at += 1 if sign == "`" else 2
            self._list("`" if sign == "`" else ")")
            word.text += "_"
        elif self._peek(2) == "${":
            self._braces(word, quoting)
        elif sign == "$" and (name := _NAME.match(self.text, self._at + 1)):
            word.add(name[0])
            self._at = name.end()
        else:
            self._flat(self._at + 1, quoting, word)

    def _braces(self, word: Word, quoting: str) -> None:
        self._at += 2
        name, is_text = _NAME.match(self.text, self._at), _DEFAULTING.match(self.text, self._at)
        inner = Word()
        while (sign := self._peek()) not in ("}", ""):
            self._double(inner) if sign == '"' else self._expanding(inner, "", None)
        self._at += 1
        word.add(name[0] if name else "")
        for spot in inner.spots:
            word.add(spot) if is_text else self.computed.add(spot)

    def _arithmetic(self, opener: str, closer: str) -> None:
        inner, depth = Word(), 0
        while sign := self._peek():
            depth += (sign == opener) - (sign == closer)
            self._expanding(inner, '"', None)
            if not depth:
                break
        self.computed.update(inner.spots, _NAME.findall(inner.text))

    def _flat(self, end: int, quoting: str, word: Word) -> None:
        for found in re.finditer(SPOT, self.text[self._at : end]):
            self.quoting[self._at + found.start()] = quoting
            word.spots.append(self._at + found.start())
        word.text += self.text[self._at : end]
        self._at = end

    def _line_end(self) -> int:
        return (self.text + "\n").index("\n", self._at)

    def _peek(self, count: int = 1) -> str:
        return self.text[self._at : self._at + count]
