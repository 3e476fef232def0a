"""`deskhand import bytebot`: another program's tasks, as history."""

import asyncio
from collections.abc import Callable

import click
import msgspec

from deskhand.bytebot.importing.address import Address, address_of
from deskhand.bytebot.importing.bringing import Importer, Problem, Tally
from deskhand.bytebot.importing.source import open_source
from deskhand.cli.local.at_hand import database_at_hand, database_urls
from deskhand.cli.wording import one_line
from deskhand.events.commands import Forbidden
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings
from deskhand.store.database import open_database
from deskhand.store.migrations import migrate
from deskhand.worker.assignment import Misfit


# The arguments are checked here, since click's own errors would repeat a URL with its password.
@click.command("import")
@click.argument("arguments", nargs=-1, metavar="bytebot DATABASE_URL")
@click.option("--workspace", metavar="NAME", help="Where the tasks go.")
@click.option("--dry-run", is_flag=True, help="Read and check everything, and bring nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the counts and the problems as JSON.")
def import_(arguments: tuple[str, ...], workspace: str | None, dry_run: bool, as_json: bool) -> None:
    """Bring Bytebot's tasks over as history. Unfinished ones arrive paused.

    It only reads Bytebot's database, and can be run again. It exits 1 if it names a damaged row.
    """
    if len(arguments) != 2 or arguments[0].lower() != "bytebot":
        raise click.UsageError("Give the word bytebot, and then its database's URL in quotes.")
    address, problems, named = address_of(arguments[1]), list[Problem](), set[int]()

    def report(problem: Problem) -> None:
        named.add(hash((problem.table, problem.id)))
        if as_json:
            problems.append(problem)
        else:
            click.echo(one_line(f"{problem.table} {problem.id}: {problem.problem}", 500), err=True)

    with database_at_hand(load_settings()) as settings:
        tally = asyncio.run(_bring(settings, address, workspace, report, dry_run))
    if as_json:
        whole = msgspec.structs.asdict(tally) | {"dry_run": dry_run, "problems": problems}
        click.echo(msgspec.json.format(msgspec.json.encode(whole)))
    else:
        click.echo(_told(tally, len(named), dry_run))
    click.get_current_context().exit(1 if named else 0)


async def _bring(
    settings: Settings, address: Address, workspace: str | None, report: Callable[[Problem], None], dry: bool
) -> Tally:
    owner_url, url = database_urls(settings)
    async with open_source(address) as source:
        await migrate(owner_url, url)
        async with open_database(url, patient=False, settings=settings) as database:
            importer = Importer(database, settings, workspace, report, dry_run=dry)
            try:
                await importer.bring_all(source)
            except Misfit:
                raise SetupError(
                    "There is no such workspace. `deskhand workspaces list` shows them."
                ) from None
            except Forbidden as refusal:
                raise SetupError(str(refusal)) from None
            return importer.tally


def _told(tally: Tally, named: int, dry_run: bool) -> str:
    parts = (
        f"{_count(tally.messages, 'message')}, {_count(tally.summaries, 'summary', 'summaries')} "
        f"and {_count(tally.files, 'file')}"
    )
    lines = [
        f"{'Would import' if dry_run else 'Imported'} {_count(tally.tasks, 'task')}, with {parts}.",
        tally.paused
        and f"Unfinished, and so paused: {tally.paused}. `deskhand tasks resume ID` continues one.",
        tally.already_here and f"Here already: {tally.already_here}.",
        tally.deleted_here and f"Deleted here, and not brought back: {tally.deleted_here}.",
        named and f"Rows with problems, named above: {named}.",
    ]
    return "\n".join(str(line) for line in lines if line)


def _count(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"
