"""The programs that make a desktop fit for office work. A sandbox starts without any of them."""

import glob
from pathlib import Path

# Each Debian or Ubuntu package, and a file that shows it or its like to be there. Files decide, since
# other makers' packages bundle differently: NodeSource's nodejs holds npm, and conflicts with Debian's.
PACKAGES = {
    "pcmanfm": "usr/bin/pcmanfm",
    "mousepad": "usr/bin/mousepad",
    "xpdf": "usr/bin/xpdf",
    "libglib2.0-bin": "usr/bin/gio",
    "desktop-file-utils": "usr/bin/update-desktop-database",
    "adwaita-icon-theme": "usr/share/icons/Adwaita/index.theme",
    "poppler-utils": "usr/bin/pdftotext",
    "python3-openpyxl": "usr/lib/python3*/*-packages/openpyxl",
    "python3-pip": "usr/bin/pip",
    "python3-venv": "usr/lib/python3*/ensurepip/__main__.py",
    "git": "usr/bin/git",
    "curl": "usr/bin/curl",
    "nodejs": "usr/bin/node",
    "npm": "usr/bin/npm",
    "fonts-noto-core": "usr/share/fonts/*/*/NotoSansDevanagari-Regular.ttf",
    "fonts-noto-cjk": "usr/share/fonts/*/*/NotoSansCJK-Regular.ttc",
    "fonts-noto-color-emoji": "usr/share/fonts/*/*/NotoColorEmoji.ttf",
}
VARIABLES = {
    "XDG_CONFIG_DIRS": "/run/deskhand/xdg:/etc/xdg",
    "XDG_DATA_DIRS": "/run/deskhand/share:/usr/local/share:/usr/share",
    # There is no session bus to keep settings or to serve a screen reader.
    "GSETTINGS_BACKEND": "keyfile",
    "NO_AT_BRIDGE": "1",
    # The system's packages are read-only or thrown away, so pip cannot break them.
    "PIP_BREAK_SYSTEM_PACKAGES": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIP_ROOT_USER_ACTION": "ignore",
    "NPM_CONFIG_UPDATE_NOTIFIER": "false",
}

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_OPENERS = {
    "chromium": ("text/html", "application/xhtml+xml", *_PICTURES),
    "pcmanfm": ("inode/directory",),
    "mousepad": ("text/plain", "application/x-zerosize"),
    "xpdf": ("application/pdf",),
}
# gio picks the program as the file manager does. Detached and unmarked, that outlives the command.
_XDG_OPEN = """\
#!/bin/sh
case ${1-about:} in
  *:* | -*) [ -e "${1-}" ] || exec chromium "$@" ;;
esac
if [ ! -e "$1" ]; then
  echo "xdg-open: $1 is no file. A web address starts with http:// or https://." >&2
  exit 2
fi
command -v gio >/dev/null || exec chromium "$(realpath -- "$1")"
env -u DESKHAND_COMMAND setsid -w gio open "$(realpath -- "$1")" </dev/null >/dev/null 2>&1 && exit
echo "xdg-open: no installed program opens $1. Read it from the shell: Python has openpyxl for xlsx." >&2
exit 3
"""


def missing_packages(root: Path = Path("/")) -> list[str]:
    return [package for package, pattern in PACKAGES.items() if not _is_there(root, pattern)]


def _is_there(root: Path, pattern: str) -> bool:
    places = (pattern, pattern.replace("usr/", "usr/local/", 1))
    return any(glob.glob(place, root_dir=root) for place in places)


def files() -> dict[str, str]:
    defaults = [f"{kind}=deskhand-{name}.desktop\n" for name, kinds in _OPENERS.items() for kind in kinds]
    return {
        "/run/deskhand/bin/xdg-open": _XDG_OPEN,
        "/run/deskhand/bin/python": '#!/bin/sh\nexec python3 "$@"\n',
        "/run/deskhand/xdg/mimeapps.list": "".join(["[Default Applications]\n", *defaults]),
        **{f"/run/deskhand/share/applications/deskhand-{name}.desktop": _entry(name) for name in _OPENERS},
        "/etc/gitconfig": "[user]\nname = deskhand\nemail = user@computer\n[init]\ndefaultBranch = main\n",
    }


def _entry(program: str) -> str:
    kinds = ";".join(_OPENERS[program])
    return f"[Desktop Entry]\nType=Application\nName={program}\nExec={program} %f\nMimeType={kinds};\n"
