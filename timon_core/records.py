"""The frozen records that operations return."""

from timon_core.rules.access import AccountRole, Token, User
from timon_core.rules.agenda import AgendaDays, AgendaEntry, Calendar
from timon_core.rules.agents import Agent, Backend, Gauge
from timon_core.rules.approvals import Ruling, Terminal
from timon_core.rules.attachments import Attachment, File
from timon_core.rules.backups import Backup, BackupStatus, Restored
from timon_core.rules.browsers import Browser
from timon_core.rules.budgets import Budget, Cap
from timon_core.rules.cards import Card, CardStatus, Choice
from timon_core.rules.check_runs import CheckRecord
from timon_core.rules.conversations import Awaited, Remark, ScopeStopped, Summary, Toolset
from timon_core.rules.delivery import Landing, Worktree
from timon_core.rules.diffs import Diff, FileDiff
from timon_core.rules.events import AuditEntry, Event
from timon_core.rules.findings import Checkup, Finding
from timon_core.rules.flags import Flag
from timon_core.rules.history import Hit, Rebuilt, Span, Trace
from timon_core.rules.ideas import Idea, IdeaCount
from timon_core.rules.identity import IdentityDoc
from timon_core.rules.indexes import Index, Match
from timon_core.rules.kanban import Column, Graph, Neighbour, Tile
from timon_core.rules.manual import ManualPage, Passage
from timon_core.rules.mcp_servers import McpServer
from timon_core.rules.memory import AgentMemory, MemorySize, Recollection, Rule
from timon_core.rules.messages import HeldPair, Message
from timon_core.rules.models import Pick, Plan, ProjectRole, SeriesChoice
from timon_core.rules.notifications import Forwarding
from timon_core.rules.onboarding import OnboardingProfile, SetupStatus, TourStatus
from timon_core.rules.pipelines import (
    PipelineDefinition,
    PipelineRun,
    PipelineStep,
    PipelineTemplate,
    StepTask,
)
from timon_core.rules.plugins import Plugin
from timon_core.rules.pools import Worker
from timon_core.rules.presets import Preset, PresetApplied, RoleModel, Skipped
from timon_core.rules.projects import Project, Trial, Verification, Workspace
from timon_core.rules.queue import Counts, QueueStatus, RunSummary, Stopped
from timon_core.rules.readiness import Why
from timon_core.rules.refusals import Refusal
from timon_core.rules.report import DiffSize, Report, ReportRow
from timon_core.rules.returns import Return
from timon_core.rules.screen.catalog import Content, ContentKind, Widget
from timon_core.rules.screen.columns import ChatColumn, ColumnChange, ColumnTab
from timon_core.rules.screen.geometry import Box, Divider
from timon_core.rules.screen.islands import IslandLimits
from timon_core.rules.screen.layouts import SavedLayout, Zone
from timon_core.rules.screen.panes import TerminalScreen
from timon_core.rules.screen.routes import Menu, Route
from timon_core.rules.screen.views import Island, IslandLayout, IslandTab, WidgetLayout
from timon_core.rules.secrets import GitCredential, Reply, Revealed, Secret
from timon_core.rules.settings import Setting
from timon_core.rules.sharing import Distance
from timon_core.rules.signins import SignIn
from timon_core.rules.skills import Skill
from timon_core.rules.suggestions import Suggestion
from timon_core.rules.tasks import Deleted, Task
from timon_core.rules.transfer import Export, Imported, ImportedItem
from timon_core.rules.triggers import Firing, Rehearsal, Routine, Trigger
from timon_core.rules.turns import Entry, Log, Mission
from timon_core.rules.usage import AgentUsage, ModelUsage, ProjectUsage, TaskUsage, Usage, Used
from timon_core.rules.values import Page
from timon_core.rules.workflows.definitions import (
    NodePort,
    NodeSetting,
    NodeType,
    WorkflowDefinition,
    WorkflowEdge,
    WorkflowNode,
)
from timon_core.rules.workflows.drafts import (
    Workflow,
    WorkflowChange,
    WorkflowProposal,
    WorkflowSummary,
    WorkflowVersion,
)
from timon_core.rules.workflows.runs import NodeVisit, WorkflowRun, WorkflowRunSummary
from timon_core.rules.workflows.validation import WorkflowProblem

__all__ = [
    "AccountRole",
    "AgendaDays",
    "AgendaEntry",
    "Agent",
    "AgentMemory",
    "AgentUsage",
    "Attachment",
    "AuditEntry",
    "Awaited",
    "Backend",
    "Backup",
    "BackupStatus",
    "Box",
    "Browser",
    "Budget",
    "Calendar",
    "Cap",
    "Card",
    "CardStatus",
    "ChatColumn",
    "CheckRecord",
    "Checkup",
    "Choice",
    "Column",
    "ColumnChange",
    "ColumnTab",
    "Content",
    "ContentKind",
    "Counts",
    "Deleted",
    "Diff",
    "DiffSize",
    "Distance",
    "Divider",
    "Entry",
    "Event",
    "Export",
    "File",
    "FileDiff",
    "Finding",
    "Firing",
    "Flag",
    "Forwarding",
    "Gauge",
    "GitCredential",
    "Graph",
    "HeldPair",
    "Hit",
    "Idea",
    "IdeaCount",
    "IdentityDoc",
    "Imported",
    "ImportedItem",
    "Index",
    "Island",
    "IslandLayout",
    "IslandLimits",
    "IslandTab",
    "Landing",
    "Log",
    "ManualPage",
    "Match",
    "McpServer",
    "MemorySize",
    "Menu",
    "Message",
    "Mission",
    "ModelUsage",
    "Neighbour",
    "NodePort",
    "NodeSetting",
    "NodeType",
    "NodeVisit",
    "OnboardingProfile",
    "Page",
    "Passage",
    "Pick",
    "PipelineDefinition",
    "PipelineRun",
    "PipelineStep",
    "PipelineTemplate",
    "Plan",
    "Plugin",
    "Preset",
    "PresetApplied",
    "Project",
    "ProjectRole",
    "ProjectUsage",
    "QueueStatus",
    "Rebuilt",
    "Recollection",
    "Refusal",
    "Rehearsal",
    "Remark",
    "Reply",
    "Report",
    "ReportRow",
    "Restored",
    "Return",
    "Revealed",
    "RoleModel",
    "Route",
    "Routine",
    "Rule",
    "Ruling",
    "RunSummary",
    "SavedLayout",
    "ScopeStopped",
    "Secret",
    "SeriesChoice",
    "Setting",
    "SetupStatus",
    "SignIn",
    "Skill",
    "Skipped",
    "Span",
    "StepTask",
    "Stopped",
    "Suggestion",
    "Summary",
    "Task",
    "TaskUsage",
    "Terminal",
    "TerminalScreen",
    "Tile",
    "Token",
    "Toolset",
    "TourStatus",
    "Trace",
    "Trial",
    "Trigger",
    "Usage",
    "Used",
    "User",
    "Verification",
    "Why",
    "Widget",
    "WidgetLayout",
    "Worker",
    "Workflow",
    "WorkflowChange",
    "WorkflowDefinition",
    "WorkflowEdge",
    "WorkflowNode",
    "WorkflowProblem",
    "WorkflowProposal",
    "WorkflowRun",
    "WorkflowRunSummary",
    "WorkflowSummary",
    "WorkflowVersion",
    "Workspace",
    "Worktree",
    "Zone",
]
