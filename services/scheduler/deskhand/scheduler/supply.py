"""The computers that one round of admission has to give."""

from deskhand.events.fleet import Named
from deskhand.events.task import Task
from deskhand.store.backlog import Spare
from deskhand.store.heartbeats import Machine


class Supply:
    def __init__(self, machines: list[Machine], unheld: list[Named], spare: list[Spare]) -> None:
        self._machines = {machine.id: machine for machine in machines if not machine.drained}
        self._named = {computer.id: computer for computer in unheld if computer.machine in self._machines}
        self._spare = spare
        # A broken machine is offered only when there is no other, so that a task gets to say why it waits.
        sandboxing = [machine for machine in self._machines.values() if machine.beat.capacity]
        self._for_throwaways = [machine for machine in sandboxing if not machine.beat.problem] or sandboxing

    def on_offer(self) -> tuple[list[str], list[tuple[str, ...]]]:
        """The named computers that could start, and the labels of each machine that has or can make room."""
        named = [computer.id for computer in self._named.values() if self._can_start(computer)]
        return named, [machine.beat.labels for machine in self._for_throwaways if self._could_host(machine)]

    def left_by(self, batch: str) -> list[Spare]:
        """The desktops that its rows have left set up, on machines that take new work."""
        usable = {machine.id for machine in self._machines.values() if not machine.beat.problem}
        return [
            each
            for each in self._spare
            if each.shows_preview and each.batch == batch and each.machine in usable
        ]

    def pass_on(self, spare: Spare) -> None:
        self._spare.remove(spare)

    def make_room(self, task: Task) -> list[Spare]:
        """The desktops that must go before a task that fits what is on offer can start, if any must."""
        named = self._named[task.brief.computer.id] if task.brief.computer else None
        machines = [self._machines[named.machine]] if named else self._labelled_for(task)
        if (named and named.kind == "attached") or any(machine.room for machine in machines):
            return []
        going = min(filter(None, map(self._in_the_way, machines)), key=lambda spare: spare[-1])
        self._spare = [spare for spare in self._spare if spare not in going]
        self._machines[going[0].machine].in_use -= len(going) - 1
        if named:
            del self._named[named.id]
        return going

    def take(self, task: Task) -> tuple[Machine, Named | None]:
        """For a task that fits what is on offer, with nothing in its way."""
        named = self._named.pop(task.brief.computer.id) if task.brief.computer else None
        machine = self._machines[named.machine] if named else self._best_for(task)
        if not (machine.beat.problem or (named and named.kind == "attached")):
            machine.in_use += 1
        return machine, named

    def _can_start(self, computer: Named) -> bool:
        machine = self._machines[computer.machine]
        return machine.beat.has_screen if computer.kind == "attached" else self._could_host(machine)

    def _could_host(self, machine: Machine) -> bool:
        return bool(machine.room or self._in_the_way(machine))

    def _in_the_way(self, machine: Machine) -> list[Spare]:
        """The fewest desktops whose going gives a full machine room. Empty if that cannot be done."""
        needed = machine.in_use - machine.beat.capacity + 1
        spare = [each for each in self._spare if each.machine == machine.id]
        return spare[:needed] if 0 < needed <= len(spare) and not machine.beat.problem else []

    def _labelled_for(self, task: Task) -> list[Machine]:
        return [each for each in self._for_throwaways if set(task.brief.labels) <= set(each.beat.labels)]

    def _best_for(self, task: Task) -> Machine:
        wants_root = task.intent == "app_create"
        fitting = [machine for machine in self._labelled_for(task) if machine.room]
        return max(fitting, key=lambda machine: (wants_root and machine.beat.has_root, machine.room))
