"""Turns clicks and keys into what they were for: a field filled, an option chosen, an address opened."""

import re
from collections.abc import Callable, Collection

from deskhand.events.desk import PLACEHOLDER
from deskhand.routines.compiling.terms import CLICKS, ENTRIES, Move, Uncompilable

ENTER = r"Return|Enter|KP_Enter"
_TAB = r"(shift\+)?Tab"
_SELECT_ALL = r"(ctrl|control|cmd|super|meta)\+a"
_ERASE = r"BackSpace|Delete|Del"
_CARET = r"(ctrl\+)?(shift\+)?(Home|End|Left|Right)"
_IN_LIST = rf"(alt\+)?(Up|Down)|Home|End|Page_Up|Page_Down|space|Escape|{ENTER}|."
_TO_ADDRESS_BAR = r"ctrl\+l|alt\+d|F6"
_ADDRESS = re.compile(r"(https?|file)://\S.*|(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?([/?#]\S*)?")
_TOOLBAR_HEIGHT, _HELD_CHARS = 110, 200


def by_purpose(moves: list[Move], values: Collection[str]) -> list[Move]:
    made = list[Move]()
    for move in moves:
        if move.do in ("type", "press") and not move.deed.result.trace:
            _assume_field(move, made)
        if move.presses(ENTER) and _opens_address(made, move):
            continue
        if move.kind == "text" and move.do == "type":
            _fill(made, move)
        elif move.kind == "text" and move.presses(f"{_ERASE}|.|space"):
            _edit(made, move)
        elif move.kind == "list":
            _choose(made, move, values)
        elif move.control and move.control.holds and move.kind == "box" and _works(move):
            move.do, move.text = "tick", move.control.holds
        elif move.control and move.control.role in ("button", "link") and move.do == "press" and _works(move):
            move.do, move.text = "click", ""
        if move.control and move.do in (*ENTRIES, *CLICKS):
            _drop_last(made, lambda each: each.presses(_TAB) and each.in_browser)
        if move.in_terminal:
            move.typed_before = _typed_into_terminal(made)
        made.append(move)
    return made


def _typed_into_terminal(made: list[Move]) -> str:
    last = next((each for each in reversed(made) if each.in_terminal), None)
    if last is None or last.presses(r"ctrl\+[cdu]"):
        return ""
    return last.typed_before + (last.text if last.do == "type" else "\n" * last.presses(ENTER))


def _works(move: Move) -> bool:
    is_pressed = move.times == 1 and move.presses("space" if move.kind == "box" else ENTER)
    is_button = move.control is not None and move.control.role == "button"
    return (move.do == "click" and not move.holding) or is_pressed or (is_button and move.presses("space"))


def _assume_field(move: Move, made: list[Move]) -> None:
    """With no trace, the keyboard is in the field that was last clicked, until a key may have moved it."""
    last = made[-1] if made else None
    stays = last and (last.do != "press" or last.presses(f"{_SELECT_ALL}|{_ERASE}|{_CARET}"))
    if last and stays and last.kind == "text" and move.in_browser:
        move.control = last.control


def _fill(made: list[Move], move: Move) -> None:
    """It stays typing where the field holds something else afterwards, such as text that it came with."""
    assert move.control is not None
    text, holds = _held_before(made, move) + move.text, move.control.holds
    if holds is not None and not PLACEHOLDER.search(text):
        if holds == move.text[:_HELD_CHARS] and len(holds) < _HELD_CHARS:
            text = move.text
        elif holds != text[: len(holds)] or len(holds) < min(len(text), _HELD_CHARS // 2):
            if not (holds.endswith(move.text) and _is_typed_here(made, move)):
                return
            text = holds
    _become_fill(made, move, text)


def _edit(made: list[Move], move: Move) -> None:
    """One key in a field that the run has filled or selected."""
    assert move.control is not None
    holds, before = move.control.holds, _held_before(made, move)
    if PLACEHOLDER.search(before):
        raise Uncompilable("A secret was changed after it was typed. Do the task again, and save that run.")
    if holds == "" or (holds is not None and len(holds) < _HELD_CHARS and _is_typed_here(made, move)):
        _become_fill(made, move, holds)
    elif holds is None and before and made[-1].do == "fill" and move.presses("BackSpace"):
        _become_fill(made, move, before[: -move.times])


def _become_fill(made: list[Move], move: Move, text: str) -> None:
    move.do, move.text, move.times = "fill", text, 1
    readies = f"{_SELECT_ALL}|{_ERASE}|{_CARET}"
    _drop_last(made, lambda each: each.place == move.place and (each.do in CLICKS or each.presses(readies)))


def _is_typed_here(made: list[Move], move: Move) -> bool:
    return any(each.do == "fill" and each.place == move.place for each in _on_this_page(made))


def _held_before(made: list[Move], move: Move) -> str:
    """What the run itself has left in the field, unless that has been selected since."""
    for each in _on_this_page(made):
        is_here = each.place == move.place
        if each.presses(_TAB) or (is_here and (each.do == "triple_click" or each.presses(_SELECT_ALL))):
            break
        if is_here and each.do == "fill":
            return each.text
    return ""


def _on_this_page(made: list[Move]) -> list[Move]:
    """The latest first."""
    moves = list[Move]()
    for each in reversed(made):
        if each.do == "open" or (not each.is_traced and may_send(each)) or _leaves_page(each):
            break
        moves.append(each)
    return moves


def _leaves_page(move: Move) -> bool:
    has_moved = move.before and move.after and move.before.url != move.after.url
    return bool(has_moved) or (move.sent and move.do not in ENTRIES)


def _choose(made: list[Move], move: Move, values: Collection[str]) -> None:
    assert move.control is not None
    option = move.control.holds or (move.text if move.do == "type" and move.text in values else None)
    is_submitting = move.presses(ENTER) and move.sent and made and made[-1].text == option
    if option is not None and not is_submitting and (move.do in ("click", "type") or move.presses(_IN_LIST)):
        move.do, move.text, move.times = "choose", option, 1


def _opens_address(made: list[Move], enter: Move) -> bool:
    typed = made[-1] if made else None
    if not (typed and typed.do == "type" and typed.in_browser and _ADDRESS.fullmatch(typed.text.strip())):
        return False
    earlier = [each for each in made[:-1] if not each.presses(f"{_SELECT_ALL}|{_ERASE}")][-1:]
    has_left_page = typed.deed.result.trace is not None or any(map(_reaches_address_bar, earlier))
    if typed.control or not has_left_page or typed.types_secret:
        return False
    made.pop()
    _drop_last(made, lambda each: _reaches_address_bar(each) or _clears_address(each))
    enter.do, enter.text, enter.control = "open", typed.text.strip(), None
    made.append(enter)
    return True


def _clears_address(move: Move) -> bool:
    return move.in_browser and not move.control and move.presses(f"{_SELECT_ALL}|{_ERASE}")


def _reaches_address_bar(move: Move) -> bool:
    if move.do in CLICKS and move.point and move.window and move.in_browser and not move.control:
        left, top, width, _ = move.window.box
        return move.point[1] - top < _TOOLBAR_HEIGHT and 0.15 < (move.point[0] - left) / max(width, 1) < 0.85
    return move.in_browser and move.presses(_TO_ADDRESS_BAR)


def may_send(move: Move) -> bool:
    """Whether a move of its sort could change something outside the desktop."""
    if move.sent or move.is_off_screen:
        return True
    if move.do == "press":
        harmless = (
            f"{_TAB}|{_SELECT_ALL}|{_CARET}|{_TO_ADDRESS_BAR}|BackSpace|Up|Down|Page_Up|Page_Down|Escape"
        )
        return not (move.presses(harmless) or (move.kind == "text" and move.presses(_ERASE)))
    if move.do == "type":
        return "\n" in move.text
    return move.do in (*CLICKS, "drag") and not move.kind


def _drop_last(made: list[Move], is_idle: Callable[[Move], bool]) -> None:
    while made and is_idle(made[-1]) and not (made[-1].sent and not made[-1].kind):
        dropped = made.pop()
        if made:
            made[-1].sent |= dropped.sent and made[-1].do in ENTRIES
