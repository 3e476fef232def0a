"""`deskhand routine`: do it once with a model, and then without."""

import click

from deskhand.cli.routines import editing, playing, saving, showing


@click.group(
    commands=[
        saving.save,
        playing.run,
        showing.list_,
        showing.show,
        showing.versions,
        showing.diff,
        editing.export,
        editing.import_,
        editing.edit,
        editing.restore,
        editing.rename,
        editing.delete,
    ]
)
def routine() -> None:
    """Save a finished task as a routine, and play it with no model."""
