"""The task's computer."""

from typing import assert_never

from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.changes import back_to_work, interrupt, outdate, with_lease
from deskhand.events.task import Lease, Task


def evolve_computer(task: Task, event: e.ComputerEvent) -> Task:
    match event:
        case e.ComputerLeased(machine, computer, epoch, kind, boot):
            return replace(task, lease=Lease(machine, computer, epoch, epoch, kind, inherited_boot=boot))
        case e.ComputerOpened(width, height, boot, abilities):
            return with_lease(task, screen=(width, height), boot=boot, abilities=abilities)
        case e.DesktopRestarted(boot):
            return with_lease(outdate(task), boot=boot)
        case e.PersonActed():
            return with_lease(task, taken_at=None)
        case e.OutputsCollected(files):
            return with_lease(replace(task, outputs=files, stranded=False), collected=True)
        case e.ComputerFenced(epoch):
            return with_lease(task, fenced_epoch=epoch)
        case e.ComputerExpired():
            return interrupt(with_lease(replace(task, taken_over=False), closing=True))
        case e.ComputerReleased() | e.ComputerPassedOn():
            return replace(task, lease=None)
        case e.ComputerLost():
            # Result files that went down with the computer have to be made again.
            if task.lease and not task.lease.collected:
                task = replace(back_to_work(task), stranded=task.brief.computer is not None)
            return outdate(replace(task, lease=None, taken_over=False))
        case _:
            assert_never(event)
