"""What the HTTP API shows of the installation's spending. Public, like `views`."""

from datetime import date, datetime

from msgspec import Struct

from deskhand.events.values import Usage


class SpendingView(Struct, frozen=True):
    role: str
    model: str
    usage: Usage


class DayView(Struct, frozen=True):
    day: date  # By UTC.
    usage: Usage
    spending: list[SpendingView]  # The dearest first.


class UsageView(Struct, frozen=True):
    daily_usd: float
    left_usd: float
    day_ends_at: datetime
    days: list[DayView]  # Today, then each earlier day on which a model was called.
