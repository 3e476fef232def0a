"""What a run prints, and what it keeps when it has failed."""

import json
from collections import Counter
from dataclasses import asdict

from tests.chaos.checker import reports

_SHOWN = 8


def print_report(run, seconds):
    landed, history = run.striker.landed, run.history
    print(f"{'fault':<24}{'landed':>8}{'met work':>10}")
    for kind in sorted({each.kind for each in landed}, key=str.casefold):
        _print_row(kind, [each for each in landed if each.kind == kind])
    _print_row("all", landed)
    if run.impossible:
        print(f"Not possible without root and iproute2: {', '.join(run.impossible)}.")
    types = Counter(event.type for events in history.tasks.values() for event in events)
    happened = {effect for effect, _ in history.effects}
    told = [report for events in history.tasks.values() for report in reports(events)]
    endings = {name: types[f"task_{name}"] for name in ("completed", "cancelled", "failed")}
    print(
        f"\n{len(history.tasks)} tasks in {seconds:.0f} s, with {types.total()} events: {_listed(endings)}."
    )
    print(f"People paused {types['task_paused']}, and resumed {len(run.people.helped)} that asked for help.")
    print(f"The application counted {len(history.effects)} effects. Of the calls that were reported as")
    for outcome, count in Counter(outcome for _, outcome in told).most_common():
        real = sum(effect in happened for effect, each in told if each == outcome)
        print(f"  {outcome:<12}{real:>6} of {count} happened")
    for (name, words), count in Counter(run.fleet.exits).most_common():
        print(f"{name} ended by itself, {count} in all: {words[:200]}")
    print()
    for rule, count in Counter(finding.rule for finding in run.findings).items():
        print(f"BROKEN: {rule}, {count} in all")
        for finding in [each for each in run.findings if each.rule == rule][:_SHOWN]:
            print(f"  {finding.detail[:600]}")


def keep_evidence(run, folder):
    evidence = asdict(run.history) | {"faults": [*map(asdict, run.striker.landed)]}
    (folder / "history.json").write_text(json.dumps(evidence))
    print(f"The log, the effects, the faults and each service's output are in {folder}")


def _print_row(name, landed):
    print(f"{name:<24}{len(landed):>8}{sum(each.met_work for each in landed):>10}")


def _listed(counts):
    return ", ".join(f"{count} {name}" for name, count in counts.items())
