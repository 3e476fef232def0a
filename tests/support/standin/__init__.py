"""A scripted stand-in for the Messages API that refuses what the real one refuses.

It shares no code with the product, so that a mistake there cannot excuse itself here.
"""

from .faults import (
    BrokenToolJson,
    CutStream,
    EmptyBody,
    EndlessPings,
    Fault,
    HttpError,
    StalledStream,
    StreamError,
    TornStream,
)
from .received import Received
from .replies import Reply, bash, computer, editor, plan, say, text, tool, verdict
from .server import Script, StandIn

__all__ = [
    "BrokenToolJson",
    "CutStream",
    "EmptyBody",
    "EndlessPings",
    "Fault",
    "HttpError",
    "Received",
    "Reply",
    "Script",
    "StalledStream",
    "StandIn",
    "StreamError",
    "TornStream",
    "bash",
    "computer",
    "editor",
    "plan",
    "say",
    "text",
    "tool",
    "verdict",
]
