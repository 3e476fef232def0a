"""What a sandbox can see and reach. Every listener here is the test's own."""

import asyncio
import os
from contextlib import closing, suppress
from pathlib import Path

from deskhand.events.actions import Bash
from tests.desktopd.names import resolve_only
from tests.desktopd.seat import eventually, seat_on
from tests.desktopd.site import serving

FETCH = """python3 - <<'EOF'
import http.client, os
proxy = http.client.HTTPConnection(os.environ["http_proxy"].removeprefix("http://"))
{steps}
reply = proxy.getresponse()
print(reply.status, reply.getheader("Connection"), reply.read().decode())
EOF"""


def directly(address):
    return Bash(f"python3 -c \"import urllib.request as u; print(u.urlopen('http://{address}/x').read())\"")


def by_proxy(address):
    return FETCH.format(steps=f"proxy.request('GET', 'http://{address}/a?b', headers={{'Proxy-Note': 'x'}})")


def by_tunnel(address):
    return FETCH.format(steps=f"proxy.set_tunnel('{address}'); proxy.request('GET', '/tunnel')")


async def test_it_sees_nothing_of_the_host(tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_ONLY", "host-only-value")
    monkeypatch.setenv("https_proxy", "http://ann:host-only-value@proxy.test")
    async with seat_on(tmp_path) as seat:
        hidden = [tmp_path, Path.home(), "/root", "/etc/shadow", f"/proc/{os.getpid()}/cwd/pyproject.toml"]
        shown = await seat.bash(f"ls -d {' '.join(map(str, hidden))} 2>/dev/null; touch mine; ls /home")
        variables = await seat.bash("cat /proc/[0-9]*/environ 2>/dev/null; true")
        status = await seat.bash("cat /proc/self/status; ls /proc/self/fd | xargs")

        assert shown == "user"
        assert "DISPLAY=:0" in variables
        assert "host-only-value" not in variables
        assert "CapPrm:\t0000000000000000" in status
        assert "NoNewPrivs:\t1" in status
        assert status.endswith("\n0 1 2 3")
        assert (seat.home / "mine").stat().st_uid != 0


async def test_only_allowed_local_addresses_are_reached(tmp_path):
    with serving() as allowed, serving() as other:
        async with seat_on(tmp_path, sandbox_allow=f"localhost:{allowed.server_port}") as seat:
            named = f"localhost:{allowed.server_port}"

            assert (await seat.do(directly(allowed.address))).text == "b'hello'"
            assert (await seat.do(directly(named))).text == "b'hello'"
            assert await seat.bash(by_proxy(named)) == "200 close hello"
            assert await seat.bash(by_tunnel(named)) == "200 None hello"

            assert "Connection refused" in (await seat.act(directly(other.address))).text
            assert "403 Forbidden" in (await seat.act(Bash(by_tunnel(other.address)))).text
            for address in (other.address, f"localhost:{other.server_port}"):
                assert f"add {address} to DESKHAND_SANDBOX_ALLOW" in await seat.bash(by_proxy(address))
            assert (await seat.bash(FETCH.format(steps="proxy.request('GET', '/')"))).startswith("400")

    assert other.requests == []
    assert "Proxy-Note" not in dict(allowed.requests)["/a?b"]


async def test_the_proxy_gives_way_to_an_allowed_port(tmp_path):
    async with seat_on(tmp_path, sandbox_allow="127.0.0.1:3128,localhost:3128") as seat:
        assert await seat.bash("echo $http_proxy") == "http://127.0.0.1:3129"


async def test_a_browser_that_idles_on_a_page_asks_the_proxy_for_nothing_else(tmp_path, monkeypatch):
    resolve_only(monkeypatch, {"page.test": "127.0.0.1"})
    page = b"<input type=password><script>setTimeout(() => fetch('http://awake.test/'), 5000)</script>"

    async def serve(reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError), closing(writer):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + page)

    async def has_asked():
        blocked.extend((await seat.do(Bash("true"))).blocked)
        return bool(blocked)

    with closing(await asyncio.start_server(serve, "127.0.0.1", 0)) as server:
        address = f"page.test:{server.sockets[0].getsockname()[1]}"
        async with seat_on(tmp_path, sandbox_network="listed", sandbox_allow=address) as seat:
            blocked = [*(await seat.do(Bash(f"xdg-open http://{address}/"))).blocked]
            await eventually(has_asked)

    assert [sentence.split()[0] for sentence in blocked] == ["awake.test:80"]
