import asyncio
from functools import partial

from deskhand.bus import desks
from deskhand.events.values import Role
from deskhand.runtime.probes import GAUGES
from deskhand.runtime.settings import Settings
from deskhand.scheduler.admission import Admission
from deskhand.scheduler.batches.feeder import Feeder
from deskhand.scheduler.family import FAMILY_HANDLERS
from deskhand.scheduler.gauges import read_gauges
from deskhand.scheduler.leases import HANDLERS, Machines
from deskhand.scheduler.notices.batches import BatchNotices
from deskhand.scheduler.notices.notifier import Notifier
from deskhand.scheduler.retention import keep_dropping
from deskhand.scheduler.sweeper import Sweeper
from deskhand.scheduler.timetable import keep_timetable
from deskhand.store.heartbeats import process_name
from deskhand.worker.loop import Worker
from deskhand.worker.tasks import open_tasks


async def serve(settings: Settings) -> None:
    notifier = Notifier(settings)
    async with (
        open_tasks(settings, process_name(Role.SCHEDULER)) as tasks,
        notifier.running(tasks),
        asyncio.TaskGroup() as group,
    ):
        admission = Admission(tasks, settings.concurrency)
        machines = Machines(tasks, on_change=admission.wake)
        await desks.answer_heartbeats(tasks.bus, machines.renew)
        notices = BatchNotices(tasks, notifier, settings.server_url)
        feeder = Feeder(tasks, settings, notices)

        def on_message() -> None:
            admission.wake()
            feeder.note_message()

        group.create_task(Worker(Role.SCHEDULER, tasks, HANDLERS | FAMILY_HANDLERS, on_message).run())
        group.create_task(feeder.run())
        group.create_task(notices.run())
        group.create_task(admission.run())
        group.create_task(keep_timetable(tasks, settings))
        if settings.screenshot_days:
            group.create_task(keep_dropping(tasks, settings.screenshot_days))
        with GAUGES.including(partial(read_gauges, tasks.database.impatient())):
            await Sweeper(tasks, admission, machines, feeder.wake).run()
