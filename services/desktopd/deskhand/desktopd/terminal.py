"""What a desktop's commands print, for those who watch."""


class Terminal:
    def write(self, stream: str, data: bytes) -> None:
        """`stream` is "command", "stdout" or "stderr". Never waits for a viewer."""
