"""The services, by name, and the command that starts one. Unlike its neighbours, this needs no Linux."""

import sys

WORKER_ROLES = ("scheduler", "planner", "executor", "reflector", "summarizer")
ROLES = ("api", *WORKER_ROLES, "desktopd")

# -P keeps a `click.py` or `deskhand/` in the current folder from shadowing the real one.
DESKHAND = (sys.executable, "-P", "-m", "deskhand.cli")
