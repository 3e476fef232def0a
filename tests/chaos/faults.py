"""Every kind of fault. Each waits for work in flight, strikes, lasts a while and is mended."""

import asyncio
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import nats
import nats.errors

from deskhand.bus.stream import STREAM
from deskhand.cli.local.waiting import holds_within
from deskhand.events.desk import LOST_AFTER_S
from tests.chaos.ground import filling
from tests.chaos.jobs import JOB_NAME, job_of
from tests.support.standin import CutStream, EmptyBody, HttpError, StreamError, TornStream

WORKERS = ("scheduler", "planner", "executor", "reflector", "summarizer")
PATIENCE_S = 180
_LOOK_S = 0.1
_DESCRIPTIONS = "SELECT view->>'description' FROM tasks WHERE "
_CLAIMED = _DESCRIPTIONS + "id IN (SELECT stream_id FROM claims WHERE holder LIKE %s AND expires_at > now())"
_OWING = _DESCRIPTIONS + "queue_rank IS NOT NULL OR id IN (SELECT stream_id FROM owed_work)"
_PROVIDER_ERRORS = (
    HttpError(500, "api_error", "Internal server error"),
    HttpError(529, "overloaded_error", "Overloaded"),
    HttpError(429, "rate_limit_error", "Slow down", headers={"retry-after": "1"}),
    StreamError("overloaded_error", "Overloaded"),
)


@dataclass(frozen=True)
class Fault:
    kind: "Kind"
    member: object  # None for the provider.
    share: float  # From 0 to 1: how long it lasts, or which of several it is.


@dataclass(frozen=True)
class Landed:
    kind: str
    member: str
    at: float
    met_work: bool


class Striker:
    def __init__(self, fleet, model, application, people):
        self.landed = []
        self._fleet, self._model, self._application, self._people = fleet, model, application, people

    def strike(self, fault, aim_s):
        """True if it landed."""
        landings = []
        with ExitStack() as using, ExitStack() as aiming:
            member, met_work = self._aim(fault, aim_s, using, aiming) if fault.member else (None, True)

            def landed():
                name = member.name if member else "provider"
                landings.append(Landed(fault.kind.name, name, time.time(), met_work))
                aiming.close()

            fault.kind.inflict(self, member, fault.share, landed)
            self.landed += landings
            if member:
                self._until_up(member)
        return bool(landings)

    def _aim(self, fault, aim_s, using, aiming):
        """Whom to strike, and whether it has work in flight. An idle executor's twin takes its place."""
        using.enter_context((member := fault.member).in_use)
        self._until_up(member)
        deadline = time.monotonic() + aim_s
        if member.role in ("executor", "desktopd"):
            aiming.enter_context(self._application.holding())
        twins = [each for each in fault.kind.members(self._fleet) if each.role == member.role == "executor"]
        while not self._is_at_work(member):
            for twin in twins:
                if self._is_at_work(twin) and twin.in_use.acquire(blocking=False):
                    using.callback(twin.in_use.release)
                    return twin, True
            if time.monotonic() > deadline or not (member.role == "api" or self._has_work_coming()):
                return member, bool(self._is_at_work(member))
            time.sleep(0.002 if member.role == "api" else _LOOK_S)
        return member, True

    def kill(self, member, share, landed):
        member.wanted = False
        if member.send(signal.SIGKILL):
            landed()
            time.sleep(2 * share)
        member.wanted = True

    def drain(self, member, _, landed):
        pid = member.child.pid
        if member.send(signal.SIGTERM):
            landed()
            assert holds_within(PATIENCE_S, lambda: member.child.pid != pid), f"{member.name} never drained."

    def freeze(self, member, share, landed):
        """Until its claims have lapsed, and then long enough for another to take its work."""
        if member.send(signal.SIGSTOP):
            try:
                landed()
                time.sleep(5)
                holds_within(PATIENCE_S, lambda: not self._jobs_claimed_by(member), _LOOK_S)
                time.sleep(2 + 2 * share)
            finally:
                member.send(signal.SIGCONT)

    def partition(self, member, share, landed):
        with member.namespace.partitioned():
            landed()
            time.sleep(2 + 8 * share)

    def cut_off(self, member, _, landed):
        """Until the scheduler has given the machine up, and its tasks have gone elsewhere."""
        lost = "SELECT count(*) FROM events WHERE type = 'computer_lost'"
        before = self._fleet.sql(lost)
        with member.namespace.partitioned():
            holds_within(LOST_AFTER_S + PATIENCE_S, lambda: not self._jobs("machine = %s", member.machine), 1)
        if self._fleet.sql(lost) != before:
            landed()

    def fill_disk(self, member, share, landed):
        with filling(member.disk) as fill:
            fill()
            landed()
            holds_within(2 + 3 * share, fill)

    def delete_stream(self, _, __, landed):
        if holds_within(PATIENCE_S, lambda: asyncio.run(_delete_stream(self._fleet.nats_url)), _LOOK_S):
            landed()

    def provider_error(self, _, share, landed):
        self._spoil(lambda _: _PROVIDER_ERRORS[int(share * len(_PROVIDER_ERRORS))], landed)

    def cut_stream(self, _, share, landed):
        self._spoil((CutStream, TornStream, lambda _: EmptyBody())[int(share * 3)], landed)

    def _spoil(self, how, landed):
        if self._model.fail_once(how).wait(20):
            landed()

    def _until_up(self, member):
        is_up = holds_within(PATIENCE_S, lambda: self._fleet.is_up(member), 3 * _LOOK_S)
        assert is_up, member.child.obituary("did not come back")

    def _has_work_coming(self):
        owing = self._fleet.sql(_OWING)
        return owing is None or _names(owing) - self._acting()

    def _acting(self):
        return {job_of(effect) for effect in [*self._application.unanswered]}

    def _is_at_work(self, member):
        acting = self._acting()
        match member.role:
            case "api":
                return bool(self._people.asking)
            case "executor":
                return acting and acting & self._jobs_claimed_by(member)
            case "desktopd":
                return acting and acting & self._jobs("machine = %s", member.machine)
            case "postgres" | "nats" | "scheduler":
                return self._jobs("has_slot")
        return self._jobs_claimed_by(member)

    def _jobs_claimed_by(self, member):
        return _names(self._fleet.sql(_CLAIMED, f"%:{member.child.pid}:%"))

    def _jobs(self, condition, *params):
        return _names(self._fleet.sql(_DESCRIPTIONS + condition, *params))


def _names(rows):
    return {JOB_NAME.match(description)[1] for (description,) in rows or ()}


async def _delete_stream(url):
    async def ignore(_):
        pass

    try:
        async with await nats.connect(url, error_cb=ignore, max_reconnect_attempts=1) as client:
            return await client.jetstream().delete_stream(STREAM)
    except (nats.errors.Error, OSError):
        return False


@dataclass(frozen=True)
class Kind:
    name: str
    inflict: Callable
    roles: tuple[str, ...] = ()
    needs: str | None = None  # What its member must have, which takes root.
    weight: int = 1

    def members(self, fleet):
        if not self.roles:
            return [None]
        return [each for each in fleet.having(*self.roles) if not self.needs or getattr(each, self.needs)]


_KILLED = dict.fromkeys(("api", *WORKERS, "postgres", "nats"), 1) | {"executor": 3, "desktopd": 3}
KINDS = (
    *(Kind(f"kill -9 {role}", Striker.kill, (role,), weight=weight) for role, weight in _KILLED.items()),
    Kind("SIGTERM", Striker.drain, ("api", *WORKERS, "desktopd"), weight=2),
    Kind("executor frozen", Striker.freeze, ("executor",)),
    Kind("scheduler frozen", Striker.freeze, ("scheduler",)),
    Kind("stream deleted", Striker.delete_stream, ("nats",)),
    Kind("workers partitioned", Striker.partition, ("executor",), "namespace"),
    Kind("machine partitioned", Striker.partition, ("desktopd",), "namespace"),
    Kind("machine's disk full", Striker.fill_disk, ("desktopd",), "disk", weight=2),
    Kind("Postgres's disk full", Striker.fill_disk, ("postgres",), "disk"),
    Kind("provider error", Striker.provider_error, weight=2),
    Kind("stream of a reply cut", Striker.cut_stream, weight=2),
)
# It comes last and alone, since the scheduler counts no silence during an outage of its own.
MACHINE_LOST = Kind("machine lost", Striker.cut_off, ("desktopd",), "namespace")


def plan_faults(chance, fleet, kinds, count):
    """Each kind once, as far as `count` goes, and the rest by weight."""
    more = chance.choices(kinds, [kind.weight for kind in kinds], k=max(count - len(kinds), 0))
    chosen = [*kinds[:count], *more]
    chance.shuffle(chosen)
    return [Fault(kind, chance.choice(kind.members(fleet)), chance.random()) for kind in chosen]
