"""Python tools, as a package would have them."""

import time

print("Loading the stock list.")


def in_stock(article: str, boxes: int = 1) -> dict[str, int]:
    """Count the units of an article."""
    print("Counting.")
    return {article: {"nails": 40}[article] * boxes}


async def greet(name: str) -> str:
    return f"Hello, {name}."


def hang() -> None:
    time.sleep(600)
