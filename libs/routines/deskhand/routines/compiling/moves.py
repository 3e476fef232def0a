"""From each deed to the moves that it makes. Looks and waits only add to what is known of the last one."""

import difflib
import re
from collections.abc import Iterator, Sequence

import msgspec

from deskhand.events import actions
from deskhand.events.script import Verb
from deskhand.events.values import PageSeen, Trace
from deskhand.routines.compiling import commands
from deskhand.routines.compiling.terms import Deed, Move, Uncompilable, quoted

_HEADING = re.compile(r"Title: (.*)\nAddress: (.*)")
_CLICK_VERBS: dict[type, Verb] = {
    actions.LeftClick: "click",
    actions.RightClick: "right_click",
    actions.MiddleClick: "middle_click",
    actions.DoubleClick: "double_click",
    actions.TripleClick: "triple_click",
}
_CHANGES_FILE = actions.CreateFile | actions.ReplaceText | actions.InsertText
_NEVER_BEGAN = re.compile(r"SyntaxError|ModuleNotFoundError|ImportError|Cannot find module")
_AGAIN = "Do the task again, and save that run."


def moves_of(deeds: Sequence[Deed], notes: list[str]) -> list[Move]:
    reading = _Reading(notes)
    for number, deed in enumerate(deeds):
        reading.take(deed, deeds[number + 1 :])
    return reading.moves


class _Reading:
    def __init__(self, notes: list[str]) -> None:
        self.moves: list[Move] = []
        self._notes, self._lines = notes, list[str]()
        self._pointer: actions.Point | None = None
        self._held: Deed | None = None

    def take(self, deed: Deed, later: Sequence[Deed]) -> None:
        trace = deed.result.trace or Trace()
        self._came_late(trace.before, trace.sent_before)
        for move in self._made_by(deed, later):
            move.before, move.after, move.known = trace.before, trace.before, tuple(self._lines)
            self.moves.append(move)
        page = trace.after or _page_told(deed)
        has_moved = page and trace.before and page.url != trace.before.url
        if has_moved or isinstance(deed.action, actions.BrowserOpen):
            self._lines = []
        self._came_late(page, trace.sent)
        if self.moves:
            self.moves[-1].window_after = trace.window_after or self.moves[-1].window_after
        if self.moves and isinstance(deed.action, actions.BrowserText) and deed.result.outcome == "ok":
            lines = [line for line in deed.result.text.partition("\n\n")[2].splitlines() if line.strip()]
            self.moves[-1].looked_at += lines
            self._lines += lines

    def _came_late(self, page: PageSeen | None, sent: bool) -> None:
        if self.moves:
            last = self.moves[-1]
            last.sent, last.after = last.sent or sent, page or last.after
            last.appeared += page.appeared if page else ()
        self._lines += page.appeared if page else ()

    def _made_by(self, deed: Deed, later: Sequence[Deed]) -> Iterator[Move]:
        action, result = deed.action, deed.result
        if isinstance(action, actions.Bash):
            yield from self._commands(deed, action.command or "", later)
        elif isinstance(action, actions.RunPython | actions.RunNode):
            is_python = isinstance(action, actions.RunPython)
            if not (is_python and commands.python_only_looks(action.code)) and self._ran(deed, later):
                yield Move("run_python" if is_python else "run_node", deed, action.code)
        elif result.outcome == "failed":
            if isinstance(action, actions.Type) and "Only the text before" in result.text:
                raise Uncompilable(f"Some typing stopped halfway: {result.text} {_AGAIN}")
        elif isinstance(action, _CHANGES_FILE):
            fields = msgspec.to_builtins(action)
            fields = {"command": fields.pop("action"), **fields}
            yield Move("edit", deed, arguments={name: str(value) for name, value in fields.items()})
        elif isinstance(action, actions.BrowserOpen):
            if "HTTP status 404" not in result.text:
                yield Move("open", deed, action.url.strip())
        elif isinstance(action, actions.Wait):
            self._wait(action.duration)
        elif isinstance(action, actions.Input):
            yield from self._inputs(deed, action)

    def _inputs(self, deed: Deed, action: actions.Input) -> Iterator[Move]:
        control, fields = deed.result.control, deed.result.trace.fields if deed.result.trace else ()
        self._pointer = getattr(action, "coordinate", None) or self._pointer
        match action:
            case actions.Click(text=holding):
                yield Move(
                    _CLICK_VERBS[type(action)], deed, "", control, self._pointer, holding=holding or ""
                )
            case actions.MouseMove() if self._held is None:
                yield Move("hover", deed, "", control, self._pointer)
            case actions.LeftClickDrag(start, end, holding):
                yield Move("drag", deed, "", control, start, end, holding or "")
            case actions.LeftMouseDown():
                self._held = msgspec.structs.replace(deed, action=actions.LeftClick(self._pointer))
            case actions.LeftMouseUp() if self._held:
                held, self._held = self._held, None
                down = getattr(held.action, "coordinate", None)
                up = None if down == self._pointer else self._pointer
                yield Move("drag" if up else "click", held, "", held.result.control, down, up)
            case actions.Scroll(direction, amount, point, holding) if amount:
                yield Move("scroll", deed, direction, control, point, holding=holding or "", times=amount)
            case actions.Key(text, repeat):
                chords = text.replace(" + ", "+").split() or ["space"]
                if len(chords) > 1 and repeat == 1:
                    yield from (Move("press", deed, chord) for chord in chords)
                else:
                    yield Move("press", deed, " ".join(chords), next(iter(fields), None), times=repeat)
            case actions.Type(text):
                yield from _typed(deed, text)
            case actions.HoldKey(text):
                raise Uncompilable(f"The task held the key {text} down, which a routine cannot. {_AGAIN}")

    def _commands(self, deed: Deed, line: str, later: Sequence[Deed]) -> Iterator[Move]:
        run, then, launches = commands.parted(line)
        if run and deed.result.outcome == "failed":
            run = self._what_stands_of(line, later)
            then = []
        if run:
            yield Move("run", deed, run, launches=launches)
        for each in then:
            if isinstance(each, str):
                yield Move("open", deed, each)
            else:
                self._wait(each)

    def _what_stands_of(self, line: str, later: Sequence[Deed]) -> str:
        """Of a command line that failed. Its last command is taken to be the one that did."""
        done = commands.effects_of(line)[: None if commands.ends_in_a_look(line) else -1]
        redone = "\n".join(
            each.action.command or ""
            for each in later
            if isinstance(each.action, actions.Bash) and each.result.outcome == "ok"
        )
        if all(each in redone for each in done):
            self._notes.append(f"The command {quoted(line)} failed, and is left out.")
            return ""
        self._notes.append(
            f"The command {quoted(line)} failed, but part of it may have been needed. "
            "It is kept, and its exit code is not checked."
        )
        return f"{line}\ntrue"

    def _ran(self, deed: Deed, later: Sequence[Deed]) -> bool:
        if deed.result.outcome != "failed":
            return True
        code = getattr(deed.action, "code", "")
        others = (getattr(each.action, "code", "") for each in later if each.result.outcome == "ok")
        is_redone = any(difflib.SequenceMatcher(None, code, each).quick_ratio() > 0.6 for each in others)
        if not (is_redone or _NEVER_BEGAN.search(deed.result.text)):
            raise Uncompilable(
                f"The program {quoted(code)} failed partway, and what it had done by then may be "
                f"needed. {_AGAIN}"
            )
        self._notes.append(f"The program {quoted(code)} failed, and is left out.")
        return False

    def _wait(self, seconds: float) -> None:
        if self.moves:
            self.moves[-1].waited_s += seconds


def _typed(deed: Deed, text: str) -> Iterator[Move]:
    """Tabs and newlines are keys, unless the field took them in."""
    parts, fields = re.split("([\t\n])", text), deed.result.trace.fields if deed.result.trace else ()
    moves = list[Move]()
    for number, part in enumerate(parts[::2]):
        move = Move("type", deed, part, fields[number] if number < len(fields) else None)
        if moves and _is_one_text(moves[-2], parts[2 * number - 1], move, len(text)):
            move.text = moves[-2].text + parts[2 * number - 1] + part
            del moves[-2:]
        moves.append(move)
        if key := "".join(parts[2 * number + 1 : 2 * number + 2]):
            moves.append(Move("press", deed, "Tab" if key == "\t" else "Return", move.control))
    if not moves[0].in_browser and not moves[0].in_terminal and len(moves) > 1:
        return iter([Move("type", deed, text)])  # Nothing says where a native program put each part.
    return (each for each in moves if each.text)


def _is_one_text(first: Move, separator: str, second: Move, length: int) -> bool:
    if first.kind != "text" or first.place != second.place or second.control is None:
        return False
    return length > 200 or (first.text + separator + second.text) in (second.control.holds or "")


def _page_told(deed: Deed) -> PageSeen | None:
    """Earlier releases recorded no trace, but the browser's tools have always named the page."""
    found = isinstance(deed.action, actions.BrowserAction) and _HEADING.match(deed.result.text)
    return PageSeen(found[2], found[1]) if found else None
