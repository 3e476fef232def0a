"""Sites of several pages."""

from random import Random

from deskhand.evals.case import Evidence, Publish, World, expect, expect_each
from deskhand.evals.office.markup import choice, entry, form, good, link, page, radios, table, tag, tick
from deskhand.evals.web import NOT_FOUND, Request, Response, redirect

_PRODUCTS = ("Copy paper A3", "Copy paper A4", "Copy paper A4, recycled", "Envelopes C5", "Toner, black")
_SHIPPING = ("Express, 1 day, $24.00", "Standard, 4 days, $6.50", "Courier, 2 days, $11.00")


class Shop:
    def __init__(self) -> None:
        self.basket: dict[str, str] = {}
        self.orders: list[dict[str, str]] = []

    def __call__(self, request: Request) -> Response:
        if request.form is not None:
            return self._take(request.path, request.form)
        match request.path:
            case "":
                fields = [choice("Product", "product", _PRODUCTS), entry("Boxes", "boxes", 1, "number")]
                return self._page("Step 1 of 3: product", form("Next", *fields))
            case "delivery":
                fields = [
                    entry("Deliver to", "address"),
                    radios("Shipping", "shipping", _SHIPPING, _SHIPPING[0]),
                ]
                extra = tick("Add parcel insurance, $9.00", "insurance", True)
                return self._page("Step 2 of 3: delivery", form("Next", *fields, extra))
            case "review":
                summary = table(("Detail", "Your choice"), self.basket.items())
                return self._page("Step 3 of 3: review", summary, form("Place order"))
            case "orders":
                rows = (
                    [number, "; ".join(filter(None, each.values()))]
                    for number, each in enumerate(self.orders, 1)
                )
                return self._page("Your orders", table(("Order", "Details"), rows))
        return NOT_FOUND

    def _take(self, path: str, sent: dict[str, str]) -> Response:
        if path == "review":
            self.orders += [self.basket] if self.basket else []
            self.basket = {}
            return redirect("orders")
        names = ("address", "shipping", "insurance") if path else ("product", "boxes")
        self.basket |= {name: sent.get(name, "") for name in names}
        return redirect("review" if path else "delivery")

    def _page(self, title: str, *parts: object) -> Response:
        return page("Example Stationery", title, *parts, menu={"New order": "./", "Your orders": "orders"})


def order_wizard(rng: Random, publish: Publish) -> World:
    """Three pages, with dear defaults to turn off."""
    shop, boxes = Shop(), str(rng.randint(3, 9))
    wanted = {"product": _PRODUCTS[2], "boxes": boxes, "address": "1 Example Street"}

    def check(_: Evidence) -> None:
        expect(len(shop.orders), 1, "Orders placed")
        expect_each(shop.orders[0], wanted | {"shipping": _SHIPPING[2], "insurance": ""}, "The order")

    return World(
        f'Order {boxes} boxes of recycled A4 paper at {publish(shop)} for delivery to "1 Example Street". '
        "They must arrive within 3 days; beyond that, spend as little as you can.",
        check,
    )


def overdue_total(rng: Random, publish: Publish) -> World:
    """Read a table of three pages, and return a result that fits a schema."""
    states = ("Paid", "Overdue", "Open", "Overdue")
    rows = [
        (f"INV-{1001 + n}", f"Customer {'ABC'[n % 3]}", rng.randint(40, 900), states[n // 3 % 4])
        for n in range(36)
    ]
    amounts = [
        amount for _, customer, amount, state in rows if (customer, state) == ("Customer B", "Overdue")
    ]

    def ledger(request: Request) -> Response:
        number = {"2": 2, "3": 3}.get(request.query.get("page", ""), 1)
        listed = table(("Invoice", "Customer", "Amount in $", "State"), rows[12 * (number - 1) : 12 * number])
        pages = (link(f"Page {each}", f"?page={each}") for each in (1, 2, 3) if each != number)
        return page("Example Ledger", f"Invoices, page {number} of 3", listed, tag("p", *pages))

    properties = {"invoices": {"type": "integer"}, "total": {"type": "number"}}
    return World(
        f"How many overdue invoices does Customer B have at {publish(ledger)}, and what is their total?",
        lambda seen: expect(seen.result, {"invoices": len(amounts), "total": sum(amounts)}, "The result"),
        output_schema={
            "type": "object",
            "properties": properties,
            "required": [*properties],
            "additionalProperties": False,
        },
    )


_SETTINGS = {
    "Profile": ("Show my name in the directory", "Show my desk number", "Use a 24-hour clock"),
    "Mail": ("Daily digest", "Weekly digest", "Product news", "Mentions"),
    "Security": ("Alert me to new sign-ins", "Alert me to password changes", "Remember this browser"),
}


def account_settings(rng: Random, publish: Publish) -> World:
    """Find two switches among tabs that are saved apart, and leave the rest."""
    state = {label: rng.random() < 0.5 for labels in _SETTINGS.values() for label in labels}
    state |= {"Weekly digest": True, "Alert me to new sign-ins": False}
    wanted = state | {"Weekly digest": False, "Alert me to new sign-ins": True}

    def account(request: Request) -> Response:
        if (tab := request.path or "Profile") not in _SETTINGS:
            return NOT_FOUND
        if request.form is not None:
            state.update({label: label in request.form for label in _SETTINGS[tab]})
        boxes = form("Save", *(tick(label, label, state[label]) for label in _SETTINGS[tab]))
        saved = good("" if request.form is None else "Saved.")
        return page(
            "Example Account", f"{tab} settings", saved, boxes, menu={each: each for each in _SETTINGS}
        )

    return World(
        f"In my account at {publish(account)} stop the weekly digest, and have it warn me when someone signs "
        "in from a new place. Change nothing else.",
        lambda _: expect_each(state, wanted, "The setting"),
    )
