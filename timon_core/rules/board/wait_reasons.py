"""What `task why` says: each kind of wait or ending, in words, with its cure."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import attrs

from timon_core.rules.access.permissions import Caller
from timon_core.rules.actions import (
    FROM_HINT,
    PARTIAL_FROM_HINT,
    Action,
    Blank,
    Hint,
    PartialAction,
    action,
    named_in,
    partial_action,
    restored,
)
from timon_core.rules.board.model_choice import Plan
from timon_core.rules.confinement.denials import Denial
from timon_core.rules.confinement.policy import Lack
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.delivery.merge_holds import HoldKind, marking_merged
from timon_core.rules.errors import some
from timon_core.rules.lazy import frozen
from timon_core.rules.team import closed_backends
from timon_core.rules.team.agents import Closure
from timon_core.rules.team.commands.missing_grants import Refusal

WhyKind = Literal[
    HoldKind,
    "ready",
    "running",
    "done",
    "landed",
    "blocked",
    "no_changes",
    "reverted",
    "dropped",
    "unverified",
    "closed",
    "cancelled",
    "taken_over",
    "attempts",
    "awaiting_pick",
    "group",
    "model_clash",
    "quota",
    "budget",
    "backend",
    "pool",
    "paused",
    "folder_gone",
    "disk_full",
    "confinement",
    "dependency",
    "approval",
    "scheduled",
    "retry",
    "winding_down",
    "capacity",
]
# Nothing more will happen to these, unless a person asks for it.
ENDED = ("done", "landed", "reverted", "dropped", "unverified", "cancelled")
LEAST_ROOM = 32 << 20  # Bytes. With less, a disk counts as full.


@frozen
class Wait:
    kind: WhyKind
    reason: str
    hint: str
    until: datetime | None = None
    needs_person: bool = False
    actions: tuple[Action, ...] = FROM_HINT
    partial_actions: tuple[PartialAction, ...] = PARTIAL_FROM_HINT

    def with_hint(self, hint: str) -> "Wait":
        return Wait(self.kind, self.reason, hint, self.until, self.needs_person)


@frozen(kw_only=True)
class Why:
    """Where a task stands, and what would move it on."""

    task_id: int
    title: str
    project: str | None = None
    kind: WhyKind
    reason: str
    hint: str
    actions: tuple[Action, ...] = ()
    partial_actions: tuple[PartialAction, ...] = ()
    until: datetime | None
    needs_person: bool
    plan: Plan | None = None
    refused: tuple[Refusal, ...] = ()
    flags: tuple[Flag, ...] = ()
    denied: tuple[Denial, ...] = ()
    unconfined: bool = False


_NO_MORE = "Nothing is left to do."
GOES_ON = "It goes on by itself under an engine, such as `timon run --until-idle`."


def headline(text: str) -> str:
    """The first line of a longer text, cut to fit in a sentence."""
    line = text.strip().partition("\n")[0]
    return line if len(line) <= 300 else f"{line[:300]}…"


def for_reader(why: Why, caller: Caller) -> Why:
    """The board and a series span projects, so whoever is kept out of one cannot resume them."""
    spans = any(a.operation == "queue.resume" and "project" not in a.arguments for a in why.actions)
    if spans and caller.hidden_projects:
        hint = "Ask an admin to resume it: it can reach projects that you are not a member of."
        return attrs.evolve(why, hint=hint, actions=(), partial_actions=())
    return why


def ready(*, engine_running: bool) -> Wait:
    if engine_running:
        return Wait("ready", "It is about to start.", GOES_ON)
    return Wait("ready", "It is ready, and no engine is running.", "Run `timon run --until-idle`.")


def running(task_id: int, activity: str, *, engine_running: bool) -> Wait:
    if engine_running:
        hint = f"Watch with `timon task log {task_id} --follow`."
        return Wait("running", f"{activity}.", hint, actions=(action("tasks.log", id=task_id),))
    reason = f"{activity}, and no engine is running to take it further."
    return Wait("running", reason, "Run `timon run --until-idle`.")


def blocked(task_id: int, reason: str) -> Wait:
    hint = Hint(
        "Mend the cause, then run {}.", action("tasks.update", id=task_id, status="PENDING")
    )
    both = restored(hint, (*hint.named, *named_in(reason)))  # The reason may name a cure too.
    return Wait("blocked", f"Blocked: {reason}", both, needs_person=True)


def folder_gone(project: str, cwd: str) -> Wait:
    hint = Hint(
        "Put it back, or say where it lies now with {}.",
        partial_action("projects.update", "Give its new folder", slug=project, cwd=Blank("DIR")),
    )
    return Wait("folder_gone", f"{project} is no longer at {cwd}.", hint, needs_person=True)


def disk_full(folder: str) -> Wait:
    reason = f"The disk that holds {folder} has less than {LEAST_ROOM >> 20} MiB free."
    return Wait("disk_full", reason, f"Make room there. {GOES_ON}", needs_person=True)


def cannot_confine(lack: Lack) -> Wait:
    return Wait("confinement", lack.error().message, lack.hint, needs_person=True)


def no_changes(task_id: int, output: str | None) -> Wait:
    reason = "It was closed without changing anything that git tracks, so there is nothing to land."
    return Wait(
        "no_changes",
        f"{reason} The ignored files that it made are in {output}." if output else reason,
        _release(task_id),
        needs_person=True,
    )


def reverted(task_id: int, revert_id: int, *, released: bool) -> Wait:
    reason = f"It landed, and was taken out again by #{revert_id}."
    if released:
        return Wait("reverted", reason, _NO_MORE)
    return Wait("reverted", reason, _release(task_id), needs_person=True)


def dropped(task_id: int, base: str, ref: str, *, released: bool) -> Wait:
    reason = f"It landed, and {base} no longer holds it. Its work is kept as {ref}."
    again = Hint("To land it again, run {}.", action("worktrees.land", id=task_id))
    if released:
        return Wait("dropped", reason, again)
    return Wait("dropped", reason, Hint("{} {}", again, _release(task_id)), needs_person=True)


def _release(task_id: int) -> str:
    return Hint(
        "To let the tasks that depend on it start, run {}.", action("tasks.release", id=task_id)
    )


def step_done() -> Wait:
    return Wait("done", "This step is done.", _NO_MORE)


def cancelled(task_id: int, ref: str | None, problem: str | None, *, is_needed: bool) -> Wait:
    """`problem` is why its worktree could not be saved and removed."""
    reason = f"It was cancelled. Its work is kept as {ref}." if ref else "It was cancelled."
    reason += f" Its worktree stays: {problem}" if problem else ""
    restart = action("tasks.update", f"Restart #{task_id}", id=task_id, status="PENDING")
    again = Hint("To go on with it, run {}.", restart)
    if not is_needed:
        return Wait("cancelled", reason, again)
    return Wait("cancelled", reason, Hint("{} {}", again, _release(task_id)), needs_person=True)


def attempt_ended(head_id: int, ref: str | None, *, picked: bool) -> Wait:
    reason = f"This attempt has ended{f', and goes on as #{head_id}' if picked else ''}."
    reason += f" Its work is kept as {ref}." if ref else ""
    return Wait("done", reason, Hint("See {}.", action("tasks.why", id=head_id)))


def for_attempts(reason: str) -> Wait:
    return Wait("attempts", reason, GOES_ON)


def awaiting_pick(task_id: int, numbers: Sequence[int]) -> Wait:
    picks = [action("rounds.pick", id=task_id, attempt=number) for number in numbers]
    hint = Hint(
        "Compare them with {}. Then run " + " or ".join("{}" for _ in picks) + ".",
        action("tasks.get", f"Compare the attempts of #{task_id}", id=task_id),
        *picks,
    )
    reason = f"A person has to pick among its attempts: {some(numbers)}."
    return Wait("awaiting_pick", reason, hint, needs_person=True)


def closed(task_id: int, status: str) -> Wait:
    return Wait(
        "closed",
        f"It was left with the status {status}, and will not run.",
        _release(task_id),
        needs_person=True,
    )


def ungathered(project: str, members: Sequence[int]) -> Wait:
    land = action(
        "tasks.create",
        "Land the group",
        project=project,
        type="merge",
        title="Land group",
        depends_on=[*members],
    )
    return Wait(
        "group",
        "It is written, and no merge task lands its group.",
        Hint("Run {}.", land),
        needs_person=True,
    )


def model_clash(task_id: int, clash: str, backend: str, model: str) -> Wait:
    hint = Hint(
        "Change one of those levels, or overrule them with {}.",
        action(
            "tasks.update", f"Run #{task_id} on {model}", id=task_id, backend=backend, model=model
        ),
    )
    return Wait("model_clash", clash, hint, needs_person=True)


def backend_closed(
    backend: str, closure: Closure, until: datetime, pool: str | None = None
) -> Wait:
    reason = closed_backends.state(backend, closure, until, pool)
    hint = closed_backends.cure(backend, closure, pool)
    if closure in closed_backends.NEED_A_PERSON:
        return Wait("backend", reason, hint, needs_person=True)
    return Wait("quota" if closure == "usage_limit" else "backend", reason, hint, until=until)


def not_landed() -> Wait:
    return Wait("running", "It is written, and has not landed.", GOES_ON)


def finished() -> Wait:
    return Wait("done", "It is done.", _NO_MORE)


def landed(task_id: int, sha: str, base: str, *, checked: bool, verified: bool) -> Wait:
    reason = f"It {landing(sha, base, checked, verified)}."
    if verified:
        return Wait("landed", reason, _NO_MORE)
    hint = Hint(
        "Timon does not find its work in that commit, and has kept its branch, if it had one. If "
        "another commit holds it, run {}.",
        marking_merged(task_id),
    )
    return Wait("unverified", reason, hint)


def landing(sha: str, base: str, checked: bool, verified: bool) -> str:
    """Says no more than is known."""
    if not verified:
        return f"was marked as merged in {sha[:10]} (not verified, not checked)"
    return f"landed on {base} as {sha[:10]}{'' if checked else ' (not checked)'}"
