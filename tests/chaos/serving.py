import threading
from contextlib import contextmanager


@contextmanager
def serving(server):
    """It is closed at the end, since an open socket would keep its namespace alive."""
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
