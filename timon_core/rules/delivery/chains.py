"""From a branch to the base: the steps of a chain, and why a merge holds back."""

import re
import shlex
import zlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, get_args

from timon_core.rules.actions import (
    FROM_HINT,
    PARTIAL_FROM_HINT,
    SHA,
    TEXT,
    Action,
    Hint,
    PartialAction,
    action,
    partial_action,
)
from timon_core.rules.delivery.guards.flags import Flag, to_mend
from timon_core.rules.errors import some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import clip

CODE_ROUNDS = 3
RESOLUTIONS = 3
MESSAGE_REQUESTS = 3
# A hold ends as soon as its cause is seen to change. This is for causes that git cannot show.
LOOK_AGAIN_AFTER = timedelta(minutes=10)

MergeStyle = Literal["merge", "squash", "rebase"]
HoldKind = Literal[
    "awaiting_approval",
    "base_fails",
    "check_misdirected",
    "checkout_busy",
    "denied",
    "files_in_the_way",
    "torn",
    "base_locked",
    "remote_failed",
    "pull_request",
    "forge_busy",
    "forge_unreachable",
    "forge_refused",
]
# Those of work that is published. Whoever watches its pull request ends them.
PUBLISHED = ("pull_request", "forge_busy", "forge_unreachable", "forge_refused")
NEED_NOBODY = ("forge_busy", "forge_unreachable")
# Trying again does nothing where a person has to decide.
WORTH_RETRYING = tuple(
    kind for kind in get_args(HoldKind) if kind not in (*PUBLISHED, "awaiting_approval")
)


@frozen(kw_only=True)
class Worktree:
    """The checkout and branch that a code task shares with its reviews, repairs and merge."""

    task_id: int
    branch: str
    base: str
    path: str | None
    head: str | None
    changes: tuple[str, ...]
    problem: str | None


@frozen(kw_only=True)
class Landing:
    """How a request to land stands. While it is `queued` or `waiting`, ask again."""

    task_id: int
    state: Literal["queued", "waiting", "refused", "landed"]
    merged_sha: str | None
    reason: str
    hint: str


@frozen
class Arrival:
    """How work came to be in the base. `span` is two commits there that differ by that work."""

    sha: str
    checked: bool = False
    verified: bool = True
    span: tuple[str, str] | None = None


@frozen(kw_only=True)
class Hold:
    """Why a merge waits. `files` are watched, so that it goes on once they change."""

    kind: HoldKind
    reason: str
    hint: str
    files: tuple[str, ...] = ()
    actions: tuple[Action, ...] = FROM_HINT
    partial_actions: tuple[PartialAction, ...] = PARTIAL_FROM_HINT


def own_branch(task_id: int) -> str:
    return f"timon/{task_id}/work"


def shared_branch(task_id: int, created_at: datetime) -> str:
    """For one that goes to a remote, where another home has a task of the same number."""
    return f"{own_branch(task_id)}-{zlib.crc32(created_at.isoformat().encode()):08x}"


def candidate_ref(task_id: int) -> str:
    """It keeps what the queue has built from git's garbage collection."""
    return f"refs/timon/candidates/{task_id}"


def first_step(pipeline: str | None, *, objected: bool) -> Literal["review", "group", "merge"]:
    """The full pipeline reviews, and so does any other once a review has `objected`."""
    if pipeline == "full" or objected:
        return "review"
    return "group" if pipeline == "code-group" else "merge"


def after_setback(rounds: int) -> Literal["repair", "block"]:
    """A review, a hook and a check all draw on the same three rounds."""
    return "repair" if rounds < CODE_ROUNDS else "block"


def after_conflict(resolutions: int) -> Literal["resolve", "block"]:
    return "resolve" if resolutions < RESOLUTIONS else "block"


def messages(task_id: int, title: str, summary: str | None, proposed: str | None) -> list[str]:
    """What a chain's commit may say, the best first: a hook may refuse a body or a trailer."""
    body = f"\n\n{clip(summary.strip(), 2000)}" if summary and summary.strip() else ""
    text, trailer = proposed.strip() if proposed else f"{title}{body}", f"Timon-Task: {task_id}"
    # Git reads trailers only from the last paragraph.
    ends_in_trailers = re.search(r"\n(\n[\w-]+: .*)+$", text)
    whole = f"{text}\n{trailer}" if ends_in_trailers else f"{text}\n\n{trailer}"
    return [f"{whole}\n", f"{text if proposed else title}\n"]


MESSAGE_LEAKS = "The commit message holds what looks like a credential."


def message_refused(message: str) -> str:
    subject = message.partition("\n")[0]
    return f"The repository's commit-msg hook refuses the message “{subject}”."


def message_wanted(task_id: int, *, lands_itself: bool) -> str:
    how = f"`timon worktree land {task_id}" if lands_itself else "`timon task done ID"
    return (
        "Change no file. Give another message for the whole change, as "
        f"`commit_message` ({how} --commit-message TEXT`)."
    )


def resolution_brief(commits: Sequence[str], files: Sequence[str], other_side: str) -> str:
    return (
        f"Review how a merger resolved the conflicts in {some(files)}: "
        f"`git show --remerge-diff {' '.join(commits)}` shows just what it did. Approve only if "
        f"the result does all that each side was for, and no more.\n\n{other_side}"
    )


def other_side(name: str, changes: Sequence[tuple[str, str]]) -> str:
    """`changes` are what it did to the files in conflict, each as a headline and its purpose."""
    told = (f"### {title}\n\n{clip(purpose.strip(), 4000)}".strip() for title, purpose in changes)
    return "\n\n".join([f"## What the other side, {name}, was for", *told])


def base_rewritten(base: str, fork: str) -> str:
    """Merging such a branch would bring back commits that the user has dropped."""
    return (
        f"The history of {base} was rewritten, and this branch still holds commits that are no "
        f"longer part of it. In the task's worktree, run `git rebase --onto {base} {fork}`, and "
        "resolve any conflict."
    )


def conflict(base: str, files: Sequence[str]) -> str:
    return f"It conflicts with {base} in {some(files)}. Run `git merge {base}` and resolve that."


def nothing_kept(task_id: int, base: str, tip: str) -> str:
    """Landing it would release dependents onto a base that has none of the work."""
    return Hint(
        "The conflict was resolved by dropping all of this work: the result equals {0}. "
        "If {0} already does the job, run {1}.",
        base,
        action("tasks.mark_merged", id=task_id, sha=tip),
    )


def leak(paths: Sequence[str], branch: str) -> str:
    return (
        f"{some(paths)} is private to this machine and must be in no commit. Take it out of the "
        f"history of {branch}: deleting it in a later commit is not enough."
    )


def nested_repository(paths: Sequence[str]) -> str:
    return (
        f"{some(paths)} is a git repository inside this one, so none of its files would land. "
        "To land them, delete its `.git` and, if it is staged or committed, run `git rm --cached` "
        "on it. Otherwise make it a submodule, ignore it or delete it."
    )


def work_in_submodule(paths: Sequence[str]) -> str:
    return (
        f"The submodule {some(paths)} has edits or commits that exist only in this worktree, and "
        "cannot land from here. Undo them, or block the task and say what the submodule needs."
    )


def landed(task_id: int, sha: str, base: str) -> Landing:
    hint = Hint(
        "If the task is still open, close it: {}.", action("tasks.done", id=task_id, merged_sha=sha)
    )
    reason = f"It is in {base} as {sha}."
    return Landing(task_id=task_id, state="landed", merged_sha=sha, reason=reason, hint=hint)


def refused(task_id: int, findings: str) -> Landing:
    hint = Hint("Mend that, commit, and run {} again.", action("worktrees.land", id=task_id))
    return Landing(task_id=task_id, state="refused", merged_sha=None, reason=findings, hint=hint)


def doubt(task_id: int, base: str, sha: str) -> str:
    return Hint(
        "Its work seems to have been merged into {0} as {1}, but Timon cannot confirm that {0} "
        "still holds it. If so, run {2}.",
        base,
        sha[:10],
        action("tasks.mark_merged", id=task_id, sha=sha),
    )


def sending_back(task_id: int) -> PartialAction:
    return partial_action("rounds.send_back", id=task_id, comment=TEXT)


def marking_merged(task_id: int) -> PartialAction:
    return partial_action("tasks.mark_merged", id=task_id, sha=SHA)


_BY_ITSELF = "The merge then goes on by itself."


def _git(folder: str) -> str:
    return f"git -C {shlex.quote(folder)}"


def awaiting_approval(task_id: int, commit: str, flags: Sequence[Flag]) -> Hold:
    meant = some(dict.fromkeys(path for flag in to_mend(flags, ()) for path in flag.paths))
    said = [f"Its coder says that {meant} is meant."] if meant else []
    causes = " ".join([*said, *(flag.message for flag in flags)])
    causes = causes or "The task or its project requires that."
    return Hold(
        kind="awaiting_approval",
        reason=f"A person has to approve {commit[:10]}. {causes}",
        hint=Hint(
            "Read {}. Then run {}, or {}.",
            action("worktrees.diff", id=task_id),
            action("tasks.approve", id=task_id, commit=commit[:10]),
            sending_back(task_id),
        ),
    )


def denied(task_id: int, failure: str, denials: Hint) -> Hold:
    return Hold(
        kind="denied",
        reason=f"With this work, {failure}, and confinement denied it something.",
        hint=Hint(
            "No round is used.{} {} To refuse, run {}.",
            denials,
            _BY_ITSELF,
            sending_back(task_id),
        ),
    )


def check_misdirected(cause: str, cure: str) -> Hold:
    return Hold(kind="check_misdirected", reason=cause, hint=f"{cure} {_BY_ITSELF}")


def base_fails(base: str, project: str, failure: str) -> Hold:
    return Hold(
        kind="base_fails",
        reason=f"{base} fails by itself, without this task's work: {failure}.",
        hint=Hint(
            "Mend {}, or have it mended: {}. {}",
            base,
            action(
                "tasks.create", project=project, priority=5, title=f"Make the check pass on {base}"
            ),
            _BY_ITSELF,
        ),
    )


def checkout_busy(folder: str, base: str, command: str) -> Hold:
    end = "reset" if command == "bisect" else "--abort"
    return Hold(
        kind="checkout_busy",
        reason=f"{folder} is in the middle of a git {command} on {base}.",
        hint=f"Finish it, or give it up with `{_git(folder)} {command} {end}`. {_BY_ITSELF}",
    )


def files_in_the_way(folder: str, files: Sequence[str]) -> Hold:
    return Hold(
        kind="files_in_the_way",
        reason=f"The merge would overwrite files of yours in {folder}: {some(files)}.",
        hint=(
            f"Commit or move them, or set them aside with `{_git(folder)} stash push --all -- "
            f"{shlex.join(files[:100])}`. {_BY_ITSELF}"
        ),
        files=tuple(files),
    )


def base_locked(base: str, complaint: str, cure: str = "Do as git says.") -> Hold:
    return Hold(
        kind="base_locked",
        reason=f"git would not move {base}: {complaint}",
        hint=f"{cure} {_BY_ITSELF}",
    )


def torn(folder: str, lock: str, candidate: str, files: Sequence[str]) -> Hold:
    git = _git(folder)
    return Hold(
        kind="torn",
        reason=(
            f"Timon's own landing was cut off while it updated {folder}. "
            f"Changes there to {some(files)} are Timon's, unless you have edited them since."
        ),
        hint=(
            f"Complete it with `rm -f {shlex.quote(lock)} && {git} diff-tree -r -z --name-only "
            f"HEAD {candidate} | {git} --literal-pathspecs restore --source={candidate} --staged "
            f"--worktree --pathspec-from-file=- --pathspec-file-nul`. {_BY_ITSELF}"
        ),
        files=tuple(files),
    )
