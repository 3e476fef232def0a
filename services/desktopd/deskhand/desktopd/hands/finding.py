"""Finds a target's picture on the screen."""

import math
from itertools import product

import numpy as np

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.cues import Match
from deskhand.desktopd.hands.screen import Screen
from deskhand.events.actions import Point
from deskhand.runtime.lettering import Pattern, Unusable, brightness, decoded


def find(screen: Screen, png: bytes, at: Point | None) -> list[Match]:
    """Two matches stand for any more."""
    try:
        pattern = Pattern(brightness(decoded(png)))
    except Unusable as unusable:
        raise Failure(f"The target's picture cannot be looked for: {unusable}") from None
    (height, width), scale, frame = pattern.shape, screen.scale, screen.grab()
    across, down = at or (width // 2, height // 2)
    factor, matches = scale.screen[0] / scale.picture[0], list[Match]()
    # On a screen that is scaled down, a window may have moved by part of a pixel.
    for left, top in product(range(1 if factor == 1 else 2 if factor == 2 else 3), repeat=2):
        shifted = np.roll(frame, (-top, -left), (0, 1)) if left or top else frame
        for x, y in pattern.places_in(brightness(screen.scaled(shifted))):
            point = scale.to_screen((x + across, y + down))
            box = (round(x * factor), round(y * factor), round(width * factor), round(height * factor))
            if all(math.dist(box[:2], each.box[:2]) > 3 * factor for each in matches):
                matches.append(Match((point[0] + left, point[1] + top), box))
    return matches[:2]
