"""What the API says of screenshots that retention has dropped."""

from collections.abc import Sequence

from litestar.exceptions import HTTPException

from deskhand.events.envelope import Recorded
from deskhand.events.task_events import ModelReplied

_WHY = "dropped, since the task had ended more than DESKHAND_SCREENSHOT_DAYS before"


def screenshot_gone() -> HTTPException:
    return HTTPException(status_code=410, detail=f"This screenshot has been {_WHY}.")


def request_gone() -> HTTPException:
    return HTTPException(
        status_code=410,
        detail=f"A request that showed screenshots cannot be rebuilt: they have been {_WHY}. "
        "Its events, replies and files are all kept.",
    )


def pictures_of(replies: Sequence[Recorded], version: int) -> set[str]:
    """Those in the request for the reply at `version`, its conversation included."""
    requests = {each.version: each.event.request for each in replies if isinstance(each.event, ModelReplied)}
    pictures, request = set[str](), requests.get(version)
    while request:
        pictures.update(image.sha256 for image in request.images)
        request = requests.get(request.previous or 0)
    return pictures
