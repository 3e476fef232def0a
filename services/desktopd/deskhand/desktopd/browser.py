"""How a sandbox opens its browser: at once, maximised, with no dialogs and no calls of its own."""

import json
import shlex
from pathlib import Path

# Some services cannot be switched off, only pointed elsewhere: at a port that Chromium refuses to use.
_NOWHERE = "http://127.0.0.1:1/"
# Parts of the window that are drawn as web pages, at the cost of a process. Each has a native twin.
_WEB_WIDGETS = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI"
_FLAGS = (
    "--start-maximized",
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--test-type",  # No banners about flags or missing Google API keys.
    "--disable-infobars",
    "--password-store=basic",
    "--remote-debugging-port=0",  # Any free one. It refuses web pages, by their Origin header.
    "--disable-blink-features=AutomationControlled",  # Or that port would stop a person from signing in.
    "--force-device-scale-factor=1",
    "--disable-gpu",
    "--disable-smooth-scrolling",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-search-engine-choice-screen",
    "--disable-sync",
    "--no-pings",
    "--disable-features=AimEnabled,AimServerEligibilityEnabled,AutofillServerCommunication,MediaRouter,"
    f"NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,Translate,{_WEB_WIDGETS}",
    *(f"--{name}={_NOWHERE}" for name in ("gaia-url", "gcm-checkin-url", "component-updater=url-source")),
)
_POLICIES = {
    "AutofillAddressEnabled": False,
    "AutofillCreditCardEnabled": False,
    "BrowserSignin": 0,
    "DefaultAutomaticDownloadsSetting": 1,
    "DownloadDirectory": "/home/user/outputs",
    "MetricsReportingEnabled": False,
    "NetworkPredictionOptions": 2,
    "NewTabPageLocation": "about:blank",
    "PasswordManagerEnabled": False,
    "PromptForDownloadLocation": False,
    "RestoreOnStartup": 1,  # The only way to keep session cookies. The launcher drops the old tabs.
    "SafeBrowsingProtectionLevel": 0,
    "SearchSuggestEnabled": False,
    "SpellcheckEnabled": False,
    "TranslateEnabled": False,
}
POLICY_FOLDERS = ("/etc/chromium", "/etc/opt/chrome", "/etc/opt/chrome_for_testing")
_XDG_OPEN = """\
#!/bin/sh
[ $# -gt 0 ] || set -- about:blank
profile="$HOME/.config/browser"
# A lock that an earlier boot left names a process id that may be in use again.
if mkdir /run/shell/browser-started 2>/dev/null; then
  rm -f "$profile"/Singleton* "$profile"/DevToolsActivePort
fi
rm -rf "$profile"/Default/Sessions*
# Detached and unmarked, it outlives a command that times out.
env -u DESKHAND_COMMAND setsid -f {command} --user-data-dir="$profile" "$@" </dev/null >/dev/null 2>&1
"""


def path_inside(program: Path) -> Path:
    return program if program.is_relative_to("/usr") else Path("/opt/browser") / program.name


def launcher(program: Path, proxy_url: str) -> str:
    command = [str(path_inside(program)), *_FLAGS, f"--proxy-server={proxy_url}"]
    return _XDG_OPEN.format(command=shlex.join(command))


def failing_launcher(problem: str) -> str:
    return f"#!/bin/sh\necho {shlex.quote(problem)} >&2\nexit 1\n"


def policy_files() -> dict[str, str]:
    return {f"{folder}/policies/managed/deskhand.json": json.dumps(_POLICIES) for folder in POLICY_FOLDERS}
