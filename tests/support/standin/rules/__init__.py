"""Everything that the API refuses. Each check may rely on those that run before it."""

from email.message import Message

from ..content import Json
from ..models import MODELS
from ..signatures import ThinkingChain
from .conversation import check_conversation
from .envelope import check_envelope, parse_body
from .images import check_images
from .parameters import check_model, check_parameters, check_prompt_size
from .schemas import check_schemas
from .shape import check_shape
from .tools import check_tools


def admit(route: str, headers: Message, raw: bytes, key: str) -> Json:
    """The request's body, or a `Rejection`."""
    check_envelope(route, headers, raw, key)
    body = parse_body(raw)
    check_shape(body)
    check_model(body)
    model = MODELS[body["model"]]
    check_parameters(body, model)
    check_tools(body, model, headers)
    check_schemas(body, model)
    check_conversation(body)
    check_images(body, model)
    check_prompt_size(body, model)
    ThinkingChain(body)
    return body
