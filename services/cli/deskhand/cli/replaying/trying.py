"""`replay --try`: two replies to one request, side by side."""

import asyncio
import json

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from deskhand.cli.replaying.past import BlobsOfRequest, Dropped, Past
from deskhand.cli.session import print_json
from deskhand.cli.wording import one_line, printable, spending
from deskhand.llm.faults import ModelError
from deskhand.llm.second_opinion import Opinion, Opinions, ask_again
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import load_settings


def try_again(past: Past, at: int | None, model: str | None, as_json: bool) -> None:
    replies = [event.version for event in past.events if event.type == "model_replied"]
    version = max((each for each in replies if at is None or each <= at), default=None)
    if version is None:
        first = f"The first is at version {replies[0]}." if replies else "The task has none."
        raise SetupError(f"No model had replied by then. {first}")
    try:
        both = asyncio.run(ask_again(BlobsOfRequest(past), past.history, version, load_settings(), model))
    except Dropped:
        raise SetupError(f"The request at version {version} held a picture that is no longer kept.") from None
    except ModelError as error:
        raise SetupError(f"The model could not be asked. {printable(str(error))}") from None
    print_json(both) if as_json else _show(both)


def _show(both: Opinions) -> None:
    prompts = "have changed since" if both.prompts_changed else "are as they were"
    click.echo(f"The {both.role}'s request at version {both.version}. Its system prompt and tools {prompts}.")
    table = Table(expand=True, show_footer=True)
    for name, each in (("Then", both.then), ("Now", both.now)):
        heading = Text(f"{name}: {one_line(each.model)}")
        table.add_column(heading, Text(spending(each.usage)), ratio=1, overflow="fold")
    table.add_row(_told(both.then), _told(both.now))
    Console(highlight=False).print(table)
    click.echo("Nothing was run, and nothing was added to the task.")


def _told(opinion: Opinion) -> Text:
    calls = [f"→ {call.name} {json.dumps(call.input, ensure_ascii=False)}" for call in opinion.calls]
    parts = [
        (opinion.thinking and f"Thinking: {opinion.thinking}", "dim"),
        (opinion.text, ""),
        ("\n".join(calls), "cyan"),
        (opinion.flaw and f"Unusable. {opinion.flaw}", "yellow"),
    ]
    return Text("\n\n").join(Text(printable(text), style) for text, style in parts if text)
