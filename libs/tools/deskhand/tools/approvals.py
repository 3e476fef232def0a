"""Which calls wait for a person: those that the model marks, and those that an operator's rule names."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from deskhand.events.task_events import ApprovalRequested
from deskhand.events.values import Call, Rule
from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import read_saved
from deskhand.runtime.settings import variable
from deskhand.runtime.text import shorten
from deskhand.tools.catalog import REQUEST_APPROVAL
from deskhand.tools.names import is_named, problem_with_name

_SETTING = variable("rules_file")
_EXAMPLE = "Each rule is a table [[approve]], with tool = \"bash\" and, if wanted, pattern = 'rm -r'."


class _File(Struct, forbid_unknown_fields=True):
    approve: list[Rule] = []


def load_rules(path: Path | None, named_by: str = _SETTING) -> list[Rule]:
    """Raises `SetupError`: no action may run while it is unclear which need approval."""
    if path is None:
        return []
    try:
        rules = msgspec.convert(tomllib.loads(read_saved(path, named_by)), _File).approve
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise SetupError(f"{path} is not valid: {error}. {_EXAMPLE}") from None
    for number, rule in enumerate(rules, start=1):
        if problem := problem_with_rule(rule):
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
    if (rule := next((rule for rule in rules if _applies(rule, call)), None)) is None:
        return None
    why = rule.reason or f"a rule covers {rule.tool}{f' with {rule.pattern}' if rule.pattern else ''}"
    return f"By the operator's rules: {why.rstrip('.')}."


def _applies(rule: Rule, call: Call) -> bool:
    texts = [*_texts_in(call.input)] or [""]
    is_covered = is_named(rule.tool, call.name, call.toolset)
    return is_covered and any(re.search(rule.pattern, text, re.I | re.M) for text in texts)


def problem_with_rule(rule: Rule) -> str | None:
    # A rule for a misspelt tool would guard nothing, and nobody would notice.
    if problem := problem_with_name(rule.tool):
        return problem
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
