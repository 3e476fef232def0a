"""A private Postgres on loopback, with an owner role and an unprivileged role for the services."""

import os
import pwd
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from deskhand.cli.local.child import STOP_S, Account, Child, Command
from deskhand.cli.local.locks import Lock
from deskhand.cli.local.ports import LOOPBACK, free_port
from deskhand.cli.local.programs import fetch_postgres, find_postgres
from deskhand.cli.local.waiting import holds_within
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import kept

DATABASE, OWNER_ROLE, SERVICE_ROLE = "deskhand", "deskhand_owner", "deskhand_service"


def cluster_dir(data_dir: Path) -> Path:
    return data_dir / "postgres" / "cluster"


def major_of(cluster: Path) -> int | None:
    version = cluster / "PG_VERSION"
    try:
        return int(version.read_text())
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise SetupError(
            f"Cannot read {version}: {error}. Run as its owner, or choose another DESKHAND_DATA_DIR."
        ) from None


def account_for(cluster: Path) -> Account | None:
    """Postgres refuses to run as root."""
    if os.geteuid() != 0:
        return None
    if cluster.exists() and (owner := cluster.stat()).st_uid != 0:
        return Account(owner.st_uid, owner.st_gid)
    for name in ("postgres", "nobody"):
        with suppress(KeyError):
            user = pwd.getpwnam(name)
            return Account(user.pw_uid, user.pw_gid)
    raise SetupError("Postgres will not run as root. Run deskhand as another user, or `useradd -r postgres`.")


class Postgres(Child):
    stop_signal = signal.SIGINT  # "Fast": does not wait for clients to leave.

    def __init__(self, data_dir: Path, max_connections: int = 200) -> None:
        super().__init__("postgres", data_dir / "logs")
        self._cluster = cluster_dir(data_dir)
        self._account = account_for(self._cluster)
        major = major_of(self._cluster)
        self._programs = find_postgres(major, self._account) or fetch_postgres(major, self._account)
        self._max_connections = max_connections
        self.port = free_port()

    def url(self, role: str, database: str = DATABASE) -> str:
        return f"postgresql://{role}:{self._password(role)}@{LOOPBACK}:{self.port}/{database}?sslmode=disable"

    def start(self) -> None:
        if major_of(self._cluster) is None:
            self._create_cluster()
        with self._sole_use_of(self._cluster) as fd:
            self._remove_stale_pid_file()
            options = ["-h", LOOPBACK, "-p", str(self.port), "-k", "", "-N", str(self._max_connections)]
            self.spawn(self._command("postgres", fd, *options))
        self.wait_until(self._is_ready)

    def _password(self, role: str) -> str:
        return kept(self._cluster.parent / f"{role}.password")

    def _command(self, program: str, folder_fd: int, *options: str) -> Command:
        # Named by its descriptor, the folder is in reach even when the account may not enter its parents.
        env = {"PGDATA": f"/proc/self/fd/{folder_fd}", "PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}
        argv = [str(self._programs / program), *options]
        return Command(argv, env, "/", self._account, [folder_fd], when_orphaned=signal.SIGQUIT)

    @contextmanager
    def _sole_use_of(self, folder: Path) -> Iterator[int]:
        """Every Postgres process inherits this lock, so getting it proves that the last has gone."""
        with Lock(folder) as lock:
            if not holds_within(STOP_S, lock.try_take):
                raise SetupError(f"An earlier Postgres still uses {folder}. `fuser -v {folder}` shows it.")
            self._hand_over(folder)
            yield lock.fd

    def _hand_over(self, folder: Path) -> None:
        if self._account and folder.stat().st_uid == 0:  # New, or restored from a copy that root made.
            for path in (*folder.rglob("*"), folder):
                os.chown(path, self._account.uid, self._account.gid, follow_symlinks=False)

    def _create_cluster(self) -> None:
        """Built aside and renamed, so that a hard stop never leaves half a cluster."""
        draft = self._cluster.with_name("draft")
        roles = (
            f"ALTER ROLE {OWNER_ROLE} PASSWORD '{self._password(OWNER_ROLE)}'\n"
            f"CREATE ROLE {SERVICE_ROLE} LOGIN PASSWORD '{self._password(SERVICE_ROLE)}'\n"
            f"CREATE DATABASE {DATABASE}\n"
        )
        if draft.exists():
            with self._sole_use_of(draft):
                shutil.rmtree(draft)
        draft.mkdir(mode=0o700)
        with self._sole_use_of(draft) as fd:
            text = ["--encoding=UTF8", "--locale=C", "--lc-ctype=C.UTF-8"]
            access = [f"--username={OWNER_ROLE}", "--auth-local=reject", "--auth-host=scram-sha-256"]
            _prepare(self._command("initdb", fd, *text, *access))
            alone = ["--single", "-c", "exit_on_error=on", "-c", "log_min_error_statement=panic"]
            _prepare(self._command("postgres", fd, *alone, "postgres"), roles)
        draft.rename(self._cluster)

    def _pid_file(self) -> list[str]:
        with suppress(FileNotFoundError):
            return (self._cluster / "postmaster.pid").read_text(errors="replace").splitlines()
        return []

    def _remove_stale_pid_file(self) -> None:
        """Postgres would take any live process with the recorded pid, even a zombie, for itself."""
        for pid in self._pid_file()[:1]:
            with suppress(OSError):
                name = Path(f"/proc/{pid}/comm").read_text().strip()
                if name == "postgres" and self._cluster.samefile(f"/proc/{pid}/cwd"):
                    raise SetupError(f"A Postgres started by hand (pid {pid}) uses {self._cluster}. Stop it.")
        (self._cluster / "postmaster.pid").unlink(missing_ok=True)

    def _is_ready(self) -> bool:
        return [line.strip() for line in self._pid_file()[7:8]] == ["ready"]  # As pg_ctl reads it.


def _prepare(command: Command, stdin: str = "") -> None:
    done = command.run(stdin)
    if done.returncode:
        raise SetupError(
            f"Cannot create the local database: {done.stderr.strip()}\n"
            "Put DESKHAND_DATA_DIR on a local disk with free space, or set DESKHAND_DATABASE_URL."
        )
