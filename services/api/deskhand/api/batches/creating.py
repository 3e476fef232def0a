"""From a request for a batch to the event that creates it. Whatever would stop every row is refused here."""

import asyncio
from collections import Counter
from datetime import UTC, datetime

from msgspec.structs import replace

from deskhand.api.batches.bodies import NewBatch
from deskhand.api.bodies import decoded_files
from deskhand.api.problems import invalid
from deskhand.api.routines.bodies import options_of
from deskhand.events.script import Script
from deskhand.events.team.batch_views import BatchView, RowView, view_batch
from deskhand.events.team.batches import BATCHES, BatchCreated, BatchTerms, RowCounts, SourceRow
from deskhand.events.team.rights import Caller
from deskhand.events.team.routines import Routine, Version
from deskhand.routines.batching import foreseen, rulings
from deskhand.routines.rows.reading import read_rows
from deskhand.routines.rows.table import MOST_CHARS, BadFile, Columns, Rows
from deskhand.routines.starting import require_secrets, wish_for
from deskhand.routines.templates import folded
from deskhand.runtime.masking import Mask
from deskhand.runtime.settings import Settings
from deskhand.store import vault
from deskhand.store.database import Database
from deskhand.worker.assignment import Misfit, assign, usual_brief

_PAGE = 200


async def rows_in(database: Database, routine: Routine, script: Script, new: NewBatch) -> Rows:
    """Each with a value for every parameter."""
    mask = await vault.mask_in(database, routine.workspace)
    given = {_parameter(script, name, "values"): value for name, value in (new.values or {}).items()}
    if len(given) < len(new.values or {}):
        raise invalid("values", "two of them are for one parameter. Give it once.")
    if not script.params:
        raise invalid("routine", "it has no parameters, so every row would do the same. Save it with some.")
    [data] = decoded_files([new.file]).values()
    try:
        return await asyncio.to_thread(_read, data, script, given, new, mask)
    except BadFile as error:
        raise invalid("file", mask.text(f"{new.file.name}: {error}")) from None


def _read(data: bytes, script: Script, given: dict[str, str], new: NewBatch, mask: Mask) -> Rows:
    open_ = [each for each in script.params if each.name not in given]
    needed = [each.name for each in open_ if each.default is None]
    found = read_rows(
        data,
        Columns(needed, [each.name for each in open_ if each.name not in needed], [*given]),
        new.sheet,
        new.encoding,
    )
    common = {each.name: each.default or "" for each in script.params} | given
    if sum(map(len, common.values())) * len(found.rows) > MOST_CHARS:
        raise BadFile(f"With the values for all rows, it is over {MOST_CHARS:,} characters. Split it.")
    rows = [SourceRow(row.number, common | row.values) for row in found.rows]
    for row in rows if mask else ():
        if name := next((name for name, value in row.values.items() if mask.text(value) != value), None):
            raise BadFile(
                f"In row {row.number}, {name} holds a secret's value. Have the routine type the secret."
            )
    return Rows(rows, [mask.text(note) for note in found.notes])


async def creation_of(
    database: Database,
    settings: Settings,
    caller: Caller,
    routine: Routine,
    version: Version,
    new: NewBatch,
    found: Rows,
) -> BatchCreated:
    script, options = version.script, options_of(new)
    await require_secrets(database, routine, version)
    usual = replace(usual_brief(settings, ""), labels=options.labels)
    brief = await assign(database, caller, usual, wish_for(routine, version, options))
    if brief.computerless:
        raise Misfit("bot", "it has no computer here, and a routine needs one.")
    computer = brief.computer.id if brief.computer and options.computer else None
    mask = await vault.mask_in(database, routine.workspace)
    terms = BatchTerms(
        routine=routine.id,
        routine_name=routine.name,
        version=version.number,
        pinned=new.version is not None,
        file_name=mask.text(new.file.name),
        columns=tuple(each.name for each in script.params),
        key=script.key if new.key is None else new.key and _parameter(script, new.key, "key"),
        stop_after=BatchTerms().stop_after if new.stop_after is None else new.stop_after,
        at_once=new.at_once,
        options=replace(options, computer=computer, bot=brief.bot.id if brief.bot and options.bot else None),
        on_named_computer=brief.computer is not None,
        notify=usual.notify,
        notes=tuple(found.notes),
    )
    name = mask.text(" ".join((new.name or "").split())) or terms.file_name
    return BatchCreated(name, routine.workspace, terms, caller.actor, tuple(found.rows))


async def dry_run(database: Database, batch_id: str, created: BatchCreated, version: Version) -> BatchView:
    batch = BATCHES.after(BATCHES.empty(batch_id), created, datetime.now(UTC), created.runs_as)
    waiting, rows = [RowView(row.number, row.values, "waiting") for row in created.rows], list[RowView]()
    for row, ruling in await rulings(database, batch, version, waiting):
        rows.append(foreseen(row, ruling))
        if len(rows) % _PAGE == 0:
            await asyncio.sleep(0)  # Other requests go on meanwhile.
    counts = RowCounts(len(rows), **Counter(str(row.state) for row in rows))
    batch = replace(batch, status="finished", active=False, counts=counts)
    return replace(view_batch(batch), dry_run=True, rows=tuple(rows))


def _parameter(script: Script, spelt: str, field: str) -> str:
    names = {folded(each.name): each.name for each in script.params}
    if (name := names.get(folded(spelt))) is None:
        known = ", ".join(names.values()) or "none"
        raise invalid(field, f"the routine has no parameter “{spelt[:100]}”. It has {known}.")
    return name
