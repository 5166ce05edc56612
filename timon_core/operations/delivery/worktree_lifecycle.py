"""Making and taking down a chain's worktree, so that a crash at any point can be picked up."""

from collections.abc import Iterator
from contextlib import contextmanager

from timon_core.foundation.locks import locked
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.commands import printable
from timon_core.host.delivery.landed_work import carries
from timon_core.host.delivery.previews.preview_job import PreviewJob
from timon_core.host.delivery.remote_base import refresh
from timon_core.host.delivery.worktrees.clean_up import save_all, take_down
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.operations.board import task_status
from timon_core.operations.team.confinement import in_force
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.delivery.branch_names import candidate_ref
from timon_core.rules.delivery.ignored_outputs import output_news
from timon_core.rules.errors import Conflict, Unavailable
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.landings import what_is_spent
from timon_core.store.delivery.worktrees import WorktreeRow, branch_of, worktree_of
from timon_core.store.team.projects import ProjectRow


def work_folder(session: Session, head_id: int) -> WorkFolder:
    """Where the chain's worktree is, or would be."""
    with session.reading():
        project = ProjectRow.by_id(TaskRow.by_id(head_id).project_id)
        row, branch = worktree_of(head_id), branch_of(head_id)
    return WorkFolder(
        repository_of(session.home, project, in_force(session, project)),
        session.home.worktree(project.slug, head_id),
        branch,
        row.copied if row else (),
        notes=session.home.runs(head_id) / "worktree",
    )


@contextmanager
def sole_use(session: Session, head_id: int) -> Iterator[None]:
    """Keeps a person's `worktree create` or `dispose` from crossing the engine's."""
    folder = session.home.runs(head_id)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / "worktree.lock"):
        yield


def open_worktree(session: Session, head_id: int) -> WorkFolder:
    """The chain's worktree, made now if it has none or its folder has gone."""
    with sole_use(session, head_id):
        work = work_folder(session, head_id)
        with session.reading():
            row = worktree_of(head_id)
            project = ProjectRow.by_id(TaskRow.by_id(head_id).project_id)
        if row is not None and row.state != "planned" and work.folder.exists():
            work.check_intact()
            if row.resume_at:
                _resume(work, row)
                with session.writing():
                    row.change(state=_state_of_new(head_id), resume_at=None, saved=None)
            return work

        repository = work.repository
        stale = refresh(repository)
        tip = repository.base_tip()
        has_branch = repository.git.find_tip(work.branch) is not None
        if row is None and (has_branch or work.folder.exists()):
            raise Conflict(
                f"{work.branch if has_branch else work.folder} exists, and is not this board's.",
                f"Rename it, for instance with `git branch -m {work.branch} old/{work.branch}`.",
            )
        start = repository.git.commit(row.resume_at) if row and row.resume_at else None
        was_deleted = row is not None and row.state != "planned" and has_branch
        if was_deleted:
            work.rescue(head_id, safe=f"refs/heads/{work.branch}", history=True)
        with _telling_what_was_saved(session, work, head_id):
            row = row or WorktreeRow.create(task_id=head_id, branch=work.branch, fork=tip)
            row.change(state="planned", problem=None, fork=row.fork if has_branch or start else tip)
        repository.add_worktree(work.folder, work.branch, start or tip)
        copied = repository.copy_files(work.folder, project.copy_globs)
        work.furnish()
        work.copied = copied
        _resume(work, row)
        with session.writing() as tx:
            row.change(
                state=_state_of_new(head_id),
                copied=sorted({*row.copied, *copied}),
                resume_at=None,
                saved=None,
            )
            news = f"has a worktree on {work.branch}"
            news += f", though {project.remote} could not be fetched: {stale}" if stale else ""
            task_status.announce(tx, TaskRow.by_id(head_id), "worktree.created", news)
        return work_folder(session, head_id)


def _state_of_new(head_id: int) -> str:
    """Its chain may have been cancelled while it was made."""
    return "spent" if TaskRow.by_id(head_id).status == "CANCELLED" else "made"


def _resume(work: WorkFolder, row: WorktreeRow) -> None:
    """Put back the work of an attempt that was picked, or of a chain that was cancelled."""
    git = work.repository.git
    if row.resume_at and git.commit(row.resume_at):
        work.reset_to(row.resume_at, row.task_id)
        if row.saved and (files := git.commit(row.saved)) and files != row.resume_at:
            work.overlay(files, undecided=())


def clean_up(session: Session, head_id: int) -> None:
    """Remove a finished chain's worktree and branch. When in doubt, keep them and say so."""
    with sole_use(session, head_id):
        with session.reading():
            row, head = worktree_of(head_id), TaskRow.by_id(head_id)
            with_branch, landed = what_is_spent(head)
            project = head.project()
        if row is None or row.state != "spent":
            return
        try:
            repository = repository_of(session.home, project)
            repository.git("update-ref", "-d", candidate_ref(head_id))
            # People may have merged an earlier push than the commit that was offered last.
            by_forge = project and project.forge
            if landed and by_forge and not carries(repository, str(head.merged_sha), landed):
                landed = None
            close_worktree(session, head_id, with_branch=with_branch, landed=landed)
        except (Conflict, Unavailable, OSError) as error:
            with session.writing() as tx:
                row.change(state="kept", problem=str(error))
                news = f"keeps its worktree: {error} Then run `timon worktree dispose {head_id}`."
                task_status.announce(tx, TaskRow.by_id(head_id), "worktree.kept", news)


def close_worktree(
    session: Session, head_id: int, *, with_branch: bool, landed: str | None = None
) -> None:
    """The caller holds `sole_use`, and knows that no process works there."""
    PreviewJob(session.home, head_id).remove()
    work = work_folder(session, head_id)
    tip = work.repository.git.find_tip(work.branch)
    saved = save_all(work, head_id, with_branch=with_branch, landed=landed)
    if saved and with_branch:
        _note_place(session, head_id, tip, saved)
    take_down(work, with_branch=with_branch)
    with _telling_what_was_saved(session, work, head_id) as tx:
        head = TaskRow.by_id(head_id)
        state = "removed" if with_branch else "detached"
        WorktreeRow.update(state=state, problem=None).where(
            WorktreeRow.task_id == head_id
        ).execute()
        gone = "worktree and branch" if with_branch else "worktree"
        task_status.announce(tx, head, "worktree.removed", f"had its {gone} removed")


def _note_place(session: Session, head_id: int, tip: str | None, saved: str) -> None:
    """Where a restart goes on. After a crash the folder may be gone, so the first note stands."""
    with session.writing():
        row = worktree_of(head_id)
        if row and row.resume_at is None and TaskRow.by_id(head_id).merged_sha is None:
            row.change(resume_at=tip, saved=saved)


def tell_of_unapproved(tx: Transaction, task: TaskRow, ref: str) -> None:
    news = f"found work beyond the approved commit; it is saved as {ref}"
    task_status.announce(tx, task, "worktree.rescued", news, ref=ref)


@contextmanager
def _telling_what_was_saved(
    session: Session, work: WorkFolder, head_id: int
) -> Iterator[Transaction]:
    """A transaction that announces it, from notes that outlast a crash."""
    refs = [ref for ref in work.notes.read("untold", []) if work.repository.git.commit(ref)]
    output = work.notes.read("output")
    with session.writing() as tx:
        head = TaskRow.by_id(head_id)
        for ref in refs:
            news = f"left work that is not in the base; it is saved as {ref}"
            task_status.announce(tx, head, "worktree.rescued", news, ref=ref)
        if output:
            folder = str(session.home.output(head_id))
            kept, dropped = ([printable(p) for p in output[name]] for name in ("kept", "dropped"))
            news = output_news(folder, kept, dropped)
            task_status.announce(tx, head, "worktree.output_kept", news, folder=folder)
        yield tx
    work.notes.forget("untold")
    work.notes.forget("output")
