"""A routine, its application and some rows, which together need no model and no network."""

from importlib.resources import files

NAME = "demo-stockroom"
ROUTINE, ROWS, APPLICATION = "routine.yaml", "products.csv", ("stockroom.py", "stockroom.html")


def bundled(name: str) -> bytes:
    return files(__name__).joinpath(name).read_bytes()
