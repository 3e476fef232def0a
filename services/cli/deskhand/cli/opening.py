"""`deskhand open`: a link that signs a browser in."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

import click

from deskhand.cli import session


@click.command("open")
@click.argument("task_id", metavar="[ID]", required=False)
def open(task_id: str | None) -> None:
    """Print a link that signs you in to the page, at a task if one is named, and open it.

    The link works once, within 15 minutes. If no stack is up, one is started in the background.
    """

    with session.in_background() as client:
        link = client.sign_in_link(None if task_id is None else client.task(task_id).id)
    click.echo(link)
    open_in_browser(link)


def open_in_browser(link: str) -> None:
    """Only for a person at a terminal with a display: elsewhere xdg-open would start a text browser."""
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    opener = shutil.which("wslview") or (has_display and shutil.which("xdg-open"))
    if opener and sys.stdout.isatty():
        nowhere = subprocess.DEVNULL
        with suppress(OSError):  # In a session of its own, Ctrl-C here does not close the browser.
            subprocess.Popen(
                [opener, link], stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
            )
