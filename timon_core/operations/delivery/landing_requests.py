"""Asking the gate to land a branch, and hearing how that went."""

from timon_core.foundation.session import Session
from timon_core.host.delivery.landed_work import bringer, own_commits
from timon_core.operations.board import task_status
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.board.why import explain
from timon_core.operations.delivery import chains
from timon_core.operations.delivery.worktree_lifecycle import work_folder
from timon_core.rules.actions import Hint, action
from timon_core.rules.delivery import landings, merge_holds, unlandable_files
from timon_core.rules.delivery.landings import Landing
from timon_core.rules.delivery.merge_holds import marking_merged
from timon_core.rules.errors import Conflict, some
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.groups import group_merge_of
from timon_core.store.delivery.landings import landed_by_gate, landing_of
from timon_core.store.delivery.queue_entries import entry_of, lift_holds


def offer_branch(session: Session, head_id: int, *, afresh: bool) -> Landing | None:
    """Queue a code-self task's branch as it is now. Gives the answer, if it is known at once.

    A commit that was refused is queued again only `afresh`: its agent has said something new.
    """
    work = work_folder(session, head_id)
    work.sign()
    repository, tip = work.repository, work.tip()
    if changes := work.changes():
        raise Conflict(f"{some(changes)} is not committed.", "Commit or delete it, and ask again.")
    if work.exists() and work.git.branch() != work.branch:
        raise Conflict(
            f"The worktree is not on {work.branch}.", "Bring your work onto that branch."
        )
    if work.exists() and (problem := work.out_of_reach()):
        raise Conflict(problem, "Then ask again.")
    if leaked := work.leaked(tip):
        raise Conflict(unlandable_files.leak(leaked, work.branch), "Then ask again.")
    with session.reading():
        gated = landed_by_gate(TaskRow.by_id(head_id), tip)
    if gated:
        return landings.landed(head_id, gated.sha, repository.base)
    if repository.in_base(tip) and own_commits(repository, work.branch):
        return landings.landed(head_id, bringer(repository, tip), repository.base)
    if not repository.adds_to_base(tip):
        raise Conflict(
            f"{work.branch} changes nothing in {repository.base}.",
            "Commit your work first. If there is none to do, block the task and say so.",
        )
    with session.writing() as tx:
        head = TaskRow.by_id(head_id)
        merge = head.merge()
        refused = entry_of(merge.id).refused if merge and not afresh else None
        if merge is None or tip not in (merge.commit, refused) or merge.blocked_reason:
            chains.arm_merge(tx, head, tip)
    return None


def ask_again(session: Session, head_id: int) -> None:
    with session.writing() as tx:
        head = TaskRow.by_id(head_id)
        merge = _merge_of(head)
        if head.merged_sha is None and (
            merge is None or merge.status == "CANCELLED" or head.attempt_of
        ):
            raise Conflict(
                f"Task #{head.id} has no approved work to land.",
                Hint("See {}.", action("tasks.why", id=head.id)),
            )
        if (landing := landing_of(head)) and not landing.verified:
            raise Conflict(
                f"Task #{head.id} was marked as merged, so Timon no longer lands it.",
                Hint("Merge its branch, then run {}.", marking_merged(head.id)),
            )
        entry = entry_of(merge.id) if merge else None
        if merge and entry and entry.hold_kind not in (None, "awaiting_approval"):
            if entry.hold_kind in merge_holds.WORTH_RETRYING:
                lift_holds(merge.project_id, entry.hold_kind)
            entry.change(hold=None)
            task_status.announce(tx, merge, "merge.requested", "is tried again")


def answer(session: Session, head_id: int) -> Landing:
    with session.reading() as tx:
        head = TaskRow.by_id(head_id)
        merge = _merge_of(head)
        for task in filter(None, (head, merge)):
            if (landing := landing_of(task)) and landing.stands:
                return landings.landed(head_id, str(task.merged_sha), landing.base)
        if merge is not None and merge.commit is None and entry_of(merge.id).refused:
            return landings.refused(head_id, merge.setback or "")
        why = explain(LiveWork(tx), merge or head, engine_running=session.home.engine_is_running())
    return Landing(
        task_id=head_id,
        state="waiting" if why.needs_person else "queued",
        merged_sha=None,
        reason=why.reason,
        hint=why.hint
        if why.needs_person
        else Hint("Ask again with {}.", action("worktrees.land", id=head_id)),
    )


def _merge_of(head: TaskRow) -> TaskRow | None:
    return group_merge_of(head) if head.pipeline == "code-group" else head.merge()
