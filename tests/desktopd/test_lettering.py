"""Finding a target's picture, on screens that are drawn here."""

import io
import random

import pytest
from PIL import Image, ImageDraw, ImageFont

from deskhand.runtime.lettering import Pattern, brightness, decoded
from deskhand.runtime.pictures import crop_target

LETTERS = "abcdeghimnorstuvwxSEF0138"
FONT = ImageFont.load_default(14)


def screen(*buttons, **look):
    image = Image.new("RGB", (640, 300), "white")
    draw = ImageDraw.Draw(image)
    draw.text((10, 270), "Have some other words, save that none is quite the same.", "black", FONT)
    for word, (x, y) in buttons:
        draw.rounded_rectangle((x, y, x + 110, y + 28), 5, look.get("face", "#eee"), "#888")
        draw.text((x + 30, y + 6), word, look.get("ink", "black"), FONT)
        if look.get("ring"):
            draw.rounded_rectangle((x + 3, y + 3, x + 107, y + 25), 4, None, "#26d", 2)
        if look.get("caret"):
            draw.line((x + 26, y + 5, x + 26, y + 23), "black")
    return image


def crop(image, point):
    image.save(png := io.BytesIO(), "PNG")
    return crop_target(png.getvalue(), point)


def places(word, image):
    png, (across, down) = crop(screen((word, (50, 50))), (95, 64))
    return [(x + across, y + down) for x, y in Pattern(brightness(decoded(png))).places_in(brightness(image))]


@pytest.mark.parametrize(
    "look",
    [{}, {"face": "#cde"}, {"face": "#25b", "ink": "white"}, {"ring": True}, {"caret": True}],
    ids=str,
)
def test_a_button_is_found_where_it_has_moved_to_however_it_is_lit(look):
    assert places("Save", screen(("Save", (301, 133)), ("Sane", (50, 50)), **look)) == [(346, 147)]


@pytest.mark.parametrize("look", [{}, {"face": "#25b", "ink": "white"}, {"ring": True}], ids=str)
@pytest.mark.parametrize(
    ("taught", "shown"),
    [
        *(("Save", other) for other in ("Sane", "Save as", "Saved", "Save.", "save", "Sav", "")),
        ("Sane", "Saved"),
        ("Row 18", "Row 13"),
        ("Row 1", "Row 11"),
        ("Fill", "Fil"),
        ("1.5 kg", "1,5 kg"),
    ],
)
def test_the_same_button_with_another_word_is_not(taught, shown, look):
    assert places(taught, screen((shown, (50, 50)), **look)) == []


def test_no_word_passes_for_one_that_is_a_few_letters_off():
    chance = random.Random(7)
    for _ in range(40):
        word = other = "".join(chance.choices(LETTERS, k=chance.randint(4, 7)))
        for _ in range(chance.randint(1, 4)):
            place = chance.randrange(len(other) + 1)
            other = other[:place] + chance.choice(LETTERS) + other[place + chance.randint(0, 1) :]
        look = chance.choice([{}, {"ring": True}, {"caret": True}, {"face": "#25b", "ink": "white"}])
        assert bool(places(word, screen((other, (50, 50)), **look))) == (word == other), (word, other, look)


def test_a_disabled_button_is_not_found_and_a_twin_is_told():
    assert places("Save", screen(("Save", (50, 50)), ink="#999")) == []
    assert len(places("Save", screen(("Save", (50, 50)), ("Save", (300, 50))))) == 2


def test_a_crop_grows_to_the_label_that_tells_a_place_from_its_like():
    image = screen(("", (200, 50)), ("", (200, 100)))
    assert crop(image.crop((0, 0, 640, 200)), (255, 114)) is None

    for word, y in (("From", 56), ("To", 106)):
        ImageDraw.Draw(image).text((140, y), word, "black", FONT)
    png, (across, down) = crop(image, (255, 114))

    assert Pattern(brightness(decoded(png))).places_in(brightness(image)) == [(255 - across, 114 - down)]
    assert across > 255 - 140
