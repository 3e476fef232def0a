"""The plain HTML that the suite's sites are made of. A `str` is text; only `Html` is markup."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from deskhand.evals.web import Response

_STYLE = """
body { margin: 0; font: 15px/1.4 sans-serif; color: #1c2430; background: #f4f6f8 }
header { padding: 10px 32px; background: #24405e; color: white } header b { margin-right: 24px }
header a { margin-right: 16px; color: white } main { max-width: 860px; padding: 0 32px 32px }
h1 { font-size: 22px } h2 { font-size: 17px } main a { margin-right: 8px }
table { margin: 12px 0; border-collapse: collapse; background: white }
th, td { padding: 4px 14px; border: 1px solid #c8d0d8; text-align: left }
label { display: block; margin: 8px 0 }
label span { display: inline-block; width: 170px; vertical-align: top }
input, select, textarea, button { font: inherit; padding: 3px 6px }
button { margin: 4px 0; padding: 4px 16px }
.good, .bad, blockquote { margin: 12px 0; padding: 8px 14px; background: white; white-space: pre-line }
.good { background: #d8f0dc } .bad { background: #fadcdc }
"""


class Html(str):
    pass


def tag(element: str, /, *children: object, **attributes: object) -> Html:
    given = {name.rstrip("_"): value for name, value in attributes.items() if value is not False}
    start = element + "".join(f' {name}="{escape(str(value))}"' for name, value in given.items())
    inner = "".join(child if isinstance(child, Html) else escape(str(child)) for child in children)
    return Html(f"<{start}>" if element == "input" else f"<{start}>{inner}</{element}>")


def page(site: str, title: str, *parts: object, menu: Mapping[str, str] = {}) -> Response:
    head = tag("head", tag("title", f"{title} - {site}"), tag("style", Html(_STYLE)))
    header = tag("header", tag("b", site), *(link(text, to) for text, to in menu.items()))
    body = tag("body", header, tag("main", tag("h1", title), *parts))
    return Response(f"<!doctype html>{tag('html', head, body, lang='en')}".encode())


def link(text: object, to: str) -> Html:
    return tag("a", text, href=to)


def good(text: str) -> Html:
    return tag("p", text, class_="good", role="status") if text else Html()


def bad(text: str) -> Html:
    return tag("p", text, class_="bad", role="alert") if text else Html()


def table(heads: Sequence[str], rows: Iterable[Iterable[object]]) -> Html:
    body = [tag("tr", *(tag("td", cell) for cell in row)) for row in rows]
    empty = tag("tr", tag("td", "Nothing here yet.", colspan=len(heads)))
    return tag("table", tag("tr", *(tag("th", head) for head in heads)), *(body or [empty]))


def form(button: str, *fields: Html, action: str | bool = False) -> Html:
    return tag("form", *fields, tag("button", button), method="post", action=action, autocomplete="off")


def entry(label: str, name: str, value: object = "", kind: str = "text") -> Html:
    box = tag("input", type=kind, name=name, value=value, size=36, required=True)
    return tag("label", tag("span", label), box)


def hidden(name: str, value: object) -> Html:
    return tag("input", type="hidden", name=name, value=value)


def lines(label: str, name: str) -> Html:
    return tag("label", tag("span", label), tag("textarea", name=name, rows=3, cols=44, required=True))


def choice(label: str, name: str, options: Iterable[str], chosen: str = "") -> Html:
    listed = (tag("option", each, selected=each == chosen) for each in options)
    box = tag("select", tag("option", "Choose…", value=""), *listed, name=name, required=True)
    return tag("label", tag("span", label), box)


def tick(label: str, name: str, ticked: bool = False) -> Html:
    return tag("label", tag("input", type="checkbox", name=name, checked=ticked), " ", label)


def radios(label: str, name: str, options: Iterable[str], chosen: str = "") -> Html:
    buttons = (
        tag("label", tag("input", type="radio", name=name, value=each, checked=each == chosen), " ", each)
        for each in options
    )
    return tag("fieldset", tag("legend", label), *buttons)
