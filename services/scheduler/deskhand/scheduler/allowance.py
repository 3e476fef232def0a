"""What the workspaces' quotas leave for one round of admission."""

from msgspec.structs import replace

from deskhand.events.team.quotas import Quotas, QuotaUse, held_back
from deskhand.store import workloads
from deskhand.store.database import Database


class Allowance:
    def __init__(self, quotas: dict[str, Quotas], used: dict[str, QuotaUse]) -> None:
        self._quotas, self._used = quotas, used

    @classmethod
    async def read(cls, database: Database) -> "Allowance":
        quotas = await workloads.quotas(database)
        return cls(quotas, await workloads.quota_use(database) if quotas else {})

    def closed(self, *, needs_computer: bool) -> list[str]:
        """The workspaces in which such a task cannot start."""
        return [
            workspace
            for workspace, quotas in self._quotas.items()
            if held_back(quotas, self._used.get(workspace, QuotaUse()), needs_computer)
        ]

    def take(self, workspace: str, *, needs_computer: bool) -> None:
        used = self._used.get(workspace, QuotaUse())
        self._used[workspace] = replace(used, tasks=used.tasks + 1, computers=used.computers + needs_computer)
