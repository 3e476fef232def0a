from deskhand.events.owed import Duty
from deskhand.events.values import Role
from deskhand.executor.actions import act
from deskhand.executor.files import collect_outputs, open_computer
from deskhand.executor.hand_back import recount
from deskhand.executor.turn import take_turn
from deskhand.runtime.settings import Settings
from deskhand.worker.loop import Handler, serve_role

HANDLERS: dict[Duty, Handler] = {
    Duty.OPEN: open_computer,
    Duty.RECOUNT: recount,
    Duty.TURN: take_turn,
    Duty.ACT: act,
    Duty.COLLECT: collect_outputs,
}


async def serve(settings: Settings) -> None:
    await serve_role(Role.EXECUTOR, HANDLERS, settings)
