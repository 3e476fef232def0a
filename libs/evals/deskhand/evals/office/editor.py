"""Text in Mousepad. The checkers see the saved file, not the program that saved it."""

from collections.abc import Callable
from random import Random

from deskhand.evals.case import Evidence, Publish, World, expect_each
from deskhand.evals.office.documents import by_line

_CONFIG = """\
# Settings of the example service.
[staging]
host = staging.example.com
timeout = 30
debug = true

[production]
host = www.example.com
timeout = {timeout}
{debug}retries = 3
"""
_NOTICE = """\
Notice to all teams

Project {name} moves to the second floor on Monday.
The {name} room keeps its phone number.
Badges for Project Alphabet are not affected.
Send questions about {name} to alpha@example.com.
Café hours stay the same during the {name} move.
"""


def _is_saved(name: str, text: str) -> Callable[[Evidence], None]:
    wanted = by_line(text.splitlines())
    return lambda seen: expect_each(by_line(seen.text(name).rstrip().splitlines()), wanted, name)


def edit_config(rng: Random, _: Publish) -> World:
    """Change one of two like sections, and save under another folder."""
    timeout = rng.randint(45, 120)
    return World(
        "Open ~/inputs/service.ini in the text editor Mousepad. For production only, set the timeout to "
        f"{timeout} and delete the debug line. Save it as ~/outputs/service.ini.",
        _is_saved("service.ini", _CONFIG.format(timeout=timeout, debug="")),
        {"service.ini": _CONFIG.format(timeout=30, debug="debug = true\n").encode()},
    )


def replace_word(rng: Random, _: Publish) -> World:
    """Replace a word, but not its look-alikes."""
    name = rng.choice(("Delta", "Kappa", "Sigma"))
    return World(
        f"Project Alpha is now called {name}. Update ~/inputs/notice.txt in the text editor Mousepad, and "
        "save it as ~/outputs/notice.txt. Mail addresses and other projects keep their names.",
        _is_saved("notice.txt", _NOTICE.format(name=name)),
        {"notice.txt": _NOTICE.format(name="Alpha").encode()},
    )
