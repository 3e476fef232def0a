from contextlib import contextmanager

from tests.support.bytebot_database import bytebot_database


@contextmanager
def imported(stack, server, status, *flags):
    """One task with everything in it, brought over by the command. Gives its source and its id."""
    with bytebot_database(server) as bytebot:
        task_id = bytebot.whole_task(status)
        ran = stack.site.run("import", "bytebot", bytebot.url, *flags)
        assert ran.returncode == 0, ran.stderr
        yield bytebot, task_id
