"""Whether a value that was read as JSON can be stored, and read again."""

import math

from deskhand.runtime.text import is_clean

MAX_DEPTH = 32


class Unstorable(ValueError):
    def __init__(self, why: str, fix: str = "") -> None:
        super().__init__(why)
        self.fix = fix
        self.path = ""  # Such as `.files[0].name`. It is put together on the way out.


def require_storable(value: object, *, max_depth: int = MAX_DEPTH, as_it_is: bool = True) -> None:
    """Without `as_it_is`, its text is left to be cleaned later, and its integers may be long."""

    def check(value: object, depth: int) -> None:
        if depth > max_depth:
            raise Unstorable(f"it is nested more than {max_depth} deep")
        match value:
            case str() if as_it_is and not is_clean(value):
                raise Unstorable("it holds a NUL or a lone surrogate", "Remove that character.")
            case float() if not math.isfinite(value):
                raise Unstorable("it holds a number that is not finite")
            case int() if as_it_is and abs(value) >= 2**63:
                raise Unstorable("it holds a number that does not fit in 64 bits", "Send it as a string.")
            case dict() | list():
                for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                    check(key, depth)
                    try:
                        check(item, depth + 1)
                    except Unstorable as error:
                        error.path = (f"[{key}]" if isinstance(key, int) else f".{key}") + error.path
                        raise

    check(value, 0)
