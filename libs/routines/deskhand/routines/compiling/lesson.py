"""A stretch of a log, read as moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deskhand.events.envelope import Recorded
from deskhand.routines.compiling import dropping
from deskhand.routines.compiling.deeds import deeds_in
from deskhand.routines.compiling.fields import by_purpose
from deskhand.routines.compiling.finding import values_in
from deskhand.routines.compiling.moves import moves_of
from deskhand.routines.compiling.outputs import with_reads
from deskhand.routines.compiling.people import Typings
from deskhand.routines.compiling.terms import Move


@dataclass
class Lesson:
    moves: list[Move]  # Before any is dropped.
    params: dict[str, str]
    unknown: list[str]  # The parameters whose values only a person knew.
    notes: list[str]

    def needed(self, outputs: Mapping[str, str]) -> list[Move]:
        moves = with_reads(self.moves, outputs, self.params)
        return dropping.needed(moves, self.params.values(), self.notes)


def lesson_in(history: Sequence[Recorded], params: Mapping[str, str]) -> Lesson:
    counted = Typings()
    said = "\n".join(getattr(each.action, "text", None) or "" for each in deeds_in(history, counted))
    typed = {found.value for found in values_in(said, params)}
    typings = counted.matched(params, {name for name, value in params.items() if value in typed})
    moves = by_purpose(moves_of(list(deeds_in(history, typings)), typings.notes), params.values())
    return Lesson(moves, {**params, **typings.made}, list(typings.made), typings.notes)
