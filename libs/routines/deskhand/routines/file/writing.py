"""A script as YAML. The same script always gives the same text, so a diff shows only what has changed."""

import base64
import re
from collections.abc import Mapping
from typing import Any

import msgspec
import yaml

from deskhand.events.script import OFF_SCREEN, RoutineStep, Script
from deskhand.routines.checking import may_commit
from deskhand.routines.file.reading import FORMAT

_HEADER = "# A deskhand routine. Load it with `deskhand routine import FILE`; docs/routines.md explains it.\n"
_ORDER = ("description", "params", "key", "computer", "patience_s", "makes_files", "verify")
_ODD_BREAKS = re.compile("[\x85\u2028\u2029]")  # YAML would read them back as plain ones.


class _Code(str):
    pass


class _Line(dict[str, Any]):
    pass


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    is_block = "\n" in text or isinstance(text, _Code)
    style = '"' if _ODD_BREAKS.search(text) or text.endswith("\n\n") or text == "\n" else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), style or ("|" if is_block else None))


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(_Code, _represent_text)
_Dumper.add_representer(
    _Line, lambda dumper, line: dumper.represent_mapping("tag:yaml.org,2002:map", line, True)
)


def write_routine(script: Script, pictures: Mapping[str, bytes]) -> str:
    given = msgspec.to_builtins(script) | {"params": _lines(script.params), "verify": _Code(script.verify)}
    sections: list[dict[str, Any]] = [
        {"format": FORMAT} | {key: given[key] for key in _ORDER if given.get(key)}
    ]
    if script.setup:
        sections.append({"setup": [_step(step) for step in script.setup]})
    if script.between is not None:
        sections.append({"between": [_step(step) for step in script.between]})
    sections.append({"steps": [_step(step, repeats=True) for step in script.steps]})
    if pictures:
        sections.append(
            {"pictures": {name: base64.b64encode(pictures[name]).decode() for name in sorted(pictures)}}
        )
    return _HEADER + "\n".join(
        yaml.dump(each, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30) for each in sections
    )


def _step(step: RoutineStep, *, repeats: bool = False) -> dict[str, Any]:
    written: dict[str, Any] = msgspec.to_builtins(step)
    written |= {name: _Line(written[name]) for name in ("target", "to") if name in written}
    written |= {name: _lines(written[name]) for name in ("guard", "check") if name in written}
    if step.do in OFF_SCREEN and step.text:
        written["text"] = _Code(step.text)
    if repeats and may_commit(step):  # Left out, it would be read as true.
        written["commits"] = step.commits
    return {name: written[name] for name in RoutineStep.__struct_fields__ if written.get(name, []) != []}


def _lines(parts: object) -> list[_Line]:
    return [_Line(part) for part in msgspec.to_builtins(parts)]
