"""What must be gone once every task is over, and what must be the same after a rebuild."""

import socket
from pathlib import Path

from deskhand.desktopd import cgroups
from deskhand.runtime.settings import Settings
from tests.chaos.checker import Finding
from tests.local.processes import descendants, living
from tests.stack.harness import PROJECTIONS

_IN_POSTGRES = {
    "lease": "SELECT computer FROM tasks WHERE machine IS NOT NULL",
    "slot": "SELECT id FROM tasks WHERE has_slot",
    "owed work": "SELECT stream_id || ' ' || key FROM owed_work",
    "claim": "SELECT stream_id || ' ' || role FROM claims WHERE expires_at > now()",
}


def while_running(fleet, own_processes):
    """`own_processes` hold the namespaces."""
    for what, query in _IN_POSTGRES.items():
        rows = fleet.sql(query)
        yield from _left(what, ["unknown, with Postgres down"] if rows is None else (row[0] for row in rows))
    for data_dir in (fleet.folder / "machines").iterdir():
        yield from _left("folder", data_dir.glob("desktopd/*/*"))
        ours = cgroups._prefix(Settings(data_dir=data_dir)) + "*"
        yield from _left(
            "cgroup", {g for place in cgroups.places().values() for g in place.folder.glob(ours)}
        )
    yield from _left("mount", _mounts_below(fleet.folder) - {str(member.disk) for member in fleet.members})
    everyone, postgres = descendants(), fleet.having("postgres")[0].child.pid
    expected = {*own_processes, *(member.child.pid for member in fleet.members), *descendants(postgres)}
    yield from _processes(everyone - expected)


def after_stopping(folder, is_isolated):
    yield from _processes(descendants())
    yield from _left("mount", _mounts_below(folder))
    if is_isolated:  # A wire lasts as long as the namespace at its other end.
        yield from _left("namespace", (name for _, name in socket.if_nameindex() if name.startswith("dh")))


def against_a_rebuild(fleet):
    def rows():
        return {table: sorted(fleet.sql(f"SELECT t::text FROM {table} AS t")) for table in PROJECTIONS}

    before = rows()
    fleet.command("rebuild")
    for table, rebuilt in rows().items():
        if rebuilt != before[table]:
            differing = sorted({*rebuilt} ^ {*before[table]})
            yield Finding("projection differs", f"{table}, in {len(differing)} rows: {differing[:2]}")


def _processes(pids):
    return _left("process", (f"{pid} {each.name}" for pid, each in living().items() if pid in pids))


def _mounts_below(folder):
    points = (line.split()[4] for line in Path("/proc/self/mountinfo").read_text().splitlines())
    return {point for point in points if point.startswith(f"{folder}/")}


def _left(what, things):
    return [Finding("left over", f"{what}: {thing}") for thing in things]
