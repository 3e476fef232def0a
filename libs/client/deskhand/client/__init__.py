"""The typed client of the HTTP API. The names exported here are public."""

from deskhand.client.client import Client
from deskhand.client.errors import ApiError, DeskhandError, Unreachable
from deskhand.client.live import Printed
from deskhand.events.values import Budget, Priority, Status, Usage
from deskhand.events.views import (
    ComputerView,
    EventView,
    FileView,
    InspectionView,
    MachineView,
    MessageView,
    ServiceView,
    StepView,
    TaskView,
)

__all__ = [
    "ApiError",
    "Budget",
    "Client",
    "ComputerView",
    "DeskhandError",
    "EventView",
    "FileView",
    "InspectionView",
    "MachineView",
    "MessageView",
    "Printed",
    "Priority",
    "ServiceView",
    "Status",
    "StepView",
    "TaskView",
    "Unreachable",
    "Usage",
]
