"""A bus URL may end in `#` and a certificate. The server must then prove that it holds that very one."""

import base64
import ssl

_NO_CHECK_TIME = 0x200000  # OpenSSL's flag, which Python does not name.


def with_pin(url: str, certificate: bytes) -> str:
    return f"{url}#{base64.urlsafe_b64encode(certificate).decode()}" if certificate else url


def pinned(url: str) -> ssl.SSLContext | None:
    """Trusts no authority, so neither the name that was dialled nor this machine's clock matters."""
    pin = url.partition("#")[2] if url.startswith("tls://") else ""
    if not pin:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= _NO_CHECK_TIME
    context.load_verify_locations(cadata=base64.urlsafe_b64decode(pin))
    return context
