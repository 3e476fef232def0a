"""A cell's number or date as its format shows it, with the English decimal point and names."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

# These follow the region of whoever looks, so no order of day and month would be safe.
LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]0+|y+|m+|d+|h+|s+|.', re.I | re.S)
_DIGITS = ("0", "#", "?")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAY_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


class Unshowable(Exception):
    pass


def shown(value: float | date | time | timedelta, pattern: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(LOCAL_DATES.get(pattern, pattern)):
        sections.append([]) if token == ";" else sections[-1].append(token)
    if not isinstance(value, int | float):
        return _moment(value, sections[0]).strip()
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    tokens, sign = _section_for(number, sections)
    text = _number(abs(number), tokens).strip()
    return sign + text if re.search("[1-9]", text) else text


def _section_for(number: Decimal, sections: list[list[str]]) -> tuple[list[str], str]:
    if any(re.match(r"\[[<>=]", token) for tokens in sections for token in tokens):
        return next((tokens for tokens in sections if _holds(number, tokens)), ["General"]), "-" * (
            number < 0
        )
    if number < 0 and len(sections) > 1 and sections[1] != ["@"]:
        return sections[1], ""
    return sections[2] if number == 0 and len(sections) > 2 else sections[0], "-" * (number < 0)


def _holds(number: Decimal, tokens: list[str]) -> bool:
    for token in tokens:
        if condition := re.fullmatch(r"\[([<>=]+)(-?[\d.]+)\]", token):
            bound = Decimal(condition[2])
            return ("<" if number < bound else ">" if number > bound else "=") in condition[1]
    return True


def _number(number: Decimal, tokens: list[str]) -> str:
    places = [place for place, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        general = f"{number.normalize(_EXACT):f}"
        return "".join(general if each.lower() in ("general", "@") else _literal(each) for each in tokens)
    if "/" in tokens[places[0] : places[-1]] and "?" in tokens:
        raise Unshowable
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, decimals = [each for each in places if each < point], [each for each in places if each > point]
    commas = [place for place, token in enumerate(tokens) if token == "," and place > places[0]]
    number = number.scaleb(2 * tokens.count("%") - 3 * sum(place > places[-1] for place in commas), _EXACT)
    parts = [
        "" if place in places or place in commas else _literal(each) for place, each in enumerate(tokens)
    ]
    number = _with_exponent(number, tokens, parts, len(whole), len(decimals))
    before, _, after = f"{number.quantize(Decimal(1).scaleb(-len(decimals)), context=_EXACT):f}".partition(
        "."
    )
    before = before.lstrip("0").rjust(sum(tokens[place] == "0" for place in whole), "0")
    if whole and any(place < whole[-1] for place in commas):
        parts[whole[0]] = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", before)
    elif whole:
        for place in reversed(whole[1:]):
            before, parts[place] = before[:-1], before[-1:]
        parts[whole[0]] = before
    else:
        parts[point] = f"{before}."
    after = after.rstrip("0").ljust(sum(tokens[place] == "0" for place in decimals), "0")
    for place, digit in zip(decimals, after, strict=False):
        parts[place] = digit
    return "".join(parts)


def _with_exponent(
    number: Decimal, tokens: list[str], parts: list[str], whole: int, decimals: int
) -> Decimal:
    for place, token in enumerate(tokens):
        if re.fullmatch(r"e[+-]0+", token, re.I):
            if whole != 1:
                raise Unshowable
            power = (
                Context(prec=decimals + 1, rounding=ROUND_HALF_UP).plus(number).adjusted() if number else 0
            )
            sign = "-" if power < 0 else token[1].strip("-")
            parts[place] = f"{token[0]}{sign}{abs(power):0{len(token) - 2}}"
            return number.scaleb(-power)
    return number


def _moment(value: date | time | timedelta, tokens: list[str]) -> str:
    if isinstance(value, timedelta):
        at = _DAY_ZERO + value
    elif isinstance(value, time):
        at = datetime.combine(_DAY_ZERO, value)
    else:
        at = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [token.lower() for token in tokens]
    if "0" not in codes:
        at = (at + timedelta(milliseconds=500)).replace(microsecond=0)
    if any(re.fullmatch(r"[begr]|\[\$-(f800|f400|x-sys.*)\]", code) for code in codes):
        raise Unshowable  # Another calendar, or whatever the region of the reader has.
    fraction, parts = iter(f"{at.microsecond:06}"), []
    for place, code in enumerate(codes):
        part = next(fraction, "0") if code == "0" else _time_part(at, codes, place) or _date_part(at, code)
        parts.append(part or _literal(tokens[place]))
    return "".join(parts)


def _time_part(at: datetime, codes: list[str], place: int) -> str | None:
    code, has_halves = codes[place], "am/pm" in codes or "a/p" in codes
    if elapsed := re.fullmatch(r"\[(h+|m+|s+)\]", code):
        unit_s = {"h": 3600, "m": 60, "s": 1}[code[1]]
        return f"{int((at - _DAY_ZERO).total_seconds() // unit_s):0{len(elapsed[1])}}"
    if code in ("am/pm", "a/p"):
        return code.upper().split("/")[at.hour >= 12]
    if code in ("h", "hh"):
        return f"{(at.hour % 12 or 12) if has_halves else at.hour:0{len(code)}}"
    if code in ("s", "ss"):
        return f"{at.second:0{len(code)}}"
    before, after = ("".join(map(_unit, part)) for part in (codes[:place], codes[place + 1 :]))
    is_minutes = code in ("m", "mm") and (before.endswith("h") or after.startswith("s"))
    return f"{at.minute:0{len(code)}}" if is_minutes else None


def _unit(code: str) -> str:
    found = re.fullmatch(r"\[?([ymdhs])+\]?", code)
    return found[1] if found else ""


def _date_part(at: datetime, code: str) -> str | None:
    month, day = _MONTHS[at.month - 1], _DAYS[at.weekday()]
    forms = {
        "y": (f"{at.year % 100:02}", f"{at.year % 100:02}", f"{at.year:04}"),
        "m": (str(at.month), f"{at.month:02}", month[:3], month, month[0]),
        "d": (str(at.day), f"{at.day:02}", day[:3], day),
    }.get(code[0])
    return forms[min(len(code), len(forms)) - 1] if forms else None


def _literal(token: str) -> str:
    if token.startswith("[") and len(token) > 1:
        currency = re.match(r"\[\$([^-\]]*)", token)
        return currency[1] if currency else ""
    if len(token) == 2 and token[0] in "_*\\":  # The first two only make room.
        return token[1] if token[0] == "\\" else ""
    return token.strip('"')
