"""What the installation spends."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

from litestar import get
from litestar.params import Parameter

from deskhand.api.team.lookup import InWorkspace, reach_within
from deskhand.events.team.rights import Caller
from deskhand.events.usage_views import UsageView
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings
from deskhand.store import spending
from deskhand.worker.tasks import Tasks

Days = Annotated[int, Parameter(ge=1, le=366, description="How many days, today included.")]


@get("/usage", tags=["Usage"], summary="Spending by day, role and model, against the daily cap")
async def show_usage(
    tasks: Tasks, caller: Caller, settings: Settings, days: Days = 7, workspace: InWorkspace = None
) -> UsageView:
    with suppress(SetupError):
        settings = load_settings()  # Afresh, as for a model call.
    today = spending.day_of(datetime.now(UTC))
    recent = await spending.recent(
        tasks.database, today, days, await reach_within(tasks.database, caller, workspace)
    )
    [(spent_usd,)] = await tasks.database.query(spending.USD_OF_DAY, {"day": today})  # The cap is for all.
    left_usd = max(round(settings.daily_usd - spent_usd, 8), 0.0)
    return UsageView(settings.daily_usd, left_usd, spending.end_of(today), recent)
