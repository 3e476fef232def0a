"""An eval runs on the user's own stack, so their daily cap, relay folder and replay all apply."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from deskhand.cli import session
from deskhand.cli.local.record import StackFiles
from deskhand.cli.local.stack import ensure_stack, is_served_by_a_fleet
from deskhand.client import Client
from deskhand.desktopd.addresses import relayed_endpoints
from deskhand.evals.case import Case
from deskhand.evals.trial import Bench
from deskhand.evals.web import Sites
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_USUAL_PORT = 9992


@contextmanager
def bench_for(
    settings: Settings, cases: Sequence[Case], port: int | None, folder: Path, model: str | None
) -> Iterator[tuple[Bench, int]]:
    """Also gives the number of desktops. A stack that this starts lets its sandboxes reach the sites."""
    has_sites = any(case.has_site for case in cases)
    is_up = bool(settings.url or StackFiles(settings.data_dir).running() or is_served_by_a_fleet(settings))
    if has_sites and settings.sandbox_network == "off":
        raise SetupError("Sandboxes cannot reach the tasks' sites. Set DESKHAND_SANDBOX_NETWORK to listed.")
    if has_sites and is_up:
        port = port or _USUAL_PORT
        _require_allowed(settings, port)
    with _sites(port if has_sites else None) as sites:
        if has_sites and not is_up:
            settings = replace(
                settings, sandbox_allow=f"{settings.sandbox_allow},{sites.address}".lstrip(",")
            )
        with ensure_stack(settings) as stack, session.client_of(stack.settings) as client:
            yield Bench(client, sites, folder, model, sites_are_reachable=not is_up), _desktops(client)


def _require_allowed(settings: Settings, port: int) -> None:
    if not any(each.port == port for each in relayed_endpoints(settings)):
        raise SetupError(
            "A stack is up, and its sandboxes may not reach the tasks' sites. Stop it with `deskhand down`, "
            f"and eval starts one that can. Or add 127.0.0.1:{port} to DESKHAND_SANDBOX_ALLOW in .env and "
            "restart it."
        )


def _sites(port: int | None) -> Sites:
    try:
        return Sites(port or 0)
    except OSError as error:
        raise SetupError(
            f"Cannot serve the tasks' sites on port {port}: {error.strerror}. Is another eval running? "
            "--site-port chooses another."
        ) from None


def _desktops(client: Client) -> int:
    machines = [machine for machine in client.computers.machines() if not machine.drained]
    if count := sum(machine.desktops for machine in machines if not machine.problem):
        return count
    why = next((machine.problem for machine in machines if machine.problem), "Check DESKHAND_DESKTOPS.")
    raise SetupError(f"No machine offers a desktop. {why}")
