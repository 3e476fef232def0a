"""The bundled routine, on its bundled application."""

import csv
import io
import re

import pytest

from deskhand.routines import demo

SHELVES = ["G-101", "K-102", "O-103", "G-104", "K-105", "O-106"]  # The application counts what it has.


def test_the_demo_enters_every_row_on_one_desktop_with_no_model(stack, tmp_path):
    done = stack.site.run("demo", "--out", tmp_path)

    assert done.returncode == 0, done.stdout + done.stderr
    products = list(csv.DictReader(io.StringIO(demo.bundled(demo.ROWS).decode())))
    listed = re.findall(r"done +(\d+), .* shelf=(\S+)", done.stdout)
    assert listed == [(product["Code"], shelf) for product, shelf in zip(products, SHELVES, strict=True)]
    assert (tmp_path / "screen.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "ledger.xlsx").read_bytes().startswith(b"PK")
    assert stack.model.received == []


@pytest.mark.thorough
def test_it_can_be_played_again_at_once_and_is_installed_only_once(stack):
    started = [stack.http.post("/demo").json() for _ in range(2)]

    for each in started:
        assert stack.client.batches.wait(each["batch"], timeout_s=240).counts.done == len(SHELVES)
    assert len({each["routine"] for each in started}) == 1
    assert len(stack.http.get(f"/routines/{demo.NAME}/versions").json()["items"]) == 1
