"""Fitting an account of earlier work into a prompt."""

TOLD_CHARS, LINE_CHARS, _LEAST_LINE_CHARS = 24_000, 4000, 200


def fitted(lines: list[str]) -> list[str]:
    """Long lines give way first, and then the oldest. Each is indented, so that it cannot pass for two."""
    limit = max(_LEAST_LINE_CHARS, min(LINE_CHARS, TOLD_CHARS // max(len(lines), 1)))
    kept = lines[-(TOLD_CHARS // limit) :]
    left_out = [f"({len(lines) - len(kept)} earlier entries are left out.)"] if kept != lines else []
    return [*left_out, *("\n    ".join(cut(line, limit).splitlines()) for line in kept)]


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-limit // 2 :]}"
