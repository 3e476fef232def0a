"""A server made with the official package: shop.py FOLDER [PORT]. It notes each order in FOLDER/orders."""

import io
import os
import subprocess
import sys
import time
from pathlib import Path

from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

shop, folder, basket = MCPServer("shop", log_level="CRITICAL"), Path(sys.argv[1]), []


@shop.tool()
def add(article: str) -> str:
    """Put an article in the basket."""
    basket.append(article)
    return f"The basket holds {', '.join(basket)}."


@shop.tool()
def order(seconds: float = 0, crash: bool = False) -> str:
    """Order the basket."""
    pids = [os.getpid()]
    if seconds and len(sys.argv) == 2:
        pids.append(subprocess.Popen(["sleep", str(seconds)], stdin=subprocess.DEVNULL).pid)
    with (folder / "orders").open("a") as orders:
        print(*pids, file=orders)
    if crash:
        os._exit(1)
    time.sleep(seconds)
    return "Ordered."


@shop.tool()
def refund() -> str:
    raise ToolError("No refunds on Sundays.")


@shop.tool()
def photo() -> Image:
    from PIL.Image import new

    new("RGB", (4000, 1000), "teal").save(jpeg := io.BytesIO(), "JPEG")
    return Image(data=jpeg.getvalue(), format="jpeg")


@shop.tool()
def surroundings(context: Context) -> str:
    if request := context.request_context.request:
        return request.headers["authorization"]
    print("token", os.environ["SHOP_TOKEN"], file=sys.stderr, flush=True)
    return f"pid={os.getpid()} files={os.listdir()} " + " ".join(map("=".join, os.environ.items()))


if len(sys.argv) > 2:
    shop.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
else:
    shop.run()
