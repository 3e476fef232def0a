"""What stands in the way of a model call anywhere in the fleet: the day's spending and rate limits."""

from datetime import date
from typing import NamedTuple

from deskhand.events.values import DEFAULT
from deskhand.store import spending
from deskhand.store.database import Database

RETURN_GAP_S = 0.25

# In the common case nothing is held, so it writes nothing.
_CHECK = f"""
    WITH held AS (
        UPDATE rate_limits SET last_return = last_return + make_interval(secs => %(gap_s)s)
        WHERE endpoint = %(endpoint)s AND until > now()
        RETURNING extract(epoch FROM last_return - now())::float8
    )
    SELECT ({spending.USD_OF_DAY}), (SELECT * FROM held),
        ({spending.USD_OF_DAY} AND workspace = %(workspace)s),
        (SELECT (state #>> '{{quotas,daily_usd}}')::float8 FROM records
         WHERE (kind, id) = ('workspace', %(workspace)s))
"""
_HOLD = """
    INSERT INTO rate_limits
    SELECT %(endpoint)s, until, until FROM (SELECT now() + make_interval(secs => %(hold_s)s)) AS hold (until)
    ON CONFLICT (endpoint) DO UPDATE SET
        until = greatest(rate_limits.until, excluded.until),
        last_return = greatest(rate_limits.last_return + make_interval(secs => %(gap_s)s), excluded.until)
    RETURNING extract(epoch FROM last_return - now())::float8
"""


class Standing(NamedTuple):
    usd: float  # Of all workspaces, on the day.
    wait_s: float | None  # During a rate limit, until this call's own turn.
    workspace_usd: float
    workspace_quota_usd: float | None


async def check(database: Database, endpoint: str, day: date, workspace: str = DEFAULT) -> Standing:
    params = {"endpoint": endpoint, "day": day, "workspace": workspace, "gap_s": RETURN_GAP_S}
    return Standing(*(await database.query(_CHECK, params))[0])


async def hold(database: Database, endpoint: str, hold_s: float) -> float:
    """Hold every call for `hold_s` at least. Returns the seconds until this one's own turn."""
    [(wait_s,)] = await database.query(_HOLD, {"endpoint": endpoint, "hold_s": hold_s, "gap_s": RETURN_GAP_S})
    return float(wait_s)
