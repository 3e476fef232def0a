"""Whether a row may be played, given every earlier try at the same key."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

Entry = Literal[
    "open",  # It is being played.
    "held",  # A single run that waits for a person.
    "done",
    "refused",
    "doubtful",
    "restored",  # Nobody knows what happened after the backup.
    "absent",  # A person looked, and it is not there.
]

# Until then, what a doubtful try sent may still arrive, and `verify` would say no too soon.
LONG_OVER = timedelta(minutes=2)
_SETTLE = "Look in the application, and settle this row."


class Try(Struct, frozen=True):
    entry: Entry
    at: datetime
    where: str  # Such as "row 7 of the batch orders.csv".
    values: dict[str, str] = {}


class Ruling(Struct, frozen=True):
    then: Literal["play", "verify_first", "wait", "skipped", "doubtful", "failed"]
    reason: str = ""


def trimmed(values: Mapping[str, str]) -> dict[str, str]:
    return {name: value.strip() for name, value in values.items()}


def rule_on(values: Mapping[str, str], tries: Sequence[Try], can_verify: bool, now: datetime) -> Ruling:
    tries = sorted(tries, key=lambda each: each.at)
    first = {each.entry: each for each in reversed(tries)}
    if done := first.get("done"):
        return Ruling("skipped", f"It was entered already, in {done.where}.")
    if going := first.get("open"):
        return Ruling("wait", f"It is being entered in {going.where}.")
    if held := first.get("held"):
        return Ruling("doubtful", f"It is being entered in {held.where}, which waits for a person.")
    return _after_failures(trimmed(values), _since_a_person_looked(tries), can_verify, now)


def _since_a_person_looked(tries: list[Try]) -> list[Try]:
    looked = max((number for number, each in enumerate(tries) if each.entry == "absent"), default=-1)
    return tries[looked + 1 :]


def _after_failures(values: dict[str, str], tries: list[Try], can_verify: bool, now: datetime) -> Ruling:
    for each in reversed(tries):
        if each.entry == "doubtful" and can_verify and now - each.at < LONG_OVER:
            wait = f"Retry it in {LONG_OVER.seconds // 60} minutes to have it verified"
            return Ruling(
                "doubtful", f"It may have just been entered, in {each.where}. {wait}, or settle it."
            )
        if can_verify:
            continue
        if each.entry == "doubtful":
            return Ruling("doubtful", f"It may have been entered, in {each.where}. {_SETTLE}")
        if each.entry == "restored":
            return Ruling(
                "doubtful", f"It may have been entered after the backup, in {each.where}. {_SETTLE}"
            )
        # A parameter that only one of them has is no correction.
        if all(values.get(name, value) == value for name, value in trimmed(each.values).items()):
            refusal = f"The same values were sent in {each.where}, and seemed to be refused."
            return Ruling(
                "doubtful", f"{refusal} Correct them, or look in the application and settle this row."
            )
    return Ruling("verify_first" if tries and can_verify else "play")
