"""What is to be done with a batch's waiting rows. The feeder and a dry run ask the same."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from deskhand.events.commands import Forbidden
from deskhand.events.team.batch_views import RowView
from deskhand.events.team.batches import Batch, BatchTerms
from deskhand.events.team.entries import Ruling, Try, rule_on
from deskhand.events.team.routines import ROUTINES, Routine, Version
from deskhand.routines import library
from deskhand.routines.starting import checked_values
from deskhand.routines.templates import Unfit
from deskhand.store import ledger, records, vault
from deskhand.store.database import Database

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
_VERIFIED_FIRST = "An earlier try may have entered it, so it is verified first."


async def version_for(database: Database, routine: Routine, terms: BatchTerms) -> Version:
    """A repair serves the very next row. An edit does not, since nobody has seen it work."""
    is_fixed = terms.pinned or routine.latest == terms.version
    number = terms.version if is_fixed else await library.last_repair_of(database, routine, terms.version)
    return await library.load_version(database, routine, number)


async def version_to_go_on_with(database: Database, terms: BatchTerms) -> int:
    """Whoever resumes a batch may have mended its routine first. Raises `Forbidden`."""
    routine = await records.get(database, ROUTINES, terms.routine)
    version = await library.load_version(database, routine, terms.version if terms.pinned else None)
    params = version.script.params
    needed, known = {each.name for each in params if each.default is None}, {each.name for each in params}
    if not needed <= set(terms.columns) <= known:
        raise Forbidden(
            f"Version {version.number} of the routine has other parameters than the batch has columns. "
            f"Go back to version {terms.version}, or start a new batch."
        )
    return version.number


async def rulings(
    database: Database, batch: Batch, version: Version, rows: Sequence[RowView]
) -> Iterator[tuple[RowView, Ruling]]:
    """In order, each as if those before it that may be played had begun."""
    key, script, now = batch.terms.key, version.script, datetime.now(UTC)
    tries, mask = await ledger.tries_at(database, batch, rows), await vault.mask_in(database, batch.workspace)
    lessons = await library.teaching_values(database, batch.terms.routine) if key else []
    others = {
        each[key].strip(): Try("done", _LONG_AGO, "the teaching run") for each in lessons if key in each
    }

    def rule(row: RowView) -> Ruling:
        own_key = row.values[key].strip() if key else None
        if own_key == "":
            return Ruling("failed", f"Its key, {key}, is empty. Give it one.")
        earlier = [*tries[row.number], *([others[own_key]] if own_key in others else [])]
        ruling = rule_on(row.values, earlier, bool(script.verify), now)
        if ruling.then not in ("play", "verify_first"):
            return ruling
        try:
            checked_values(script, row.values)
        except Unfit as unfit:
            return Ruling("failed", mask.text(str(unfit)))
        if any(mask.text(value) != value for value in row.values.values()):
            return Ruling("failed", "It holds the value of a secret, which only the routine may type.")
        if own_key:
            others[own_key] = Try("open", now, f"row {row.number} of this file")
        return ruling

    return ((row, rule(row)) for row in rows)


def foreseen(row: RowView, ruling: Ruling) -> RowView:
    """For a dry run."""
    match ruling.then:
        case "play":
            return row
        case "verify_first":
            return replace(row, reason=_VERIFIED_FIRST)
        case "wait":
            return replace(row, state="skipped", reason=f"{ruling.reason} It is played only if that fails.")
        case state:
            return replace(row, state=state, reason=ruling.reason)
