import asyncio
from functools import partial

from deskhand.bus import tool_lists
from deskhand.events.owed import Duty
from deskhand.events.values import Role
from deskhand.executor.actions import act
from deskhand.executor.files import collect_outputs, open_computer
from deskhand.executor.hand_back import recount
from deskhand.executor.mending import file_repair
from deskhand.executor.outside.listing import answer
from deskhand.executor.outside.sessions import SESSIONS
from deskhand.executor.playing import choose_call
from deskhand.executor.turn import take_turn
from deskhand.runtime.settings import Settings
from deskhand.store import heartbeats
from deskhand.worker.loop import Handler, Worker
from deskhand.worker.tasks import open_tasks

HANDLERS: dict[Duty, Handler] = {
    Duty.OPEN: open_computer,
    Duty.RECOUNT: recount,
    Duty.PLAY: choose_call,
    Duty.MEND: file_repair,
    Duty.TURN: take_turn,
    Duty.ACT: act,
    Duty.COLLECT: collect_outputs,
}


async def serve(settings: Settings) -> None:
    async with (
        open_tasks(settings, heartbeats.process_name(Role.EXECUTOR)) as tasks,
        tool_lists.answering(tasks.bus, partial(answer, tasks)),
    ):
        tidying = asyncio.create_task(SESSIONS.keep_tidy(tasks))
        try:
            await Worker(Role.EXECUTOR, tasks, HANDLERS).run()
        finally:
            tidying.cancel()
            await asyncio.gather(tidying, return_exceptions=True)
