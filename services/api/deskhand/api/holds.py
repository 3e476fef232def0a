"""A quota holds a task back without any event, so the reason is added as the task is shown."""

from msgspec.structs import replace

from deskhand.events.team.quotas import QuotaUse, held_back
from deskhand.events.views import TaskView
from deskhand.store import workloads
from deskhand.store.database import Database


async def with_holds(database: Database, views: list[TaskView]) -> list[TaskView]:
    live = [view.id for view in views if not (view.status.ended or view.status.waits_for_person)]
    queued = await workloads.queued_under_quotas(database, live) if live else {}
    used = await workloads.quota_use(database) if queued else {}

    def shown(view: TaskView) -> TaskView:
        if view.id not in queued:
            return view
        quotas, needs_computer = queued[view.id]
        hold = held_back(quotas, used.get(view.workspace, QuotaUse()), needs_computer)
        return replace(view, reason=f"It waits. {hold}") if hold else view

    return [*map(shown, views)]
