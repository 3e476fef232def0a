"""The typed client of the HTTP API. The names exported here are public."""

from deskhand.client.client import Client
from deskhand.client.errors import ApiError, DeskhandError, Unreachable
from deskhand.client.live import Printed
from deskhand.events.team.access_views import ChangeView, InvitationView, IssuedTokenView, MeView, TokenView
from deskhand.events.team.batch_views import BatchView, RowView
from deskhand.events.team.batches import PlayedStep, RowCounts
from deskhand.events.team.notebooks import Lesson
from deskhand.events.team.quotas import Quotas, QuotaUse
from deskhand.events.team.routine_views import (
    ParamView,
    ProposalView,
    RoutineStepView,
    RoutineView,
    ScriptView,
    VersionSummary,
    VersionView,
)
from deskhand.events.team.schedule_views import CronView, RunView, ScheduleView
from deskhand.events.team.secrets import SecretView
from deskhand.events.team.servers import ServerView, ToolView
from deskhand.events.team.views import BotView, SessionView, Workload, WorkspaceView
from deskhand.events.usage_views import DayView, SpendingView, UsageView
from deskhand.events.values import Budget, Priority, Rule, Status, Usage
from deskhand.events.views import (
    ApprovalView,
    ChildView,
    ComputerView,
    EventView,
    FileView,
    ForkView,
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
    "BatchView",
    "BotView",
    "Budget",
    "ChangeView",
    "ChildView",
    "Client",
    "ComputerView",
    "CronView",
    "DayView",
    "DeskhandError",
    "EventView",
    "FileView",
    "ForkView",
    "InspectionView",
    "InvitationView",
    "IssuedTokenView",
    "Lesson",
    "MachineView",
    "MeView",
    "MessageView",
    "ModelCallView",
    "ParamView",
    "PlayedStep",
    "Printed",
    "Priority",
    "ProposalView",
    "QuotaUse",
    "Quotas",
    "RoutineStepView",
    "RoutineView",
    "RowCounts",
    "RowView",
    "Rule",
    "RunView",
    "ScheduleView",
    "ScriptView",
    "SecretView",
    "ServerView",
    "ServiceView",
    "SessionView",
    "SpendingView",
    "Status",
    "StepView",
    "SummaryView",
    "TaskView",
    "TokenView",
    "ToolView",
    "Unreachable",
    "Usage",
    "UsageView",
    "VersionSummary",
    "VersionView",
    "Workload",
    "WorkspaceView",
]
