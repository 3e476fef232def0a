"""What the HTTP API shows of bots and workspaces. These shapes are public: fields are only added."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from deskhand.events.team.quotas import Quotas, QuotaUse
from deskhand.events.values import Rule


class WorkspaceView(Struct, frozen=True):
    id: str
    name: str
    context: str
    quotas: Quotas
    used: QuotaUse
    held_back: str | None  # Why its queued tasks wait, if a quota is the cause.
    learns: bool
    archived: bool
    position: float
    version: int
    created_at: datetime | None  # None for the default one.
    created_by: str | None


class Workload(Struct, frozen=True):
    """Counts of the tasks that have not ended."""

    running: int = 0
    queued: int = 0
    needs_person: int = 0
    computers: int = 0


class BotView(Struct, frozen=True):
    id: str
    name: str
    workspace: str
    description: str
    prompt: str
    models: dict[str, str]
    tools: tuple[str, ...]
    rules: tuple[Rule, ...]
    computers: tuple[str, ...]
    throwaway: bool
    servers: tuple[str, ...]
    coordinator: bool
    state: Literal["idle", "queued", "working", "needs_person"]
    workload: Workload
    position: float
    version: int
    created_at: datetime | None  # None for the default one.
    created_by: str | None


class SessionView(Struct, frozen=True):
    name: str
    workspace: str
    computer: str | None  # The id of the one chosen for its next task.
