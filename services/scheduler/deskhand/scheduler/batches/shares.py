"""How many rows each batch keeps open. With more than there are desktops, they would evict each other's."""

from collections.abc import Iterator, Sequence

from deskhand.events.team.batches import Batch
from deskhand.store.heartbeats import Machine


def shares(batches: Sequence[Batch], machines: Sequence[Machine], slots: int) -> Iterator[tuple[Batch, int]]:
    """At least one each, so that there is a task to say why it waits."""
    usable = [machine.beat for machine in machines if not machine.drained and not machine.beat.problem]
    desktops = min(sum(beat.capacity for beat in usable), slots)

    def could_use(batch: Batch) -> int:
        if batch.status != "running" or batch.terms.on_named_computer:
            return 1
        labels = set(batch.terms.options.labels)
        fitting = sum(beat.capacity for beat in usable if labels <= set(beat.labels))
        return min(fitting, batch.terms.at_once or fitting, batch.counts.of("waiting", "running"))

    # Those that can use the least come first, and what they leave goes to the others.
    ordered = sorted(batches, key=lambda batch: (could_use(batch), batch.created_at))
    for place, batch in enumerate(ordered):
        share = max(min(could_use(batch), desktops // (len(ordered) - place)), 1)
        desktops -= share
        yield batch, share
