"""mss and python-xlib on sockets that are already connected. Both know only display names."""

import ctypes
import socket
from typing import Any

import mss
from mss.linux import xcb
from Xlib.display import Display
from Xlib.support import connect


def open_display(fd: int) -> Any:
    connect.get_socket = lambda *_: socket.socket(fileno=fd)
    connect.get_auth = lambda *_: (b"", b"")
    display = Display(":0")
    display.set_error_handler(lambda *_: None)  # Any window may close between two requests about it.
    return display


def open_capture(fd: int) -> mss.MSS:
    internals: Any = xcb
    internals.initialize()
    library = internals.LIB.xcb
    library.xcb_connect_to_fd.restype = ctypes.POINTER(internals.Connection)
    library.xcb_connect = lambda *_: library.xcb_connect_to_fd(fd, None)
    _put_root_visual_first(internals)
    return mss.MSS(display=":0")


def _put_root_visual_first(internals: Any) -> None:
    # Xvnc lists depth 24 twice, with the root's visual in the second entry; mss searches only the first.
    listed = internals.screen_allowed_depths

    def lacks_root_visual(screen: Any, depth: Any) -> bool:
        return all(visual.visual_id != screen.root_visual for visual in internals.depth_visuals(depth))

    internals.screen_allowed_depths = lambda screen: sorted(
        listed(screen), key=lambda depth: lacks_root_visual(screen, depth)
    )
