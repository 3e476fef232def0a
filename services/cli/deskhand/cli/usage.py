"""`deskhand usage`: what the installation spends."""

import click

from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.wording import one_line, spending
from deskhand.events.usage_views import DayView


@click.command()
@click.option("--days", type=click.IntRange(1, 366), default=7, show_default=True, help="Today included.")
@json_option
def usage(days: int, as_json: bool) -> None:
    """Show spending by day, role and model, against the daily cap."""
    with connected() as client:
        view = client.usage(days)
    if as_json:
        print_json(view)
        return
    left = f"${view.left_usd:.2f} is left" if view.left_usd else "It is reached, so tasks wait"
    click.echo(
        f"Today: ${view.days[0].usage.usd:.2f} of the daily cap of ${view.daily_usd:g}. {left}. "
        f"The day ends at {view.day_ends_at:%Y-%m-%d %H:%M} UTC."
    )
    for day in view.days:
        if day.spending:
            click.echo("\n".join(["", *_lines(day)]))


def _lines(day: DayView) -> list[str]:
    names = [f"{part.role:<11}{one_line(part.model)}" for part in day.spending]
    width = max(map(len, names))
    parts = (f"  {name:<{width}}  {spending(p.usage)}" for name, p in zip(names, day.spending, strict=True))
    return [f"{day.day}  {spending(day.usage)}", *parts]
