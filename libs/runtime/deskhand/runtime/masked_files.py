"""Secrets in files. Text is masked. That would ruin any other file, which is kept whole or not at all."""

from deskhand.runtime.masking import Flow, Mask


class HoldsSecret(Exception):
    def __init__(self) -> None:
        super().__init__("it holds a secret's value, and is not text in which that could be masked.")


class FileMask:
    def __init__(self, mask: Mask) -> None:
        self._flow = Flow(mask)
        self._is_text = True
        self._waiting = b""  # What has gone in and not yet come out.
        self._is_changed = False

    def feed(self, chunk: bytes) -> bytes:
        if not self._flow.mask:
            return chunk
        self._is_text &= b"\0" not in chunk and not chunk.startswith(b"%PDF-")
        return self._compared(chunk, self._flow.feed(chunk))

    def finish(self) -> bytes:
        """Raises `HoldsSecret`."""
        rest = self._compared(b"", self._flow.flush())
        if self._is_changed and not self._is_text:
            raise HoldsSecret
        return rest

    def _compared(self, taken: bytes, given: bytes) -> bytes:
        if not self._is_changed:
            waiting = self._waiting + taken
            self._is_changed, self._waiting = not waiting.startswith(given), waiting[len(given) :]
        return given


def masked_file(data: bytes, mask: Mask) -> bytes:
    """Raises `HoldsSecret`."""
    file = FileMask(mask)
    return file.feed(data) + file.finish()
