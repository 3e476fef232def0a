"""A call for every route, in an order in which each can succeed. `$name` is one of `Walled.real`."""

from base64 import b64encode
from typing import NamedTuple


class Call(NamedTuple):
    route: str
    role: str  # The least that will do: one of `RANKS`, or "anyone".
    path: str = ""  # The values of its parameters, and then any query.
    body: dict | None = None
    shows: str = ""  # A rightful caller finds this in the answer, and no outsider does.
    works: int = 0  # Its status for a rightful caller, where that is no success.
    refused: int = 403  # For an insider of too low a role.


INSIDE = {"workspace": "$workspace"}
WITHIN = "?workspace=$workspace"
NO_KEY = {"name": "rows.csv", "base64": b64encode(b"name,note\n,walled-in").decode()}  # It takes no desktop.
_OF_A_LIVE_BATCH = ("pause", "resume", "cancel")
_VIEWS = ("events", "stream", "messages", "summaries", "calls", "requests", "files", "archive", "export")


def _live(kind, one):
    return [
        Call(f"SOCKET /api/v1/{kind}/{{id}}/screen", "viewer", one, shows="RFB "),
        Call(f"SOCKET /ui/live/{kind}/{{id}}/terminal", "viewer", one, shows="Serving"),
        Call(f"GET /{kind}/{{id}}/terminal", "viewer", one, shows="Serving"),
        Call(f"GET /{kind}/{{id}}/ports", "viewer", one, shows="5173"),
        Call(f"POST /{kind}/{{id}}/ports/{{port}}/preview", "operator", f"{one} 5173"),
    ]


def _lists(kind, shows, role="viewer"):
    return [Call(f"GET /{kind}", role, query, shows=shows) for query in ("", WITHIN)]


def _tool(path, role, name, shows, /, **arguments):
    """MCP refuses in the body of a 200."""
    body = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
    return Call(f"POST {path}", role, "$computer" if "{" in path else "", body, shows, refused=200)


READING = [
    *_lists("tasks", "$task"),
    Call("GET /tasks", "viewer", "?q=walled", shows="$task"),
    Call("GET /tasks", "viewer", "?session=$task", shows="$computer"),
    Call("GET /tasks/{id}", "viewer", "$task", shows="$computer"),
    *(Call(f"GET /tasks/{{id}}/{view}", "viewer", "$task") for view in _VIEWS),
    Call("GET /tasks/{id}/requests/{version}", "viewer", "$task $reply", shows="walled-in"),
    Call("GET /tasks/{id}/files/{name}", "viewer", "$task note", shows="walled-in"),
    Call("GET /tasks/{id}/blobs/{sha256}", "viewer", "$task $blob"),
    Call("SOCKET /ui/live/tasks/{id}", "viewer", "$task", shows="walled-in"),
    Call("SOCKET /ui/live/tasks", "viewer", shows="$good"),
    *_live("tasks", "$task"),
    *_live("computers", "$computer"),
    *_lists("computers", "$computer"),
    Call("GET /computers/{id}", "viewer", "$computer", shows="$task"),
    *_lists("usage", "executor"),
    *_lists("bots", "$bot"),
    Call("GET /bots/{id}", "viewer", "$bot"),
    Call("GET /workspaces", "viewer", shows="$workspace"),
    Call("GET /workspaces/{id}", "viewer", "$workspace"),
    Call("GET /workspaces/{id}/lessons", "viewer", "$workspace", shows="$lesson"),
    Call("GET /sessions/{name}", "viewer", f"chat {WITHIN}"),
    *_lists("secrets", "WALLED"),
    *_lists("servers", "$server"),
    Call("GET /servers/{id}", "viewer", "$server"),
    *_lists("schedules", "$schedule"),
    Call("GET /schedules/{id}", "viewer", "$schedule"),
    Call("GET /schedules/{id}/runs", "viewer", "$schedule"),
    *_lists("routines", "$routine"),
    Call("GET /routines/{id}", "viewer", "$routine", shows="walled-in"),
    Call("GET /routines/{id}/versions", "viewer", "$routine", shows="edited"),
    Call("GET /routines/{id}/versions/{number}", "viewer", "$routine 1", shows="walled-in"),
    Call("GET /routines/{id}/versions/{number}/file", "viewer", "$routine 1", shows="walled-in"),
    Call("GET /routines/{id}/versions/{number}/pictures/{name}", "viewer", "$routine 1 save", shows="PNG"),
    *_lists("batches", "$batch"),
    Call("GET /batches", "viewer", "?routine=$keyed_routine", shows="$batch"),
    Call("GET /batches/{id}", "viewer", "$batch", shows="walled-in"),
    Call("GET /batches/{id}/rows", "viewer", "$batch", shows="walled-in"),
    Call("GET /batches/{id}/export", "viewer", "$batch ?format=csv", shows="walled-in"),
    Call("GET /tasks", "viewer", "?routine=$routine"),
    Call("GET /tasks/{id}/routine", "viewer", "$good", works=409),
    Call("GET /cron", "anyone", "?cron=0+9+*+*+*"),
    *_lists("tokens", "$token", "admin"),
    Call("GET /tokens/{id}", "admin", "$token", refused=404),
    *_lists("changes", "$bot", "admin"),
    Call("GET /me", "viewer", shows="$workspace"),
    Call("GET /machines", "owner", shows="desktops", refused=200),
    Call("GET /services", "owner", shows="pid", refused=200),
    Call("GET /tools", "anyone"),
]

STEERING = [
    Call("POST /computers/{id}/inspect", "operator", "$computer", {"command": "ls app"}, shows="main.js"),
    Call("POST /tasks/{id}/takeover", "operator", "$task"),
    Call("POST /tasks/{id}/messages", "operator", "$good", {"text": "More."}),
    Call("POST /tasks/{id}/cancel", "operator", "$good"),
    Call("POST /tasks/{id}/again", "operator", "$good"),
    Call("GET /tasks/{id}/fork", "operator", "$good ?at=1"),
    Call("POST /tasks/{id}/fork", "operator", "$good", {"at": 1}),
    Call("POST /tasks/{id}/reject", "operator", "$bad", {"note": "No."}),
    Call("POST /tasks/{id}/approve", "operator", "$fine"),
    Call("POST /tasks/{id}/pause", "operator", "$later"),
    Call("POST /tasks/{id}/resume", "operator", "$later"),
    Call("POST /tasks/{id}/move", "operator", "$later", INSIDE | {"position": 1}),
    Call("DELETE /tasks/{id}", "operator", "$later"),
    Call("POST /tasks", "operator", body={"description": "Hello."} | INSIDE),
    Call("POST /tasks", "operator", body={"description": "Hello.", "bot": "$bot"}),
    Call("POST /computers/{id}/takeover", "operator", "$spare"),
    Call("POST /computers/{id}/resume", "operator", "$spare"),
    Call(
        "POST /schedules",
        "operator",
        body={"name": "new", "description": "Hi.", "cron": "0 0 29 2 *"} | INSIDE,
    ),
    Call("PATCH /schedules/{id}", "operator", "$schedule", {"title": "New"}),
    *(Call(f"POST /schedules/{{id}}/{verb}", "operator", "$schedule") for verb in ("pause", "resume", "run")),
    Call("DELETE /schedules/{id}", "operator", "$schedule"),
    Call("POST /routines", "operator", body={"name": "new"} | INSIDE),
    Call("POST /routines", "operator", body={"name": "taught", "task": "$bad"}, works=409),
    Call("POST /routines/{id}/versions", "operator", "$routine", {"restore": 1}),
    Call("POST /routines/{id}/runs", "operator", "$routine", {"values": {"unknown": ""}}, works=400),
    Call("POST /batches", "operator", body={"routine": "$keyed_routine", "file": NO_KEY, "dry_run": True}),
    *(Call(f"POST /batches/{{id}}/{verb}", "operator", "$batch", works=409) for verb in _OF_A_LIVE_BATCH),
    Call("POST /batches/{id}/rows/{number}/settle", "operator", "$batch 2", {"entered": True}, works=409),
    Call("DELETE /batches/{id}", "operator", "$spare_batch"),
    Call("POST /batches/{id}/retry", "operator", "$batch"),
    Call("PATCH /routines/{id}", "operator", "$spare_routine", {"name": "renamed"}),
    Call("DELETE /routines/{id}", "operator", "$spare_routine"),
    Call("PUT /sessions/{name}", "operator", "chat", INSIDE | {"computer": "$computer"}),
    Call("PATCH /workspaces/{id}/lessons/{lesson}", "operator", "$workspace $lesson", {"text": "New."}),
    Call("DELETE /workspaces/{id}/lessons/{lesson}", "operator", "$workspace $lesson"),
]

SETTING_UP = [
    Call("POST /computers", "owner", body={"name": "placed", "machine": "$machine"} | INSIDE),
    Call("POST /computers", "admin", body={"name": "one more"} | INSIDE),
    Call("DELETE /computers/{id}", "admin", "$spare"),
    Call("POST /bots", "admin", body={"name": "one more"} | INSIDE),
    Call("PATCH /bots/{id}", "admin", "$idle_bot", {"prompt": "New."}),
    Call("PATCH /bots/{id}", "owner", "$idle_bot", {"coordinator": True}),
    Call("PATCH /bots/{id}", "owner", "$idle_bot", {"prompt": "Do as I say."}),
    Call("DELETE /bots/{id}", "admin", "$idle_bot"),
    Call("PUT /secrets/{name}", "admin", "WALLED", {"description": "New."} | INSIDE),
    Call("DELETE /secrets/{name}", "admin", f"WALLED {WITHIN}"),
    Call("POST /servers", "owner", body={"name": "more", "command": "false"} | INSIDE),
    Call("PATCH /servers/{id}", "owner", "$server", {"timeout_s": 5}),
    Call("POST /servers/{id}/check", "admin", "$server"),
    Call("DELETE /servers/{id}", "owner", "$server"),
    Call("POST /tokens", "admin", body={"name": "a $token", "roles": {"$workspace": "admin"}}),
    Call("POST /invitations", "admin", body={"name": "$token"}),
    Call("PATCH /tokens/{id}", "admin", "$token", {"roles": {"$workspace": "operator"}}, refused=404),
    Call("DELETE /tokens/{id}", "admin", "$token", refused=404),
    Call("POST /workspaces", "owner", body={"name": "default"}, works=400),
    Call("PATCH /workspaces/{id}", "admin", "$workspace", {"context": "New."}),
    Call("PATCH /workspaces/{id}", "owner", "$workspace", {"quotas": {"tasks": 9}}),
    Call("POST /workspaces/{id}/archive", "admin", "$empty"),
    Call("POST /workspaces/{id}/restore", "admin", "$empty"),
    Call("DELETE /workspaces/{id}", "admin", "$empty"),
    Call("POST /machines/{id}/drain", "owner", "$machine"),
    Call("POST /machines/{id}/undrain", "owner", "$machine"),
]

OVER_MCP = [
    _tool("/mcp", "viewer", "list_tasks", "$task"),
    _tool("/mcp", "viewer", "get_task", "$computer", task_id="$task"),
    _tool("/mcp", "viewer", "wait_for_task", "walled-in", task_id="$good"),
    _tool("/mcp", "viewer", "read_task_file", "walled-in", task_id="$task", name="note"),
    _tool("/mcp", "operator", "create_task", "asked_by", description="Hello.", **INSIDE),
    _tool("/computers/{id}/mcp", "viewer", "screenshot", "The screen is"),
    _tool("/computers/{id}/mcp", "operator", "list_secrets", "WALLED"),
]

THE_PAGES_OWN = [
    Call("GET /ui/api/setup", "anyone"),
    Call("POST /ui/api/setup", "owner", body={}, works=400),
    Call("POST /demo", "owner", "?workspace=nowhere", works=400),
    Call("POST /ui/api/setup/models", "owner", body={"base_url": "no address"}, works=400),
    Call("POST /ui/api/codes", "anyone"),
    Call("GET /ui/api/session", "anyone"),
    Call("POST /ui/api/session", "anyone", body={}, works=400),
    Call("DELETE /ui/api/session", "anyone"),
    Call("GET /healthz", "anyone"),
    Call("GET /readyz", "anyone"),
]

WALK = [*READING, *OVER_MCP, *STEERING, *SETTING_UP, *THE_PAGES_OWN]
