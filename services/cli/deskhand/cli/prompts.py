"""`deskhand prompts`: what the models are told, and the operator's own versions of it."""

import shlex
from pathlib import Path

import click

from deskhand.cli.wording import one_line
from deskhand.llm.prompts import built_in, overrides
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings, variable

_SETTING = variable("prompts_dir")


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a copy of each to edit. No file is overwritten.",
)
def prompts(out: Path | None) -> None:
    """List the prompts and say which are overridden, or write copies to edit."""
    _copy(out) if out else _list(load_settings())


def _list(settings: Settings) -> None:
    replaced = overrides(settings)
    for name in built_in():
        source = f"overridden by {_shown(replaced[name])}" if name in replaced else "built in"
        click.echo(f"{name:12}  {source}")
    if settings.prompts_dir is None:
        click.echo(f"To change one: run `deskhand prompts --out DIR`, and set {_SETTING}.", err=True)
        return
    used = {path for name, path in replaced.items() if name in built_in()}
    for path in sorted(set(settings.prompts_dir.expanduser().iterdir()) - used):
        if not path.name.startswith("."):
            click.echo(f"Warning: {_shown(path)} is not used. Name it as above, with .md.", err=True)


def _copy(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        theirs = overrides(Settings(prompts_dir=folder))
        for name, text in built_in().items():
            path = theirs.get(name, folder / f"{name}.md")
            if name not in theirs:
                with path.open("x", encoding="utf-8") as file:
                    file.write(f"{text}\n")
            click.echo(f"{'Kept ' if name in theirs else 'Wrote'} {_shown(path)}")
    except OSError as error:
        raise SetupError(f"Cannot write in {folder}: {error.strerror}. Give --out another folder.") from None
    click.echo(
        "Delete those that you do not change, so that they follow upgrades. Then put this in .env:\n"
        f"  {_SETTING}={shlex.quote(str(folder.absolute()))}",
        err=True,
    )


def _shown(path: Path) -> str:
    return one_line(str(path), 4096)
