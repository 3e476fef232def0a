"""What programs make of their arguments and input, and so which filter keeps a value text in each."""

import re
from collections.abc import Iterator

from deskhand.routines.languages import filters_in, language_of_file
from deskhand.routines.shell_syntax import Command, Syntax, Word
from deskhand.routines.templates import SPOT

# A program, the option that hands it code, and the language of that code.
_INTERPRETERS = (
    (r"(ba|da|z|k|a)?sh|su", r"-\w*c|--command", "shell"),
    (r"python[\d.]*", r"-\w*c", "python"),
    (r"node(js)?|deno|bun", r"-[ep]+|--eval|--print", "node"),
    (r"sqlite3?|psql|duckdb", r"-\w*c|-cmd|--command", "sql"),
    (r"perl|ruby|php|lua|Rscript|mysql|mariadb|osascript", r"-\w*[eEr]|--execute", "other"),
)
_JOINS_AS_CODE = ("eval", "ssh", "watch", "trap", "alias")
_TAKES_NAMES = (
    "read",
    "unset",
    "declare",
    "typeset",
    "local",
    "export",
    "readonly",
    "mapfile",
    "source",
    ".",
)
_COMPARES = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
_ARGUMENTS_OF = {
    "jq": {"--arg": 2, "--argjson": 2, "--slurpfile": 2, "--rawfile": 2, "--indent": 1},
    "awk": {"-v": 1, "-F": 1},
    "printf": {"-v": 1},
    "grep": {"-m": 1, "-A": 1, "-B": 1, "-C": 1},
}
_IN_QUOTES = {"": "shell", "'": "shell_single", '"': "shell_double"}


def filters_at(syntax: Syntax) -> dict[int, str]:
    """For each hole, by its position: what it needs beyond the shell's own quoting."""
    needs = [(spot, "number") for spot in syntax.computed]
    assigned = list[tuple[str, Word]]()
    for command in syntax.commands:
        for word, filters in _read(command):
            needs += zip(word.spots, filters, strict=True)
            if assignment := re.match(r"(\w+)\+?=", word.text):
                assigned.append((assignment[1], word))
    # A variable is put in as it stands, so a value that reaches code through one cannot be escaped.
    for name, word in reversed(assigned):
        if uses := {need for spot, need in needs if spot == name and need not in ("", "filename")}:
            strictest = "number" if "number" in uses else "plain" if uses & {"plain", "shell"} else "words"
            needs = [*((spot, strictest) for spot in word.spots), *needs]
    return {spot: need for spot, need in reversed(needs) if isinstance(spot, int) and need}


def filters_in_script(text: str) -> list[str]:
    """For shell code that takes each value in place, since it cannot be given a variable."""
    syntax, chains = Syntax(text), list[str]()
    needs = filters_at(syntax)
    for spot in re.finditer(SPOT, text):
        need, quoting = needs.get(spot.start(), ""), syntax.quoting.get(spot.start(), "")
        if need == "number":
            chains.append(need)
        elif quoting in _IN_QUOTES and spot.start() - 1 not in syntax.dangling and "`" not in text:
            chains.append(_chain(need, _IN_QUOTES[quoting]))
        else:
            chains.append(_chain("words" if quoting else "plain", need))
    return chains


def filters_for(text: str, language: str) -> list[str]:
    return filters_in_script(text) if language == "shell" else filters_in(text, language)


def _read(command: Command) -> Iterator[tuple[Word, list[str]]]:
    for number, word in enumerate(command.words):
        if word.spots:
            needs = _in_argument(command, number)
            yield word, [needs] * len(word.spots) if isinstance(needs, str) else needs
    for operator, word in command.redirects:
        if operator.startswith("<<"):
            yield word, filters_for(word.text, _language_read_by(command))
        else:
            yield word, ["" if word.text == SPOT else "filename"] * len(word.spots)


def _in_argument(command: Command, number: int) -> str | list[str]:
    word, program, texts = command.words[number], command.program, [each.text for each in command.words]
    text, option = word.text, texts[number - 1] if number else ""
    is_compared = option in _COMPARES or any(each in _COMPARES for each in texts[number + 1 : number + 2])
    if program == "let" or (is_compared and program not in ("[", "test")) or re.match(r"\w+\[.*\0.*]=", text):
        return "number"
    if program in _TAKES_NAMES:
        return "number" if "-i" in texts else "" if re.match(r"\w+=", text) else "plain"
    if program in _JOINS_AS_CODE and word is not command.argv[0]:
        joined = " ".join(each.text for each in command.argv[1:] if each.text[:1] != "-" or each.spots)
        first = sum(len(each.spots) for each in command.words[len(texts) - len(command.argv) : number])
        return filters_in_script(joined)[first : first + len(word.spots)]
    if command.argv and word is command.argv[0]:
        return "plain"
    if option == "-v" and program in ("printf", "test", "[", "[["):
        return "plain"
    for name, flag, language in _INTERPRETERS:
        if re.fullmatch(flag, option) and any(
            re.fullmatch(f"(.*/)?({name})", each) for each in texts[:number]
        ):
            return filters_for(text, language)
    return _by_program(command, word, option)


def _by_program(command: Command, word: Word, option: str) -> str | list[str]:
    text, program = word.text, re.sub("^[gm]awk$", "awk", command.program)
    flags = " ".join(each.text for each in command.argv if each.text.startswith("-"))
    is_first = word is _first_operand(command, program)
    is_pattern = option in ("-e", "--regexp", "--expression") or (is_first and not _has(flags, "ef", "file"))
    match program:
        case "echo" | "printf":
            return _printed(command, word, is_first, flags)
        case "curl" | "wget":
            return _in_request(text, option)
        case "sqlite3" | "sqlite" | "duckdb" if not is_first:
            return filters_in(text, "sql")
        case "grep" | "egrep" if is_pattern:
            is_extended = program == "egrep" or _has(flags, "EP", "extended|perl")
            return "line" if _has(flags, "F", "fixed") else "egrep" if is_extended else "grep"
        case "sed" if is_pattern:
            return [_in_sed(text, spot.start(), flags) for spot in re.finditer(SPOT, text)]
        case "awk" if option == "-v":
            return "backslashes"
        case "awk" if is_first:
            return filters_in(text, "other")
        case "jq" if is_first:
            return filters_in(text, "json")
        case _:
            return filters_in(text)


def _printed(command: Command, word: Word, is_first: bool, flags: str) -> list[str]:
    if command.program == "echo":
        layer = "backslashes" if _has(flags, "e") else ""
        printed = [each for each in command.argv[1:] if not re.fullmatch("-[neE]+", each.text)]
        before = "".join(f"{each.text} " for each in printed[: [id(w) for w in printed].index(id(word))])
        whole = " ".join(each.text for each in printed)
    else:
        form = (_first_operand(command, "printf") or word).text
        layer = "printf" if is_first else "backslashes" if "%b" in form and "%s" not in form else ""
        before, whole = "" if is_first else _before_argument(command, word, form), word.text
        whole = whole if is_first else before + whole
    whole = whole.replace("\\n", "\n").replace("\\t", "\t") if layer else whole
    needs = filters_for(whole, _language_of_output(command))[before.count(SPOT) :]
    return [_chain(need, layer) for need in needs[: len(word.spots)]]


def _before_argument(command: Command, word: Word, form: str) -> str:
    """What printf has printed when it comes to this argument, as far as its format says."""
    operands = [id(each) for each in command.argv]
    place = operands.index(id(word)) - operands.index(id(_first_operand(command, "printf") or word)) - 1
    pieces = re.split(r"%[-\d.]*[a-z]", form.replace("%%", "").replace(SPOT, "_"))
    return "_".join(pieces[: place % max(len(pieces) - 1, 1) + 1]).replace("\\n", "\n").replace("\\t", "\t")


def _in_request(text: str, option: str) -> str | list[str]:
    if joined := re.match(r"(--[\w-]+)=(.*)|(-[dFH])(.+)", text, re.DOTALL):
        option, text = joined[1] or joined[3], joined[2] or joined[4] or ""
    if re.fullmatch(r"-[a-zA-Z]*d|--data(-raw|-binary|-ascii)?|--json|--(post|body)-data", option):
        if text == SPOT:
            return "" if option == "--data-raw" else "body"
        return filters_in(text, "json") if re.match(r"\s*[\[{]", text) else "url"
    if option == "--data-urlencode":
        return "" if re.match(r"[^\0@]*=", text) else "words"
    if option in ("-F", "--form"):
        return "form"
    if option in ("-H", "--header", "-A", "-b", "-u", "--user"):
        return "line"
    is_address = text != SPOT and option not in ("-o", "-O", "--output", "-T", "--form-string")
    return "url" if is_address and not text.startswith(SPOT) else filters_in(text)


def _in_sed(script: str, at: int, flags: str) -> str:
    before, escaped = re.sub(r"\\.", "", script[:at]), "esed" if _has(flags, "Er", "regexp-ext") else "sed"
    if re.search(r"[/|#]\w*e\w*\s*(;|$)", script[at:]) and "s" in before:
        return "plain"  # What it makes may be run as a command.
    if re.search(r"(^|[;\n{\d$/])\s*s(/[^/]*){1,2}$|(^|[;\n{,])\s*/[^/]*$", before):
        return escaped
    if re.search(r"(^|[;\n{\d$/])\s*s([|#!])((?!\2).)*(\2((?!\2).)*)?$", before):
        return f"words|{escaped}"
    return "line|backslashes" if re.search(r"(^|[\d$/])\s*[aic]\b", script[:at]) else "number"


def _language_read_by(command: Command) -> str:
    for name, flag, language in _INTERPRETERS:
        if re.fullmatch(name, command.program):
            operands = [each.text for each in command.argv[1:]]
            has_code = any(re.fullmatch(flag, each) for each in operands)
            has_script = language != "sql" and bool(operands) and not operands[0].startswith("-")
            return "" if has_code or has_script else language
    if command.program in ("xargs", "ssh", "at"):
        return "shell"
    return _language_of_output(command) if command.program in ("cat", "tee") else ""


def _language_of_output(command: Command) -> str:
    files = [word for operator, word in command.redirects if operator in (">", ">>", ">|", "&>")]
    files += command.argv[1:] if command.program == "tee" else []
    known = next(filter(None, (language_of_file(each.text) for each in files)), "")
    return known or (_language_read_by(command.piped_to) if command.piped_to else "")


def _first_operand(command: Command, program: str) -> Word | None:
    words, skips = command.argv[1:], _ARGUMENTS_OF.get(program, {})
    while words and re.match(r"-[-\w]", words[0].text):
        words = words[1 + skips.get(words[0].text, 0) :]
    return words[0] if words else None


def _has(flags: str, letters: str, long: str = "$^") -> bool:
    return bool(re.search(rf"(^| )(-[a-zA-Z]*[{letters}]|--({long}))", flags))


def _chain(*filters: str) -> str:
    return "|".join(filter(None, filters))
