"""The computers that one round of admission has to give."""

from deskhand.events.fleet import Named
from deskhand.events.task import Task
from deskhand.store.heartbeats import Machine


class Supply:
    def __init__(self, machines: list[Machine], unheld: list[Named]) -> None:
        self._machines = {machine.id: machine for machine in machines if not machine.drained}
        self._named = {computer.id: computer for computer in unheld if computer.machine in self._machines}
        # A broken machine is offered only when there is no other, so that a task gets to say why it waits.
        sandboxing = [machine for machine in self._machines.values() if machine.beat.capacity]
        self._for_throwaways = [machine for machine in sandboxing if not machine.beat.problem] or sandboxing

    def on_offer(self) -> tuple[list[str], list[tuple[str, ...]]]:
        """The named computers that could start, and the labels of each machine with room."""
        named = [computer.id for computer in self._named.values() if self._can_start(computer)]
        return named, [machine.beat.labels for machine in self._for_throwaways if machine.room]

    def take(self, task: Task) -> tuple[Machine, Named | None]:
        """For a task that fits what is on offer."""
        named = self._named.pop(task.brief.computer.id) if task.brief.computer else None
        machine = self._machines[named.machine] if named else self._best_for(task)
        if not (machine.beat.problem or (named and named.kind == "attached")):
            machine.in_use += 1
        return machine, named

    def _can_start(self, computer: Named) -> bool:
        machine = self._machines[computer.machine]
        return machine.beat.has_screen if computer.kind == "attached" else machine.room > 0

    def _best_for(self, task: Task) -> Machine:
        labels, wants_root = set(task.brief.labels), task.intent == "app_create"
        fitting = [each for each in self._for_throwaways if each.room and labels <= set(each.beat.labels)]
        return max(fitting, key=lambda machine: (wants_root and machine.beat.has_root, machine.room))
