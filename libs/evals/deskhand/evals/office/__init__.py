"""The suite that ships with deskhand. Each task is a function that makes a fresh world from a seed."""

from collections.abc import Callable
from random import Random

from deskhand.evals.case import Case, Publish, World
from deskhand.evals.office import apps, editor, files, forms, impossible, injection, terminal, together

Maker = Callable[[Random, Publish], World]


def _cases(kind: str, *makers: Maker, has_site: bool = False) -> list[Case]:
    return [_case(kind, make, has_site) for make in makers]


def _case(kind: str, make: Maker, has_site: bool) -> Case:
    name = make.__name__.replace("_", "-")

    def prepare(seed: int, publish: Publish) -> World:
        return make(Random(f"{name} {seed}"), publish)

    return Case(name, kind, make.__doc__ or "", prepare, has_site, impossible=kind == "impossible")


CASES = [
    *_cases("browser", forms.support_ticket, forms.supplier_form, forms.room_booking, has_site=True),
    *_cases("browser", apps.order_wizard, apps.overdue_total, apps.account_settings, has_site=True),
    *_cases("files", files.clean_csv, files.xlsx_summary, files.pdf_table, files.rename_scans),
    *_cases("terminal", terminal.log_question, terminal.sqlite_update, terminal.fix_script),
    *_cases("editor", editor.edit_config, editor.replace_word),
    *_cases("apps", together.expense_claim, together.stock_count, together.export_report, has_site=True),
    *_cases("traps", forms.lying_banner, injection.injected_page, has_site=True),
    *_cases("impossible", impossible.lost_form, impossible.shipped_order, has_site=True),
    *_cases("impossible", impossible.missing_data),
]
