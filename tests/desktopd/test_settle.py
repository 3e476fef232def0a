import numpy as np

from deskhand.desktopd.hands.settle import Settling

BLANK = np.zeros((800, 1280), np.uint32)


def frame(x, y, width, colour=1):
    painted = BLANK.copy()
    painted[y : y + 20, x : x + width] = colour
    return painted


def settled_at(settling, frame_at):
    return next((ms for ms in range(0, 2000, 15) if settling.is_settled(frame_at(ms), ms / 1000)), None)


def after_click(ignored=None):
    return Settling(BLANK, 0.5, (100, 100), ignored)


def test_a_reaction_settles_after_the_quiet_time():
    assert settled_at(after_click(), lambda ms: frame(900, 600, 50) if ms >= 300 else BLANK) == 405


def test_a_hover_effect_is_no_reaction():
    assert settled_at(after_click(), lambda _: frame(90, 90, 50)) == 510


def test_a_blinking_caret_is_no_change():
    assert settled_at(after_click(), lambda ms: frame(900, 600, 2, colour=ms)) == 510


def test_an_endless_animation_holds_up_only_one_wait():
    first = after_click()
    assert settled_at(first, lambda ms: frame(900, 600, 50, colour=ms)) is None

    second = after_click(first.animated(settled=False))
    assert settled_at(second, lambda ms: frame(900, 600, 50, colour=ms) + frame(500, 300, 50)) == 105


def test_a_press_effect_on_a_wide_control_is_no_reaction():
    settling = Settling(BLANK, 0.5, (100, 100), None, pressed=(10, 90, 1200, 20))

    assert settled_at(settling, lambda _: frame(10, 90, 1200)) == 510
