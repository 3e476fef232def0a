"""Values in a shell command. Each goes in a variable, so that the shell never reads one as code."""

import shlex

from deskhand.routines.templates import Hole, Values, parts_of, value_of

_AROUND = {"": '"{}"', '"': "{}", "'": "'\"{}\"'"}


def fill_command(template: str, values: Values) -> str:
    assignments, command, quote = list[str](), "", ""
    for part in parts_of(template):
        if isinstance(part, Hole):
            variable = f"deskhand_value_{len(assignments)}"
            assignments.append(f"{variable}={shlex.quote(value_of(part, values))}\n")
            command += _AROUND[quote].format(f"${{{variable}}}")
        else:
            command, quote = command + part, _quote_after(part, quote)
    return "".join(assignments) + command


def _quote_after(text: str, quote: str) -> str:
    signs = iter(text)
    for sign in signs:
        if sign == "\\" and quote != "'":
            next(signs, None)
        elif sign in "'\"" and quote in ("", sign):
            quote = "" if quote else sign
    return quote
