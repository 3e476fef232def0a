"""The role that each route takes. One that says nothing about rights is for admins of all workspaces."""

import re
from typing import Any

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler

from deskhand.api.access import caller_in
from deskhand.api.lookup import no_such_computer, no_such_task, well_formed
from deskhand.events.team.records import EVERY
from deskhand.events.team.rights import Caller, Level
from deskhand.runtime.text import clean
from deskhand.store import fleet, listing
from deskhand.worker.tasks import Tasks

# The `opt` of a handler that is for anyone, or checks by itself: a socket has its own way to say "not there".
UNGUARDED = {"unguarded": True}

_TO_WATCH = "events stream messages summaries calls requests requests/{version} terminal ports routine"
_TO_FETCH = "files files/{name} archive export blobs/{sha256}"
_TO_STEER = "again fork messages move cancel pause takeover resume approve reject ports/{port}/preview"

# In the workspace of the task or computer that the path names.
ROLES: dict[tuple[str, str], Level] = {
    ("GET", "tasks"): "viewer",
    **{("GET", f"tasks/{rest}"): "viewer" for rest in f"{_TO_WATCH} {_TO_FETCH}".split()},
    **{("POST", f"tasks/{rest}"): "operator" for rest in _TO_STEER.split()},
    ("GET", "tasks/fork"): "operator",
    ("DELETE", "tasks"): "operator",
    ("GET", "computers"): "viewer",
    ("GET", "computers/terminal"): "viewer",
    ("GET", "computers/ports"): "viewer",
    ("POST", "computers/mcp"): "viewer",  # Its tools that act ask for more.
    ("POST", "computers/takeover"): "operator",
    ("POST", "computers/resume"): "operator",
    ("POST", "computers/inspect"): "operator",
    ("POST", "computers/ports/{port}/preview"): "operator",
    ("DELETE", "computers"): "admin",
}


class Guard:
    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks

    async def __call__(
        self, connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler
    ) -> None:
        caller, path = caller_in(connection.scope), connection.scope["path_template"]
        if caller.may("admin", EVERY) or handler.opt.get("unguarded") or path.startswith("/schema/"):
            return
        about = re.fullmatch(r"/\w+/\w+/(tasks|computers)/\{(\w+)\}(.*)", path)
        if about and (level := ROLES.get((str(connection.scope.get("method")), about[1] + about[3]))):
            await self._require(caller, level, about[1], connection.path_params[about[2]])
        elif about or "caller" not in handler.parsed_fn_signature.parameters:  # Else it is the judge.
            caller.require("admin", EVERY)

    async def _require(self, caller: Caller, level: Level, kind: str, wanted: str) -> None:
        database = self._tasks.database
        if kind == "tasks":
            workspace = await listing.workspace_of(database, well_formed(wanted))
        else:
            workspace = await fleet.workspace_of(database, clean(wanted))
        if workspace is None or not caller.may("viewer", workspace):
            raise (no_such_task if kind == "tasks" else no_such_computer)(wanted)
        caller.require(level, workspace)
