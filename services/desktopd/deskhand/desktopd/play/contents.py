"""What a field should hold once it has been given a text, and whether it does."""

import re
from datetime import UTC, datetime

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.play.elements import State
from deskhand.desktopd.play.stage import one_line, quoted

TEMPORAL = {"date": "%Y-%m-%d", "time": "%H:%M", "datetime-local": "%Y-%m-%dT%H:%M"}
_ANSWERS = {"yes": "yes", "true": "yes", "1": "yes", "x": "yes", "no": "no", "false": "no", "0": "no"}
_SEGMENTS = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "dayPeriod": "%p"}
_SEPARATORS = " -/()"  # No point or comma, which would change an amount.


def yes_or_no(text: str) -> str:
    if (answer := _ANSWERS.get(text.strip().lower())) is None:
        raise Failure(f"A box is set by yes, no, true, false, 1, 0 or x, and not by {quoted(text)}.")
    return answer


def as_pasted(text: str, kind: str) -> str:
    text = re.sub("\r\n?", "\n", text)
    return text if kind == "lines" else text.rstrip("\n").replace("\n", " ")


def holds(state: State, text: str) -> bool:
    match state.kind:
        case "box":
            return _ANSWERS.get(text.strip().lower()) == state.value
        case "menu" | "list" | "other":
            return one_line(state.value) == one_line(text)
        case "password":
            return len(state.value) == len(as_pasted(text, state.kind))
        case kind if kind in TEMPORAL:
            moment = _moment(state, text)
            return state.value == (moment.strftime(TEMPORAL[kind]) if moment else text)
    wanted = as_pasted(text, state.kind)
    return state.value == wanted or (state.kind == "line" and _is_masked(state.value, wanted))


def keys_for_moment(state: State, text: str) -> str:
    """A date or time field takes its parts one by one. Each but the year moves on when it is full."""
    if not text:
        return "\t".join("\b" for _ in state.segments)
    if (moment := _moment(state, text)) is None:
        example = datetime(2030, 12, 31, 17, 45, tzinfo=UTC).strftime(TEMPORAL[state.kind])
        raise Failure(f"{quoted(text)} does not fit a {state.kind} field. Write it like {example}.")
    typed = {"%Y": "%Y\t", "%p": "P" if moment.hour >= 12 else "A"}
    return moment.strftime("".join(typed.get(each, each) for each in _formats(state))).removesuffix("\t")


def _moment(state: State, text: str) -> datetime | None:
    """From the ISO form, or from the parts in the order in which the field shows them."""
    parts = re.findall(r"\d+|[AP]", text.upper())
    shown = " ".join(f"{each}M" if each.isalpha() else each for each in parts)
    tries = [(text.strip().replace(" ", "T"), TEMPORAL[state.kind]), (shown, " ".join(_formats(state)))]
    if len("".join(parts)) == sum({"year": 4, "dayPeriod": 1}.get(each, 2) for each in state.segments):
        tries.append((shown.replace(" ", ""), "".join(_formats(state))))
    for written, form in tries if re.fullmatch(r"[\d\s./:,TAPMapm-]+", text) else ():
        try:
            return datetime.strptime(written, form).replace(tzinfo=UTC)
        except ValueError:
            continue
    return None


def _formats(state: State) -> list[str]:
    formats = _SEGMENTS | ({"hour": "%I"} if "dayPeriod" in state.segments else {})
    return [formats.get(each, "") for each in state.segments]


def _is_masked(value: str, wanted: str) -> bool:
    """Whether an input mask has only put separators between its characters."""
    if not wanted or value[:1] not in (wanted[0], "(") or value[-1:] != wanted[-1]:
        return False
    place = 0
    for character in value:
        if wanted[place : place + 1] == character:
            place += 1
        elif character not in _SEPARATORS:
            return False
    return place == len(wanted)
