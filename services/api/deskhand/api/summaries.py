"""A task's summaries, and which of them stands in for a message."""

from msgspec import Struct

from deskhand.events import task_events as e
from deskhand.events.envelope import Recorded
from deskhand.events.views import SummaryView
from deskhand.store import excerpts
from deskhand.store.database import Database

_SUMMARY_EVENTS = ("summary_made", "summary_imported")


class Reach(Struct, frozen=True):
    summary_id: str
    through: int  # The last reply that it takes in.
    heard: int  # That reply answered what had been said by this version.
    is_imported: bool


async def summaries_of(
    database: Database, task_id: str, after: int = 0, limit: int | None = None
) -> list[SummaryView]:
    return [
        SummaryView(str(each.version), each.at, made.text, made.through, [*map(str, made.parents)])
        for each in await excerpts.of_types(database, task_id, _SUMMARY_EVENTS, after, limit)
        if isinstance(made := each.event, e.SummaryMade | e.SummaryImported)
    ]


async def reaches_of(database: Database, task_id: str) -> list[Reach]:
    summaries = await summaries_of(database, task_id)
    heard = {
        each.version: each.event.built_from
        for each in await excerpts.at_versions(database, task_id, [each.through for each in summaries])
        if isinstance(each.event, e.ModelReplied)
    }
    imported = {
        str(each.version) for each in await excerpts.of_types(database, task_id, ["summary_imported"])
    }
    return [
        Reach(each.id, each.through, heard.get(each.through, each.through), each.id in imported)
        for each in summaries
    ]


def summary_covering(message: Recorded, reaches: list[Reach]) -> str | None:
    """The first that does. Later ones take it in through their parents."""
    if isinstance(message.event, e.MessageImported) and message.event.summary:
        return str(message.event.summary)
    return next((reach.summary_id for reach in reaches if _covers(reach, message)), None)


def _covers(reach: Reach, message: Recorded) -> bool:
    match message.event:
        case e.ModelReplied():
            return message.version <= reach.through
        case e.ActionFinished(reply=reply):  # A result goes with its call.
            return reply <= reach.through
        case e.MessageImported() if reach.is_imported:  # It would have named that one.
            return False
        case _:  # Words that came while the model was answering belong to the next conversation.
            return message.version <= reach.heard
