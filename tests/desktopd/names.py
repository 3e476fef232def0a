"""A resolver that knows only the test's own names, so that nothing is ever looked up elsewhere."""

import os
import socket


def resolve_only(monkeypatch, names):
    real = socket.getaddrinfo

    def resolve(host, port, family=0, type=0, proto=0, flags=0):
        return real(names.get(host, host), port, family, type, proto, flags | socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
