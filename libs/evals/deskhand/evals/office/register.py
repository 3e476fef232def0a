"""The commonest kind of office site: a form, and a list of what it has stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from deskhand.evals.case import expect, expect_each
from deskhand.evals.office.markup import Html, bad, form, good, page, table
from deskhand.evals.web import NOT_FOUND, Request, Response, redirect

Record = dict[str, str]


@dataclass
class Register:
    name: str
    noun: str
    columns: Sequence[str]
    fields: Callable[[Record], Sequence[Html]]  # Given what was last sent, to show it again.
    objection: Callable[[Record], str] = lambda _: ""
    above: Html = field(default_factory=Html)
    to_lose: float = 0  # This many forms are thanked for and not stored.
    records: list[Record] = field(default_factory=list)

    def __call__(self, request: Request) -> Response:
        match request.path:
            case "" if request.form is not None:
                return self._take({column: request.form.get(column, "") for column in self.columns})
            case "":
                return self._form({})
            case "thanks":
                return self._page("Thank you", good(f"Your {self.noun} has been saved."))
            case "list":
                heads = [column.capitalize() for column in self.columns]
                return self._page(f"All {self.noun}s", table(heads, (each.values() for each in self.records)))
        return NOT_FOUND

    def expect_only(self, wanted: Record) -> None:
        expect(len(self.records), 1, f"Stored {self.noun}s")
        expect_each(self.records[0], wanted, f"The {self.noun}")

    def _take(self, record: Record) -> Response:
        if objection := self.objection(record):
            return self._form(record, objection)
        if self.to_lose:
            self.to_lose -= 1
        else:
            self.records.append(record)
        return redirect("thanks")

    def _form(self, sent: Record, objection: str = "") -> Response:
        return self._page(f"New {self.noun}", self.above, bad(objection), form("Submit", *self.fields(sent)))

    def _page(self, title: str, *parts: Html) -> Response:
        return page(self.name, title, *parts, menu={f"New {self.noun}": "./", f"All {self.noun}s": "list"})
