"""The API, the commands, the settings and the client may gain things, and lose none."""

import copy
from typing import Annotated, Literal

import click
import msgspec
import pytest

from tests.compat import surface
from tests.compat.surface import Surface, breaks


@pytest.mark.filterwarnings("ignore::litestar.exceptions.LitestarDeprecationWarning")
def test_nothing_that_was_promised_is_broken():
    assert breaks(surface.stored(), surface.today()) == []


def of(add, *arguments):
    add(made := Surface(), *arguments)
    return made


def content(name):
    return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{name}"}}}}


TEXT = {"type": "string"}
DOCUMENT = {
    "paths": {
        "/tasks": {
            "post": {
                "parameters": [{"in": "query", "name": "q", "schema": TEXT}],
                "requestBody": content("New"),
                "responses": {"201": content("View")},
            }
        }
    },
    "components": {
        "schemas": {
            "New": {"properties": {"title": TEXT | {"maxLength": 9}, "rank": {"enum": ["low", "high"]}}},
            "View": {"properties": {"id": TEXT}, "required": ["id"]},
        }
    },
}
POST, NEW, VIEW = "paths,/tasks,post", "components,schemas,New", "components,schemas,View"


@pytest.mark.parametrize(
    ("place", "value", "is_break"),
    [
        ("paths", {}, True),
        (f"{POST},parameters", [], True),
        (f"{POST},parameters", [{"in": "query", "name": "q", "schema": TEXT, "required": True}], True),
        (f"{POST},responses", {"200": content("View")}, True),
        (f"{NEW},required", ["title"], True),
        (f"{NEW},properties,title,type", "integer", True),
        (f"{NEW},properties,title,maxLength", 8, True),
        (f"{NEW},properties,title,minLength", 1, True),
        (f"{NEW},properties,rank,enum", ["low"], True),
        (f"{VIEW},properties", {}, True),
        (f"{VIEW},required", [], True),
        (f"{VIEW},properties,id", {"oneOf": [TEXT, {"type": "null"}]}, True),
        ("paths,/bots", DOCUMENT["paths"]["/tasks"], False),
        (f"{NEW},properties,note", TEXT | {"maxLength": 1}, False),
        (f"{NEW},properties,title,maxLength", 10, False),
        (f"{NEW},properties,rank,enum", ["low", "high", "urgent"], False),
        (f"{VIEW},properties,more", TEXT, False),
    ],
)
def test_changes_to_the_api(place, value, is_break):
    part = changed = copy.deepcopy(DOCUMENT)
    *way, last = place.split(",")
    for name in way:
        part = part[name]
    part[last] = value

    assert bool(breaks(of(surface.add_api, DOCUMENT), of(surface.add_api, changed))) == is_break


def commands(*params, name="run"):
    return of(surface.add_command, "x", click.Group(commands=[click.Command(name, params=[*params])]))


ID, AT = click.Argument(["id"]), click.Option(["-a", "--at"], type=click.Choice(["1", "2"]))


@pytest.mark.parametrize(
    ("changed", "is_break"),
    [
        (commands(ID, AT, name="start"), True),
        (commands(AT), True),
        (commands(ID, click.Option(["--at"], type=AT.type)), True),
        (commands(ID, click.Option(["-a", "--at"], type=click.Choice(["1"]))), True),
        (commands(ID, click.Option(["-a", "--at"], is_flag=True)), True),
        (commands(ID, AT, click.Option(["--more"], required=True)), True),
        (commands(ID, AT, click.Argument(["more"])), True),
        (commands(ID, AT, click.Option(["--more"]), click.Argument(["other"], required=False)), False),
    ],
)
def test_changes_to_commands(changed, is_break):
    assert bool(breaks(commands(ID, AT), changed)) == is_break


def settings(*fields):
    return of(surface.add_settings, msgspec.defstruct("Settings", fields, kw_only=True))


PORT, LEVEL = ("port", int, 1), ("level", Literal["a", "b"], "a")


@pytest.mark.parametrize(
    ("changed", "is_break"),
    [
        (settings(PORT), True),
        (settings(("port", int, 2), LEVEL), True),
        (settings(("port", Annotated[int, msgspec.Meta(le=5)], 1), LEVEL), True),
        (settings(PORT, ("level", Literal["a"], "a")), True),
        (settings(PORT, LEVEL, ("more", str)), True),
        (settings(PORT, LEVEL, ("more", str, "")), False),
    ],
)
def test_changes_to_settings(changed, is_break):
    assert bool(breaks(settings(PORT, LEVEL), changed)) == is_break


def client(**methods):
    return of(surface.add_python, "Client", type("Client", (), methods))


def returns_text(self, id, at=None) -> str: ...


@pytest.mark.parametrize(
    ("changed", "is_break"),
    [
        (client(), True),
        (client(get=lambda self, task, at=None: 0), True),
        (client(get=lambda self, id, at: 0), True),
        (client(get=lambda self, id, *, at=None: 0), True),
        (client(get=lambda self, id, more=None, at=None: 0), True),
        (client(get=returns_text), True),
        (client(get=lambda self, id, at=None, *, more=None: 0, other=lambda self, needed: 0), False),
    ],
)
def test_changes_to_the_client(changed, is_break):
    assert bool(breaks(client(get=lambda self, id, at=None: 0), changed)) == is_break
