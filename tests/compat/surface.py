"""What programs rely on, as sentences. `python -m tests.compat.surface` prints today's.

A *promise* must stay. A *demand* may not be added to anything that was promised before, and a *bound*
on input may be neither added to it nor tightened.
"""

import inspect
import json
import re
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path
from typing import get_args, is_typeddict

import click
import msgspec

FILE = Path(__file__).parent / "surface.json"
_MODULES = re.compile(r"\b(\w+\.)+")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")


@dataclass
class Surface:
    promises: list[str] = field(default_factory=list)
    demands: dict[str, str] = field(default_factory=dict)  # Each with the promise that it burdens.
    bounds: dict[str, float] = field(default_factory=dict)  # By "promise | keyword".

    def as_json(self):
        parts = asdict(self) | {"promises": sorted(set(self.promises))}
        return json.dumps(parts, indent=0, sort_keys=True) + "\n"


def breaks(old, new):
    promised = set(old.promises)
    found = [f"gone: {each}" for each in promised - set(new.promises)]
    found += [
        f"new: {each}" for each, of in new.demands.items() if of in promised and each not in old.demands
    ]
    for name, bound in new.bounds.items():
        of, _, keyword = name.rpartition(" | ")
        before = old.bounds.get(name)
        if of in promised and (before is None or (bound < before if keyword in _UPPER else bound > before)):
            found.append(f"tighter: {name} {bound}")
    return sorted(found)


def stored():
    return Surface(**json.loads(FILE.read_text()))


def today():
    from deskhand import client, events
    from deskhand.api.app import create_app
    from deskhand.cli.main import deskhand
    from deskhand.runtime.settings import Settings

    surface = Surface()
    needed = [
        each for each in inspect.signature(create_app).parameters.values() if each.default is each.empty
    ]
    add_api(surface, create_app(*[None] * len(needed)).openapi_schema.to_schema())
    add_command(surface, "deskhand", deskhand)
    add_settings(surface, Settings)
    for module in (client, events):
        for name in module.__all__:
            add_python(surface, f"{module.__name__}.{name}", getattr(module, name))
    with client.Client("http://deskhand.invalid", "token") as made:  # It connects only when it is used.
        for name, part in vars(made).items():
            if not name.startswith("_"):
                add_python(surface, f"deskhand.client.Client().{name}", type(part), made_by_users=False)
    return surface


def add_api(surface, document):
    schemas = _Schemas(surface, document["components"]["schemas"])
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            surface.promises.append(route := f"{method.upper()} {path}")
            for each in operation.get("parameters", ()):
                schemas.takes(place := f"{route} {each['in']} {each['name']}", each["schema"])
                if each.get("required"):
                    surface.demands[f"{place} is required"] = route
            body = operation.get("requestBody", {})
            for media, content in body.get("content", {}).items():
                schemas.takes(f"{route} body {media}", content["schema"])
            if body.get("required"):
                surface.demands[f"{route} needs a body"] = route
            for status, response in operation["responses"].items():
                if status.startswith("2"):
                    surface.promises.append(f"{route} {status}")
                    for media, content in response.get("content", {}).items():
                        schemas.gives(f"{route} {status} {media}", content.get("schema", {}))


def add_settings(surface, settings):
    _, parts = msgspec.json.schema_components([settings], schema_hook=lambda _: {"type": "string"})
    _Schemas(surface, parts).takes("setting", parts[settings.__name__])


class _Schemas:
    def __init__(self, surface, components):
        self._surface, self._components, self._seen = surface, components, set()

    def takes(self, place, schema):
        surface = self._surface
        surface.promises.append(place)
        if schema.get("default") is not None:
            surface.promises.append(f"{place} is {json.dumps(schema['default'])} by default")
        for option in self._options(schema):
            if "$ref" in option:
                name = option["$ref"].rpartition("/")[2]
                surface.promises.append(f"{place} takes {name}")
                self._once(self.takes, f"sent {name}", name)
                continue
            surface.promises += [f"{place} takes {each}" for each in _types(option)]
            surface.promises += [f"{place} takes {json.dumps(each)}" for each in option.get("enum", ())]
            surface.bounds |= {f"{place} | {key}": option[key] for key in (*_UPPER, *_LOWER) if key in option}
            if "pattern" in option:
                surface.demands[f"{place} must match {option['pattern']}"] = place
            if "enum" in option:
                surface.demands[f"{place} takes only listed values"] = place
            surface.demands |= {f"{place}.{name} is required": place for name in option.get("required", ())}
            for inner, part in _parts(place, option):
                self.takes(inner, part)

    def gives(self, place, schema):
        surface = self._surface
        surface.promises.append(place)
        for option in self._options(schema):
            name = option.get("$ref", "").rpartition("/")[2]
            surface.demands |= {
                f"{place} may be {each}": place for each in ([name] if name else _types(option))
            }
            surface.promises += [f"{place} may be {json.dumps(each)}" for each in option.get("enum", ())]
            surface.promises += [f"{place} always has {each}" for each in option.get("required", ())]
            if name:
                self._once(self.gives, f"got {name}", name)
            for inner, part in _parts(place, option):
                self.gives(inner, part)

    def _options(self, schema):
        options = schema.get("oneOf") or schema.get("anyOf")
        return [each for option in options for each in self._options(option)] if options else [schema]

    def _once(self, walk, place, name):
        if place not in self._seen:
            self._seen.add(place)
            walk(place, self._components[name])


def _types(schema):
    types = schema.get("type", [])
    return types if isinstance(types, list) else [types]


def _parts(place, schema):
    yield from ((f"{place}.{name}", part) for name, part in schema.get("properties", {}).items())
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            yield f"{place}[]", schema[key]


def add_command(surface, path, command):
    surface.promises.append(path)
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in (each for each in command.params if not getattr(each, "hidden", False)):
        names = (
            [f"argument {arguments.index(each) + 1}"]
            if each in arguments
            else each.opts + each.secondary_opts
        )
        for place in (f"{path} {name}" for name in names):
            surface.promises += [
                place,
                f"{place} {'is a flag' if getattr(each, 'is_flag', False) else 'has a value'}",
            ]
            surface.promises += [f"{place} repeats"] * (each.multiple or each.nargs == -1)
            surface.promises += [f"{place} takes {choice}" for choice in getattr(each.type, "choices", ())]
            if isinstance(each.default, str | int | float) and each.default is not False:
                surface.promises.append(f"{place} is {each.default} by default")
            if each.type.name != "text":
                surface.demands[f"{place} must be {each.type.name.removesuffix(' range')}"] = place
            for keyword, name in (("minimum", "min"), ("maximum", "max")):
                if (bound := getattr(each.type, name, None)) is not None:
                    surface.bounds[f"{place} | {keyword}"] = bound
        if each.required:
            surface.demands[f"{path} {names[-1]} is required"] = path
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            add_command(surface, f"{path} {name}", command.get_command(context, name))


def add_python(surface, place, thing, made_by_users=True):
    surface.promises.append(place)
    if inspect.isfunction(thing):
        _add_signature(surface, place, thing)
    elif isinstance(thing, type):
        members = [
            *getattr(thing, "__struct_fields__", ()),
            *(thing.__members__ if issubclass(thing, Enum) else ()),
        ]
        surface.promises += [f"{place}.{name}" for name in members]
        if issubclass(thing, Exception):
            surface.promises += [f"{place} is a {base.__name__}" for base in thing.__mro__[1:-2]]
        for name, member in inspect.getmembers(
            thing, lambda each: inspect.isfunction(each) or isinstance(each, property)
        ):
            if not name.startswith("_") or (
                name == "__init__" and made_by_users and not issubclass(thing, Enum)
            ):
                add_python(surface, f"{place}.{name}", member)


def _add_signature(surface, place, function):
    signature = inspect.signature(function)
    returned = inspect.formatannotation(signature.return_annotation)
    if "TaskCreated |" in returned:  # A release may add types of events.
        returned = "Event"
    surface.promises.append(f"{place} returns {_MODULES.sub('', returned)}")
    for number, each in enumerate(signature.parameters.values()):
        if each.kind is each.VAR_KEYWORD:
            unpacked = [kind for kind in get_args(each.annotation) if is_typeddict(kind)]
            surface.promises += [f"{place}({name}=)" for kind in unpacked for name in kind.__annotations__]
        elif each.name != "self":
            surface.promises += [f"{place}({each.name}=)"] * (each.kind is not each.POSITIONAL_ONLY)
            surface.promises += [f"{place} takes {each.name} at {number}"] * (
                each.kind is not each.KEYWORD_ONLY
            )
            if each.default is each.empty:
                surface.demands[f"{place} needs {each.name}"] = place


if __name__ == "__main__":
    print(today().as_json(), end="")
