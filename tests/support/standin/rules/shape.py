"""Fields and block types, held to the SDK's request types at every depth.

This alone refuses sampling parameters, extra fields on a toolset, unknown toolset members,
a renamed bash or editor, and cache markers on thinking: the types have no place for them.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Required, Union, get_args, get_origin, get_type_hints

from anthropic.types import ToolUnionParam
from anthropic.types.beta import BetaToolComputerUse20250124Param, BetaToolComputerUse20251124Param
from anthropic.types.message_create_params import MessageCreateParamsBase

from ..content import Json
from ..rejection import Rejection, require

JSON_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
TAGS = ("type", "role")
SENT_AS_HEADERS = ("user_profile_id", "workspace_id")


@dataclass(frozen=True)
class Record:
    """A TypedDict."""

    fields: dict[str, "Shape"]
    required: list[str]

    def is_tagged_as(self, value: Json) -> bool:
        return all(
            self.fields[tag].takes_scalar(value[tag]) if tag in value else tag not in self.required
            for tag in TAGS
            if tag in self.fields
        )

    def check(self, value: Json, path: str) -> None:
        prefix = f"{path}." if path else ""
        for name in self.required:
            require(name in value, f"{prefix}{name}: Field required")
        for name, item in value.items():
            require(name in self.fields, f"{prefix}{name}: Extra inputs are not permitted")
            self.fields[name].check(item, prefix + name)


@dataclass(frozen=True)
class Shape:
    """The JSON values that a union of types allows."""

    scalars: list[type]
    literals: list[object]
    items: "Shape | None"
    records: list[Record]
    takes_any_object: bool
    takes_anything: bool

    def takes_scalar(self, value: object) -> bool:
        return self.takes_anything or type(value) in self.scalars or value in self.literals

    def check(self, value: object, path: str) -> None:
        if self.takes_scalar(value) or (self.takes_any_object and isinstance(value, dict)):
            return
        if isinstance(value, list) and self.items:
            for index, item in enumerate(value):
                self.items.check(item, f"{path}.{index}")
        elif isinstance(value, dict) and self.records:
            self._record_for(value, path).check(value, path)
        else:
            raise Rejection(f"{path}: Input should be {' or '.join(self._expected())}")

    def _record_for(self, value: Json, path: str) -> Record:
        if len(self.records) == 1:
            return self.records[0]
        for record in self.records:
            if record.is_tagged_as(value):
                return record
        tag = value.get("type", value.get("role"))
        raise Rejection(f"{path}: Input tag {tag!r} does not match any of the expected tags")

    def _expected(self) -> Iterator[str]:
        yield from (repr(literal) for literal in self.literals)
        yield from (f"a valid {JSON_NAMES[scalar]}" for scalar in self.scalars)
        if self.items:
            yield "a valid list"
        if self.records or self.takes_any_object:
            yield "a valid dictionary"


def alternatives(hint: Any) -> list[Any]:
    if get_origin(hint) in (Required, Annotated):
        return alternatives(get_args(hint)[0])
    if get_origin(hint) in (Union, UnionType):
        return [each for member in get_args(hint) for each in alternatives(member)]
    return [float, int] if hint is float else [hint]


def shape_of(*hints: Any) -> Shape:
    """Types that JSON cannot carry, such as files and the SDK's response classes, are passed over."""
    options = [option for hint in hints for option in alternatives(hint)]
    items = [get_args(option)[0] for option in options if get_origin(option) in (list, Iterable, Sequence)]
    return Shape(
        scalars=[option for option in options if option in JSON_NAMES],
        literals=[value for option in options if get_origin(option) is Literal for value in get_args(option)],
        items=shape_of(*items) if items else None,
        records=[record_of(option) for option in options if hasattr(option, "__required_keys__")],
        takes_any_object=any(get_origin(option) is dict for option in options),
        takes_anything=object in options,
    )


@cache
def record_of(typed_dict: type) -> Record:
    hints = get_type_hints(typed_dict, include_extras=True)
    # The SDK's annotations are strings, which leaves `__required_keys__` empty.
    required = [name for name, hint in hints.items() if get_origin(hint) is Required]
    return Record({name: shape_of(hint) for name, hint in hints.items()}, required)


@cache
def request_record() -> Record:
    base = record_of(MessageCreateParamsBase)
    fields = {name: shape for name, shape in base.fields.items() if name not in SENT_AS_HEADERS}
    # The older computer tools are typed only in the SDK's beta namespace.
    tools = list[ToolUnionParam | BetaToolComputerUse20250124Param | BetaToolComputerUse20251124Param]
    return Record({**fields, "tools": shape_of(tools), "stream": shape_of(bool)}, base.required)


def check_shape(body: object) -> None:
    if not isinstance(body, dict):
        raise Rejection("The request body must be a JSON object.")
    request_record().check(body, "")
