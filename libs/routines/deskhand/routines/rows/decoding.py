"""From bytes to text."""

import codecs
import re

import charset_normalizer

from deskhand.routines.rows.table import BadFile

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What spreadsheets save, the most usual first.
_USUAL = ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "cp950", "cp1253", "cp1254", "cp1255"]
_USUAL += ["cp1256", "cp1257", "mac_roman"]
_MESSIER_BY = 0.1
_SIGN_IN_A_WORD = re.compile(r"[^\W\d][¹³¿¥£¯¾¼§¶±][^\W\d]")
_FROM_A_MAC = re.compile("[a-z][ŠŽŸ]")
_ODD_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[^\x00-\x7f][A-Za-z\x80-\uffff]*+")
_ACCENTED = "àáâãäåæçèéêëíîïñòóôõöøùúûüœ"
_ACCENTED += _ACCENTED.upper() + "ß"
_LETTERS, _SIGNS = f"[A-Za-z{_ACCENTED}]++", "€°“”„\u2018\u2019\u201a«»…\u2013—•®™©§\xa0µ\xd7·"
_WESTERN = re.compile(
    rf"(?!.*[{_ACCENTED}]{{3}}|[{_ACCENTED}]{{2}}$)[{_SIGNS}¿¡]*+"
    rf"(?:{_LETTERS}(?:(?:[\u2019\xa0]|[\u2013—](?=[A-Z])){_LETTERS})*+ì?)?[{_SIGNS}²ºª]*+"
    r"|[£¥¢½¼¾±÷]|[cdk]?m³"
)
_WESTERN_SHARE = 0.9
_FIX = "Save it as “CSV UTF-8”, or name its encoding."


def decoded(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """With a note, if the encoding had to be guessed."""
    known = encoding or next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    if known is None and data[:200].count(0) > len(data[:200]) / 8:
        known = "utf-16-be" if data[:200:2].count(0) > data[1:200:2].count(0) else "utf-16-le"
    try:
        return data.decode(known or "utf-8").lstrip("\ufeff"), []
    except LookupError:
        raise BadFile(f"There is no encoding {known}. Give one such as cp1250 or utf-16.") from None
    except UnicodeError:
        if known:
            raise BadFile(f"It is not text in {known}. {_FIX}") from None
    lenient = data.decode(errors="replace")
    if 2 * lenient.count("\ufffd") <= len(lenient) - len(lenient.encode("ascii", "ignore")):
        line = lenient[: lenient.index("\ufffd")].count("\n") + 1
        raise BadFile(f"It is UTF-8, but not in line {line}. {_FIX}")
    return _guessed(data)


def _guessed(data: bytes) -> tuple[str, list[str]]:
    telling = b"\n".join([line for line in data.splitlines() if not line.isascii()][:200])
    name = "cp1252" if _is_western(telling.decode("cp1252", "replace")) else _likeliest(telling)
    try:
        text = data.decode(name)
    except UnicodeError:
        raise BadFile(f"It is not all in one encoding. {_FIX}") from None
    sample = re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)
    shown = sample[0] if sample else ""
    return text, [f"It is not UTF-8, and was read as {name}. If “{shown}” is wrong, name its encoding."]


def _is_western(text: str) -> bool:
    """Statistics take a lone € for Cyrillic and °C for Korean, so words that read well settle it first."""
    words = set(_ODD_WORD.findall(text))
    return sum(bool(_WESTERN.fullmatch(word)) for word in words) >= _WESTERN_SHARE * len(words)


def _likeliest(telling: bytes) -> str:
    """A few letters fit many code pages equally well, so the usual one stands unless it reads worse."""
    matches = charset_normalizer.from_bytes(telling, cp_isolation=_USUAL, threshold=0.5)
    if (best := matches.best()) is None:
        raise BadFile(f"It is not text in any usual encoding. {_FIX}")
    western = next((each for each in matches if "cp1252" in each.could_be_from_charset), None)
    if western and _FROM_A_MAC.search(str(western)):
        raise BadFile(f"It may be mac_roman, cp1250 or cp1252, which differ in its letters. {_FIX}")
    reads_well = western and western.chaos <= best.chaos + _MESSIER_BY
    return "cp1252" if reads_well and not _SIGN_IN_A_WORD.search(str(western)) else best.encoding
