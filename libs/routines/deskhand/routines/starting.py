"""From a routine and its values to the event that creates its task, for runs, rows and schedules."""

from collections.abc import Iterable
from difflib import get_close_matches

from msgspec.structs import replace

from deskhand.events.commands import Forbidden
from deskhand.events.script import BatchRow, Play, Script
from deskhand.events.task_events import TaskCreated
from deskhand.events.team.rights import Caller
from deskhand.events.team.routines import PlayOptions, Routine, Version
from deskhand.routines.preparing import try_values
from deskhand.routines.templates import Unfit, Values, folded
from deskhand.routines.wording import shown
from deskhand.runtime.settings import Settings
from deskhand.runtime.text import is_clean, shorten
from deskhand.store import vault
from deskhand.store.database import Database
from deskhand.worker.assignment import Misfit, Wish, assign, usual_brief

MOST_VALUE_CHARS, MOST_CHARS = 32_767, 100_000  # In one, which is a spreadsheet's cell; and in all.
REPAIR_USD, REPAIR_TURNS = 1.0, 30
_NEXT_ROW_S = 20.0  # How long a row's desktop waits for the next.
_TITLE_CHARS = 200


def checked_values(script: Script, given: Values) -> dict[str, str]:
    """One for each parameter, under its own name and in its order. Raises `Unfit`."""
    names = {folded(param.name): param.name for param in script.params}
    values = {param.name: param.default for param in script.params}
    taken = dict[str, str]()
    for spelt, value in given.items():
        if (name := names.get(folded(spelt))) is None:
            raise Unfit(_unknown(spelt, names))
        if taken.setdefault(name, spelt) != spelt:
            raise Unfit(f"{name} is given twice, as “{taken[name]}” and “{spelt}”. Give it once.")
        values[name] = _storable(name, value)
    if missing := [name for name, value in values.items() if value is None]:
        raise Unfit(f"There is no value for {', '.join(missing)}. Give one, even if it is empty.")
    whole = {name: value or "" for name, value in values.items()}
    if sum(map(len, whole.values())) > MOST_CHARS:
        raise Unfit(f"The values are over {MOST_CHARS:,} characters in all. Shorten them.")
    try_values(script, whole)
    return whole


async def require_secrets(database: Database, routine: Routine, version: Version) -> None:
    """Raises `Forbidden`."""
    known = {secret.name for secret in await vault.values_in(database, routine.workspace)}
    if missing := [name for name in version.secrets if name not in known]:
        raise Forbidden(
            f"The routine {routine.name} needs the secret {', '.join(missing)}, which is not set, so nothing "
            f"was played. Set it with `deskhand secrets set {missing[0]}`."
        )


def wish_for(routine: Routine, version: Version, options: PlayOptions) -> Wish:
    own = None if options.labels else version.script.computer or None
    return Wish(options.bot, routine.workspace, options.computer or own)


async def brief_for_play(
    database: Database,
    settings: Settings,
    caller: Caller,
    routine: Routine,
    version: Version,
    values: Values,
    options: PlayOptions,
    row: BatchRow | None = None,
    verify_first: bool = False,
) -> TaskCreated:
    """Raises `Misfit` for the values, `Forbidden` for a missing secret, and what `assign` does."""
    caller.require("operator", routine.workspace)
    script, values = version.script, await _fit_values(database, routine, version.script, values)
    await require_secrets(database, routine, version)
    play = Play(routine.id, routine.name, version.number, script, version.pictures, values)
    usual = usual_brief(settings, shown(script.description, values).strip() or f"Play {routine.name}.")
    small = usual.budget.changed(
        min(usual.budget.usd, REPAIR_USD), min(usual.budget.turns, REPAIR_TURNS), None
    )
    brief = replace(
        usual,
        title=_title(play, row),
        params=values,
        priority=options.priority,
        files=version.files,
        budget=small.changed(options.budget.usd, options.budget.turns, options.budget.seconds),
        labels=options.labels,
        models=options.models,
        play=replace(play, repair=options.repair, row=row, verify_first=verify_first),
    )
    brief = await assign(database, caller, brief, wish_for(routine, version, options))
    if brief.computerless:
        raise Misfit("bot", "it has no computer here, and a routine needs one.")
    if row is None:
        return brief
    return replace(
        brief, notify=False, learns=False, limits=replace(brief.limits, preview_hold_s=_NEXT_ROW_S)
    )


async def _fit_values(database: Database, routine: Routine, script: Script, given: Values) -> dict[str, str]:
    mask = await vault.mask_in(database, routine.workspace)
    try:
        values = checked_values(script, given)
    except Unfit as unfit:
        raise Misfit("values", mask.text(str(unfit))) from None
    for name, value in values.items():
        if mask.text(value) != value:  # The log would mask it, and the mask would be typed.
            raise Misfit(
                "values", f"{name} holds a secret's value. Have the routine type {{{{secret:NAME}}}}."
            )
    return values


def _storable(name: str, value: str) -> str:
    if len(value) > MOST_VALUE_CHARS:
        raise Unfit(f"The value of {name} is over {MOST_VALUE_CHARS:,} characters. Shorten it.")
    if not is_clean(value):
        raise Unfit(f"The value of {name} holds a NUL or a lone surrogate. Remove that character.")
    return value


def _unknown(spelt: str, names: dict[str, str]) -> str:
    near = get_close_matches(folded(spelt)[:100], names, n=1)
    hint = f"Did you mean {names[near[0]]}?" if near else f"It has {', '.join(names.values()) or 'none'}."
    return f"The routine has no parameter “{shorten(spelt, 100)}”. {hint}"


def _title(play: Play, row: BatchRow | None) -> str:
    key = play.values.get(play.script.key)
    telling: Iterable[str] = [key] if key else filter(None, play.values.values())
    start, end = play.name + (f", row {row.number}" if row else ""), " ".join(", ".join(telling).split())
    title = f"{start}: {end}" if end else start
    return title if len(title) <= _TITLE_CHARS else f"{title[: _TITLE_CHARS - 1]}…"
