"""Leaves out what did not lead to the result, where that is safe."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from deskhand.routines.compiling.commands import effects_of
from deskhand.routines.compiling.fields import ENTER, may_send
from deskhand.routines.compiling.terms import CLICKS, ENTRIES, Move, Uncompilable, quoted

_UNCHANGED = "nothing changed on the screen"


def needed(moves: list[Move], values: Collection[str], notes: list[str]) -> list[Move]:
    for idle in (_lost, _looking, _looking_in_terminal):
        moves = _without(moves, idle(moves))
    moves = _without(moves, _sent_in_vain(moves, values, notes))
    for idle in (_abandoned, _overwritten, _looking):
        moves = _without(moves, idle(moves))
    return _without(moves, _afterthoughts(moves, values, notes))


def _without(moves: list[Move], idle: set[Move]) -> list[Move]:
    kept = list[Move]()
    for move in moves:
        if move not in idle:
            kept.append(move)
        elif kept and not (move.sent or move.do == "open"):  # What it saw, the move before it had led to.
            kept[-1].looked_at += move.looked_at
            kept[-1].waited_s += move.waited_s
    return kept


def _lost(moves: list[Move]) -> set[Move]:
    """What went down with a desktop. Whatever may have reached the world outside stays."""
    lost, last = set[Move](), moves[-1].deed if moves else None
    for desktop in {each.deed.desktop for each in moves if last and each.deed.desktop != last.desktop}:
        own = [each for each in moves if each.deed.desktop == desktop]
        later = [each for each in moves if each.deed.desktop > desktop]
        sends = [number for number, each in enumerate(own) if _may_have_sent(own, number)]
        for move in own[sends[-1] + 1 if sends else 0 :]:
            lost |= set() if move.is_off_screen and not move.launches else {move}
        lost |= {each for each in own if each.is_off_screen and any(_is_same(each, it) for it in later)}
        if sends and not any(each.sent for each in own) and _is_redone(own[: sends[-1] + 1], later):
            lost |= {each for each in own if not each.is_off_screen}
    return lost


def _may_have_sent(moves: list[Move], number: int) -> bool:
    move, since = moves[number], list[Move]()
    if move.is_off_screen or not (move.sent or (may_send(move) and not move.is_traced)):
        return False
    for each in reversed(moves[:number]):
        if may_send(each):
            break
        since.append(each)
    return not any(each.types_secret for each in since)  # A login goes with its desktop.


def _is_redone(moves: list[Move], later: list[Move]) -> bool:
    entered = [each for each in moves if each.do in (*ENTRIES, "type")]
    return bool(entered) and all(any(_is_same(each, it) for it in later) for each in entered)


def _is_same(one: Move, other: Move) -> bool:
    return (one.do, one.text, one.place, one.arguments) == (
        other.do,
        other.text,
        other.place,
        other.arguments,
    )


def _looking(moves: list[Move]) -> set[Move]:
    """A page's control is found and brought into view by the step itself."""
    idle, following = set[Move](), None
    for number, move in reversed(list(enumerate(moves))):
        is_placed = following is None or following.do in ("open", "read") or _is_aimed(following)
        is_quiet = not (move.sent or move.appeared)
        is_unchanged = _UNCHANGED in move.deed.result.text and is_quiet
        scrolls = move.do == "scroll" or (move.presses("Page_Down|Page_Up") and not move.kind)
        if (
            (scrolls and not move.holding and is_quiet and is_placed and (move.in_browser or not following))
            or (move.do == "hover" and (is_unchanged or not following or following.point == move.point))
            or (move.do in CLICKS and move.in_browser and not move.control and is_unchanged and is_placed)
            or (move.do in CLICKS and move.kind == "text" and is_quiet and following and _is_aimed(following))
            or (move.do == "click" and move.in_terminal and is_in_front(move, moves[:number]))
        ):
            idle.add(move)
        else:
            following = move
    return idle


def _looking_in_terminal(moves: list[Move]) -> set[Move]:
    idle = set[Move]()
    for line, enter in pairwise(moves):
        is_line = line.in_terminal and line.do == "type" and line.typed_before[-1:] in ("", "\n")
        is_command = is_line and enter.presses(ENTER) and "<<" not in line.typed_before
        if (
            is_command
            and re.match(r"(ls|cat|pwd|head|tail|grep|wc)\b", line.text)
            and not effects_of(line.text)
        ):
            idle |= {line, enter} if "<<" not in line.text else set()
    return idle


def _is_aimed(move: Move) -> bool:
    return move.control is not None and move.do not in ("type", "press", "scroll")


def is_in_front(move: Move, earlier: Sequence[Move]) -> bool:
    """Its window had the keyboard already, as one that has just come up has."""
    last = next((each for each in reversed(earlier) if each.launches or not each.is_off_screen), None)
    return last is None or last.launches or (last.window_after or last.window) == move.window


def _sent_in_vain(moves: list[Move], values: Collection[str], notes: list[str]) -> set[Move]:
    """A form that was sent, and then put right and sent again."""
    sends = [each for each in moves if each.in_browser and each.do in ("click", "press") and may_send(each)]
    rounds, idle = {send: _entries_before(send, moves) for send in sends}, set[Move]()
    for first, second in pairwise(each for each in sends if rounds[each]):
        again = [each for each in rounds[second] if any(each.place == it.place for it in rounds[first])]
        is_repeated = again and not _are_apart(rounds, first, second, values)
        way_back = moves[moves.index(first) + 1 : moves.index(rounds[second][-1])]
        is_retry = first.deed.attempt < second.deed.attempt
        was_held_back = first.is_traced and not (first.sent or way_back) and _is_held_back(first, second)
        was_refused = is_retry or (first.appeared and first.appeared[:1] != second.appeared[:1])
        if was_held_back or (is_repeated and was_refused and not any(each.sent for each in way_back)):
            idle |= {first, *(each for each in way_back if each.in_browser and each.do != "open")}
            notes.append(
                "A form was sent, put right and sent again. The routine sends it once, as it was last."
            )
        elif is_repeated:
            raise Uncompilable(
                f"The task filled {quoted(again[0].control.name if again[0].control else '')} and "
                "sent the form "
                "twice, so each run would too. Teach it with one entry, or make both entries' values "
                "parameters."
            )
    return idle


def _is_held_back(first: Move, second: Move) -> bool:
    """A page that goes on to its next part says so. One that wants a field put right may say nothing."""
    is_same_form = _is_same(first, second) and _address(first) == _address(second)
    return is_same_form and second.sent and not first.appeared


def _are_apart(rounds: dict[Move, list[Move]], first: Move, second: Move, values: Collection[str]) -> bool:
    """Each has values of its own, as two lines of one order have, or the forms are different ones."""
    one, other = ({each.text for each in rounds[send]} for send in (first, second))
    are_lines = bool(set(values) & (one - other)) and bool(set(values) & (other - one))
    is_by_key = first.presses(ENTER) or second.presses(ENTER)
    return are_lines or not (is_by_key or _is_same(first, second))


def _entries_before(send: Move, moves: list[Move]) -> list[Move]:
    entries = list[Move]()
    for each in reversed(moves[: moves.index(send)]):
        if each.do == "open" or (may_send(each) and each.do not in ENTRIES):
            break
        entries += [each] * (each.do in ENTRIES)
    return entries


def _address(move: Move) -> str | None:
    return move.before.url if move.before else None


def _abandoned(moves: list[Move]) -> set[Move]:
    """Entries that were left unsent for another address, and detours that came back to where they began."""
    idle = set[Move]()
    for number, opening in enumerate(moves):
        since = list[Move]()
        for each in reversed(moves[:number] if opening.do == "open" else []):
            is_link = each.is_traced and each.control is not None and each.control.role == "link"
            if each.sent or each.do == "read" or not each.in_browser or (may_send(each) and not is_link):
                break
            since.append(each)
            if _is_same(each, opening):
                idle.update(since)
        for each in (each for each in since if each.do in ENTRIES):
            idle |= {each} if any(each.place == it.place for it in moves[number:]) else set()
    return idle


def _overwritten(moves: list[Move]) -> set[Move]:
    idle, entered = set[Move](), dict[object, Move]()
    for move in moves:
        if move.do in ENTRIES:
            if (earlier := entered.get(move.place)) is not None:
                idle.add(earlier)
                move.sent |= earlier.sent
            entered[move.place] = move
        elif move.do in ("open", "read", "type") or may_send(move):
            entered.clear()
    return idle


def _afterthoughts(moves: list[Move], values: Collection[str], notes: list[str]) -> set[Move]:
    """Pages that were opened at the end only to see the result."""
    idle = set[Move]()
    for number, move in reversed(list(enumerate(moves))):
        is_look = move.do == "open" and not move.sent and "?" not in move.text
        if not is_look or not any(
            each.sent or (each.in_browser and may_send(each)) for each in moves[:number]
        ):
            break
        if any(value in move.text for value in values):
            break
        idle.add(move)
        notes.append(f"Opening {quoted(move.text)} at the end is taken for a look, and left out.")
    return idle
