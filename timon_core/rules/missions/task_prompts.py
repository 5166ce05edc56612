"""What an agent is told about its task. How to work is in the skills."""

from collections import deque
from collections.abc import Iterable, Sequence

from timon_core.rules.board.steering import Steer
from timon_core.rules.board.tasks import Task
from timon_core.rules.lazy import frozen
from timon_core.rules.missions import earlier_work
from timon_core.rules.missions.earlier_work import LastReview, Round
from timon_core.rules.missions.quoting import with_output
from timon_core.rules.missions.turns import Entry
from timon_core.rules.values import clip

_REPAIR = (
    "This is a repair, and the folder holds the earlier work. Deal with every finding above. Mend "
    "the cause of a failing check, not the check. In your comment, answer each finding: say what "
    "you changed, or why it is wrong. The reviewer reads that."
)
_STEERED = "The work must meet this too. Where it differs from what came before, it wins."


@frozen(kw_only=True)
class Brief:
    task: Task
    head: Task  # The task itself, unless it is a step of a chain.
    folder: str
    base: str | None
    check: str | None
    setback: str | None = None
    conflicts: Sequence[str] = ()
    other_side: str | None = None
    dependencies: Sequence[Task] = ()
    closed_dependencies: Sequence[int] = ()
    reports_folder: str = ""
    rounds: Sequence[Round] = ()
    last_review: LastReview | None = None
    attachments: Sequence[str] = ()
    steers: Sequence[Steer] = ()
    carries_on: bool = False  # In the session of an earlier mission, which knows the past.


def prompt(brief: Brief) -> str:
    task, head = brief.task, brief.head
    parts = [f"# Task #{task.id} ({task.type}): {task.title}", task.description]
    if head.id != task.id:
        if task.type not in ("review", "merge") and not task.about_id:
            parts += [_REPAIR]
        parts += [f"## The original task, #{head.id}: {head.title}", head.description]
    if brief.steers:
        parts += ["## What people have added since", _STEERED]
        parts += [with_output(f"{each.author} said:", each.text) for each in brief.steers]
    if brief.carries_on:
        parts += [
            "## You carry on your earlier work",
            f"Your task is now #{task.id}: give that id when you close it, and no earlier one. "
            "Files may have changed since, so read one again before you edit it.",
        ]
    else:
        parts += _past(brief)
    if brief.other_side:
        parts += [brief.other_side]
    if brief.attachments:
        parts += ["## Attached files", "Read these before you start:"]
        parts += ["\n".join(f"- {path}" for path in brief.attachments)]
    if brief.setback:
        parts += ["## This task has been tried before", brief.setback]
        parts += ["What that attempt left is still in the folder. Look at it before you start."]
    parts += ["## Where you are", "\n".join(f"- {fact}" for fact in _facts(brief))]
    parts += ["## When you have finished", _closing(task)]
    return "\n\n".join(part.strip() for part in parts if part.strip()) + "\n"


def skills(task: Task, *, in_worktree: bool) -> list[str]:
    """The shipped skills for this kind of work."""
    names = ["task", *["worktree"] * in_worktree, task.type]
    names += ["commit"] * (in_worktree and task.type in ("code", "doc"))
    return [f"timon-{name}" for name in (*names, *["land"] * _lands_itself(task))]


def reminder(task: Task) -> str:
    return (
        f"Your turn ended, but task #{task.id} ({task.title}) is still open. If work is left, "
        f"finish it. {_closing(task)} Ending this turn with the task open counts as a failure.\n"
    )


def recalled(conversation: Iterable[Entry]) -> str:
    """For an agent that carries on without the session in which the work began."""
    told = (f"[{entry.kind}] {clip(entry.text, 1000)}" for entry in conversation)
    text = "\n".join(deque(told, maxlen=200))[-20_000:]
    return with_output("This is the end of the conversation so far:", text) if text else ""


def _past(brief: Brief) -> list[str]:
    task, head = brief.task, brief.head
    parts = earlier_work.dependencies(
        brief.dependencies, brief.closed_dependencies, task.project, brief.reports_folder
    )
    if head.id != task.id and (report := earlier_work.report_of(head)):
        parts += [with_output(f"## The report of #{head.id}, by its author", clip(report, 20_000))]
    return parts + earlier_work.rounds(brief.rounds)


def _facts(brief: Brief) -> list[str]:
    task, base = brief.task, brief.base
    facts = [f"Folder: {brief.folder}"]
    if task.branch:
        who = "you land" if _lands_itself(task) else "Timon will merge"
        facts += [f"Branch: {task.branch}, which {who} into {base}"]
    elif task.type == "review" and task.chain_id:
        facts += ["This folder is no git repository: review the files that the report names"]
    if task.type == "review" and task.commit:
        facts += [f"Under review: `git diff {base}...{task.commit}`"]
        if brief.last_review:
            facts += [earlier_work.since(brief.last_review, task.commit)]
    if brief.conflicts:
        facts += ["A merge into this branch is in progress. In conflict:"]
        facts[-1] += "".join(f"\n  - {path}" for path in brief.conflicts)
        if task.type != "merge":
            facts += ["First resolve that merge, keeping what both sides meant, and commit it"]
    if brief.check:
        facts += [f"The project's check: `{brief.check}`"]
    return facts


def _lands_itself(task: Task) -> bool:
    return task.pipeline == "code-self" and task.type == "code" and task.chain_id is None


def _closing(task: Task) -> str:
    first = ""
    if task.type == "review":
        fields, flags = "a verdict and a comment", '--verdict VERDICT --comment "…"'
    elif task.chain_id and task.about_id:
        fields, flags = "a commit_message", '--commit-message "…"'
    elif _lands_itself(task):
        first = "Land your branch with the tool worktree_land. "
        fields, flags = "a summary and the merged_sha", '--summary "…" --merged-sha SHA'
    else:
        fields, flags = "a summary and a comment", '--summary "…" --comment "…"'
    return (
        f"{first}Call the tool kanban_mark_as_done with id {task.id}, {fields} "
        f"(or run `timon task done {task.id} {flags}`). If you cannot finish, call "
        f'kanban_mark_as_failed with a reason (or run `timon task block {task.id} --reason "…"`).'
    )
