"""The guest book task, with one service killed on the way."""

from tests.stack.harness import Gate
from tests.support.guest_book import signing_script


def sign_while_killing(stack, role):
    """Kills `role` while it holds a model call of the task, or else just before the form is sent."""
    gate = Gate(signing_script)

    def script(request):
        about_to_send = request.role == "executor" and "The list shows no entry." in request.last_text
        is_the_moment = request.role == role if role in ("planner", "reflector") else about_to_send
        return gate(request) if is_the_moment else signing_script(request)

    stack.model.script = script
    task_id = stack.start(stack.book.task)
    gate.wait_until_reached()
    if role:
        stack.kill(role)
    gate.open()
    return stack.wait(task_id)
