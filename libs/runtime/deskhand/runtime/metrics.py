"""Everything that is measured. Until `turn_on`, measuring does nothing and Prometheus's client is not loaded.

A label's value comes from a fixed set, or from the operator's own files: never from a request or a model.
"""

from collections.abc import Sequence
from typing import Any, Literal

_QUICK_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_SLOW_S = (0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300, 900)

MEASURES: list["Measure"] = []


class Measure:
    def __init__(
        self,
        kind: Literal["Counter", "Gauge", "Histogram"],
        name: str,
        meaning: str,
        labels: str = "",
        buckets: Sequence[float] = (),
    ) -> None:
        self.name = f"deskhand_{name}"
        self._kind, self._meaning, self._labels, self._buckets = kind, meaning, labels.split(), buckets
        self._metric: Any = None
        MEASURES.append(self)

    def record(self, value: float, *labels: str) -> None:
        """Adds to a counter, sets a gauge, and counts into a histogram."""
        if self._metric is not None:
            series = self._metric.labels(*labels) if labels else self._metric
            getattr(series, {"Counter": "inc", "Gauge": "set", "Histogram": "observe"}[self._kind])(value)

    def forget(self) -> None:
        if self._metric is not None:
            self._metric.clear()

    def register(self, client: Any) -> None:
        options = {"buckets": self._buckets} if self._buckets else {}
        self._metric = getattr(client, self._kind)(self.name, self._meaning, self._labels, **options)


HOP = Measure("Histogram", "hop_seconds", "From work being owed to a worker having it.", "role", _QUICK_S)
DUTY = Measure("Histogram", "duty_seconds", "How long a piece of work took.", "role duty", _SLOW_S)
CRASHES = Measure("Counter", "crashes_total", "Pieces of work that ended in an unforeseen error.", "role")
OFFERS = Measure("Counter", "offered_again_total", "Owed work that the sweeper had to offer again.", "role")
ENDINGS = Measure("Counter", "tasks_ended_total", "Tasks that have ended.", "status")

MODEL_TIME = Measure("Histogram", "model_seconds", "Model calls.", "role model outcome", _SLOW_S)
MODEL_TOKENS = Measure("Counter", "model_tokens_total", "Tokens of model calls.", "role model kind")
MODEL_COST = Measure("Counter", "model_cost_usd_total", "What model calls cost.", "role model")
DESK_TIME = Measure("Histogram", "desk_command_seconds", "Commands to this machine.", "command", _QUICK_S)

REQUESTS = Measure("Counter", "http_requests_total", "Requests answered.", "method route status")
REQUEST_TIME = Measure(
    "Histogram", "http_request_seconds", "Until an answer began.", "method route", _QUICK_S
)
STREAMS = Measure("Gauge", "open_streams", "Event streams and sockets that are open.")

# The scheduler reads these from the database at each scrape.
BACKLOG = Measure("Gauge", "backlog", "Work that is due and that nobody holds.", "role")
BACKLOG_AGE = Measure("Gauge", "backlog_age_seconds", "How long the oldest of that has been due.", "role")
WORK = Measure("Gauge", "work", "Work that is due, held or not.", "role")
TASKS = Measure("Gauge", "tasks", "Tasks that have not ended.", "status")
LEASES = Measure("Gauge", "leases", "Computers that tasks hold.", "kind")
MACHINES = Measure("Gauge", "machines", "Machines that are alive.", "state")
DESKTOPS = Measure("Gauge", "desktops", "Places for sandboxes on those machines.", "state")
SERVICES = Measure("Gauge", "services", "Processes that are alive.", "role")


def turn_on() -> None:
    import prometheus_client

    prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
    for measure in MEASURES:
        measure.register(prometheus_client)


def exposition() -> bytes:
    from prometheus_client import generate_latest

    return generate_latest()
