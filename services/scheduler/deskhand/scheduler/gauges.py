"""The state of the whole fleet, read when Prometheus asks."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import get_args

from deskhand.events.values import MODEL_ROLES, Kind, Role
from deskhand.runtime import metrics
from deskhand.store import census, heartbeats
from deskhand.store.database import Database
from deskhand.store.heartbeats import Machine

_GAUGES = (
    *(metrics.WORK, metrics.BACKLOG, metrics.BACKLOG_AGE, metrics.TASKS),
    *(metrics.LEASES, metrics.MACHINES, metrics.DESKTOPS, metrics.SERVICES),
)


async def read_gauges(database: Database) -> None:
    for gauge in _GAUGES:  # In an outage, no figure is better than an old one.
        gauge.forget()
    work, machines = await census.due_work(database), await heartbeats.live_machines(database)
    for role in Role:
        due, unheld, age_s = work.get(role, (0, 0, 0.0))
        metrics.WORK.record(due, role)
        metrics.BACKLOG.record(unheld, role)
        metrics.BACKLOG_AGE.record(age_s, role)
    _set(metrics.TASKS, census.LIVE_STATUSES, await census.live_tasks(database))
    _set(metrics.LEASES, get_args(Kind), await census.leases(database))
    _set(metrics.MACHINES, ("ready", "drained", "broken"), Counter(map(_state_of, machines)))
    metrics.DESKTOPS.record(sum(each.in_use for each in machines), "in_use")
    metrics.DESKTOPS.record(sum(each.room for each in machines if not each.beat.problem), "free")
    services = Counter(service.role for service in await heartbeats.live_services(database))
    _set(metrics.SERVICES, ("api", Role.SCHEDULER, *MODEL_ROLES, "desktopd"), services)


def _set(gauge: metrics.Measure, labels: Iterable[str], counts: Mapping[str, int]) -> None:
    for label in labels:  # A zero is a figure too: an alert cannot fire on a series that is not there.
        gauge.record(counts.get(label, 0), label)


def _state_of(machine: Machine) -> str:
    return "drained" if machine.drained else "broken" if machine.beat.problem else "ready"
