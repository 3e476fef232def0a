"""The reference pages name all that is public."""

import re
from pathlib import Path

import pytest

import deskhand.events
from deskhand.client import Client, TaskView
from deskhand.events.envelope import EVENT_TYPES
from deskhand.runtime.settings import Settings

DOCS = Path(__file__).parents[2] / "docs"


def names_in(text):
    return set(re.findall(r"`(\w+)`", text))


def test_every_event_is_exported_and_listed_with_its_fields():
    rows = re.findall(r"^\| `(\w+)` \|([^|]*)\|", (DOCS / "events.md").read_text(), re.MULTILINE)

    assert {name: names_in(data) for name, data in rows} == {
        name: set(kind.__struct_fields__) for name, kind in EVENT_TYPES.items()
    }
    assert {kind.__name__ for kind in EVENT_TYPES.values()} <= set(deskhand.events.__all__)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("settings.md", Settings.__struct_encode_fields__),
        ("api.md", TaskView.__struct_fields__),
        ("api.md", [name for name in vars(Client) if not name.startswith("_") and name != "close"]),
    ],
)
def test_every_public_name_is_on_its_page(page, names):
    assert set(names) - names_in((DOCS / page).read_text()) == set()


def test_every_link_between_pages_leads_somewhere():
    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / path if path else page).read_text(errors="replace")  # It may be a picture.
            headings = [re.sub(r"[^\w -]", "", each).lower() for each in re.findall(r"^#+ (.*)", text, re.M)]
            assert not anchor or anchor in [each.replace(" ", "-") for each in headings], (page.name, path)
