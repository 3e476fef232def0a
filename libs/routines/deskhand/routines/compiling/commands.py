"""Which commands and programs only look, and which only open an address or wait."""

import ast
import re
from typing import NamedTuple

from deskhand.routines.shell import syntax_of
from deskhand.routines.shell_syntax import Command
from deskhand.routines.templates import SPOT

_LOOKS = (
    "ls", "cat", "grep", "egrep", "fgrep", "head", "tail", "wc", "pwd", "echo", "printf", "stat", "file",
    "which", "type", "ps", "pgrep", "date", "whoami", "id", "uname", "df", "du", "test", "[", "[[", "true",
    ":", "diff", "cmp", "cut", "tr", "jq", "od", "sha256sum", "md5sum", "printenv", "tree", "realpath",
    "basename", "dirname", "nl", "column", "pdfinfo", "xwininfo", "xprop", "sleep", "ss", "netstat", "free",
    "find", "sort", "sed",
)  # fmt: skip
_WRITING_OPTIONS = {"find": r"-(delete|exec|ok|fprint|fls).*", "sort": r"-\w*o.*|--output.*", "printf": "-v"}
_ONLY_PRINTS = re.compile(r"-n|[\d,$]+p|[^-\s][^\s]*\.\w+")
_OPENERS = ("xdg-open", "chromium", "chromium-browser", "google-chrome", "sensible-browser", "x-www-browser")
_ADDRESS = re.compile(rf"(https?|file)://[^{SPOT}]+")
_READING_CALLS = (
    "print", "len", "sorted", "list", "dict", "set", "str", "repr", "int", "float", "sum", "min", "max",
    "range", "enumerate", "zip", "read", "readlines", "read_text", "listdir", "getcwd", "exists", "load",
    "loads", "dumps", "reader", "DictReader", "split", "splitlines", "strip", "join", "items", "keys",
    "values", "Path", "expanduser",
)  # fmt: skip


class Parted(NamedTuple):
    """A command line: what has to run, and then the addresses that it opens and the seconds it waits."""

    run: str
    then: list[str | float]
    launches: bool = False


def parted(line: str) -> Parted:
    syntax = syntax_of(line)
    commands = [each for each in syntax.commands if each.words or each.redirects]
    if all(map(_only_looks, commands)):
        return Parted("", [seconds for each in commands if (seconds := _seconds(each))])
    tail = list[Command]()
    is_flat = not syntax.documents and not any(each.then in ("||", "(", ")") for each in commands)
    while is_flat and commands and _can_part(commands):
        tail.insert(0, commands.pop())
    launches = any(each.then == "&" or _detaches(each) for each in commands)
    then = [found for each in tail if (found := _address(each) or _seconds(each))]
    if not then or any(each.is_nested for each in tail):
        return Parted(line, [], launches)
    return Parted(
        line[: commands[-1].end] + " &" * (commands[-1].then == "&") if commands else "", then, launches
    )


def effects_of(line: str) -> list[str]:
    """The simple commands in it that may change something."""
    commands = syntax_of(line).commands
    return [line[each.start : each.end].strip() for each in commands if not _only_looks(each)]


def ends_in_a_look(line: str) -> bool:
    commands = syntax_of(line).commands
    return bool(commands) and _only_looks(commands[-1]) and all(each.then != "&&" for each in commands)


def programs_in(line: str) -> list[str]:
    return [each.program for each in syntax_of(line).commands]


def python_only_looks(code: str) -> bool:
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError):
        return True  # None of it ran.
    return all(_call_only_looks(node) for node in ast.walk(tree) if isinstance(node, ast.Call))


def _call_only_looks(call: ast.Call) -> bool:
    name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    if name == "open":
        return isinstance(call.func, ast.Name) and len(call.args) == 1 and not call.keywords
    return name in _READING_CALLS


def _can_part(commands: list[Command]) -> bool:
    last = commands[-1]
    is_piped = len(commands) > 1 and commands[-2].piped_to is last
    is_plain = not any(word.text in ("then", "do", "else", "{") for word in last.words)
    return (
        not is_piped and is_plain and (bool(_address(last)) or _only_looks(last) or last.program == "disown")
    )


def _only_looks(command: Command) -> bool:
    texts = [word.text for word in command.argv[1:]]
    if any(">" in how and not re.fullmatch(r"/dev/null|\d|-", to.text) for how, to in command.redirects):
        return False
    if command.program == "sed":
        return all(map(_ONLY_PRINTS.fullmatch, texts))
    if any(re.fullmatch(_WRITING_OPTIONS.get(command.program, "$^"), text) for text in texts):
        return False
    is_asking = [word.text for word in command.words[:2]] == ["command", "-v"]
    return command.program in _LOOKS or is_asking or texts == ["--version"]


def _address(command: Command) -> str:
    operands = [word.text for word in command.argv[1:] if not word.text.startswith("-")]
    is_opening = command.program in _OPENERS and len(operands) == 1 and _ADDRESS.fullmatch(operands[0])
    return operands[0] if is_opening else ""


def _seconds(command: Command) -> float:
    found = command.program == "sleep" and re.fullmatch(r"(\d*\.?\d+)([sm]?)", command.argv[-1].text)
    return float(found[1]) * (60 if found[2] == "m" else 1) if found else 0.0


def _detaches(command: Command) -> bool:
    return command.program in _OPENERS or any(word.text == "setsid" for word in command.words)
