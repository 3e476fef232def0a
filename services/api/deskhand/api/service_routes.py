"""Whether deskhand itself is alive."""

from litestar import get
from litestar.exceptions import ServiceUnavailableException

from deskhand.api.guard import UNGUARDED
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, page_of
from deskhand.events.team.records import EVERY
from deskhand.events.team.rights import Caller
from deskhand.events.values import MODEL_ROLES, Role
from deskhand.events.views import Page, ServiceView
from deskhand.store.heartbeats import live_services
from deskhand.worker.tasks import Tasks

_NEEDED = ("api", Role.SCHEDULER, *MODEL_ROLES, "desktopd")  # The notifier runs inside the scheduler.


@get("/healthz", tags=["Services"], security=[{}], opt=UNGUARDED, summary="The gateway is running")
async def healthz() -> dict[str, str]:
    return {"status": "ok"}


@get("/readyz", tags=["Services"], security=[{}], opt=UNGUARDED, summary="A task could start")
async def readyz(tasks: Tasks) -> dict[str, str]:
    live = {service.role for service in await live_services(tasks.database)}
    missing = [role for role in _NEEDED if role not in live] + ([] if tasks.bus.is_connected else ["NATS"])
    if missing:
        raise ServiceUnavailableException(f"Not running: {', '.join(missing)}.")
    return {"status": "ready"}


@get("/services", tags=["Services"], summary="List live processes")
async def list_services(
    tasks: Tasks, caller: Caller, limit: Limit = MAX_PAGE, cursor: Cursor = None
) -> Page[ServiceView]:
    return page_of(await live_services(tasks.database) if caller.may("viewer", EVERY) else [], limit, cursor)
