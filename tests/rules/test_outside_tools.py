"""Names, schemas, results and settings of outside tools."""

import base64
import io
import json
import random
import re

import pytest
from jsonschema import Draft202012Validator
from PIL import Image

from deskhand.cli.server_file import Unfit, fields_of, read_entries
from deskhand.events.team.servers import Connection
from deskhand.runtime.errors import SetupError
from deskhand.tools.credentials import plain_credential_in
from deskhand.tools.names import outside_name, problem_with_name, problem_with_server_name
from deskhand.tools.outside.content import read_content
from deskhand.tools.outside.offer import definitions_of
from deskhand.tools.outside.schemas import MAX_SCHEMA_CHARS, fit_for_protocol, tidy_schema
from deskhand.tools.outside.values import Listed
from tests.support.outside.untidy import SCHEMAS, TEXT
from tests.support.standin.rules.schemas import check_keywords_are_standard
from tests.support.standin.rules.tools import check_custom_tool

KEYWORDS = [
    "type",
    "properties",
    "required",
    "items",
    "anyOf",
    "oneOf",
    "allOf",
    "$ref",
    "$defs",
    "enum",
    "minimum",
    "minItems",
    "pattern",
    "description",
    "additionalProperties",
    "default",
    "format",
    "nullable",
    "a",
]
LEAVES = (
    "array",
    "object",
    "#",
    "#/$defs/a",
    "#/anyOf/0",
    "(",
    "a",
    True,
    None,
    -1,
    2.5,
    float("nan"),
    [],
    {},
)


def any_value(chance, depth):
    if depth == 0 or chance.random() < 0.3:
        return chance.choice(LEAVES)
    members = {key: any_value(chance, depth - 1) for key in chance.sample(KEYWORDS, 4)}
    return members if chance.random() < 0.7 else [*members.values()]


def tidied(schema):
    return tidy_schema(fit_for_protocol(schema))


def test_any_schema_becomes_one_that_providers_take():
    chance = random.Random(7)
    levels = {f"{n}": {"anyOf": [{"$ref": f"#/$defs/{n + 1}"}] * 9} for n in range(40)}
    exploding = {"properties": {"a": {"$ref": "#/$defs/0"}}, "$defs": levels}

    for schema in map(tidied, [*SCHEMAS.values(), exploding, *(any_value(chance, 5) for _ in range(300))]):
        check_custom_tool({"name": "a", "input_schema": schema}, "tool")
        check_keywords_are_standard(schema, "tool")
        Draft202012Validator.check_schema(schema)
        assert len(json.dumps(schema)) <= MAX_SCHEMA_CHARS


def test_tidying_keeps_what_the_model_needs():
    by = {"anyOf": [{"const": "id"}, {"const": "name"}]}
    referring = {"properties": {"a": {"$ref": "#/$defs/A", "description": "An A."}}, "$defs": {"A": TEXT}}

    assert tidied(SCHEMAS["either"]) == {
        "type": "object",
        "properties": {"id": TEXT, "by": by, "name": TEXT},
        "required": ["by"],
    }
    assert tidied(referring)["properties"] == {"a": TEXT | {"description": "An A."}}
    assert tidied(SCHEMAS["tree"])["properties"]["below"]["type"] == "array"
    assert len(tidied(SCHEMAS["long" * 30])["properties"]) == 100
    assert "$filter" in tidied(SCHEMAS["vendor.words/and spaces"])["description"]


def test_names_fit_and_stay_apart():
    tools = ["a_b", "a.b", "a/b", "_a", "größe", "", "x" * 100, "x" * 101]

    names = {outside_name("s" * 32, tool) for tool in tools}

    assert len(names) == len(tools)
    assert all(re.fullmatch(r"s{32}__[\w-]{0,30}", name, re.ASCII) for name in names)
    assert all(map(problem_with_server_name, ["a__b", "a_", "", "Python", "a b", "s" * 33]))
    assert problem_with_name("crm__contacts.delete")  # A rule with it would guard nothing.


def test_a_server_with_many_tools_leaves_room_for_another():
    many = [Listed(f"t{number}", "", {}) for number in range(200)]

    definitions, left_out = definitions_of({"big": many, "small": many[:2]}, room=1000)

    assert {"small__t0", "small__t1"} <= {each["name"] for each in definitions}
    assert sum(len(json.dumps(each)) for each in definitions) <= 1000
    assert len(definitions) + len(left_out) == 202


def test_every_kind_of_content_is_passed_on_or_mentioned():
    Image.new("P", (8, 6)).save(gif := io.BytesIO(), "GIF")
    picture = {"type": "image", "mimeType": "image/png", "data": base64.b64encode(gif.getvalue()).decode()}
    content = [
        {"type": "text", "text": "Found one."},
        {"type": "resource", "resource": {"uri": "file:///a", "text": "Its text."}},
        {"type": "resource_link", "uri": "file:///b", "name": "b"},
        {"type": "audio", "mimeType": "audio/wav", "data": ""},
        picture | {"data": "not base64"},
        picture,
        picture,
    ]

    text, png = read_content({"content": content, "structuredContent": {"id": 7}})

    assert Image.open(io.BytesIO(png), formats=["PNG"]).size == (8, 6)
    for part in (
        "Found one.",
        "file:///a]\nIts text.",
        "file:///b",
        "audio/wav",
        "broken",
        "further",
        '"id": 7',
    ):
        assert part in text
    twice = {"content": [{"type": "text", "text": '{"id":7}'}], "structuredContent": {"id": 7}}
    assert read_content(twice) == ('{"id":7}', None)
    wrapped = {"content": content[:1], "structuredContent": {"content": "Found one."}}
    assert read_content(wrapped) == ("Found one.", None)


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        ({"env": {"GITHUB_TOKEN": "abc123"}}, "env.GITHUB_TOKEN"),
        ({"headers": {"Authorization": "Basic abc"}}, "headers.Authorization"),
        ({"args": ("--api-key", "abc123")}, "args[1]"),
        ({"args": ("--password=abc123",)}, "args[0]"),
        ({"args": ("postgres://me:abc123@db/shop",)}, "args[0]"),
        ({"url": "https://example.com/mcp?apiKey=abc123"}, "url"),
        ({"url": "https://me:{{secret:A}}@example.com:8443/mcp?key={{secret:A}}"}, None),
        ({"headers": {"Authorization": "Bearer {{secret:A}}"}}, None),
        ({"env": {"MAX_TOKENS": "9", "USE_AUTH": "true", "APP_CREDENTIALS": "/etc/app.json"}}, None),
        ({"env": {"JIRA_PROJECT_KEY": "SHOP"}}, None),
        ({"args": ("--no-auth", "serve", "--skip-auth", "--port", "80")}, None),
    ],
)
def test_a_credential_that_is_written_out_is_spotted(fields, found):
    assert plain_credential_in(Connection(**fields)) == found


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_of_servers_is_read_as_editors_save_it(tmp_path, encoding):
    text = '{ // "Mine"\r\n"servers": {"café": {/* b */ "url": "http://a/b,}", },},\r\n}'
    (path := tmp_path / "mcp.json").write_bytes(text.encode(encoding))

    assert read_entries(path) == {"café": {"url": "http://a/b,}"}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "not valid JSON"), ("[]", "names no servers"), ('{"servers": {"a": 1, "a": 2}}', "given twice")],
)
def test_a_bad_file_of_servers_is_refused_with_an_example(tmp_path, text, cause):
    (path := tmp_path / "mcp.json").write_text(text)

    with pytest.raises(SetupError, match=f"{cause}.*mcpServers"):
        read_entries(path)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [({"type": "sse"}, "SSE"), ({"args": "-y"}, "args"), ({"args": ["${workspaceFolder}"]}, "not filled in")],
)
def test_an_entry_that_cannot_work_here_says_why(entry, cause):
    with pytest.raises(Unfit, match=cause):
        fields_of(entry)
