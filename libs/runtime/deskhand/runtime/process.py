"""How a service's process starts, logs and stops."""

import asyncio
import logging
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog

from deskhand.runtime import tracing
from deskhand.runtime.draining import DRAIN
from deskhand.runtime.probes import answering_probes
from deskhand.runtime.settings import Settings, variable

Service = Callable[[Settings], Awaitable[None]]

log = structlog.get_logger()


def run_service(role: str, service: Service, settings: Settings) -> None:
    """Run `service` until SIGINT cancels it, or SIGTERM has drained it."""
    configure_logging(settings.log_level)
    structlog.contextvars.bind_contextvars(role=role)
    with (
        tracing.exporting(role),
        asyncio.Runner(loop_factory=new_event_loop) as runner,
        suppress(asyncio.CancelledError),
    ):
        runner.run(_until_signalled(service, settings))


def new_event_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.SelectorEventLoop()
    import uvloop

    return uvloop.new_event_loop()


async def _until_signalled(service: Service, settings: Settings) -> None:
    loop = asyncio.get_running_loop()
    running = asyncio.ensure_future(_with_probes(service, settings))
    terminated = asyncio.Event()
    signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(_cancel_once, running))
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(terminated.set))
    draining = asyncio.create_task(_drain_after(terminated, running, settings.drain_s))
    try:
        await running
    finally:
        draining.cancel()


async def _with_probes(service: Service, settings: Settings) -> None:
    async with answering_probes(settings):
        await service(settings)


async def _drain_after(terminated: asyncio.Event, running: "asyncio.Task[None]", limit_s: float) -> None:
    await terminated.wait()
    log.info("draining", limit_s=limit_s)
    try:
        async with asyncio.timeout(limit_s):
            await DRAIN.run()
    except TimeoutError:
        log.warning("drain_cut_short", setting=variable("drain_s"))
    _cancel_once(running)


def _cancel_once(task: "asyncio.Task[None]") -> None:
    if not task.cancelling():  # A second signal must not cut the clean-up short.
        task.cancel()


def configure_logging(level: str) -> None:
    """Readable lines on a terminal, JSON lines anywhere else."""
    # Rich tracebacks would print local variables, and with them prompts and passwords.
    console = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            console if sys.stderr.isatty() else structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    logging.basicConfig(level=logging.ERROR, format="%(name)s: %(message)s")
