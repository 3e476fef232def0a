"""Mail and chat, through Apprise."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

import apprise

from deskhand.events.values import Status
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import variable
from deskhand.scheduler.notices.message import Message, Undelivered
from deskhand.scheduler.notices.wording import body_of, subject_of

_TIMEOUT_S = 30.0
_TYPES = {Status.COMPLETED: apprise.NotifyType.SUCCESS, Status.FAILED: apprise.NotifyType.FAILURE}

logging.getLogger("apprise").disabled = True  # Its lines quote addresses, and what receivers answer.


class Alert:
    def __init__(self, number: int, url: str) -> None:
        self._url = url
        self._asset = apprise.AppriseAsset(app_id="deskhand", app_desc="deskhand", http_redirects=False)
        self.name = f"alert {number}"
        self._service()
        # Its own threads, or a receiver that hangs would hold up the others and every look-up of a name.
        self._threads = ThreadPoolExecutor(2, thread_name_prefix=self.name)

    async def send(self, message: Message) -> None:
        try:
            async with asyncio.timeout(_TIMEOUT_S):
                sent = await asyncio.get_running_loop().run_in_executor(self._threads, self._notify, message)
        except TimeoutError:
            raise Undelivered(f"no answer within {_TIMEOUT_S:g} s") from None
        if not sent:
            raise Undelivered("it was refused, or not reached. `apprise -vv -b test ADDRESS` shows why")

    def _notify(self, message: Message) -> bool:
        result = apprise.Apprise(self._service(), asset=self._asset).notify(
            body_of(message),
            subject_of(message),
            _TYPES.get(message.status, apprise.NotifyType.WARNING),
            body_format=apprise.NotifyFormat.TEXT,  # So that it is escaped for those that take markup.
            timeout=_TIMEOUT_S,
        )
        return bool(result)

    def _service(self) -> apprise.NotifyBase:
        try:
            service = apprise.Apprise.instantiate(self._url, asset=self._asset)
        except ValueError:
            service = None
        if service is None:
            raise SetupError(
                f"{variable('alert_urls')}: Apprise cannot use the address of {self.name}. Write each like "
                "mailtos://user:password@host or slack://A/B/C, with spaces between them. "
                "`apprise --dry-run -vv ADDRESS` shows what is wrong with one."
            )
        service.redirects = False
        return service
