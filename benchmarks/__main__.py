"""`python -m benchmarks [NAME]...` runs them all, or those named."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

NAMES = (
    "hop",
    "startup",
    "recovery",
    "lease",
    "hands",
    "finding",
    "live",
    "bytebot",
    "turns",
    "stopping",
    "search",
    "masking",
    "web",
    "scaling",
    "crowd",
    "full_log",
    "idle",
    "overload",
    "routine",
    "changes",
    "thousand_rows",
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    module = import_module(f"benchmarks.{name}")
    print(f"\n{name}: {module.__doc__.splitlines()[0]}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        module.run(Path(folder))
