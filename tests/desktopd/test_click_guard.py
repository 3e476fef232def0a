"""The guard's judgement on drawn pictures. test_browser_tools.py has it on real pages."""

import hashlib
import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from deskhand.desktopd.hands.guard import Guard
from deskhand.desktopd.hands.scale import Scale

AIM = (320, 208)


def screen(label="Save", *, at=(300, 200), veiled=False):
    image = Image.new("RGB", (640, 400), "white")
    ImageDraw.Draw(image).text(at, label, "black", font_size=16)
    return image.point(lambda level: level // 2) if veiled else image


def shown(guard, image, animated=None):
    png = io.BytesIO()
    image.save(png, "PNG")
    guard.remember(png.getvalue(), animated)
    return hashlib.sha256(png.getvalue()).hexdigest()


@pytest.fixture
def guard():
    return Guard(Scale((640, 400)))


@pytest.mark.parametrize(
    "now",
    [screen("Delete"), screen(""), screen(at=(300, 230)), screen(veiled=True)],
    ids=["relabelled", "gone", "moved", "under a dialog"],
)
def test_a_changed_spot_is_refused(guard, now):
    assert guard.refusal([shown(guard, screen())], AIM, [now]).outcome == "not_run"


def test_a_change_elsewhere_is_none(guard):
    now = screen()
    now.paste("red", (0, 0, 200, 400))

    assert guard.refusal([shown(guard, screen())], AIM, [now]) is None


def test_a_spot_that_blinks_is_clicked(guard):
    assert guard.refusal([shown(guard, screen())], AIM, [screen(""), screen()]) is None


def test_a_spot_that_was_already_moving_is_clicked(guard):
    seen = shown(guard, screen(), animated=np.ones((25, 40), np.bool_))

    assert guard.refusal([seen], AIM, [screen("Delete")]) is None


def test_the_newest_known_picture_decides_and_an_unknown_one_does_not(guard):
    old, new = shown(guard, screen()), shown(guard, screen("Delete"))

    assert guard.refusal(["a zoom", new, old], AIM, [screen("Delete")]) is None
    assert guard.refusal(["a zoom"], AIM, [screen("")]) is None
