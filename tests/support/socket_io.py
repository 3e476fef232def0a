"""npm's socket.io-client, in a process of its own."""

import json
import queue
import subprocess
import threading
from pathlib import Path

from scripts.page import find_node

_SCRIPT = Path(__file__).parents[2] / "web/scripts/socket-io-client.mjs"


class SocketIo:
    """`options` are the client's own. `heard` has each event so far, as a list of its name and arguments."""

    def __init__(self, url, token=None, **options):
        options = {"reconnectionDelay": 50} | ({"auth": {"token": token}} if token else {}) | options
        command = [find_node() / "node", _SCRIPT, url, json.dumps(options)]
        self._node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.heard, self._lines, self._taken = [], queue.Queue(), set()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        for line in self._node.stdout:
            self._lines.put(json.loads(line))

    def emit(self, event, *arguments):
        """Returns when the server has it."""
        print(json.dumps([event, *arguments]), file=self._node.stdin, flush=True)
        self.until("sent")

    def until(self, event, fits=lambda *_: True):
        """The argument, or list of them, of the first such event that has not been asked for yet."""
        number = 0
        while True:
            if number == len(self.heard):
                try:
                    self.heard.append(self._lines.get(timeout=60))
                except queue.Empty:
                    raise AssertionError(f"No {event} among {str(self.heard)[:3000]}") from None
            name, *arguments = self.heard[number]
            if name == event and number not in self._taken and fits(*arguments):
                self._taken.add(number)
                return arguments[0] if len(arguments) == 1 else arguments
            number += 1

    def all(self, event):
        return [arguments[0] for name, *arguments in self.heard if name == event]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._node.kill()
        self._reader.join()
        with self._node:
            pass
