"""The proxy, against listeners that the test starts."""

import asyncio
import base64
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, closing

import pytest

from deskhand.desktopd.addresses import Endpoint, as_address
from deskhand.desktopd.network import Network
from deskhand.desktopd.upstream import HostProxies
from deskhand.runtime.settings import Settings
from tests.desktopd.names import resolve_only
from tests.desktopd.site import serving
from tests.support.namespaces import namespace, needs_namespaces

LOGIN = base64.b64encode(b"ann:p@ss word").decode()
OK = b"HTTP/1.1 200 OK\r\n\r\n"


@pytest.fixture(autouse=True)
def names(monkeypatch):
    resolve_only(monkeypatch, names := {"near.corp.test": "127.0.0.1"})
    return names


@asynccontextmanager
async def proxy(allow="", mode="public"):
    network = Network(Settings(sandbox_allow=allow, sandbox_network=mode))

    async def ask(request):
        reader, writer = await asyncio.open_connection(*listener.getsockname())
        with closing(writer):
            writer.write(request.encode())
            writer.write_eof()
            return (await reader.read()).decode()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        running = asyncio.create_task(network.serve(listener, {}))
        yield ask, network
        running.cancel()
        await asyncio.wait([running])


@asynccontextmanager
async def hosts_proxy(monkeypatch, answer=OK):
    """Keeps all that each connection sent it."""
    heard = []

    async def serve(reader, writer):
        with closing(writer):
            head = await reader.readuntil(b"\r\n\r\n")
            writer.write(answer)
            heard.append((head + await reader.read()).decode())

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        for variable in ("http_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(
                variable, f"http://ann:p%40ss%20word@127.0.0.1:{server.sockets[0].getsockname()[1]}"
            )
        yield heard


def get(address):
    return f"GET http://{address}/x HTTP/1.1\r\nHost: {address}\r\n\r\n"


def tunnel(address):
    return f"CONNECT {address} HTTP/1.1\r\n\r\n"


async def test_no_spelling_wildcard_or_range_leads_to_the_hosts_loopback():
    hosts = ("127.0.0.1", "127.1", "2130706433", "0.0.0.0", "[::ffff:127.0.0.1]", "near.corp.test")
    with serving() as site:
        async with proxy("0.0.0.0/0,::/0,*.corp.test,near.corp.test") as (ask, network):
            for host in hosts:
                for request in (get, tunnel):
                    assert (await ask(request(f"{host}:{site.server_port}"))).startswith("HTTP/1.1 403")

    assert site.requests == []
    assert network.take_blocked()[-1].endswith(
        f"near.corp.test:{site.server_port} to DESKHAND_SANDBOX_ALLOW."
    )


@needs_namespaces
async def test_a_range_or_wildcard_opens_a_private_network_but_not_this_machines_place_in_it(names, tmp_path):
    (tmp_path / "x").write_text("from afar")
    with namespace() as far, socket.create_server((far.gateway, 0)) as own:
        names["wiki.corp.test"] = far.address
        argv = [*far.inside, sys.executable, "-um", "http.server", "-b", far.address, "-d", tmp_path, "80"]
        with subprocess.Popen(argv, stdout=subprocess.PIPE) as server:  # noqa: ASYNC220
            try:
                server.stdout.readline()
                async with proxy() as (ask, _):
                    assert "it is a private address" in await ask(get("wiki.corp.test"))
                for allow in (f"{far.address}/30", "*.corp.test:80"):
                    async with proxy(allow, "listed") as (ask, _):
                        assert (await ask(get("wiki.corp.test"))).endswith("from afar")
                        assert "403" in await ask(tunnel(Endpoint(*own.getsockname())))
            finally:
                server.kill()


async def test_blocked_addresses_are_told_once_each_and_only_so_many():
    async with proxy(mode="listed") as (ask, network):
        for number in (0, 0, *range(15)):
            await ask(tunnel(f"site{number}.test:443"))

    *named, more = network.take_blocked()
    assert [each.split()[0] for each in named] == [f"site{number}.test:443" for number in range(10)]
    assert more.startswith("More addresses")
    assert network.take_blocked() == ()


async def test_off_refuses_even_what_is_listed():
    with serving() as site:
        async with proxy(site.address, "off") as (ask, _):
            assert "DESKHAND_SANDBOX_NETWORK" in await ask(get(site.address))


async def test_the_hosts_proxy_gets_its_login_and_only_the_request_that_was_checked(monkeypatch):
    body = "2\r\nhi\r\n0\r\n\r\n"
    post = f"POST http://a.test/x HTTP/1.1\r\nHost: b.test\r\nTransfer-Encoding: chunked\r\n\r\n{body}"
    async with hosts_proxy(monkeypatch) as heard, proxy("a.test", "listed") as (ask, _):
        assert (await ask(tunnel("a.test:443") + "hello")).startswith("HTTP/1.1 200")
        assert (await ask(post + get("b.test"))).startswith("HTTP/1.1 200")
        assert (await ask(tunnel("b.test:443"))).startswith("HTTP/1.1 403")
        assert (await ask(get("a.test").replace("GET", "TRACE"))).startswith("HTTP/1.1 400")

    login = f"Proxy-Authorization: Basic {LOGIN}\r\n"
    assert heard == [
        f"CONNECT a.test:443 HTTP/1.1\r\nHost: a.test:443\r\n{login}\r\nhello",
        post.replace("b.test", "a.test").replace("chunked\r\n", f"chunked\r\n{login}Connection: close\r\n"),
    ]


async def test_a_large_body_goes_through_whole(monkeypatch):
    body = "0123456789" * 100_000
    async with hosts_proxy(monkeypatch) as heard, proxy() as (ask, _):
        await ask(
            f"PUT http://a.test/ HTTP/1.1\r\nHost: a.test\r\nContent-Length: {len(body)}\r\n\r\n{body}more"
        )

    assert heard[0].partition("\r\n\r\n")[2] == body


async def test_an_allowed_port_of_this_machine_is_reached_without_the_hosts_proxy(monkeypatch):
    with serving() as site:
        async with hosts_proxy(monkeypatch) as heard, proxy(site.address) as (ask, _):
            assert (await ask(get(site.address))).endswith("hello")

    assert heard == []
    assert "Proxy-Authorization" not in site.requests[0][1]


@pytest.mark.parametrize(
    ("head", "said"),
    [("407 Who\r\n", "another user and password"), ("403 No\r\nX-Squid-Error: ERR\r\n", "answered 403")],
)
async def test_a_refusal_by_the_hosts_proxy_is_explained_and_never_quoted(monkeypatch, head, said):
    async with hosts_proxy(monkeypatch, f"HTTP/1.1 {head}\r\n{LOGIN}".encode()), proxy() as (ask, _):
        for answer in (await ask(get("a.test")), await ask(tunnel("a.test:443"))):
            assert said in answer
            assert LOGIN not in answer


async def test_a_proxy_of_another_kind_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("https_proxy", "socks5://ann:secret@proxy.test")
    async with proxy() as (ask, _):
        answer = await ask(tunnel("a.test:443"))

    assert "check https_proxy" in answer
    assert "secret" not in answer


def test_no_proxy_takes_domains_ports_and_ranges(monkeypatch):
    monkeypatch.setenv("https_proxy", "proxy.test:3128")
    monkeypatch.setenv("no_proxy", ".corp.test, one.test:8443,10.0.0.0/8")

    def is_direct(host, port=443, address="192.168.0.1"):
        return HostProxies().for_request(Endpoint(host, port), [as_address(address)], tunnel=True) is None

    assert all([is_direct("corp.test"), is_direct("a.corp.test"), is_direct("one.test", 8443)])
    assert is_direct("other.test", address="10.1.1.1")
    assert not any([is_direct("one.test"), is_direct("evilcorp.test")])
