"""A sandbox's programs trust what the host trusts: here, a package index with an authority of its own."""

import io
import json
import shutil
import ssl
import subprocess
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from deskhand.desktopd import bubblewrap, trust
from deskhand.events.actions import Bash
from tests.desktopd.names import resolve_only
from tests.desktopd.seat import eventually, seat_on


def certificate(folder, name, *options):
    """Makes `name`.pem, which holds the key too."""
    argv = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    made = subprocess.check_output(
        [*argv, "-subj", f"/CN={name}", "-keyout", "-", *options], stderr=subprocess.DEVNULL
    )
    (path := folder / f"{name}.pem").write_bytes(made)
    return path


def publish(folder, url):
    (folder / "simple/tiny").mkdir(parents=True)
    with zipfile.ZipFile(folder / "simple/tiny/tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "print('from pip')")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    package = {"name": "tiny", "version": "1.0.0"}
    with tarfile.open(folder / "tiny.tgz", "w:gz") as archive:
        for name, text in {
            "package.json": json.dumps(package),
            "index.js": "console.log('from npm')",
        }.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    versions = {"1.0.0": package | {"dist": {"tarball": f"{url}/tiny.tgz"}}}
    (folder / "tiny").write_text(
        json.dumps({"name": "tiny", "dist-tags": {"latest": "1.0.0"}, "versions": versions})
    )
    (folder / "repo/info").mkdir(parents=True)
    (folder / "repo/info/refs").write_text(f"{'a' * 40}\trefs/heads/main\n")
    (folder / "repo/HEAD").write_text("ref: refs/heads/main\n")
    (folder / "page.html").write_text("A page.")


class _Files(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.paths.append(self.path)


@contextmanager
def index_in(folder, authority):
    leaf = ("-addext", "subjectAltName=DNS:index.test", "-addext", "basicConstraints=CA:FALSE")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate(folder, "index.test", "-CA", authority, *leaf))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder / "www")) as index:
        index.socket = context.wrap_socket(index.socket, server_side=True, do_handshake_on_connect=False)
        index.address, index.paths = f"index.test:{index.server_port}", []
        publish(folder / "www", f"https://{index.address}")
        threading.Thread(target=index.serve_forever, args=(0.02,), daemon=True).start()
        yield index
        index.shutdown()


@pytest.fixture
def authority(tmp_path, monkeypatch):
    resolve_only(monkeypatch, {"index.test": "127.0.0.1"})
    return certificate(tmp_path, "authority", "-addext", "keyUsage=keyCertSign")


async def test_programs_fetch_and_install_over_tls_that_only_the_host_trusts(
    tmp_path, monkeypatch, authority
):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    with index_in(tmp_path, authority) as index:
        url = f"https://{index.address}"
        async with seat_on(tmp_path / "data", sandbox_network="listed", sandbox_allow=index.address) as seat:
            fetch = f"import urllib.request as u; print(u.urlopen('{url}/page.html').read().decode())"
            assert await seat.bash(f'python3 -c "{fetch}"') == "A page."
            assert await seat.bash(f"curl -sS {url}/page.html") == "A page."
            assert "refs/heads/main" in await seat.bash(f"git ls-remote {url}/repo")

            await seat.bash(f"pip install --index-url {url}/simple tiny")
            assert await seat.bash("python3 -m tiny") == "from pip"
            if shutil.which("npm", path=bubblewrap.PATH):
                await seat.bash(f"npm install --no-audit --registry {url} tiny")
                assert await seat.bash("node -r tiny -e ''") == "from npm"

            await seat.bash(f"xdg-open {url}/page.html?browser")
            await eventually(lambda: "/page.html?browser" in index.paths)


async def test_an_authority_that_the_host_does_not_name_is_not_trusted(tmp_path, authority):
    with index_in(tmp_path, authority) as index:
        async with seat_on(tmp_path / "data", sandbox_network="listed", sandbox_allow=index.address) as seat:
            assert "certificate" in (await seat.act(Bash(f"curl -sS https://{index.address}/"))).text

    assert index.paths == []


def test_only_sound_certificates_are_copied_and_never_a_key(tmp_path, monkeypatch, authority):
    (tmp_path / "broken.pem").write_text(f"{ssl.PEM_HEADER}\nAAAA\n{ssl.PEM_FOOTER}\n")
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    monkeypatch.setenv("PIP_CERT", str(tmp_path / "missing"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    context.load_verify_locations(cadata=trust.files()[trust.variables()["SSL_CERT_FILE"]])

    assert ((("commonName", "authority"),),) in [each["subject"] for each in context.get_ca_certs()]
    assert "PRIVATE KEY" not in "".join(trust.files().values())
