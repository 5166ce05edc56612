"""The frozen records that operations return."""

from timon_core.rules.access.backup_restore import Restored
from timon_core.rules.access.backups import Backup, BackupStatus
from timon_core.rules.access.docs import ManualPage, Passage
from timon_core.rules.access.events import AuditEntry, Event
from timon_core.rules.access.permissions import AccountRole, Token, User
from timon_core.rules.access.plugins import Plugin
from timon_core.rules.access.settings import Setting
from timon_core.rules.access.signins import SignIn
from timon_core.rules.actions import Action, PartialAction
from timon_core.rules.automation.agenda import AgendaDays, AgendaEntry, Calendar
from timon_core.rules.automation.pipelines import (
    PipelineDefinition,
    PipelineRun,
    PipelineStep,
    PipelineTemplate,
    StepTask,
)
from timon_core.rules.automation.triggers import Firing, Rehearsal, Routine, Trigger
from timon_core.rules.automation.workflows.definitions import (
    NodePort,
    NodeSetting,
    NodeType,
    WorkflowDefinition,
    WorkflowEdge,
    WorkflowNode,
)
from timon_core.rules.automation.workflows.drafts import (
    Workflow,
    WorkflowChange,
    WorkflowProposal,
    WorkflowSummary,
    WorkflowVersion,
)
from timon_core.rules.automation.workflows.runs import NodeVisit, WorkflowRun, WorkflowRunSummary
from timon_core.rules.automation.workflows.validation import WorkflowProblem
from timon_core.rules.board.attachments import Attachment, File, NewFile
from timon_core.rules.board.attempts import Attempt
from timon_core.rules.board.budgets import Budget, Cap
from timon_core.rules.board.halts import TakenOver
from timon_core.rules.board.ideas import Idea, IdeaCount
from timon_core.rules.board.kanban import Column, Columns, Graph, Neighbour, Tile
from timon_core.rules.board.model_choice import Pick, Plan, ProjectRole, SeriesChoice
from timon_core.rules.board.plans import Part, PlanDraft, Planned
from timon_core.rules.board.presets import Preset, PresetApplied, RoleModel, Skipped
from timon_core.rules.board.queue import Counts, QueueStatus, RunSummary, Stopped
from timon_core.rules.board.report import DiffSize, Report, ReportRow
from timon_core.rules.board.scorecard import Figure, Score, Scorecard
from timon_core.rules.board.steering import Steer, Steered, Steering
from timon_core.rules.board.tasks import Deleted, Task
from timon_core.rules.board.transfer import Export, Imported, ImportedItem
from timon_core.rules.board.usage import (
    AgentUsage,
    ChainUsage,
    ModelUsage,
    ProjectUsage,
    TaskUsage,
    Usage,
    Used,
)
from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.cards.cards import Card, CardStatus, Choice
from timon_core.rules.cards.commands import Ruling, Terminal
from timon_core.rules.cards.inbox import Inbox, Need
from timon_core.rules.confinement.denials import Denial
from timon_core.rules.conversations.conversations import (
    Awaited,
    Remark,
    ScopeStopped,
    Summary,
    Toolset,
)
from timon_core.rules.conversations.history import Hit, Rebuilt, Span, Trace
from timon_core.rules.conversations.memory import AgentMemory, MemorySize, Recollection, Rule
from timon_core.rules.conversations.messages import HeldPair, Message
from timon_core.rules.conversations.notifications import Forwarding
from timon_core.rules.conversations.orchestrator_returns import Return
from timon_core.rules.delivery.check_runs import CheckRecord
from timon_core.rules.delivery.comments import Comment, CommentReply
from timon_core.rules.delivery.diffs import Diff, FileDiff
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.delivery.landings import Landing
from timon_core.rules.delivery.previews import Preview
from timon_core.rules.delivery.remotes import Distance
from timon_core.rules.delivery.reviews import LastCheck, Review, RoundReport, Seen
from timon_core.rules.delivery.worktrees import Worktree
from timon_core.rules.forges.failures import ForgeWait
from timon_core.rules.missions.turns import Entry, Log, Mission
from timon_core.rules.screen.catalog import Content, ContentKind, Widget
from timon_core.rules.screen.columns import ChatColumn, ColumnChange, ColumnTab
from timon_core.rules.screen.geometry import Box, Divider
from timon_core.rules.screen.islands import IslandLimits
from timon_core.rules.screen.layouts import SavedLayout, Zone
from timon_core.rules.screen.onboarding import OnboardingProfile, SetupStatus, TourStatus
from timon_core.rules.screen.panes import TerminalScreen
from timon_core.rules.screen.routes import Menu, Route
from timon_core.rules.screen.views import Island, IslandLayout, IslandTab, WidgetLayout
from timon_core.rules.team.agents import Agent, Backend, Gauge
from timon_core.rules.team.browsers import Browser
from timon_core.rules.team.claude_files.results import Definition, Definitions
from timon_core.rules.team.commands.missing_grants import Refusal
from timon_core.rules.team.commands.suggested_grants import Suggestion
from timon_core.rules.team.doctor import Checkup, Finding
from timon_core.rules.team.guesses.guess import Guess, Guesses
from timon_core.rules.team.identity import IdentityDoc
from timon_core.rules.team.mcp_servers import McpServer
from timon_core.rules.team.pools import Worker
from timon_core.rules.team.projects import Project, Trial, Verification, Workspace
from timon_core.rules.team.secret_broker import GitCredential, Reply
from timon_core.rules.team.secrets import Revealed, Secret
from timon_core.rules.team.semantic_index import Index, Match
from timon_core.rules.team.skills import Skill
from timon_core.rules.values import Page

__all__ = [
    "AccountRole",
    "Action",
    "AgendaDays",
    "AgendaEntry",
    "Agent",
    "AgentMemory",
    "AgentUsage",
    "Attachment",
    "Attempt",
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
    "ChainUsage",
    "ChatColumn",
    "CheckRecord",
    "Checkup",
    "Choice",
    "Column",
    "ColumnChange",
    "ColumnTab",
    "Columns",
    "Comment",
    "CommentReply",
    "Content",
    "ContentKind",
    "Counts",
    "Definition",
    "Definitions",
    "Deleted",
    "Denial",
    "Diff",
    "DiffSize",
    "Distance",
    "Divider",
    "Entry",
    "Event",
    "Export",
    "Figure",
    "File",
    "FileDiff",
    "Finding",
    "Firing",
    "Flag",
    "ForgeWait",
    "Forwarding",
    "Gauge",
    "GitCredential",
    "Graph",
    "Guess",
    "Guesses",
    "HeldPair",
    "Hit",
    "Idea",
    "IdeaCount",
    "IdentityDoc",
    "Imported",
    "ImportedItem",
    "Inbox",
    "Index",
    "Island",
    "IslandLayout",
    "IslandLimits",
    "IslandTab",
    "Landing",
    "LastCheck",
    "Log",
    "ManualPage",
    "Match",
    "McpServer",
    "MemorySize",
    "Menu",
    "Message",
    "Mission",
    "ModelUsage",
    "Need",
    "Neighbour",
    "NewFile",
    "NodePort",
    "NodeSetting",
    "NodeType",
    "NodeVisit",
    "OnboardingProfile",
    "Page",
    "Part",
    "PartialAction",
    "Passage",
    "Pick",
    "PipelineDefinition",
    "PipelineRun",
    "PipelineStep",
    "PipelineTemplate",
    "Plan",
    "PlanDraft",
    "Planned",
    "Plugin",
    "Preset",
    "PresetApplied",
    "Preview",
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
    "Review",
    "RoleModel",
    "RoundReport",
    "Route",
    "Routine",
    "Rule",
    "Ruling",
    "RunSummary",
    "SavedLayout",
    "ScopeStopped",
    "Score",
    "Scorecard",
    "Secret",
    "Seen",
    "SeriesChoice",
    "Setting",
    "SetupStatus",
    "SignIn",
    "Skill",
    "Skipped",
    "Span",
    "Steer",
    "Steered",
    "Steering",
    "StepTask",
    "Stopped",
    "Suggestion",
    "Summary",
    "TakenOver",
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
