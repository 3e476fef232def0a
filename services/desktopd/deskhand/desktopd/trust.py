"""The host's certificate authorities, as files and variables for a sandbox."""

import json
import os
import re
import ssl
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from deskhand.desktopd.browser import POLICY_FOLDERS

_ALL, _ADDED = "/run/deskhand/authorities.pem", "/run/deskhand/added-authorities.pem"
_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT")
_HOST_VARIABLES = (*_BUNDLE_VARIABLES, "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "NPM_CONFIG_CAFILE")
_SYSTEM_STORES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/cert.pem",
)
_WELL_KNOWN = Path("/usr/share/ca-certificates/mozilla")
# Only these blocks are copied: the same file may hold a private key.
_CERTIFICATE = re.compile(rf"{ssl.PEM_HEADER}([A-Za-z0-9+/=\s]+){ssl.PEM_FOOTER}")


def variables() -> dict[str, str]:
    given = files()
    bundles = dict.fromkeys(_BUNDLE_VARIABLES, _ALL) if _ALL in given else {}
    return bundles | ({"NODE_EXTRA_CA_CERTS": _ADDED} if _ADDED in given else {})


def files() -> dict[str, str]:
    named = [path for name in _HOST_VARIABLES for path in os.environ.get(name, "").split(os.pathsep) if path]
    versions = {}
    for path in (*_SYSTEM_STORES, *named):
        with suppress(OSError):
            versions[Path(path)] = os.stat(path).st_mtime_ns
    return dict(_files_from(tuple(versions.items())))


@lru_cache(maxsize=1)
def _files_from(versions: tuple[tuple[Path, int], ...]) -> dict[str, str]:
    trusted, well_known = _read(path for path, _ in versions), set(_read([_WELL_KNOWN]))
    # Node and Chromium bring the well-known ones, and start more slowly for each that they are given.
    added = [each for each in trusted if each not in well_known and _is_sound(each)]
    bundles = {_ALL: [each for each in trusted if each in well_known] + added, _ADDED: added}
    texts = {path: "".join(map(_pem, bundle)) for path, bundle in bundles.items() if bundle}
    policy = json.dumps({"CACertificates": added})
    return texts | {
        f"{folder}/policies/managed/authorities.json": policy for folder in POLICY_FOLDERS if added
    }


def _read(sources: Iterable[Path]) -> list[str]:
    """Each certificate in these files and folders once, as one line of base64."""
    found: list[str] = []
    for source in sources:
        for path in sorted(source.glob("*")) if os.path.isdir(source) else [source]:
            with suppress(OSError):
                found += _CERTIFICATE.findall(path.read_text("latin-1"))
    return list(dict.fromkeys("".join(each.split()) for each in found))


def _is_sound(certificate: str) -> bool:
    """One broken block would make OpenSSL drop the whole bundle."""
    with suppress(ssl.SSLError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=_pem(certificate))
        return True
    return False


def _pem(certificate: str) -> str:
    return "\n".join([ssl.PEM_HEADER, *re.findall(".{1,64}", certificate), ssl.PEM_FOOTER, ""])
