"""What each of Bytebot's tool calls does, in words."""

from deskhand.events.values import Call
from deskhand.runtime.text import shorten

HIDDEN = "[hidden text]"

_WORDS = {
    "computer_move_mouse": "Move the pointer to {coordinates}",
    "computer_trace_mouse": "Move the pointer along {path}",
    "computer_click_mouse": "Click at {coordinates}",
    "computer_press_mouse": "Mouse button {press}",
    "computer_drag_mouse": "Drag from {path}",
    "computer_scroll": "Scroll {direction}",
    "computer_type_keys": "Press {keys}",
    "computer_press_keys": "Keys {press}: {keys}",
    "computer_type_text": "Type “{text}”",
    "computer_paste_text": "Paste “{text}”",
    "computer_wait": "Wait {duration} ms",
    "computer_screenshot": "Look at the screen",
    "computer_cursor_position": "Find the pointer",
    "computer_application": "Open {application}",
    "computer_read_file": "Read {path}",
    "create_task": "Create a task: {description}",
    "set_task_status": "Set the status to {status}: {description}",
}


class _Arguments(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return "the pointer" if name == "coordinates" else "…"


def words_for(call: Call) -> str:
    arguments = _Arguments({name: _told(value) for name, value in call.input.items() if value is not None})
    words = _WORDS[call.name].format_map(arguments) if call.name in _WORDS else f"Use {call.name}"
    if call.name == "computer_click_mouse":
        verb = {"right": "Right-click", "middle": "Middle-click"}.get(arguments["button"])
        verb = verb or {"2": "Double-click", "3": "Triple-click"}.get(arguments["clickCount"], "Click")
        words = verb + words.removeprefix("Click")
    return " ".join(shorten(words, 300).split())


def _told(value: object) -> str:
    match value:
        case {"x": x, "y": y}:
            return f"{x}, {y}"
        case [dict() as first, *_, dict() as last]:
            return f"{_told(first)} to {_told(last)}"
        case list():
            return "+".join(map(_told, value))
        case _:
            return str(value)
