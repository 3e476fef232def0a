import json
import subprocess

import pytest

from deskhand.cli.local.services import DESKHAND
from deskhand.client import ApiError
from tests.stack.harness import ONE_DESKTOP_STEP
from tests.support.leaks import places_holding
from tests.support.standin import Reply, bash, computer, say, text, verdict

VALUE = 'c0rrect "h0rse"/&ü+staple'
WRITE = """echo "$PW" | tee outputs/note.txt; printf %s "me:$PW" | base64
printf '\\0%s' "$PW" >outputs/data.bin; cat inputs/given.txt"""


@pytest.fixture
def secrets(stack):
    yield stack.client.secrets
    for each in list(stack.client.secrets.list()):
        stack.client.secrets.delete(each.name, workspace=each.workspace)


def test_a_task_uses_a_secret_and_it_is_kept_and_sent_nowhere(stack, secrets):
    command = [*DESKHAND, "secrets", "set", "PW", "--description", f"For the shop, {VALUE}"]
    subprocess.run(command, input=f"{VALUE}\r\n".encode(), env=stack.site.env, check=True)
    typed = computer("type", text="printf %s '{{secret:PW}}' >typed\n")
    stack.script(
        planner=ONE_DESKTOP_STEP,
        executor=[Reply(text(VALUE), bash(WRITE), typed, thinking=f"I saw {VALUE}"), say(f"It was {VALUE}.")],
        reflector=verdict("success", f"I read {VALUE}"),
    )

    task = stack.do(
        f"Use {VALUE}, says the telltale.",
        params={"password": VALUE},
        files={"given.txt": f"in {VALUE}".encode()},
        verify='test "$(cat typed)" = "$PW" && cat typed',
    )
    stack.settle(task.id)

    assert (task.status, task.report) == ("COMPLETED", "It was [masked:PW].")
    assert stack.results(task.id)[0]["text"].startswith("[masked:PW]\nbWU6[masked:PW]")
    assert stack.read(task.id, "note.txt") == b"[masked:PW]\n"
    assert "data.bin was not kept" in stack.data(task.id, "outputs_collected")[0]["left_out"][0]
    assert "- PW: For the shop, [masked:PW]" in stack.asked("executor")[0].text
    assert places_holding(stack, VALUE) == []
    searched = " ".join(places_holding(stack, "says the telltale"))
    assert all(place in searched for place in ("postgres:events", "postgres:blob", "jetstream", "model:"))
    assert [each["name"] for each in json.loads(stack.site.run("secrets", "list", "--json").stdout)] == ["PW"]


def test_bad_input_is_refused_without_repeating_the_value(stack, secrets):
    for name, value, options, why in (
        ("PATH", VALUE, {}, "rely on PATH"),
        ("A", "1234", {}, "at least 6"),
        ("A", f"{VALUE}\0", {}, "holds a NUL"),
        ("A", VALUE * 1000, {}, "over 16 KiB"),
        ("A", None, {}, "give its value"),
        ("A", VALUE, {"sites": ["a b"]}, "such as example.com"),
        ("A", VALUE, {"workspace": "nowhere"}, "none is named nowhere"),
    ):
        with pytest.raises(ApiError, match=why) as refused:
            secrets.set(name, value, **options)
        assert VALUE not in str(refused.value)
    assert stack.http.delete("/secrets/A").status_code == 404
    assert list(secrets.list()) == []

    first = secrets.set("A", VALUE, workspace="*", sites=["https://Shop.example/login"])
    second = secrets.set("A", description="New words.", workspace="*")

    assert (second.sites, second.set_at, second.set_by) == (("shop.example",), first.set_at, "owner")
    with pytest.raises(ApiError, match=r"a\.bin: it holds a secret"):
        stack.start(files={"a.bin": b"\0" + VALUE.encode()})
