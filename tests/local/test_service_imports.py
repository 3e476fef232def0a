"""What a service loads at its start is paid for by every idle stack."""

import subprocess
import sys

from deskhand.cli.local.roles import ROLES


def test_no_service_loads_a_large_library_before_it_is_needed():
    services = ", ".join(f"deskhand.{role}.service" for role in ROLES)
    code = f"import sys, {services}; print(*sys.modules)"

    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout

    assert {"numpy", "openpyxl", "anthropic", "socketio", "mcp"} & set(loaded.split()) == set()
