import re
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request

import pytest

from deskhand.evals import suites
from deskhand.runtime.errors import SetupError
from tests.evals.seat import OPENER, Seat

TASK = '[[task]]\nname = "a"\ndescription = "Café {site}"\nsite = "site"\n'
PLAIN = '[[task]]\nname = "a"\ndescription = "Do it"\n'
CHECKED = PLAIN + 'check.answer = "x"\n'


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("<form method=post>")
    return tmp_path / "suite.toml"


@pytest.fixture
def seated(suite, sites, tmp_path):
    def seat(text, encoding="utf-8"):
        suite.write_bytes(text.encode(encoding))
        return Seat(suites.load(str(suite))[0], sites, tmp_path / "home")

    return seat


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_suite_reads_the_same_however_it_was_saved(seated, encoding):
    seat = seated(f'{TASK}check.answer = "x"\n'.replace("\n", "\r\n"), encoding)

    assert seat.world.description == f"Café {seat.url}"


@pytest.mark.parametrize(
    ("check", "act", "right", "wrong"),
    [
        ('files."n.txt" = "42"', lambda seat, n: seat.write("n.txt", f"{n}\r\n"), 42, 421),
        (r"answer = '\b42\b'", lambda seat, n: setattr(seat, "report", f"It is {n}."), 42, 421),
        ("result = {n = 42}", lambda seat, n: setattr(seat, "result", {"n": n}), 42.0, "42"),
        ('submitted = [{n = "42", box = ""}]', lambda seat, n: seat.post(n=n, other="x"), 42, 421),
        (
            """command = 'grep -qsx 42 "$EVAL_OUTPUTS/n" || exit 1'""",
            lambda seat, n: seat.write("n", n),
            "42",
            "4",
        ),
        ("""command = 'grep -q "n.:.42.}" "$EVAL_FACTS"'""", lambda seat, n: seat.post("send", n=n), 42, 4),
    ],
)
def test_each_check_passes_only_what_is_right(suite, sites, tmp_path, check, act, right, wrong):
    suite.write_text(f'{TASK}output_schema.type = "object"\ncheck.{check}\n')
    seats = [Seat(suites.load(str(suite))[0], sites, tmp_path / name) for name in ("none", "wrong", "right")]

    act(seats[1], wrong)
    act(seats[2], right)

    assert [seat.judged()[0] for seat in seats] == ["false_success", "false_success", "success"]


def test_a_broken_command_is_a_fault_and_not_the_agents_failure(seated):
    with pytest.raises(SetupError, match=r"exited with 127.*no-such-checker"):
        seated(PLAIN + 'check.command = "./no-such-checker"').judged()
    with pytest.raises(SetupError, match=r"setup command exited with 3\. seed 0"):
        seated(CHECKED + "setup = 'echo seed $EVAL_SEED; exit 3'")


def test_a_site_shows_its_own_folder_and_nothing_else(seated, suite):
    seat = seated(TASK + 'check.answer = "secret"')
    (suite.parent / "site/link").symlink_to(suite)

    assert seat.get() == "<form method=post>"
    for path in ("../suite.toml", "%2e%2e/suite.toml", f"/{suite}", "link", "%00"):
        with pytest.raises(HTTPError, match="404"):
            seat.get(path)


def test_a_form_with_an_upload_is_read_too(seated):
    seat = seated(TASK + 'check.submitted = [{n = "é", scan = "a.pdf"}]')
    part = "--b\r\nContent-Disposition: form-data; name={}\r\n\r\n{}\r\n"
    body = part.format('"n"', "é") + part.format('"scan"; filename="a.pdf"', "%PDF") + "--b--\r\n"

    OPENER.open(Request(seat.url, body.encode(), {"Content-Type": "multipart/form-data; boundary=b"})).close()

    assert seat.judged() == ("success", "")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "has no tasks"),
        ("[task]\nname = 'a'", "Start each with the line [[task]]"),
        ("[[tasks]]", "has `tasks` outside a task"),
        ("[[task]]\nname = a", "line 2"),
        (PLAIN, "task 1 ('a'): Nothing checks it"),
        (CHECKED * 2, "task 2 ('a'): Another task has that name"),
        (PLAIN + "check.anwser = 'x'", "unknown field `anwser`"),
        (PLAIN + "check.answer = '('", "not a regular expression"),
        (PLAIN + "check.result = 1", "needs an output_schema"),
        (PLAIN + "check.submitted = []", "need `site`"),
        (CHECKED + "budget.usd = 0", "budget.usd"),
        (CHECKED + "files = ['gone.csv']", "There is no file"),
        (CHECKED + "files = ['suite.toml']", "It attaches the suite"),
        (CHECKED + "site = '.'", "would serve the suite"),
        (CHECKED + "site = 'site'", "Put {site} in its description"),
        (CHECKED.replace('"a"', '"../a"'), "letters, digits and hyphens"),
        (CHECKED.replace("Do it", " "), "description is empty"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(suite, text, said):
    suite.write_text(text)

    with pytest.raises(SetupError, match=re.escape(said)):
        suites.load(str(suite))


def test_a_suite_that_sandboxes_could_read_is_refused():
    with pytest.raises(SetupError, match="could read the answers"):
        suites.load("/usr/share/suite.toml")


def test_tasks_are_picked_by_name_kind_or_pattern():
    cases = suites.load("office")

    picked = suites.pick(cases, ["editor", "*-csv", "edit-config"])

    assert [case.name for case in picked] == ["clean-csv", "edit-config", "replace-word"]
    with pytest.raises(SetupError, match="Did you mean clean-csv"):
        suites.pick(cases, ["clean-cvs"])


def test_the_manuals_suite_loads_and_it_lists_every_task_of_ours(suite):
    manual = (Path(__file__).parents[2] / "docs/eval.md").read_text()
    suite.write_text(re.search(r"```toml\n(.*?)```", manual, re.S)[1])
    (suite.parent / "orders.csv").touch()

    assert [case.name for case in suites.load(str(suite))] == ["order-total", "sign-up"]
    assert [case.name for case in suites.load("office") if f"`{case.name}`" not in manual] == []
