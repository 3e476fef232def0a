"""A person takes over, types a password and hands back."""

import json
import re

import msgspec

from deskhand.events.values import Result
from tests.live.test_gestures import BACKSPACE, CTRL, TAB, click, clipboard, holding, taps
from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP
from tests.stack.test_screen import screen_of, until_terminal_shows
from tests.support.standin import Reply, bash, computer, say, tool
from tests.support.viewer import ENTER, Viewer, line_of_keys, pointer

PASSWORD = "Tr0ub4dor&zq"
LONG_ACTION = "touch begun; sleep 1000; touch finished"


def test_the_model_learns_what_the_person_did_and_never_what_they_typed(stack):
    stack.script(
        planner=ONE_DESKTOP_STEP,
        executor=[Reply(bash(LONG_ACTION), computer("type", text="touch agent\n")), say("Done.")],
    )
    task_id = stack.start()
    home = stack.home_file(task_id, "")
    eventually((home / "begun").exists)

    stack.client.take_over(task_id)
    stack.until(task_id, "computer_fenced")
    with screen_of(stack, task_id) as socket:
        until_terminal_shows(viewer := Viewer(socket))
        socket.send(pointer(300, 200, buttons=1) + pointer(300, 200))
        socket.send(line_of_keys("head -1 >entered"))
        eventually((home / "entered").exists)
        socket.send(line_of_keys(PASSWORD))
        eventually(lambda: (home / "entered").read_text() == f"{PASSWORD}\n")
        viewer.picture()
    assert not {"finished", "agent"} & {path.name for path in home.iterdir()}
    stack.client.resume(task_id)

    assert stack.wait(task_id).status == "COMPLETED"
    before, after = stack.asked("executor")
    told = rf"click \(300, 200\).*\[16 .*Return.*\[{len(PASSWORD)} .*Return"
    assert re.search(told, after.last_text, re.DOTALL), after.last_text
    assert after.images[-1] not in before.images
    logs = list((stack.site.settings.data_dir / "logs").iterdir())
    kept = [
        stack.http.get(f"/tasks/{task_id}/events").content,
        *(request.raw for request in stack.model.received),
        *(path.read_bytes() for path in logs),
    ]
    assert logs
    assert not any(PASSWORD.partition("&")[0].encode() in each for each in kept)


FORM = """<!doctype html><meta charset=utf-8><title>Door</title><body style="margin:0">
<form style="height:100vh" onsubmit="event.preventDefault(); document.title = user.value; said.innerText =
  `Come in\\nHello ${user.value}\\n${note.value}`; history.pushState(0, 0, '?session=Q')">
<input id=user aria-label=User style="width:100%;height:50vh"><input type=password aria-label=Password>
<input id=note aria-label=Note><label><input type=checkbox>Stay</label><button>Enter</button><p id=said>"""


def test_each_gesture_is_kept_with_where_it_went_though_the_page_repeats_what_was_typed(stack):
    writing = bash(f"cat >door.html <<'END'\n{FORM}\nEND")
    opening = tool("browser_open", url="file:///home/user/door.html")
    asking = Reply(tool("ask_user_to_take_over", reason="Sign in."))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(writing, opening), asking, say("Done.")])
    task_id = stack.start()
    assert stack.wait(task_id).status == "NEEDS_HELP"
    stack.client.take_over(task_id)
    eventually(lambda: stack.client.task(task_id).control == "person")

    with screen_of(stack, task_id) as socket:
        viewer = Viewer(socket)
        socket.send(click(300, 300) + taps(*"wrenx", BACKSPACE, TAB, *PASSWORD, TAB))
        socket.send(clipboard(b"gooseberry") + holding(CTRL, taps("v")) + taps(TAB, " ", ENTER))
        viewer.picture()
        socket.send(click(9, 700) + click(900, 700))  # The viewer leaves at once, and both still land.
    with screen_of(stack, task_id) as socket:
        Viewer(socket).picture()
    stack.client.resume(task_id)
    assert stack.wait(task_id).status == "COMPLETED"

    (acted,) = stack.data(task_id, "person_acted")
    spots = msgspec.convert(acted["spots"], list[Result])
    went_to = [spot.control or next(iter(spot.trace.fields), None) for spot in spots[:9]]
    assert [
        (each["action"], to.name, to.holds) for each, to in zip(acted["gestures"], went_to, strict=False)
    ] == [
        *[(action, "User", None) for action in ("click", "type", "key")],
        *[(action, "Password", None) for action in ("type", "key")],
        *[(action, "Note", None) for action in ("paste", "key")],
        *[(action, "Stay", "yes") for action in ("type", "key")],
    ]
    assert went_to[3].role == "password"
    assert "Come in" in [line for spot in spots[8:] if spot.trace for line in spot.trace.after.appeared]
    assert len(spots) == len(acted["gestures"]) == 11
    assert stack.http.get(f"/tasks/{task_id}/blobs/{spots[0].before.sha256}").content.startswith(b"\x89PNG")
    assert not re.search("wren|gooseberry|Tr0ub|session=", json.dumps(acted))
