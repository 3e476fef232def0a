"""A way to a server that a test can cut, and that can hold back what is sent along it."""

import socket
import threading
from contextlib import suppress


class Link:
    def __init__(self, to_port):
        self._to_port, self._listener = to_port, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.is_cut, self.refused = False, 0
        self.held, self._released, self._held_word = threading.Event(), threading.Event(), None
        threading.Thread(target=self._accept, daemon=True).start()

    def hold(self, word):
        """The next request that has `word` in it waits for `release`."""
        self.held.clear()
        self._released.clear()
        self._held_word = word

    def release(self):
        self._released.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.release()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._to_port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, sink):
        with source, suppress(OSError):
            while data := source.recv(2**20):
                if self.is_cut:
                    self.refused += 1
                    break
                if self._held_word and self._held_word in data:
                    self._held_word = None
                    self.held.set()
                    self._released.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)
