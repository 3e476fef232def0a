"""Servers that an operator would bring: S3, a NATS cluster, Postgres with TLS, and a proxy."""

import json
import os
import socket
from contextlib import suppress
from pathlib import Path

import httpx2
import psycopg

from deskhand.cli.local.child import Child, Command
from deskhand.cli.local.ports import free_port
from deskhand.cli.local.postgres import OWNER_ROLE, Postgres, cluster_dir
from deskhand.cli.local.programs import fetch_nats, find_nats
from tests.local.processes import eventually
from tests.support.programs import program

CADDYFILE = Path(__file__).parents[2] / "deploy/proxy/Caddyfile"


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def free_ports(count):
    ports = set()
    while len(ports) < count:
        ports.add(free_port())
    return list(ports)


class Server(Child):
    def __init__(self, name, folder, argv, port, **variables):
        super().__init__(name, folder / "logs")
        self.port = port
        env = {"PATH": os.defpath, "HOME": str(folder), **variables}
        self._run = Command([str(word) for word in argv], env, folder)

    def start(self):
        self.spawn(self._run)
        self.wait_until(lambda: listens(self.port))

    def kill(self):
        self._process.kill()
        self._process.wait()


class Seaweed(Server):
    """One bucket, and a user who may use it and nothing else."""

    KEY, SECRET = "deskhand-test-key", "deskhand-test-secret"

    def __init__(self, folder, authority=None):
        self._weed, (self.tls_port, *ports) = program("weed", "seaweedfs", alone=True), free_ports(9)
        parts = [
            f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
        ]
        self._ports = dict(zip(parts, ports, strict=True))
        user = {
            "name": "deskhand",
            "credentials": [{"accessKey": self.KEY, "secretKey": self.SECRET}],
            "actions": [
                f"{action}:{bucket}" for action in ("Read", "Write", "List") for bucket in ("kept", "absent")
            ],
        }
        (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        argv = [self._weed, "server", "-s3", f"-dir={folder}", f"-s3.config={folder / 's3.json'}"]
        argv += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"]
        argv += ["-master.volumeSizeLimitMB=256", "-master.peers=none", "-volume.preStopSeconds=0"]
        argv += [f"-{name}={port}" for name, port in self._ports.items()]
        argv += [f"-{part}.localSocket={part}.sock" for part in ("s3", "filer")]
        if authority:
            argv += [f"-s3.port.https={self.tls_port}", f"-s3.cert.file={authority.certificate}"]
            argv += [f"-s3.key.file={authority.key}"]
        super().__init__("seaweedfs", folder, argv, ports[0])

    def start(self):
        super().start()
        httpx2.post(
            f"http://127.0.0.1:{self._ports['filer.port']}/buckets/kept/", trust_env=False, timeout=60
        )
        self.client("first").put("object", bytes(2**16))  # It listens well before it can store.

    def stop(self):
        self.kill()  # It would take a quarter of a minute to leave by itself.

    def variables(self, prefix, port=None):
        return {
            "DESKHAND_BLOB_URL": f"s3://kept/{prefix}",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or self.port}",
            "AWS_ACCESS_KEY_ID": self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def client(self, prefix):
        from obstore.store import S3Store

        return S3Store(
            "kept",
            prefix=prefix,
            endpoint=f"http://127.0.0.1:{self.port}",
            access_key_id=self.KEY,
            secret_access_key=self.SECRET,
            client_options={"allow_http": True, "timeout": "120s"},
        )

    def objects(self, prefix):
        return {each["path"] for each in self.client(prefix).list().collect()} - {"deskhand-check"}


def nats_node(folder, name, port, **config):
    config |= {"server_name": name, "listen": f"127.0.0.1:{port}"}
    config |= {"jetstream": {"store_dir": str(folder / name)}}
    (folder / f"{name}.conf").write_text(json.dumps(config, indent=2))
    return Server(name, folder, [find_nats() or fetch_nats(), "-c", folder / f"{name}.conf"], port)


def nats_cluster(folder, authority, users):
    """Three nodes, with TLS to clients and among themselves."""
    ports = free_ports(6)
    tls = {"cert_file": str(authority.certificate), "key_file": str(authority.key), "timeout": 10}
    routes = [f"nats://127.0.0.1:{port}" for port in ports[3:]]
    cluster = {"name": "outside", "routes": routes, "tls": tls | {"ca_file": str(authority.file)}}
    return [
        nats_node(
            folder,
            f"nats-{n}",
            ports[n],
            tls=tls,
            authorization={"users": users, "timeout": 10},
            cluster=cluster | {"listen": f"127.0.0.1:{ports[3 + n]}"},
        )
        for n in range(3)
    ]


def caddy(folder, authority, port, gateways):
    """With the file that is shipped. Each gateway is a pair of ports: the API's and the previews'."""
    argv = [program("caddy", alone=True), "run", "--config", CADDYFILE]
    variables = {
        "DESKHAND_URL": f"https://localhost:{port}",
        "PROXY_PREVIEW_HOST": f"preview.localhost:{port}",
        "PROXY_ADDRESS": "127.0.0.1",
        "PROXY_CERTIFICATE": str(authority.certificate),
        "PROXY_KEY": str(authority.key),
        "PROXY_GATEWAYS": " ".join(f"127.0.0.1:{api}" for api, _ in gateways),
        "PROXY_PREVIEW_GATEWAYS": " ".join(f"127.0.0.1:{previews}" for _, previews in gateways),
    }
    return Server("caddy", folder, argv, port, **variables)


class TlsPostgres(Postgres):
    """Refuses every connection that is not encrypted."""

    def __init__(self, folder, authority):
        super().__init__(folder)
        self._authority, self._folder = authority, cluster_dir(folder)

    def start(self):
        super().start()
        owner = self._folder.stat()
        for name, source in {
            "server.crt": self._authority.certificate,
            "server.key": self._authority.key,
        }.items():
            (self._folder / name).write_bytes(source.read_bytes())
            (self._folder / name).chmod(0o600)
            os.chown(self._folder / name, owner.st_uid, owner.st_gid)
        (self._folder / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 scram-sha-256\n")
        with psycopg.connect(self.url(OWNER_ROLE), autocommit=True) as connection:
            connection.execute("ALTER SYSTEM SET ssl = on")
            connection.execute("SELECT pg_reload_conf()")
        eventually(self._speaks_tls)

    def verified_url(self, role, authority=None):
        file = (authority or self._authority).file
        return self.url(role).replace("sslmode=disable", f"sslmode=verify-full&sslrootcert={file}")

    def _speaks_tls(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.verified_url(OWNER_ROLE)):
            return True
        return False
