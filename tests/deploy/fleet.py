"""Compose's containers as plain processes. Only host names, ports and paths differ from what it says."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from deskhand.cli.local.ports import free_port
from deskhand.cli.local.postgres import account_for
from deskhand.cli.local.programs import fetch_nats, fetch_postgres, find_nats, find_postgres
from deskhand.cli.local.waiting import holds_within
from tests.deploy import confinement
from tests.deploy.rendered import DEPLOY, image_stage
from tests.support.programs import program

# What the entry point of Postgres's own image does before it becomes the command.
_POSTGRES_ENTRY = """
initdb --username="$POSTGRES_USER" --pwfile="$POSTGRES_PASSWORD_FILE" --auth=scram-sha-256 -E UTF8 --no-sync
printf "listen_addresses = '127.0.0.1'\\nunix_socket_directories = ''\\n" >>"$PGDATA/postgresql.conf"
echo "CREATE DATABASE $POSTGRES_DB" | postgres --single postgres
cat /docker-entrypoint-initdb.d/*.sql | postgres --single "$POSTGRES_DB"
exec "$@"
"""
_OTHERS_IMAGES = {
    "postgres": {
        "entrypoint": ["sh", "-ec", _POSTGRES_ENTRY, "sh"],
        "env": {"PGDATA": "/var/lib/postgresql/data", "PGPORT": "5432", "LANG": "C.UTF-8"},
    },
    "nats": {"entrypoint": [], "env": {}},
}


class Fleet:
    def __init__(self, folder, services):
        self.folder, self.services, self.containers = folder, services, []
        self.ports = {port: str(free_port()) for port in ("5432", "4222", "8222")}
        self.postgres_account = account = account_for(folder)
        if account:
            os.chown(self.volume("postgres"), account.uid, account.gid)
        postgres = find_postgres(None, account) or fetch_postgres(None, account)
        self.path = os.pathsep.join(map(str, [folder, Path(sys.executable).parent, postgres, os.defpath]))
        shutil.copy(find_nats() or fetch_nats(), folder)  # The cache may be in a closed home.
        shutil.copy(program("tini", alone=True), folder)

    def up(self, **scale):
        """Starts each once what it depends on has finished or is healthy, and waits for all."""
        waiting = {name: each for name, each in self.services.items() if not each.get("profiles")}
        while waiting:
            due = [name for name, each in waiting.items() if not waiting.keys() & each.get("depends_on", {})]
            started = [self.start(name) for name in due for _ in range(scale.get(name, 1))]
            for container in started:
                container.wait_until_up()
                waiting.pop(container.name, None)

    def start(self, name, *command):
        self.containers.append(Container(self, name, self.services[name], command))
        return self.containers[-1]

    def restart(self, name):
        [index] = [index for index, each in enumerate(self.containers) if each.name == name]
        self.containers[index].stop()
        self.containers[index] = Container(self, name, self.services[name])
        self.containers[index].wait_until_up()

    def cli(self, *arguments):
        container = self.start("cli", *arguments)
        container.wait_until_up()
        return container.output

    def volume(self, name):
        return confinement.users_folder(self.folder / "volumes" / Path(name).name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with ExitStack() as stack:
            for container in self.containers:
                stack.callback(container.stop)


class Container:
    def __init__(self, fleet, name, spec, command=()):
        self.name, self._spec, self._fleet = name, spec, fleet
        own = confinement.users_folder(fleet.folder / f"{name}-{len(fleet.containers)}")
        self._log, self._ports = own.with_suffix(".log"), fleet.ports | {"9464": str(free_port())}
        self._paths = {"/tmp": own, "/opt/first_start.py": DEPLOY / "first_start.py"}
        writable = self._mount(own)
        image = _OTHERS_IMAGES.get(name) or image_stage(spec["build"]["target"])
        variables = image["env"] | {key: value for key, value in spec.get("environment", {}).items() if value}
        self.env = {key: self._mapped(value) for key, value in variables.items()} | {"PATH": fleet.path}
        argv = [*(spec.get("entrypoint") or image["entrypoint"]), *(command or spec["command"])]
        profiles = [each.partition("=")[2] for each in spec["security_opt"] if each.startswith("seccomp=")]
        confined = [*confinement.read_only_but(own, *writable), *self._as_its_user()]
        confined += [word for each in profiles for word in confinement.filtered_by(DEPLOY / each)]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*confined, *map(self._mapped, argv)],
                cwd=self._mapped(spec.get("working_dir", "/")),
                env=self.env | {"TMPDIR": str(own), "TINI_SUBREAPER": "1"},  # Here, tini is not process 1.
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait_until_up(self):
        if "healthcheck" not in self._spec:
            assert self.process.wait(120) == 0, self.output
            return
        came_up = holds_within(120, lambda: self.process.poll() is not None or self.is_healthy(), poll_s=0.2)
        assert (came_up, self.process.poll()) == (True, None), self.output

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    def is_healthy(self):
        _, *check = map(self._mapped, self._spec["healthcheck"]["test"])
        if check[0] == "wget":  # BusyBox's, in NATS's own image.
            check = ["curl", "--fail", check[-1]]
        return subprocess.run(check, env=self.env, capture_output=True).returncode == 0

    def _as_its_user(self):
        """Postgres refuses root, and a user without a name."""
        if self._spec["user"] == "postgres" and (account := self._fleet.postgres_account):
            return confinement.as_user(account.uid, account.gid)
        return confinement.unprivileged()

    def _mount(self, own):
        """A folder that holds mount points is one of links, so a container finds only its own volumes."""
        writable = []
        for mount in self._spec["volumes"]:
            volume, target = self._fleet.volume(mount["source"]), Path(mount["target"])
            self._paths[str(target)] = volume
            writable += [] if mount.get("read_only") else [volume]
            if target.parent == Path("/srv/deskhand") and self.name == "first-start":
                (own / target.name).symlink_to(volume)
                self._paths[str(target.parent)] = own
        return writable

    def _mapped(self, text):
        paths = "|".join(map(re.escape, sorted(self._paths, key=len, reverse=True)))
        text = re.sub(r"0\.0\.0\.0|\b(postgres|nats)(?=:\d)", "127.0.0.1", text)
        text = re.sub(rf"\b({'|'.join(self._ports)})\b", lambda port: self._ports[port[0]], text)
        return re.sub(paths, lambda path: str(self._paths[path[0]]), text)
