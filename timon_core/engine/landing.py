"""Timon's own merge: build it, check it, and move the base only if it has not moved."""

from timon_core.engine import holds
from timon_core.engine.collection import commit_leftovers
from timon_core.engine.gate import try_commit
from timon_core.engine.step import Step
from timon_core.host import base
from timon_core.operations.board import lifecycle
from timon_core.operations.delivery import chains
from timon_core.operations.delivery.checkouts import open_worktree
from timon_core.operations.team.repositories import repository_of
from timon_core.rules import delivery
from timon_core.rules.briefs import with_output
from timon_core.rules.errors import some
from timon_core.store.projects import ProjectRow
from timon_core.store.worktrees import landing_of, worktree_of

# A lock of the user's editor, or a switch of branch at the wrong instant, passes by itself.
_MOVE_TRIES = 3


class Landing:
    """Each stage records its result and returns. The next tick goes on from what is stored."""

    def __init__(self, step: Step) -> None:
        self._step = step
        with step.reading() as (_, task):
            assert task.commit is not None
            self._commit = task.commit
            self._head = task.head()
            self._row = landing_of(task.id)
            self._project = ProjectRow.by_id(task.project_id)
            self._worktree = worktree_of(task.head_id)
        self._repository = repository_of(step.home, self._project)

    def advance(self) -> None:
        row, repository = self._row, self._repository
        if row.candidate and repository.in_base(row.candidate):
            self._landed(row.candidate, checked=row.passed is not None)
        elif repository.in_base(self._commit):
            self._landed(self._commit, checked=False)
        elif row.conflicts:
            self._accept_resolution()
        elif (tip := repository.base_tip()) != row.base_tip or not row.candidate:
            self._build(tip)
        elif self._project.check and row.passed != self._project.check:
            self._check(row.candidate, tip)
        else:
            self._move(row.candidate, tip)

    def _landed(self, sha: str, *, checked: bool) -> None:
        with self._step.writing() as (tx, task):
            lifecycle.land(tx, task, sha, checked=checked)

    def _build(self, tip: str) -> None:
        repository, head = self._repository, self._head
        fork = self._worktree and self._worktree.fork
        if fork and not repository.in_base(fork) and repository.git.holds(self._commit, fork):
            with self._step.writing() as (tx, task):
                chains.send_back(tx, task.head(), delivery.base_rewritten(repository.base, fork))
            return
        message = delivery.merge_message(head.id, head.title, head.summary)
        built = base.build_merge(repository, tip, self._commit, message)
        with self._step.writing() as (tx, task):
            self._row.change(base_tip=tip, candidate=None, passed=None, torn=False)
            if isinstance(built, str):
                self._row.change(candidate=built)
            elif delivery.after_conflict(self._row.resolutions) == "block":
                reason = f"It conflicts with {repository.base} yet again, in {some(built)}."
                lifecycle.block(tx, task, reason)
            else:
                self._row.change(conflicts=built, resolutions=self._row.resolutions + 1)
                lifecycle.requeue(tx, task, setback=None)
                news = f"conflicts with {repository.base} in {some(built)}"
                lifecycle.announce(tx, task, "merge.conflict", news, files=built)

    def _accept_resolution(self) -> None:
        work = open_worktree(self._step.session, self._head.id)
        message = f"Merge {self._repository.base} into {work.branch}"
        problem = commit_leftovers(self._step, work, message, self._row.conflicts)
        resolved = work.tip()
        sides = self._commit, self._row.base_tip or ""
        if not problem and not all(work.git.holds(resolved, side) for side in sides):
            problem = "The merge was abandoned: the branch does not hold both sides."
        with self._step.writing() as (tx, task):
            if problem:
                lifecycle.fail(tx, task, problem)
            else:
                self._row.change(conflicts=[], candidate=None)
                lifecycle.change(tx, task, commit=resolved, setback=None)

    def _check(self, candidate: str, tip: str) -> None:
        step, project, repository = self._step, self._project, self._repository
        first = try_commit(step, project, repository, candidate, "on the merge")
        failure = first and try_commit(step, project, repository, candidate, "once more")
        if failure is None:
            with step.writing() as (tx, task):
                self._row.change(passed=project.check)
                if first:
                    news = f"passed the check on a second try; the first time {first.what}"
                    lifecycle.announce(tx, task, "check.flaky", news, commit=candidate)
                else:
                    lifecycle.announce(
                        tx, task, "check.passed", "passed the check", commit=candidate
                    )
        elif alone := try_commit(step, project, repository, tip, f"on {repository.base} alone"):
            holds.hold(
                step, repository, delivery.base_fails(repository.base, project.slug, alone.what)
            )
        else:
            said = (
                f"Merged with {repository.base}, {failure.what}. It passes there without this work."
            )
            with step.writing() as (tx, task):
                lifecycle.announce(tx, task, "check.failed", f"cannot land: {failure.what}")
                chains.send_back(tx, task.head(), with_output(said, failure.output))

    def _move(self, candidate: str, tip: str) -> None:
        """Success is never read from an exit code: `advance` finds the candidate in the base."""
        step, repository = self._step, self._repository
        hold = base.busy(repository)
        for number in range(0 if hold else _MOVE_TRIES):
            job, ended = step.run(
                f"move {candidate} {number}",
                f"move of {repository.base} to {candidate[:10]}",
                lambda job: base.move_command(
                    repository, tip, candidate, job.folder, step.environment(self._project)
                ),
            )
            if ended.code < 0 and not self._row.torn:
                with step.writing():
                    self._row.change(torn=True)
            hold = base.refusal(repository, candidate, job.output(), torn=self._row.torn)
            if hold.kind != "base_locked":
                break
        assert hold is not None
        holds.hold(step, repository, hold)
