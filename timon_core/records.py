"""The frozen records that operations return."""

from timon_core.rules.access import Token, User
from timon_core.rules.agents import Agent, Backend
from timon_core.rules.delivery import Worktree
from timon_core.rules.events import Event
from timon_core.rules.projects import Project, Trial, Verification
from timon_core.rules.queue import Counts, QueueStatus, RunSummary, Stopped
from timon_core.rules.readiness import Why
from timon_core.rules.settings import Setting
from timon_core.rules.tasks import Deleted, Task
from timon_core.rules.turns import Entry, Log, Mission
from timon_core.rules.values import Page

__all__ = [
    "Agent",
    "Backend",
    "Counts",
    "Deleted",
    "Entry",
    "Event",
    "Log",
    "Mission",
    "Page",
    "Project",
    "QueueStatus",
    "RunSummary",
    "Setting",
    "Stopped",
    "Task",
    "Token",
    "Trial",
    "User",
    "Verification",
    "Why",
    "Worktree",
]
