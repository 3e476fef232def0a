"""What was really done, in the order of the log."""

from collections.abc import Iterator, Sequence
from typing import get_args

from msgspec.structs import replace

from deskhand.events import actions
from deskhand.events import task_events as e
from deskhand.events.envelope import Recorded
from deskhand.events.script import ROUTINE_CALL
from deskhand.events.values import Ability, Call, Result
from deskhand.routines.compiling.people import Typings, gestures_as_actions
from deskhand.routines.compiling.terms import Deed, Uncompilable
from deskhand.tools.catalog import REQUEST_APPROVAL, BadCall, ToPerson, parse, tool_names

_UNKNOWN_TOOL = "There is no tool "


def deeds_in(history: Sequence[Recorded], typings: Typings) -> Iterator[Deed]:
    attempt = desktop = home = 0
    for recorded in history:
        match recorded.event:
            case e.ActionFinished(reply, _, call, result) if result.outcome != "not_run":
                if action := _action_of(call, result):
                    yield Deed(action, result, reply, attempt, desktop, home)
            case e.PersonActed() as acted:
                for action, result in gestures_as_actions(acted, typings):
                    yield Deed(action, result, recorded.version, attempt, desktop, home)
            case e.StepJudged(verdict="success"):
                pass
            case e.StepJudged() | e.ResultRejected():
                attempt += 1
            case e.DesktopRestarted():
                desktop += 1
            case e.ComputerLeased(kind=kind):
                desktop, home = desktop + 1, home + (kind == "throwaway")


def approvals_in(history: Sequence[Recorded]) -> Iterator[tuple[int, str]]:
    """Each that the model asked for and got, with the version of its reply."""
    for recorded in history:
        match recorded.event:
            case e.ActionFinished(reply, _, call, result) if call.name == REQUEST_APPROVAL:
                if result.outcome == "ok":
                    yield reply, str(call.input.get("reason") or "It needed approval when it was taught.")


def _action_of(call: Call, result: Result) -> actions.Action | None:
    if call.name == ROUTINE_CALL:
        return None
    if call.name not in tool_names() and not (result.outcome == "failed" and _UNKNOWN_TOOL in result.text):
        raise Uncompilable(
            f"The task used the tool {call.name}, which a routine cannot call: it has only the screen, the "
            "browser, the shell and the editor. Do the task again with those alone, and save that run."
        )
    try:
        action = parse(call, get_args(Ability))
    except BadCall:
        return None
    if isinstance(action, actions.Type):
        return replace(action, text=action.text.replace("\r\n", "\n").replace("\r", "\n"))
    return None if isinstance(action, ToPerson) else action
