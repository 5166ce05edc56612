"""What a merge passes before it joins the queue: its group, its message and the guards."""

from timon_core.engine.delivery.gate import conflicts, guards, landing
from timon_core.engine.delivery.gate.commit_messages import (
    MessageRefused,
    accepts_history,
    first_accepted,
)
from timon_core.engine.delivery.set_up import set_up
from timon_core.engine.step import Step
from timon_core.host.delivery.git.hooks import has_hook
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.git.trees import stand_in, tree_of, with_files_of
from timon_core.host.delivery.local_base import build_merge
from timon_core.operations.board import attempts, task_status
from timon_core.operations.delivery import chains
from timon_core.operations.delivery.worktree_lifecycle import open_worktree
from timon_core.operations.team.confinement import in_force
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.delivery import branch_names, commit_messages
from timon_core.rules.delivery.guards import flags
from timon_core.rules.delivery.landings import Arrival
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.check_runs import last_check_id
from timon_core.store.delivery.groups import members_of
from timon_core.store.delivery.landings import landing_of
from timon_core.store.delivery.merge_queue import lands_here
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.delivery.submissions import submission_of
from timon_core.store.delivery.worktrees import branch_of
from timon_core.store.team.projects import ProjectRow


def admit(step: Step) -> None:
    with step.reading() as (_, merge):
        project = ProjectRow.by_id(merge.project_id)
        members = members_of(merge) if merge.chain_id is None else []
        rebriefed = submission_of(merge.head_id).rebriefed
    repository = repository_of(step.home, project, in_force(step.session, project))
    if merge.attempt_of:
        _try_attempt(step, project, repository, str(merge.commit))
        return
    if rebriefed:
        with step.writing() as (tx, merge):
            chains.review_again(tx, merge)
        return
    commit = _gather(step, repository, merge.commit, members)
    if commit and _settle_message(step, project, repository, commit):
        _pass_guards(step, project, repository, commit, members)


def _try_attempt(step: Step, project: ProjectRow, repository: Repository, commit: str) -> None:
    """It joins the queue only for its check. What lands is its head's merge."""
    tree = tree_of(repository.git, commit)
    guards.inspect(step, repository, commit)
    with step.writing() as (tx, merge):
        if project.check is None:
            attempts.note_result(tx, merge, None)
        else:
            entry_of(merge.id).change(
                state="proving", since=last_check_id(), tree=tree, candidate=commit
            )


def _gather(
    step: Step, repository: Repository, commit: str | None, members: list[TaskRow]
) -> str | None:
    """The commit to land, with each branch of its group. None if the merge goes another way."""
    git = repository.git
    for member in members:
        if not member.commit or member.released or member.merged_sha:
            continue
        if commit and git.holds(commit, member.commit):
            continue
        built: str | list[str] = member.commit
        if commit and not git.holds(member.commit, commit):
            with step.reading():
                message = f"Merge {branch_of(member.id)}: {member.title}"
            built = build_merge(repository, commit, member.commit, message)
        with step.writing() as (tx, merge):
            if isinstance(built, list):
                conflicts.call_merger(tx, merge, built, member.commit, member_id=member.id)
                return None
            merge.change(commit=(commit := built))
    if commit is None:
        _close_empty_group(step, members)
    return commit


def _close_empty_group(step: Step, members: list[TaskRow]) -> None:
    with step.writing() as (tx, merge):
        landed = {each.merged_sha: landing_of(each) for each in members if each.merged_sha}
        if landed:
            verified = all(each and each.stands for each in landed.values())
            landing.record(tx, merge, Arrival([*landed][-1], verified=verified), by_timon=False)
        else:
            chains.close_unchanged(tx, merge)


def _settle_message(step: Step, project: ProjectRow, repository: Repository, commit: str) -> bool:
    """Says whether it has one. If the hook refuses a commit of the branch, it will be squashed."""
    with step.reading() as (_, merge):
        head, entry = merge.head(), entry_of(merge.id)
        proposed = submission_of(head.id).message
        by_timon = lands_here(project, merge)
    if entry.message:
        return True
    forms = commit_messages.messages(head.id, head.title, head.summary, proposed)
    wanted = guards.without_credentials(step, forms)
    message: str | MessageRefused = (
        wanted[0] if wanted else MessageRefused(commit_messages.MESSAGE_LEAKS)
    )
    squash = False
    if wanted and by_timon and has_hook(repository, "commit-msg"):
        work = open_worktree(step.session, head.id)
        if not set_up(step, work):  # The hook may need what it installs.
            return False
        message = first_accepted(step, work, wanted)
        if isinstance(message, str) and project.merge_style != "squash":
            start = guards.start_of(step, repository, commit)
            squash = not accepts_history(step, work, start, commit)
    rewords = bool(proposed) and project.merge_style == "rebase"
    rewords = rewords and _count_commits(step, repository, commit) == 1
    with step.writing() as (tx, merge):
        if isinstance(message, MessageRefused):
            chains.ask_for_message(tx, merge.head(), message.text, commit)
            return False
        entry.change(message=message, squash=squash or rewords)
        if squash:
            news = "will be squashed: the commit-msg hook refuses one of its commits"
            task_status.announce(tx, merge, "merge.squashed", news)
    return True


def _count_commits(step: Step, repository: Repository, commit: str) -> int:
    start = guards.start_of(step, repository, commit)
    return int(repository.git("rev-list", "--count", "--no-merges", f"{start}..{commit}"))


def _pass_guards(
    step: Step, project: ProjectRow, repository: Repository, commit: str, members: list[TaskRow]
) -> None:
    found = guards.inspect(step, repository, commit)
    with step.reading() as (_, merge):
        said = submission_of(merge.head_id)
        held = any(each.approval for each in (merge.head(), *members))
        meant = [*said.meant, *(path for each in members for path in submission_of(each.id).meant)]
    outcome = flags.after_guards(
        found,
        meant=meant,
        approval="all" if held else project.approval,
        approved=said.approved == commit,
        has_check=project.check is not None,
    )
    proof = {}
    if outcome == "prove":
        git, start = repository.git, guards.start_of(step, repository, commit)
        if tree := with_files_of(git, commit, start, [p for flag in found for p in flag.paths]):
            proof = {"tree": tree, "candidate": stand_in(git, tree, commit)}
            git("update-ref", branch_names.candidate_ref(merge.head_id), proof["candidate"])
        else:
            outcome = "ask"
    with step.writing() as (tx, merge):
        match outcome:
            case "send_back":
                chains.send_back(tx, merge.head(), flags.findings(flags.to_mend(found, meant)))
            case "ask":
                guards.ask_person(tx, merge)
            case "prove" | "queue":
                state = "proving" if proof else "queued"
                entry_of(merge.id).change(state=state, since=last_check_id(), **proof)
