"""Plays a routine in the model's place: puts its next call in the log, and then makes it."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from deskhand.events import actions, desk
from deskhand.events.commands import Obstruct, RecordPlay, RecordResults
from deskhand.events.playing import can_reuse, current_step, next_aim, play_of, route
from deskhand.events.script import OFF_SCREEN, ROUTINE_CALL
from deskhand.events.task import Lease, Pending, Task
from deskhand.events.task_events import ApprovalRequested, PlayStarted, StepBegun
from deskhand.events.values import Call, Played
from deskhand.executor.sending import send_action, stored
from deskhand.llm.keys import key_problem
from deskhand.routines import preparing
from deskhand.routines.shell import fill_command
from deskhand.routines.templates import Unfit, Values
from deskhand.routines.wording import plan_of, shown
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings
from deskhand.store import vault
from deskhand.tools.allowed import is_allowed
from deskhand.tools.approvals import approval_for, load_rules
from deskhand.tools.catalog import REQUEST_APPROVAL, BadCall, ToPerson, parse
from deskhand.worker.tasks import Tasks

_FIRST_DELAY_S, _LONGEST_ASKING_S = 0.1, 7.0


async def choose_call(tasks: Tasks, task: Task) -> RecordPlay | Obstruct:
    play, aim = play_of(task)[0], next_aim(task)
    if aim is None:
        return await _start(tasks, task)
    does = {"step": "{}", "check": "Check: {}"}.get(
        aim, "Ask the application" if play.script.verify else "{}"
    )
    call = Call(f"routine_{task.version + 1}", ROUTINE_CALL, {"does": does.format(task.plan[task.step].goal)})
    try:
        settings = load_settings()
        approval = _approval(task, settings) if aim == "step" else None
    except (SetupError, BadCall) as error:
        return Obstruct(str(error))
    can_repair = play.repair and key_problem(settings) is None
    return RecordPlay(task.version, StepBegun(task.step, aim, call, can_repair), approval)


async def play_call(tasks: Tasks, task: Task, pending: Pending) -> RecordResults:
    assert pending.lease is not None, "A routine's call is only chosen on an open computer."
    is_asking = play_of(task)[1].aim in ("verify", "confirm")
    try:
        acted = await (_ask if is_asking else _play_step)(
            tasks, task, pending.lease, f"{task.id}.{pending.reply}.0"
        )
    except (Unfit, BadCall) as error:
        acted = desk.Acted("failed", str(error), boot=0, played=Played("guard"))
    return RecordResults(pending.reply, (await stored(tasks, acted),), acted.boot)


async def _start(tasks: Tasks, task: Task) -> RecordPlay | Obstruct:
    play, reused = play_of(task)[0], can_reuse(task)
    known = {secret.name for secret in await vault.values_in(tasks.database, task.workspace)}
    if missing := [name for name in preparing.secrets_in(play.script) if name not in known]:
        return Obstruct(
            f"The routine needs the secret {', '.join(missing)}, which is not set, so nothing was played. "
            f"Set it with `deskhand secrets set {missing[0]}`."
        )
    return RecordPlay(task.version, PlayStarted(plan_of(play, reused), reused))


def _approval(task: Task, settings: Settings) -> ApprovalRequested | None:
    """A routine may do no more than a model could in its place."""
    step, bot, calls = current_step(task), task.brief.bot, list[Call]()
    assert step is not None
    with suppress(Unfit):  # The step will fail for it, with nothing done.
        calls.append(like := preparing.call_like(step, _values(task)))
        if not is_allowed(task, like.name, like.toolset):
            raise BadCall(f"Step {task.step + 1} needs the tool {like.name}, which its bot does not have.")
    if step.approval:
        calls.append(Call("", REQUEST_APPROVAL, {"reason": shown(step.approval, _values(task))}))
    approval = approval_for(calls, [*load_rules(settings.rules_file), *(bot.rules if bot else ())])
    return approval and replace(approval, marked=(0,))


async def _play_step(tasks: Tasks, task: Task, lease: Lease, action_id: str) -> desk.Acted:
    (play, playing), steps = play_of(task), route(task)
    step, only_check = steps[task.step], playing.aim == "check"
    if step.do not in OFF_SCREEN:
        action = preparing.on_screen(steps, task.step, _values(task), playing.marks)
        wanted = preparing.pictures_in(action)
        pictures = {
            each.name: await tasks.blobs.get(each.blob) for each in play.pictures if each.name in wanted
        }
        action = replace(action, pictures=pictures, patience_s=play.script.patience_s, only_check=only_check)
        return await send_action(tasks, task, lease, action_id, action)
    if only_check:  # A command leaves nothing to look at afterwards.
        if playing.helped:
            return desk.Acted("ok", "A person has done it.", boot=0)
        return desk.Acted("failed", "It has run once without success, and may have had its effect.", boot=0)
    command = parse(preparing.call_like(step, _values(task)), lease.abilities)
    assert not isinstance(command, ToPerson)
    return await send_action(tasks, task, lease, action_id, command)


async def _ask(tasks: Tasks, task: Task, lease: Lease, action_id: str) -> desk.Acted:
    """What has just been sent may take a moment to arrive, so a no is asked again, ever more slowly."""
    play, playing = play_of(task)
    acted = desk.Acted("ok", "OK", boot=0)
    if play.script.verify:
        command = actions.Verify(fill_command(play.script.verify, _values(task)))
        is_expected = playing.aim == "confirm" or playing.recourse == "verify"
        for number, delay_s in enumerate(_delays(play.script.patience_s if is_expected else 0)):
            await asyncio.sleep(delay_s)
            acted = await send_action(tasks, task, lease, f"{action_id}.{number}", command)
            if not acted.exit_code:
                break
    if playing.aim != "confirm":
        return acted
    screen = await send_action(tasks, task, lease, f"{action_id}.screen", actions.Screenshot())
    return replace(acted, png=screen.png, boot=max(acted.boot, screen.boot))


def _delays(patience_s: float) -> list[float]:
    delays = [0.0]
    while sum(delays) + (delay_s := 2 * delays[-1] or _FIRST_DELAY_S) <= min(patience_s, _LONGEST_ASKING_S):
        delays.append(delay_s)
    return delays


def _values(task: Task) -> Values:
    play, playing = play_of(task)
    return play.values | playing.outputs
