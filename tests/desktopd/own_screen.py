"""An X server that the test starts, standing in for a machine's own screen."""

import subprocess
from contextlib import ExitStack, contextmanager

from Xlib import X
from Xlib.display import Display

from deskhand.events.desk import Open, Sight
from tests.desktopd.seat import Seat

_X_SERVER = "Xtigervnc -depth 24 -extension GLX -noreset -nolisten tcp -rfbport -1 -displayfd 1 -geometry"
_INPUT = X.KeyPressMask | X.KeyReleaseMask | X.ButtonPressMask | X.ButtonReleaseMask | X.Button1MotionMask


class OwnScreen:
    """A white window covers it, and records all the input that arrives."""

    def __init__(self, programs, size):
        self._programs, self._events = programs, []
        self.server = self.start(*_X_SERVER.split(), "{}x{}".format(*size), stdout=subprocess.PIPE)
        self.name = f":{int(self.server.stdout.readline())}"
        self.display = Display(self.name)
        self.root = self.display.screen().root
        self.window = self.root.create_window(
            0, 0, *size, 0, X.CopyFromParent, background_pixel=0xFFFFFF, event_mask=_INPUT
        )
        self.window.map()
        self.display.sync()

    def start(self, *command, **options):
        process = self._programs.enter_context(subprocess.Popen(command, **options))
        self._programs.callback(process.terminate)  # Unlike a kill, it lets X remove its socket.
        return process

    def paint(self, colour, *box):
        self.window.fill_rectangle(self.window.create_gc(foreground=colour), *box)
        self.display.sync()

    def events(self, kind):
        self.display.sync()
        self._events += [self.display.next_event() for _ in range(self.display.pending_events())]
        return [each for each in self._events if each.type == kind]

    def buttons(self, kind=X.ButtonPress):
        return [(each.detail, each.root_x, each.root_y) for each in self.events(kind)]

    def keys(self, kind=X.KeyPress):
        return [self.display.keycode_to_keysym(each.detail, 0) for each in self.events(kind)]

    def anything_down(self):
        return any(self.display.query_keymap()) or bool(self.root.query_pointer().mask)


@contextmanager
def own_screen(monkeypatch, size=(640, 400)):
    with ExitStack() as programs:
        screen = OwnScreen(programs, size)
        programs.callback(screen.display.display.socket.close)
        monkeypatch.setenv("DISPLAY", screen.name)
        for name in ("WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
            monkeypatch.delenv(name, raising=False)
        yield screen


async def attach(machine, data_dir):
    seat = Seat(machine.handle, data_dir)
    seat.sight = await seat.send(Open(seat.name, seat.epoch, kind="attached"))
    assert isinstance(seat.sight, Sight), seat.sight
    seat.boot = seat.sight.boot
    return seat
