"""Which calls wait for a person: those that the model marks, and those that an operator's rule names."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec
from msgspec import Struct

from deskhand.events.task_events import ApprovalRequested
from deskhand.events.values import Call
from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import read_saved
from deskhand.runtime.settings import variable
from deskhand.runtime.text import shorten
from deskhand.tools.catalog import REQUEST_APPROVAL, tool_names

_EXAMPLE = "Each rule is a table [[approve]], with tool = \"bash\" and, if wanted, pattern = 'rm -r'."


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    tool: str
    pattern: str = ""
    reason: str = ""

    def applies_to(self, call: Call) -> bool:
        names = (call.name, call.toolset or call.name)
        if not any(fnmatchcase(name, self.tool.strip().lower()) for name in names):
            return False
        return any(re.search(self.pattern, text, re.I | re.M) for text in [*_texts_in(call.input)] or [""])

    def __str__(self) -> str:
        return self.reason or f"a rule covers {self.tool}{f' with {self.pattern}' if self.pattern else ''}"


class _File(Struct, forbid_unknown_fields=True):
    approve: list[Rule] = []


def load_rules(path: Path | None) -> list[Rule]:
    """Raises `SetupError`: no action may run while it is unclear which need approval."""
    if path is None:
        return []
    try:
        rules = msgspec.convert(tomllib.loads(read_saved(path, variable("rules_file"))), _File).approve
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise SetupError(f"{path} is not valid: {error}. {_EXAMPLE}") from None
    for number, rule in enumerate(rules, start=1):
        if problem := _problem_with(rule):
            raise SetupError(f"Rule {number} in {path} {problem}")
    return rules


def approval_for(calls: Sequence[Call], rules: Sequence[Rule]) -> ApprovalRequested | None:
    reasons = {index: reason for index, call in enumerate(calls) if (reason := _reason_for(call, rules))}
    if not reasons:
        return None
    why = shorten(" ".join(dict.fromkeys(reasons.values())), 2000)
    return ApprovalRequested("actions", f"Its next actions wait for approval. {why}", tuple(reasons))


def _reason_for(call: Call, rules: Sequence[Rule]) -> str | None:
    if call.name == REQUEST_APPROVAL:  # Even with bad input, or the calls beside it would just run.
        return f"The agent asks: {call.input.get('reason') or 'no reason given.'}"
    rule = next((rule for rule in rules if rule.applies_to(call)), None)
    return f"By the operator's rules: {str(rule).rstrip('.')}." if rule else None


def _problem_with(rule: Rule) -> str | None:
    # A rule for a misspelt tool would guard nothing, and nobody would notice.
    if not any(fnmatchcase(name, rule.tool.strip().lower()) for name in tool_names()):
        near = get_close_matches(rule.tool, tool_names(), n=1) or tool_names()
        return f"names {rule.tool!r}, which is no tool. Use {', '.join(near)}, or * for all."
    if re.search(r"[\x08\x0c]", rule.pattern):
        return "has a backslash that TOML has read as a control character. Put the pattern in single quotes."
    try:
        re.compile(rule.pattern)
    except re.error as error:
        return f"has a pattern that is not a regular expression: {error}. Put \\ before a plain ( [ * or ?."
    return None


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
    else:
        yield str(value)
