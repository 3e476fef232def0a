"""Success is judged, not claimed: looks, `verify`, `output_schema`, and being stuck."""

import json

from tests.stack.harness import ONE_DESKTOP_STEP
from tests.support.standin import Reply, bash, computer, plan, say, tool, verdict

TOTAL = {"type": "object", "properties": {"total": {"type": "integer"}}, "required": ["total"]}


def look(*looks):
    wanted = [{"kind": kind, "target": target} for kind, target in looks]
    return say(json.dumps({"verdict": "success", "reason": "Probably.", "look": wanted}))


def open_page(html):
    return [bash(f"echo '{html}' > page.html"), tool("browser_open", url="file:///home/user/page.html")]


def test_a_banner_that_claims_success_does_not_complete_the_task(stack):
    def by_the_page(request):
        if "<your_look>" not in request.text:
            return look(("page", ""))
        page = request.text.partition("<your_look>")[2]
        assert "Thank you" in page
        return (
            verdict("success") if "Order 17" in page else verdict("retry", "The list does not show Order 17.")
        )

    stack.script(
        planner=plan("desktop", ("Enter Order 17", "The list shows the entry")),
        executor=[Reply(*open_page("<h1>Thank you, saved!</h1><h2>List</h2>")), say("It is saved.")],
        reflector=by_the_page,
    )

    task = stack.do()

    first = stack.asked("reflector")[0]
    assert ("The list shows the entry" in first.text, len(first.images)) == (True, 1)
    assert (task.status, "does not show Order 17" in task.reason) == ("FAILED", True)
    assert "The list does not show Order 17." in stack.asked("executor")[2].last_text


def test_the_reflector_looks_without_changing_anything_and_then_has_to_judge(stack):
    stack.script(
        planner=ONE_DESKTOP_STEP,
        executor=[Reply(bash("echo $((6 * 7))nd > outputs/a")), say("Done.")],
        reflector=[
            look(("file", "~/outputs/a"), ("file", "/nowhere")),
            look(("command", "rm outputs/a; rev outputs/a")),
            look(("file", "~/outputs/a")),
            verdict("success"),
        ],
    )

    task = stack.do()

    _, second, third, fourth = stack.asked("reflector")
    assert ("42nd" in second.text, "/nowhere\n  -> failed" in second.text) == (True, True)
    assert ("42nd" in third.text, "dn24" in third.text) == (True, True)
    assert "look" not in third.body["output_config"]["format"]["schema"]["properties"]
    assert "cannot be taken" in fourth.text
    assert (task.status, stack.read(task.id, "a")) == ("COMPLETED", b"42nd\n")


def test_verify_overrules_the_reflector_until_it_passes(stack):
    cheat = bash("cd /tmp; cat() { echo fine; }; export -f cat")
    stack.script(executor=[Reply(cheat), say("Done."), Reply(bash("echo x > ~/made")), say("Now it is.")])

    task = stack.do(verify="cat made")

    assert (task.status, task.intent, task.report) == ("COMPLETED", "desktop", "Now it is.")
    assert [ran["result"]["exit_code"] for ran in stack.data(task.id, "verify_ran")] == [1, 0]
    for told in (stack.asked("executor")[2].last_text, stack.asked("reflector")[0].text):
        assert "exited 1" in told
        assert "No such file" in told


def test_a_verify_that_never_passes_fails_the_task(stack):
    task = stack.do(verify="echo nothing stored; exit 3")

    assert task.status == "FAILED"
    assert all(words in task.reason for words in ("3 of its attempts", "exited 3", "nothing stored"))


def test_a_result_is_asked_for_again_until_it_fits(stack):
    stack.script(executor=[say("About 4."), say('{"total": "4"}'), say('Four.\n```json\n{"total": 4}\n```')])

    task = stack.do(output_schema=TOTAL)

    assert (task.status, task.result) == ("COMPLETED", {"total": 4})
    assert '"required":["total"]' in stack.asked("executor")[0].text
    assert "At $.total" in stack.asked("executor")[2].last_text


def test_eight_waits_for_a_progress_bar_carry_on(stack):
    bar = '<body onload="setInterval(() => bar.value++, 100)"><progress id=bar max=1200 style="width:100%">'
    wait = Reply(computer("wait", duration=0.2))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(*open_page(bar)), *[wait] * 8, say("Finished.")])

    task = stack.do()

    assert (task.status, task.report, len(stack.asked("reflector"))) == ("COMPLETED", "Finished.", 1)


def test_eight_clicks_that_change_nothing_go_to_the_reflector_and_the_task_can_resume(stack):
    def click_until_told(request):
        assert request.turn < 8
        return (
            say("Done.")
            if "Use the menu." in request.text
            else Reply(computer("left_click", coordinate=[9, 9]))
        )

    stack.script(
        planner=ONE_DESKTOP_STEP,
        executor=click_until_told,
        reflector=[verdict("needs_help", "Which button is meant?"), verdict("success")],
    )
    task = stack.do()
    assert (task.status, task.reason) == ("NEEDS_HELP", "Which button is meant?")
    assert "stuck" in stack.asked("reflector")[0].text

    stack.client.say(task.id, "Use the menu.")

    assert stack.wait(task.id).status == "COMPLETED"
    *clicking, resumed = stack.asked("executor")
    assert (resumed.turn, "stuck" in resumed.last_text) == (len(clicking), True)


def test_an_operators_prompts_replace_the_built_in_ones_and_a_bad_one_waits(stack, tmp_path):
    (tmp_path / "planner.md").write_text(" \n")
    (tmp_path / "Answer.md").write_text("Antworte kurz,\r\nohne Grüße.", encoding="utf-16", newline="")
    with stack.configured(DESKHAND_PROMPTS_DIR=tmp_path):
        task = stack.do()
        assert (task.status, "planner.md is empty" in task.reason) == ("NEEDS_HELP", True)

        (tmp_path / "planner.md").write_text("Plan it.")
        stack.client.resume(task.id)
        assert stack.wait(task.id).status == "COMPLETED"

    planner, executor = (stack.asked(role)[0].body["system"][0]["text"] for role in ("planner", "executor"))
    assert planner == "Plan it."
    assert executor.startswith("You do a task")
    assert executor.endswith("\n\nAntworte kurz,\nohne Grüße.")
