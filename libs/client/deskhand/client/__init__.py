"""The typed client of the HTTP API. The names exported here are public."""

from deskhand.client.client import Client
from deskhand.client.errors import ApiError, DeskhandError, Unreachable
from deskhand.client.live import Printed
from deskhand.events.usage_views import DayView, SpendingView, UsageView
from deskhand.events.values import Budget, Priority, Status, Usage
from deskhand.events.views import (
    ApprovalView,
    ComputerView,
    EventView,
    FileView,
    InspectionView,
    MachineView,
    MessageView,
    ModelCallView,
    ServiceView,
    StepView,
    SummaryView,
    TaskView,
)

__all__ = [
    "ApiError",
    "ApprovalView",
    "Budget",
    "Client",
    "ComputerView",
    "DayView",
    "DeskhandError",
    "EventView",
    "FileView",
    "InspectionView",
    "MachineView",
    "MessageView",
    "ModelCallView",
    "Printed",
    "Priority",
    "ServiceView",
    "SpendingView",
    "Status",
    "StepView",
    "SummaryView",
    "TaskView",
    "Unreachable",
    "Usage",
    "UsageView",
]
