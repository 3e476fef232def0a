"""The routes, put together."""

from importlib.metadata import version

from litestar import Litestar, Router
from litestar.di import Provide
from litestar.openapi import OpenAPIConfig, spec
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.types import Scope

from deskhand.api import computer_routes
from deskhand.api.access import caller_in
from deskhand.api.batches.routes import BatchRoutes
from deskhand.api.bodies import CheckedRequest
from deskhand.api.credentials import Credentials
from deskhand.api.demo_routes import play_demo
from deskhand.api.file_routes import FileRoutes
from deskhand.api.guard import Guard
from deskhand.api.history_routes import HistoryRoutes
from deskhand.api.live.passes import Passes
from deskhand.api.live.routes import live_routes
from deskhand.api.mcp.routes import mcp_routes
from deskhand.api.problems import MAX_BODY_BYTES, MEDIA_TYPE, respond_with_problem
from deskhand.api.replay_routes import ReplayRoutes
from deskhand.api.routines.routes import ROUTINE_ROUTES
from deskhand.api.service_routes import healthz, list_services, readyz
from deskhand.api.task_routes import TaskRoutes
from deskhand.api.team.routes import TEAM_ROUTES
from deskhand.api.ui.session_routes import SessionRoutes
from deskhand.api.ui.setup_routes import SetupRoutes
from deskhand.api.ui.sockets import SOCKETS
from deskhand.api.usage_routes import show_usage
from deskhand.bus.rights import RightsNews
from deskhand.runtime.settings import Settings
from deskhand.worker.tasks import Tasks


def create_app(
    tasks: Tasks,
    settings: Settings,
    passes: Passes,
    credentials: Credentials,
    news: RightsNews | None = None,
    *,
    document_ui: bool = False,
) -> Litestar:
    def tasks_of_caller(scope: Scope) -> Tasks:
        return tasks.acting_as(caller_in(scope).actor)

    ui = Router("/ui/api", route_handlers=[SessionRoutes, SetupRoutes], include_in_schema=document_ui)
    live = [live_routes("tasks"), live_routes("computers")]
    api = Router(
        "/api/v1",
        route_handlers=[
            TaskRoutes,
            HistoryRoutes,
            FileRoutes,
            ReplayRoutes,
            list_services,
            show_usage,
            *computer_routes.ROUTES,
            *live,
            *TEAM_ROUTES,
            BatchRoutes,
            *ROUTINE_ROUTES,
            play_demo,
            mcp_routes(),
        ],
    )
    app = Litestar(
        [healthz, readyz, api, ui, Router("/ui/live", route_handlers=SOCKETS)],
        dependencies={
            "caller": Provide(caller_in, sync_to_thread=False),
            "tasks": Provide(tasks_of_caller, sync_to_thread=False),
            "settings": Provide(lambda: settings, sync_to_thread=False),
            "credentials": Provide(lambda: credentials, sync_to_thread=False),
            "news": Provide(lambda: news, sync_to_thread=False),
            "passes": Provide(lambda: passes, sync_to_thread=False),
        },
        guards=[Guard(tasks)],
        request_class=CheckedRequest,
        request_max_body_size=MAX_BODY_BYTES,
        exception_handlers={Exception: respond_with_problem},
        logging_config=None,
        openapi_config=OpenAPIConfig(
            title="deskhand",
            version=version("deskhand"),
            components=spec.Components(
                security_schemes={"token": spec.SecurityScheme(type="http", scheme="bearer")}
            ),
            security=[{"token": []}],
            operation_id_creator=lambda handler, *_: handler.handler_name,
            render_plugins=[JsonRenderPlugin()],
        ),
    )
    _document_problems(app.openapi_schema)
    return app


def _document_problems(document: spec.OpenAPI) -> None:
    """Say what errors really look like, in place of Litestar's own shape."""
    kinds = {"type": "string", "title": "string", "status": "integer", "detail": "string"}
    schema = spec.Schema(
        type=spec.OpenAPIType.OBJECT,
        properties={name: spec.Schema(type=spec.OpenAPIType(kind)) for name, kind in kinds.items()},
        required=list(kinds),
    )
    failure = spec.OpenAPIResponse("A problem.", content={MEDIA_TYPE: spec.OpenAPIMediaType(schema=schema)})
    for path in (document.paths or {}).values():
        for operation in (path.get, path.post, path.put, path.patch, path.delete):
            if operation and operation.responses:
                operation.responses.pop("400", None)
                operation.responses["default"] = failure
