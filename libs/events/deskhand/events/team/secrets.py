"""What is known of a secret apart from its value, which is never in the log."""

import re
from datetime import datetime
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.team.records import Record, Stream

# A shell, or what it starts, obeys these or sets them itself.
_RESERVED = re.compile(
    r"""PATH|HOME|USER|LOGNAME|SHELL|SHELLOPTS|SHLVL|PWD|OLDPWD|CDPATH|IFS|ENV|TERM|TERMINFO|TZ|LANG|LANGUAGE
    |TMP|TEMP|TMPDIR|DISPLAY|XAUTHORITY|EDITOR|VISUAL|PAGER|BROWSER|COMSPEC|PATHEXT|SYSTEMROOT|PS[0-4]
    |PROMPT_COMMAND|POSIXLY_CORRECT|GLOBIGNORE|EXECIGNORE|TMOUT|FUNCNAME|FUNCNEST|OPTARG|OPTIND|OPTERR|REPLY
    |S?RANDOM|SECONDS|EPOCH(SECONDS|REALTIME)|LINENO|E?UID|PPID|GROUPS|HOSTNAME|PIPESTATUS|DIRSTACK
    |HIST(CMD|FILE|SIZE)|GCONV_PATH|GLIBC_TUNABLES|LOCPATH|VIRTUAL_ENV|NODE_(OPTIONS|PATH|EXTRA_CA_CERTS)
    |PERL5(OPT|LIB)|RUBY(OPT|LIB)|JAVA_TOOL_OPTIONS|GIT_(SSH|SSH_COMMAND|ASKPASS|EXEC_PATH|SSL_CAINFO)
    |SSL_CERT_(FILE|DIR)|\w*_CA_BUNDLE|(HTTPS?|FTP|ALL|NO)_PROXY|PYTHON[A-Z]*|BASH(OPTS|PID)?
    |(BASH|LD|DYLD|LC|XDG|DBUS|DESKHAND)_\w*""",
    re.IGNORECASE | re.VERBOSE,
)


class SecretSet(Struct, frozen=True, tag="secret_set"):
    """It has a new value."""

    name: str
    workspace: str
    description: str = ""
    sites: tuple[str, ...] = ()


class SecretChanged(Struct, frozen=True, tag="secret_changed"):
    description: str
    sites: tuple[str, ...]


class SecretDeleted(Struct, frozen=True, tag="secret_deleted"):
    pass


SecretEvent = SecretSet | SecretChanged | SecretDeleted


class Secret(Record, frozen=True, kw_only=True):
    description: str = ""
    sites: tuple[str, ...] = ()  # With any, it is only typed, and only there.
    set_at: datetime | None = None
    set_by: str = ""

    @property
    def unique_as(self) -> None:
        return None  # Its id is made of its workspace and name.

    @property
    def stands(self) -> bool:
        return self.version > 0 and not self.deleted


class SecretView(Struct, frozen=True):
    name: str
    workspace: str  # Its id, or "*" for one that all share.
    description: str
    sites: tuple[str, ...]
    set_at: datetime  # When its value was last given.
    set_by: str


def secret_id(workspace: str, name: str) -> str:
    return f"{workspace}:{name}"


def evolve_secret(secret: Secret, event: SecretEvent) -> Secret:
    match event:
        case SecretSet(name, workspace, description, sites):
            named = replace(secret, name=name, workspace=workspace, deleted=False)
            return replace(named, description=description, sites=sites)
        case SecretChanged(description, sites):
            return replace(secret, description=description, sites=sites)
        case SecretDeleted():
            return replace(secret, deleted=True)
        case _:
            assert_never(event)


class _Secrets(Stream[Secret, SecretEvent], frozen=True):
    def after(self, record: Secret, event: SecretEvent, at: datetime, actor: str) -> Secret:
        secret = super().after(record, event, at, actor)
        return replace(secret, set_at=at, set_by=actor) if isinstance(event, SecretSet) else secret


SECRETS: Stream[Secret, SecretEvent] = _Secrets("secret", Secret, SecretEvent, evolve_secret)


def problem_with_secret_name(name: str) -> str | None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", name):
        return "give up to 64 letters, digits and _, starting with a letter, such as SHOP_PASSWORD."
    if _RESERVED.fullmatch(name):
        return f"the shell or its programs rely on {name}. Choose another, such as MY_{name}."
    return None
