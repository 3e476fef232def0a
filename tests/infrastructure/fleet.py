"""One installation on outside servers alone, with two gateways behind a proxy and two schedulers."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx2

from deskhand.cli.local.postgres import OWNER_ROLE, SERVICE_ROLE
from deskhand.cli.local.reachable import bus_problem
from deskhand.cli.local.roster import user_entry
from tests.infrastructure.link import Link
from tests.infrastructure.outside import TlsPostgres, caddy, free_ports, nats_cluster
from tests.local.processes import eventually
from tests.stack.harness import running_stack
from tests.support.servers import running

MACHINE, MACHINE_PASSWORD = "m-far", "for-the-far-machine"
PROXY, ELSEWHERE = "127.0.0.1", "127.0.0.2"


@dataclass
class Fleet:
    stack: object
    url: str
    gateways: list  # Of each, the API's port and the previews'.
    second_gateway: object
    nodes: list
    postgres: TlsPostgres
    to_bucket: Link
    authority: object

    def http(self, gateway=None, source=PROXY, **headers):
        """Through the proxy, or straight to one gateway."""
        return httpx2.Client(
            base_url=self.url if gateway is None else f"http://127.0.0.1:{self.gateways[gateway][0]}",
            headers={"Authorization": self.stack.http.headers["Authorization"], **headers},
            transport=httpx2.HTTPTransport(verify=self.authority.context, local_address=source),
            timeout=60,
        )

    def start_second_gateway(self):
        api, previews = self.gateways[1]
        ports = {"DESKHAND_PORT": str(api), "DESKHAND_PREVIEW_PORT": str(previews)}
        self.second_gateway = self.stack.site.start("serve", "api", **ports)
        eventually(lambda: self.second_gateway.pid in self.stack.pids("api"))


@contextmanager
def running_fleet(folder, authority, seaweed):
    with ExitStack() as exits:
        users = [
            {"user": "services", "password": "for-services"},
            user_entry(MACHINE, MACHINE_PASSWORD, MACHINE),
        ]
        nodes = [exits.enter_context(running(node)) for node in nats_cluster(folder, authority, users)]
        postgres = exits.enter_context(running(TlsPostgres(folder, authority)))
        to_bucket = exits.enter_context(Link(seaweed.port))
        public, previews, *second = free_ports(4)
        bus = ",".join(f"tls://services:for-services@localhost:{node.port}" for node in nodes)
        eventually(lambda: bus_problem(bus, authority.file) is None)
        variables = seaweed.variables("fleet", to_bucket.port) | {
            "DESKHAND_DATABASE_URL": postgres.verified_url(SERVICE_ROLE),
            "DESKHAND_DATABASE_OWNER_URL": postgres.verified_url(OWNER_ROLE),
            "DESKHAND_NATS_URL": bus,
            "DESKHAND_NATS_CA_FILE": str(authority.file),
            "DESKHAND_URL": f"https://localhost:{public}",
            "DESKHAND_PREVIEW_URL": f"https://preview.localhost:{public}",
            "DESKHAND_PREVIEW_PORT": str(previews),
            "DESKHAND_TRUSTED_PROXIES": f"{PROXY}, 192.0.2.0/24",
            "DESKHAND_WARM_DESKTOPS": "0",
        }
        stack = exits.enter_context(running_stack(folder, **variables))
        gateways = [(stack.site.settings.port, previews), tuple(second)]
        fleet = Fleet(stack, variables["DESKHAND_URL"], gateways, None, nodes, postgres, to_bucket, authority)
        stack.site.serve("scheduler")
        fleet.start_second_gateway()
        exits.enter_context(running(caddy(folder, authority, public, gateways)))
        eventually(lambda: len(stack.pids("scheduler")) == 2)
        yield fleet
