from litestar.types import ControllerRouterHandler

from deskhand.api.team.bot_routes import BotRoutes
from deskhand.api.team.change_routes import list_changes
from deskhand.api.team.memory_routes import LessonRoutes, SessionRoutes
from deskhand.api.team.schedule_routes import CronRoutes, ScheduleRoutes
from deskhand.api.team.secret_routes import SecretRoutes
from deskhand.api.team.server_routes import ServerRoutes, ToolRoutes
from deskhand.api.team.token_routes import TokenRoutes
from deskhand.api.team.workspace_routes import WorkspaceRoutes

TEAM_ROUTES: list[ControllerRouterHandler] = [
    list_changes,
    BotRoutes,
    LessonRoutes,
    ServerRoutes,
    SecretRoutes,
    CronRoutes,
    ScheduleRoutes,
    SessionRoutes,
    ToolRoutes,
    TokenRoutes,
    WorkspaceRoutes,
]
