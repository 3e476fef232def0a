class DeskhandError(Exception):
    """The base of the client's errors."""


class Unreachable(DeskhandError):
    """The server did not answer, or stopped in the middle."""


class ApiError(DeskhandError):
    """The server answered with a problem."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail
