"""Why a merge waits, and what ends each wait."""

import shlex
from collections.abc import Sequence
from datetime import timedelta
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

# A hold ends as soon as its cause is seen to change. This is for causes that git cannot show.
LOOK_AGAIN_AFTER = timedelta(minutes=10)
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
class Hold:
    """Why a merge waits. `files` are watched, so that it goes on once they change."""

    kind: HoldKind
    reason: str
    hint: str
    files: tuple[str, ...] = ()
    actions: tuple[Action, ...] = FROM_HINT
    partial_actions: tuple[PartialAction, ...] = PARTIAL_FROM_HINT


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
