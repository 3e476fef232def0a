"""What a workspace may use, and what it does."""

from msgspec import Struct


class Quotas(Struct, frozen=True):
    """None is no limit."""

    tasks: int | None = None  # Running at once.
    computers: int | None = None  # In use at once.
    daily_usd: float | None = None


class QuotaUse(Struct, frozen=True):
    tasks: int = 0
    computers: int = 0
    daily_usd: float = 0.0


def overspent(quotas: Quotas, usd: float) -> str | None:
    if quotas.daily_usd is None or usd < quotas.daily_usd:
        return None
    return f"The workspace has spent ${usd:.4g} today (UTC), and its quota is ${quotas.daily_usd:g} a day."


def held_back(quotas: Quotas, used: QuotaUse, needs_computer: bool) -> str | None:
    """A sentence that names the quota which keeps a task of the workspace from starting, if one does."""
    if quotas.tasks is not None and used.tasks >= quotas.tasks:
        return f"The workspace is at its quota of running tasks, {quotas.tasks}."
    if needs_computer and quotas.computers is not None and used.computers >= quotas.computers:
        return f"The workspace is at its quota of computers in use, {quotas.computers}."
    return overspent(quotas, used.daily_usd)
