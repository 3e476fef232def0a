"""The services, by name."""

WORKER_ROLES = ("scheduler", "planner", "executor", "reflector", "summarizer")
ROLES = ("api", *WORKER_ROLES, "desktopd")
