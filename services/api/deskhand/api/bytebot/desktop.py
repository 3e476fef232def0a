"""Lends the desktop's routes the gateway's own ways to make, hold and show a computer."""

import uuid
from collections.abc import Callable
from typing import Any

from litestar import WebSocket
from litestar.exceptions import ValidationException

from deskhand.api.bodies import NewComputer
from deskhand.api.computer_routes import place
from deskhand.api.live.screen import ScreenView
from deskhand.api.live.watched import Watched
from deskhand.api.lookup import new_cause
from deskhand.api.remote_control import RemoteControl, Screens
from deskhand.api.team.lookup import open_workspace
from deskhand.bytebot.desktop.computer import HOLDER, SharedComputer
from deskhand.bytebot.desktop.routes import DesktopRoutes
from deskhand.events.fleet import ComputerCreated, Named
from deskhand.events.team.rights import Caller
from deskhand.events.values import DEFAULT
from deskhand.runtime.errors import Unavailable
from deskhand.store import fleet, records
from deskhand.worker.tasks import Tasks


def desktop_routes(tasks: Tasks) -> DesktopRoutes:
    screens: Screens = {}

    async def create(caller: Caller, name: str, screen: str) -> Named:
        caller.require("operator", DEFAULT)
        async with tasks.database.locked(records.USING, fleet.LOCK) as database:
            if found := await fleet.find(database, name):
                return found
            await open_workspace(database, caller, DEFAULT, "operator")
            try:
                machine = await place(database, NewComputer(name))
            except ValidationException:
                raise Unavailable("No live machine runs sandboxes. Start a desktopd.") from None
            created = ComputerCreated(name, "persistent", machine, DEFAULT, screen)
            return await fleet.change(database, Named(str(uuid.uuid4())), created, caller.actor, new_cause())

    def control(caller: Caller, computer: Named) -> RemoteControl:
        return RemoteControl(tasks, caller, computer, screens, shared_as=HOLDER)

    async def show_screen(
        socket: WebSocket[Any, Any, Any], caller: Caller, name: str, may_drive: Callable[[], bool]
    ) -> None:
        watched = Watched("computers", name)
        await ScreenView(
            tasks, caller, watched, socket, lambda client: client == HOLDER and may_drive()
        ).serve()

    return DesktopRoutes(SharedComputer(tasks, create, control), show_screen)
