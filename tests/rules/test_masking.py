import base64
import json
import random
import re
import time
from typing import get_args, get_type_hints
from urllib.parse import quote, quote_plus

import pytest
from msgspec import Struct

from deskhand.events.commands import Command, RecordResults
from deskhand.events.task_events import TaskCreated
from deskhand.events.team.secrets import problem_with_secret_name
from deskhand.events.values import Blob, Control, Result, Window
from deskhand.runtime.masked_files import HoldsSecret, masked_file
from deskhand.runtime.masking import Flow, Mask
from deskhand.runtime.one_time import code_of
from deskhand.runtime.prose import PROSE, masked
from deskhand.runtime.sites import is_listed, site_of
from tests.support.leaks import holds
from tests.support.login_site import PASSWORD, SEED, code_at

KEY = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\nBKcwggSjAgEAAoIBAQC7VJTU\n-----END KEY-----\n"
MASK = Mask([("PW", PASSWORD), ("KEY", KEY), ("PIN", "123456"), ("SEED", SEED)])


@pytest.mark.parametrize(
    "spelt",
    [
        PASSWORD,
        quote(PASSWORD),
        quote_plus(PASSWORD),
        re.sub("%..", lambda escape: escape[0].lower(), quote(PASSWORD, safe="")),
        json.dumps(PASSWORD)[1:-1],
        json.dumps(PASSWORD, ensure_ascii=False)[1:-1].replace("/", "\\/"),
        base64.b64encode(PASSWORD.encode()).decode(),
    ],
)
def test_each_spelling_gives_way_to_the_name(spelt):
    assert MASK.text(f"a {spelt}, b") == "a [masked:PW], b"


def test_base64_is_found_at_any_place_in_wrapped_and_indented_lines():
    for before in range(60):
        coded = base64.encodebytes(b"x" * before + PASSWORD.encode() + b"and more")
        for text in (
            coded,
            coded.replace(b"\n", b"\r\n    "),
            coded.translate(bytes.maketrans(b"+/", b"-_")),
        ):
            assert MASK.data(text).count(b"[masked:PW]") == 1
            assert not holds(MASK.data(text), PASSWORD)


def test_a_key_is_masked_whole_or_line_by_line_and_a_seed_however_it_is_spaced():
    assert MASK.text(KEY.replace("\n", "\r\n")) == "[masked:KEY]\r\n"
    assert MASK.text(f"     2\t{KEY.splitlines()[1]}\n") == "     2\t[masked:KEY]\n"
    assert MASK.text(SEED.replace(" ", "").upper()) == "[masked:SEED]"


def test_other_text_is_left_alone():
    for text in ("1\n2\n3\n4\n5\n6\n", "12345", "tr0ub4dor", "-----BEGIN KEY-----", "\ud83d 東京", ""):
        assert MASK.text(text) == text


def test_values_that_overlap_or_hold_each_other_leave_nothing():
    mask = Mask([("A", "abcdefgh"), ("B", "efghijkl"), ("C", "bcdefg")])

    assert mask.text("<abcdefghijkl>") == "<[masked:A][masked:B]>"


def test_masking_twice_changes_nothing_and_spares_placeholders():
    mask = Mask([("A", "masked"), ("password", "password"), ("C", "secret")])
    once = mask.text("masked password {{secret:password}}")

    assert once == mask.text(once) == "[masked:A] [masked:password] {{secret:password}}"


def test_wherever_output_is_split_the_same_comes_out():
    chance = random.Random(6)
    wrapped = base64.encodebytes(b"x" * 40 + PASSWORD.encode())
    parts = [PASSWORD.encode(), KEY.encode(), wrapped, b"123456", b"tr0ub", b"123", b" \n", "é".encode()]
    for _ in range(150):
        data, flow, given, at = b"|".join(chance.choices(parts, k=6)), Flow(MASK), b"", 0
        whole = MASK.data(data)
        while at < len(data):
            given += flow.feed(data[at : (at := at + chance.choice((1, 2, 7, 50)))])
        assert given + flow.flush() == whole


def test_only_what_may_become_a_value_is_held_back():
    flow = Flow(MASK)

    assert flow.feed(b"step 1\n") == b"step 1\n"
    assert flow.feed(b"with tr0ub") == b"with "
    assert flow.feed(b"le.\n") == b"tr0uble.\n"
    assert MASK.so_far("It is tr0ub4") == "It is "
    assert MASK.text("It is tr0ub4", is_cut=True) == "It is …"


def test_neither_side_of_a_gap_shows_part_of_a_value():
    flow = Flow(MASK)
    given = flow.feed(b"a tr0ub4") + flow.skip() + flow.feed(PASSWORD[9:].encode() + b"." * 500)

    assert given.rstrip(b".") == "a …".encode()
    assert given.endswith(b"...")


def test_free_text_is_masked_and_ids_hashes_and_enums_are_not():
    mask, box, blob = Mask([("A", "failed"), ("B", "123456")]), (0, 0, 1, 1), Blob("00123456", 123456)
    result = Result(
        "failed", "failed", blob, None, Window("failed", "x", box), Control("link", "failed", box)
    )
    brief = TaskCreated("d", params={"pin": 123456, "failed": ["failed"]}, workspace="w-123456")

    assert masked(RecordResults(123456, (result,)), mask) == RecordResults(
        123456,
        (Result("failed", a := "[masked:A]", blob, None, Window(a, "x", box), Control("link", a, box)),),
    )
    assert masked(brief, mask) == TaskCreated("d", params={"pin": "[masked:B]", a: [a]}, workspace="w-123456")


def test_every_text_field_of_a_command_is_either_masked_or_known_to_be_a_name():
    names = {
        "id",
        "name",
        "sha256",
        "model",
        "models",
        "machine",
        "computer",
        "workspace",
        "labels",
        "session",
    }
    names |= {
        "asked_by",
        "schedule",
        "task",
        "child",
        "tools",
        "tool",
        "pattern",
        "servers",
        "toolset",
        "role",
    }
    names |= {"stop_reason", "dialect", "key", "delivered", "files", "voices", "hashes"}
    names |= {"routine", "batch", "picture", "holding", "into", "inherits", "to"}
    seen, waiting = set(), [(Command, "", "")]
    while waiting:
        kind, owner, field = waiting.pop()
        assert kind is not str or {field, f"{owner}.{field}"} & (PROSE | names), (owner, field)
        if isinstance(kind, type) and issubclass(kind, Struct) and kind not in seen:
            seen.add(kind)
            waiting += [(hint, kind.__name__, name) for name, hint in get_type_hints(kind).items()]
        waiting += [(each, owner, field) for each in get_args(kind)]
    assert Result in seen


def test_a_text_file_is_masked_and_another_is_kept_whole_or_refused():
    assert masked_file(b"caf\xe9;123456\r\n", MASK) == b"caf\xe9;[masked:PIN]\r\n"
    assert masked_file(b"\0\1 1234", MASK) == b"\0\1 1234"
    with pytest.raises(HoldsSecret):
        masked_file(b"\0\1 123456", MASK)


@pytest.mark.parametrize("seed", [SEED, f"otpauth://totp/Shop:me?secret={SEED.replace(' ', '')}&issuer=Shop"])
def test_a_code_comes_from_a_seed_as_it_was_pasted(seed):
    before = time.time()

    assert code_of(seed) in (code_at(SEED, before), code_at(SEED, time.time()))


def test_a_site_covers_its_own_host_and_no_lookalike():
    sites = [site_of(each) for each in ("https://Shop.example/login", "*.bücher.example", "localhost:8000")]
    listed = ("https://shop.example", "https://a.xn--bcher-kva.example", "http://localhost:8000")
    others = (
        "https://shop.example.test",
        "https://myshop.example",
        "https://a.shop.example",
        "http://localhost",
    )

    assert all(is_listed(origin, sites) for origin in listed)
    assert not any(is_listed(origin, sites) for origin in (*others, "null", "file://"))
    for bad in ("", "*", "a b", "a.example:x", "me@a.example", "ftp://a.example"):
        with pytest.raises(ValueError):  # noqa: PT011
            site_of(bad)


def test_names_that_a_shell_obeys_are_refused():
    refused = (
        "PATH",
        "LD_PRELOAD",
        "BASH_ENV",
        "https_proxy",
        "PYTHONPATH",
        "UID",
        "1A",
        "A-B",
        "A;B",
        "A\n",
        "",
    )

    assert all(map(problem_with_secret_name, refused))
    assert not any(map(problem_with_secret_name, ("GITHUB_TOKEN", "PGPASSWORD", "USER_PIN", "db_password")))


@pytest.mark.parametrize(
    "spelt",
    [
        "it&#39;s&amp;&#34;mine",  # Jinja and Go
        "it&#039;s&amp;&quot;mine",  # PHP
        "it's&amp;&quot;mine",  # An attribute, as a browser writes it
        "it's&amp;\"mine",  # Text, as a browser writes it
    ],
)
def test_a_value_is_masked_however_a_page_escapes_its_quotes(spelt):
    assert Mask([("KEY", "it's&\"mine")]).text(f"<b>{spelt}</b>") == "<b>[masked:KEY]</b>"
