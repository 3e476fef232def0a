"""The files and variables that a sandbox gets instead of the host's."""

import io
import marshal
import zipfile
from functools import cache
from importlib.util import MAGIC_NUMBER, source_hash
from pathlib import Path

from deskhand.desktopd import browser, bubblewrap, office, trust

HOME = "/home/user"
# Under this name a task's `pkill python` does not end its own desktop.
GUEST_PYTHON = "/run/deskhand/guest"
_GUEST = "/run/deskhand/guest.zip"
GUEST_COMMAND = (GUEST_PYTHON, "-IS", _GUEST)
BASIC_VARIABLES = {
    "HOME": HOME,
    "USER": "user",
    "LOGNAME": "user",
    "SHELL": "/bin/bash",
    "PATH": f"/run/deskhand/bin:{bubblewrap.PATH}:{HOME}/.local/bin",
    "LANG": "C.UTF-8",
}
_HERE = Path(__file__).parent
_TERMINAL_LOOK = "XTerm*faceName: DejaVu Sans Mono\nXTerm*faceSize: 11\n"


def variables(proxy_url: str) -> dict[str, str]:
    proxies = {"http_proxy": proxy_url, "https_proxy": proxy_url, "no_proxy": "localhost,127.0.0.1,::1"}
    return {
        **BASIC_VARIABLES,
        "DISPLAY": ":0",
        "BROWSER": "xdg-open",
        "XENVIRONMENT": "/run/deskhand/Xresources",
        "NPM_CONFIG_PREFIX": f"{HOME}/.local",
        **office.VARIABLES,
        **trust.variables(),
        **proxies,
        **{name.upper(): value for name, value in proxies.items()},
    }


def accounts() -> dict[str, bytes]:
    """For a sandbox that has no /etc of its own."""
    uid, gid = bubblewrap.sandbox_ids()
    return {
        "/etc/passwd": f"user:x:{uid}:{gid}::{HOME}:/bin/bash\n".encode(),
        "/etc/group": f"user:x:{gid}:\n".encode(),
    }


def files(launcher: str, plan: bytes) -> dict[str, bytes]:
    """`launcher` is the script that opens the browser, and `plan` what the guest is to set up."""
    texts = {
        "/etc/hosts": "127.0.0.1 localhost computer\n::1 ip6-localhost\n",
        "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
        "/etc/bash.bashrc": "PS1='\\u@\\h:\\w\\$ '\n",
        "/run/deskhand/Xresources": _TERMINAL_LOOK,
        **{f"/run/deskhand/{name}": (_HERE / name).read_text() for name in ("openbox.xml", "menu.xml")},
        "/run/deskhand/bin/chromium": launcher,
        **office.files(),
        **browser.policy_files(),
        **trust.files(),
    }
    guest = {_GUEST: _guest_archive(), "/run/deskhand/plan.json": plan}
    return guest | {path: text.encode() for path, text in texts.items()}


@cache
def _guest_archive() -> bytes:
    # A copy, because the sandbox's user may have no right to read this installation.
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as guest:
        guest.writestr("__main__.py", "import guest.__main__")
        for module in (_HERE / "guest").glob("*.py"):
            name, source = f"guest/{module.name}", module.read_bytes()
            guest.writestr(name, source)
            guest.writestr(f"{name}c", _bytecode(source, f"{_GUEST}/{name}"))
    return archive.getvalue()


def _bytecode(source: bytes, path: str) -> bytes:
    """As PEP 552 has it, unchecked. Another version of Python passes it over for the source."""
    code = compile(source, path, "exec", optimize=0)
    return MAGIC_NUMBER + b"\1\0\0\0" + source_hash(source) + marshal.dumps(code)
