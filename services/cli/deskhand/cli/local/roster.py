"""What the private bus keeps about other machines: their passwords, and the port that their tokens name."""

import os
import ssl
import tempfile
from pathlib import Path

from deskhand.bus.desks import hears, speaks
from deskhand.cli.local.child import Command
from deskhand.cli.standing import roll_subject
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import kept

_MAKE_CERTIFICATE = (
    *("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"),
    *("-subj", "/CN=deskhand", "-days", "36500", "-keyout", "key", "-out", "certificate"),
)


def user_entry(user: str, password: str, machine: str) -> dict[str, object]:
    """A NATS user that reaches the subjects of `machine` and no others."""
    roll = roll_subject(machine)
    own = {"subscribe": [f"{hears(machine)}.>"], "publish": [f"{speaks(machine)}.>", roll, f"{roll}.>"]}
    return {"user": user, "password": password, "permissions": own}


class Roster:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "nats"
        self.tls_file = self._folder / "tls.pem"  # The key and its certificate.

    def machines(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob("machines/*.password"))

    def passwords(self) -> dict[str, str]:
        found = {}
        for machine in self.machines():
            try:
                found[machine] = self._password_file(machine).read_text().strip()
            except FileNotFoundError:
                continue  # It was revoked just now.
        return {machine: password for machine, password in found.items() if password}

    def add(self, machine: str, password: str, port: int) -> None:
        port_file = self._folder / "port"
        if kept(port_file, lambda: str(port)) != str(port):
            port_file.write_text(f"{port}\n")
        kept(self._password_file(machine), lambda: password)

    def remove(self, machine: str) -> None:
        self._password_file(machine).unlink(missing_ok=True)

    def promised_port(self) -> int | None:
        port_file = self._folder / "port"
        return int(kept(port_file)) if self.machines() and port_file.exists() else None

    def make_certificate(self) -> None:
        kept(self.tls_file, self._new_certificate)

    def certificate(self) -> bytes:
        if not self.tls_file.exists():
            return b""
        return ssl.PEM_cert_to_DER_cert("".join(kept(self.tls_file).partition(ssl.PEM_HEADER)[1:]))

    def _new_certificate(self) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                done = Command(_MAKE_CERTIFICATE, os.environ, scratch).run()
            except FileNotFoundError:
                raise SetupError(
                    "DESKHAND_NATS_HOST needs `openssl`, for a certificate. Install it."
                ) from None
            if done.returncode:
                raise SetupError(f"openssl could not make the bus's certificate: {done.stderr.strip()}")
            return "".join(Path(scratch, name).read_text() for name in ("key", "certificate"))

    def _password_file(self, machine: str) -> Path:
        return self._folder / "machines" / f"{machine}.password"
