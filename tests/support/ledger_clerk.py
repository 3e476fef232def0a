"""A scripted model that enters a customer in the ledger application, and one that repairs a step there."""

import re

from tests.support.ledger_app import FIELDS
from tests.support.standin import Reply, computer, plan, say, tool, verdict

TAUGHT = {
    "name": "Acme Tools",
    "email": "office@acme.test",
    "code": "K-0001",
    "city": "Leeds",
    "note": "Pays monthly",
}
_RENAMED = {"City": "Town", "Save": "Register"}


def places(request, name):
    found = re.findall(rf'^\w+ "{re.escape(name)}".* at \((\d+), (\d+)\)', _last_list(request), re.MULTILINE)
    return [[int(x), int(y)] for x, y in found]


def _last_list(request):
    return request.text.rpartition("Controls in view")[2]


def _click(request, name):
    return computer("left_click", coordinate=places(request, name)[0])


def _fill(request, name, value):
    return [_click(request, name), computer("type", text=value)]


def teacher(app, values=TAUGHT, at_once=True):
    """`at_once` fills in and sends the form in one reply, which no model could beat."""

    def sign_in(request):
        filled = [*_fill(request, "User", "clerk"), *_fill(request, "Password", "{{secret:SITE_PW}}")]
        return [*filled, _click(request, "Sign in"), tool("browser_controls")]

    fills = [lambda request, name=name: _fill(request, FIELDS[name], values[name]) for name in FIELDS]
    entering = [*fills, lambda request: [_click(request, "Save")]]
    turns = [
        lambda _: [tool("browser_open", url=app.url), tool("browser_controls")],
        *([sign_in] if app.password else []),
        *([lambda request: [call for each in entering for call in each(request)]] if at_once else entering),
    ]

    def script(request):
        if request.role == "planner":
            return plan("desktop", ("Enter the customer", "The application says that it is saved"))
        if request.role == "reflector":
            return verdict("success")
        return Reply(*turns[request.turn](request)) if request.turn < len(turns) else say("It is saved.")

    return script


def request_for(app, values=TAUGHT):
    return f"Enter this customer at {app.url}: {', '.join(values.values())}."


def teach(stack, app, name, **fields):
    """Has the agent enter `TAUGHT`, and saves that as a routine."""
    stack.model.script = teacher(app)
    task = stack.do(request_for(app))
    assert (task.status, app.entries[-1]) == ("COMPLETED", TAUGHT), task.reason
    stack.settle(task.id)
    return stack.client.routines.save(name, task=task.id, params=TAUGHT, **fields)


def repairer(request):
    """Knows two new names and one dialog, and asks a person about anything else."""
    if request.role == "reflector":
        return verdict("success")
    name, *value = re.findall("“(.*?)”", re.findall(r"^Goal: (.*)", request.text, re.MULTILINE)[-1])
    if request.turn == 0:
        return Reply(tool("browser_text"), tool("browser_controls"))
    if "Controls in view" not in request.last_text or "All done" in request.last_text:
        return say("The step is done.")
    if places(request, "Got it"):
        return Reply(_click(request, "Got it"), tool("browser_controls"))
    name = name if places(request, name) else _RENAMED.get(name, name)
    if len(places(request, name)) != 1:
        return Reply(tool("ask_user_to_take_over", reason=f"I cannot tell which control {name} is."))
    return Reply(*_fill(request, name, *value)) if value else Reply(_click(request, name))
