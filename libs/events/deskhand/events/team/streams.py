"""Every kind of record, so that a rebuild misses none."""

from typing import Any

from deskhand.events.team.batches import BATCHES
from deskhand.events.team.bots import BOTS
from deskhand.events.team.notebooks import NOTEBOOKS
from deskhand.events.team.records import Stream
from deskhand.events.team.routines import ROUTINES
from deskhand.events.team.schedules import SCHEDULES
from deskhand.events.team.secrets import SECRETS
from deskhand.events.team.servers import SERVERS
from deskhand.events.team.sessions import SESSIONS
from deskhand.events.team.tokens import TOKENS
from deskhand.events.team.workspaces import WORKSPACES

STREAMS: tuple[Stream[Any, Any], ...] = (
    BATCHES,
    BOTS,
    NOTEBOOKS,
    ROUTINES,
    SERVERS,
    SECRETS,
    SCHEDULES,
    SESSIONS,
    TOKENS,
    WORKSPACES,
)
