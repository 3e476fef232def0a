"""Which filter keeps a value text, at each `SPOT` of a program or a file. An empty one is none."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from deskhand.routines.templates import SPOT

_ESCAPED = r"(?:\\.|[^\\])*?"
_QUOTED = rf"(?P<quote>{{}})(?P<inside>{_ESCAPED})(?:(?P=quote)|\Z)"
_TOKENS = {
    "python": r"#[^\n]*|(?P<prefix>\b[a-zA-Z]{1,2})?" + _QUOTED.format("'''|\"\"\"|'|\""),
    "node": r"//[^\n]*|/\*.*?\*/|" + _QUOTED.format("['\"`]"),
    "json": _QUOTED.format('"'),
    "sql": r"--[^\n]*|/\*.*?\*/|(?P<quote>['\"])(?P<inside>.*?)(?:(?P=quote)|\Z)",
    "other": _QUOTED.format("['\"]"),
}
_BY_SUFFIX = {
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), "node"),
    **dict.fromkeys((".json", ".jsonl"), "json"),
    **dict.fromkeys((".html", ".htm", ".xml", ".svg"), "html"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".sh", ".bash"), "shell"),
    **dict.fromkeys((".yaml", ".yml", ".toml", ".ini", ".conf", ".env"), "settings"),
    **dict.fromkeys((".pl", ".rb", ".php", ".awk"), "other"),
    ".py": "python",
    ".sql": "sql",
}
_RUNS_TEXT = re.compile(r"shell\s*=\s*True|\b(system|popen|getoutput|eval|exec|execSync)\s*\(")
_SQL = re.compile(r"\s*(insert\s+(or|into)|update\s.*\sset|delete\s+from|select\s.*\sfrom)\s", re.I | re.S)
_ADDRESS = re.compile(rf"\w+://[^\s'\"]*\Z|[?&]\w+=[^\s'\"{SPOT}]*\Z")


def language_of_file(path: str) -> str:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix.lower(), "")


def filters_in(text: str, language: str = "") -> list[str]:
    """With no language, JSON and addresses are known by their looks."""
    if not language and re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*"', text):
        language = "json"
    if language in _TOKENS:
        return list(_in_code(text, language))
    choose = _BY_PLACE.get(language, _in_text)
    return [choose(text[: spot.start()], text[spot.end() :]) for spot in re.finditer(SPOT, text)]


def _in_code(text: str, language: str) -> Iterator[str]:
    for token in re.finditer(f"{_TOKENS[language]}|{SPOT}", text, re.DOTALL):
        if token[0] == SPOT:
            is_pattern = language in ("other", "node") and re.search(r"/\^?\Z", text[: token.start()])
            yield "plain" if is_pattern else "number"
        elif token["quote"] is None:
            yield from ["words"] * token[0].count(SPOT)
        else:
            for spot in re.finditer(SPOT, token["inside"]):
                yield _in_string(token, token["inside"][: spot.start()], language)


def _in_string(string: re.Match[str], before: str, language: str) -> str:
    prefix, inside = (string.groupdict().get("prefix") or "").lower(), string["inside"]
    if (len(before) - len(before.rstrip("\\"))) % 2 and language != "sql":
        return "number"  # Its first letter would be an escape.
    if language == "json":
        return "json"
    if language == "sql":
        return "sql" if string["quote"] == "'" else "words"
    opened = r"\{[^{}]*\Z" if "f" in prefix else r"\$\{[^{}]*\Z" if string["quote"] == "`" else None
    is_quoted_again = any(before.count(quote) % 2 and quote in inside[len(before) :] for quote in "'\"")
    if opened and re.search(opened, before.replace("{{", "")):
        return "words" if is_quoted_again else "number"
    if language == "other" or "r" in prefix:
        return "words"
    if inside != SPOT and _SQL.match(inside):
        return f"{filters_in(before + SPOT, 'sql')[-1]}|string"
    if inside != SPOT and _RUNS_TEXT.search(string.string):
        return "words" if is_quoted_again else "plain"
    if is_quoted_again and re.match(r"\s*[\[{]", inside):
        return "json|string"
    return "url" if _ADDRESS.search(before) else "string"


def _in_text(before: str, after: str) -> str:
    return "url" if re.fullmatch(r"\w+://\S*", before) else ""


def _in_table(before: str, after: str) -> str:
    if before.count('"') % 2:
        return "csv_quoted"
    return "csv" if before[-1:] in ",;\t\n" and after[:1] in ",;\t\r\n" else "csv_part"


def _in_settings(before: str, after: str) -> str:
    return "json" if before.rpartition("\n")[2].count('"') % 2 else "words"


_BY_PLACE: dict[str, Callable[[str, str], str]] = {
    "csv": _in_table,
    "settings": _in_settings,
    "html": lambda before, after: "words" if before.count("<script") > before.count("</script") else "html",
}
