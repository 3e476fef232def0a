"""A task that began in another program, and came here as history.

Its messages are a record and nothing more. As with a fork, a model is told of them in words, so no old
call can run again and no request of ours rests on them.
"""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.accounts import LINE_CHARS, TOLD_CHARS, cut, fitted
from deskhand.events.envelope import Recorded
from deskhand.events.task import Import, Task
from deskhand.events.values import Passage, Piece


def evolve_import(task: Task, event: e.ImportEvent) -> Task:
    match event:
        case e.MessageImported(role="user", passages=passages):
            own = (piece for each in passages if each.kind == "own" for piece in each.pieces)
            said = "\n".join(piece.text for piece in own if piece.kind == "text")
            return replace(task, messages=(*task.messages, said)) if said.strip() else task
        case e.TaskImported(status=status):
            task = replace(task, imported=Import(status, event.text, len(task.messages)))
            task = replace(task, status=status, reason=event.reason, report=event.report, result=event.result)
            ended_at = task.version if status.ended else 0
            return replace(task, waiting_since=task.updated_at, waiting_at=task.version, ended_at=ended_at)
        case _:
            return task


def imported_part(history: Sequence[Recorded]) -> Sequence[Recorded]:
    """The events at its start that an import wrote, and no rule decided."""
    count = 1
    while count < len(history) and isinstance(history[count].event, e.ImportEvent):
        count += 1
    return history[: count if count > 1 else 0]


def account_of(history: Sequence[Recorded]) -> str:
    """The latest imported summary, and the imported messages that no summary takes in."""
    events = [each.event for each in history]
    summaries = [each.text for each in events if isinstance(each, e.SummaryImported)]
    lines = [
        line
        for each in events
        if isinstance(each, e.MessageImported) and not 0 < (each.summary or 0) <= len(events)
        for passage in each.passages
        for line in _tell(each.role, passage)
    ]
    return "\n".join([*(cut(text, TOLD_CHARS) for text in summaries[-1:]), *fitted(lines)])


def _tell(role: str, passage: Passage) -> Iterator[str]:
    told = [words for piece in passage.pieces if (words := _words_for(piece))]
    if passage.kind == "result":
        yield f"Result ({'failed' if passage.failed else 'ok'}): {' '.join(told)}"
    elif passage.kind == "take_over":
        done = (piece.call.name for piece in passage.pieces if piece.call)  # What they typed is theirs.
        yield f"The person worked the computer: {', '.join(done)}"
    else:
        yield from (f"The {'person' if role == 'user' else 'agent'}: {words}" for words in told)


def _words_for(piece: Piece) -> str:
    match piece:
        case Piece(kind="text" | "missing"):
            return piece.text.strip()
        case Piece(kind="image"):
            return "[a picture]"
        case Piece(file=file) if file:
            return f"[the document {file.name}]"
        case Piece(call=call) if call:
            return f"[called {call.name} {cut(msgspec.json.encode(call.input).decode(), LINE_CHARS // 4)}]"
        case _:
            return ""
