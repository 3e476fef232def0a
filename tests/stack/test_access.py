"""Named tokens and invited people, from being let in to being put out."""

import json

import pytest

from deskhand.client import ApiError, Client
from tests.stack.harness import FAR_OFF
from tests.stack.teams import unique
from tests.stack.test_screen import closing_of
from tests.stack.walled import bearer, two_workspaces
from tests.support.page_client import SAME_ORIGIN, ask, open_socket


@pytest.fixture
def places(stack):
    with two_workspaces(stack) as made:
        yield [each.id for each in made]


def client_of(stack, roles):
    issued = stack.client.tokens.create(unique("admin"), roles)
    return Client(stack.site.settings.server_url, issued.token)


def enter(stack, link):
    """The headers of a browser that has followed it, or None."""
    answer = ask(stack, "POST", "/ui/api/session", json={"code": link.partition("#code=")[2]})
    return (
        {"Cookie": answer.headers["set-cookie"].partition(";")[0]} | SAME_ORIGIN
        if answer.is_success
        else None
    )


def refusal(call, *arguments):
    with pytest.raises(ApiError) as refused:
        call(*arguments)
    return refused.value.status


def test_an_invited_person_signs_in_once_works_under_their_name_and_is_put_out(stack, places):
    here, name = places[0], unique("Désk 7")
    with client_of(stack, {here: "admin"}) as admin:
        first, second = admin.tokens.invite(name, {here: "operator"}), admin.tokens.invite(name.upper())
        assert enter(stack, first.url) is None
        page = enter(stack, second.url)
        assert enter(stack, second.url) is None
        assert ask(stack, "GET", "/api/v1/me", headers=enter(stack, admin.sign_in_link())).json()[
            "roles"
        ] == {here: "admin"}

        admin.create_task("Not theirs.", run_at=FAR_OFF)
        new = {"description": "Theirs.", "run_at": FAR_OFF.isoformat()}
        task = ask(stack, "POST", "/api/v1/tasks", headers=page, json=new).json()
        admin.cancel(task["id"])
        mine = ask(stack, "GET", "/api/v1/tasks?mine=true", headers=page).json()["items"]
        assert [(each["id"], each["workspace"]) for each in mine] == [(task["id"], here)]
        assert [event.actor for event in admin.events(task["id"])] == [f"token:{name}", admin.me().actor]

        unused = admin.tokens.invite(name)
        with open_socket(stack, "/ui/live/tasks", page) as socket:
            admin.tokens.change(name, {here: "viewer"})
            assert closing_of(socket)[0] == 1012
        assert ask(stack, "POST", "/api/v1/tasks", headers=page, json=new).status_code == 403
        admin.tokens.revoke(name)
        assert (ask(stack, "GET", "/api/v1/me", headers=page).status_code, enter(stack, unused.url)) == (
            401,
            None,
        )
        assert refusal(admin.tokens.invite, name, {here: "viewer"}) == 409

        told = [(each.type, each.actor) for each in admin.tokens.changes() if each.name == name]
        assert told == [
            (each, admin.me().actor) for each in ("token_revoked", "roles_changed", "token_issued")
        ]
    first_page = stack.http.get("/changes?limit=2").json()
    rest = stack.http.get("/changes", params={"limit": 2, "cursor": first_page["next"]}).json()
    assert first_page["items"] + rest["items"] == stack.http.get("/changes?limit=4").json()["items"]


def test_an_admin_gives_and_takes_only_what_is_theirs(stack, places):
    here, there = places
    both = stack.client.tokens.create(unique("both"), {here: "viewer", there: "admin"})
    with client_of(stack, {here: "admin", there: "viewer"}) as admin:
        tokens = admin.tokens
        for roles in ({"*": "viewer"}, {there: "viewer"}):
            assert refusal(tokens.create, unique("new"), roles) == 403
            assert refusal(tokens.change, admin.me().name, roles) == 403
        for name, roles in (("OWNER", {here: "viewer"}), ("new", {}), ("new", {here: "king"})):
            assert refusal(tokens.create, name, roles) == 400
        assert (refusal(tokens.invite, both.name), refusal(tokens.revoke, both.name)) == (403, 403)
        assert tokens.get(both.name).roles == {here: "viewer"}
        assert tokens.change(both.name, {}).roles == {}
        assert refusal(tokens.get, both.name) == 404
    assert stack.client.tokens.get(both.id).roles == {there: "admin"}
    assert refusal(stack.client.tokens.invite, both.name, {here: "admin"}) == 409
    stored = stack.sql("SELECT events::text FROM events UNION ALL SELECT records::text FROM records")
    assert both.id in str(stored)
    assert both.token not in str(stored)


def test_a_task_that_is_moved_away_leaves_open_streams(stack, places):
    here, there = places
    headers = bearer(stack.client.tokens.create(unique("viewer"), {here: "viewer"}).token)
    task = stack.start(workspace=here, run_at=FAR_OFF)
    with (
        open_socket(stack, "/ui/live/tasks", headers) as of_all,
        open_socket(stack, f"/ui/live/tasks/{task}", headers) as of_one,
        open_socket(stack, f"/api/v1/tasks/{task}/screen", headers) as screen,
        stack.http.stream("GET", f"/tasks/{task}/stream", headers=headers) as events,
    ):
        for socket in (of_all, of_one, screen):
            socket.recv(60)
        stack.client.move(task, workspace=there)

        assert next(each for each in map(json.loads, of_all) if each["type"] != "ping") == {
            "type": "deleted",
            "id": task,
        }
        assert [each for each in map(json.loads, of_one) if each["type"] != "ping"] == [{"type": "gone"}]
        assert closing_of(screen)[0] == 1000
        assert there not in events.read().decode()


def test_the_commands_make_a_token_that_they_can_then_run_with(stack, places):
    name, here = unique("nightly"), stack.client.workspaces.get(places[0]).name
    token = stack.site.run("tokens", "create", name, "--role", f"{here}=viewer", "--role", "admin").stdout
    stack.site.run("tokens", "set", name, "--role", "default=none", "--role", "*=Viewer")

    assert stack.site.run("tokens", "me", DESKHAND_TOKEN=token.strip()).stdout.split() in (
        [name, f"{here}=viewer,", "*=viewer"],
        [name, "*=viewer,", f"{here}=viewer"],
    )
