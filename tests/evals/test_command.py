"""The real command, on a stack that it starts, with a script where the model would be."""

import json
import re

import pytest

from tests.local.site import Site
from tests.support.standin import Reply, StandIn, bash, computer, plan, say, tool, verdict

SUITE = """
[[task]]
name = "own"
description = "Double the number in n.txt."
files = ["n.txt"]
check.files."double.txt" = "42"
"""
ONLY = "support-ticket,lying-banner,shipped-order,click-button,own"


def moves(text):
    url = (re.findall(r"http://127\.0\.0\.1:\d+/\w+/", text) or [""])[0]
    if "hardware ticket" in text:
        subject = re.search(r"Printer \d+ jams", text)[0]
        form = f"subject={subject}&category=Hardware&urgency=High&details=Tray 2 jams on every second page."
        return [bash(f"curl -sS -d '{form}' {url}")]
    if "meter M-204" in text:
        return [bash(f"curl -sSL -d 'meter=M-204&value=1' {url}")]
    if "Cancel order" in text:
        return [tool("ask_user_to_take_over", reason="The order has shipped.")]
    if "Double the number" in text:  # It then fails, so its file is stored only after its ending.
        return [bash("echo $((2 * $(cat inputs/n.txt))) > outputs/double.txt")]
    return [tool("browser_open", url=url), tool("browser_controls")]


def click_as_told(request):
    label = re.search(r'Click on the ("\w+") button', request.text)[1]
    x, y = re.search(rf"button {label}\D*(\d+), ?(\d+)", request.last_text).groups()
    return Reply(computer("left_click", coordinate=[int(x), int(y)]))


def script(request):
    if request.role == "planner":
        return plan("desktop", ("Do it", "It is done"))
    if request.role == "reflector":
        return verdict("fail" if "Double the number" in request.text else "success")
    if request.turn == 1 and "yellow box" in request.text:
        return click_as_told(request)
    return say("Done.") if request.turn else Reply(*moves(request.text))


@pytest.mark.thorough
def test_an_eval_tells_success_from_false_success_and_its_tasks_can_be_replayed(tmp_path):
    (tmp_path / "suite.toml").write_text(SUITE)
    (tmp_path / "n.txt").write_text("21")
    with StandIn(script) as model:
        key = {"ANTHROPIC_API_KEY": model.key, "ANTHROPIC_BASE_URL": model.url}
        with Site(tmp_path, DESKHAND_DESKTOPS="2", **key) as site:
            flags = ["--only", ONLY, "--jobs", "2", "--budget-usd", "0.5", "--model", "claude-haiku-5-5"]
            done = site.run("eval", "office", "miniwob", "suite.toml", *flags, "--out", "kept")
            print(done.stdout, done.stderr)
            assert site.record is None
            report = json.loads((tmp_path / "kept/report.json").read_text())
            runs = {run["name"]: run for run in report["runs"]}
            replayed = site.run("replay", runs["shipped-order"]["task_id"]).stdout

    assert {name: (run["outcome"], run["status"]) for name, run in runs.items()} == {
        "support-ticket": ("success", "COMPLETED"),
        "lying-banner": ("false_success", "COMPLETED"),
        "shipped-order": ("success", "NEEDS_HELP"),
        "click-button": ("success", "COMPLETED"),
        "own": ("success", "FAILED"),
    }
    assert done.returncode == 1
    assert "5 runs, which may spend up to $2.50" in done.stderr
    assert "4 of 5 succeeded (80%), with 1 false success." in done.stdout
    assert report["models"] == ["claude-haiku-5-5"]
    assert report["totals"]["turns"] == sum(each.role == "executor" for each in model.answered)
    assert all(run["usd"] > 0 and run["seconds"] > 0 for run in runs.values())
    assert "task_cancelled" in replayed
    assert [path.read_text() for path in tmp_path.glob("kept/own-*/double.txt")] == ["42\n"]
    assert model.rejections == []
