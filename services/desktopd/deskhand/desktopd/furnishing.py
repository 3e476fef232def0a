"""The files and variables that a sandbox gets instead of the host's."""

import io
import zipfile
from functools import cache
from pathlib import Path

from deskhand.desktopd import browser, bubblewrap, office, trust
from deskhand.desktopd.requirements import browser_problem, find_browser
from deskhand.runtime.settings import Settings

HOME = "/home/user"
GUEST = "/run/deskhand/guest.zip"
_HERE = Path(__file__).parent
_TERMINAL_LOOK = "XTerm*faceName: DejaVu Sans Mono\nXTerm*faceSize: 11\n"


def variables(proxy_url: str) -> dict[str, str]:
    proxies = {"http_proxy": proxy_url, "https_proxy": proxy_url, "no_proxy": "localhost,127.0.0.1,::1"}
    return {
        "HOME": HOME,
        "USER": "user",
        "LOGNAME": "user",
        "SHELL": "/bin/bash",
        "PATH": f"/run/deskhand/bin:{bubblewrap.PATH}:{HOME}/.local/bin",
        "LANG": "C.UTF-8",
        "DISPLAY": ":0",
        "BROWSER": "xdg-open",
        "XENVIRONMENT": "/run/deskhand/Xresources",
        "NPM_CONFIG_PREFIX": f"{HOME}/.local",
        **office.VARIABLES,
        **trust.variables(),
        **proxies,
        **{name.upper(): value for name, value in proxies.items()},
    }


def files(settings: Settings, proxy_url: str) -> dict[str, bytes]:
    uid, gid = bubblewrap.sandbox_ids()
    program = find_browser(settings)
    problem = browser_problem(settings) or ""
    launcher = browser.launcher(program, proxy_url) if program else browser.failing_launcher(problem)
    texts = {
        "/etc/passwd": f"user:x:{uid}:{gid}::{HOME}:/bin/bash\n",
        "/etc/group": f"user:x:{gid}:\n",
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
    return {GUEST: _guest_archive(), **{path: text.encode() for path, text in texts.items()}}


@cache
def _guest_archive() -> bytes:
    # A copy, because the sandbox's user may have no right to read this installation.
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as guest:
        guest.writestr("__main__.py", "import guest.__main__")
        for module in (_HERE / "guest").glob("*.py"):
            guest.writestr(f"guest/{module.name}", module.read_bytes())
    return archive.getvalue()
