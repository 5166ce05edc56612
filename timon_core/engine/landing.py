"""Timon's own merge: build it, check it, and move the base only if it has not moved."""

from timon_core.engine import holds
from timon_core.engine.checking import Checked, run_check
from timon_core.engine.leftovers import commit_leftovers
from timon_core.engine.publishing import publish, push
from timon_core.engine.step import Step
from timon_core.foundation.transaction import Transaction
from timon_core.host import base
from timon_core.host.history import bringer, find_squash, span_of
from timon_core.host.remote import SharedRepository
from timon_core.operations.board import lifecycle
from timon_core.operations.board.landed import close_merge, record_landing
from timon_core.operations.delivery import chains
from timon_core.operations.delivery.checkouts import open_worktree
from timon_core.operations.team.confining import in_force
from timon_core.operations.team.repositories import repository_of
from timon_core.rules import delivery, sharing
from timon_core.rules.briefs import with_output
from timon_core.rules.delivery import Arrival, Hold, branch_of
from timon_core.rules.errors import some
from timon_core.store.groups import members_of
from timon_core.store.missions import live_mission
from timon_core.store.projects import ProjectRow
from timon_core.store.tasks import TaskRow
from timon_core.store.worktrees import landing_of, worktree_of

# A lock of the user's editor, or a switch of branch at the wrong instant, passes by itself.
_MOVE_TRIES = 3


class Landing:
    """Each stage records its result and returns. The next tick goes on from what is stored."""

    def __init__(self, step: Step) -> None:
        self._step = step
        with step.reading() as (_, task):
            self._commit = task.commit
            self._head = task.head()
            self._row = landing_of(task.id)
            self._project = ProjectRow.by_id(task.project_id)
            self._worktree = worktree_of(task.head_id)
            self._members = members_of(task) if task.chain_id is None else []
        self._repository = repository_of(step.home, self._project, in_force(step.session))

    def advance(self) -> None:
        row, repository, commit = self._row, self._repository, self._commit
        manual = self._project.landing == "manual"
        if not (row.candidate or row.conflicts or self._fetched()):
            return
        # Read before the base is compared, so that the move refuses any change made since.
        local = repository.git.find_tip(repository.base) or ""
        if row.candidate and row.base_tip and repository.in_base(row.candidate):
            self._follow_push(row.candidate)
            span = row.base_tip, row.candidate
            self._landed(Arrival(row.candidate, checked=row.passed is not None, span=span))
        elif commit and row.conflicts:
            self._accept_resolution(commit)
        elif commit and manual and row.published == commit:
            publish(self._step, self._project, repository, commit)
        elif (member := self._next_member()) or commit is None:
            self._gather(member)
        elif repository.in_base(commit):
            self._found(bringer(repository, commit))
        # People merge onto whatever the base is by then, so it is not chased for them.
        elif not (row.candidate and row.base_tip and (manual or self._is_current())):
            self._build(commit, repository.base_tip())
        elif self._project.check and row.passed != self._project.check:
            self._check(row.candidate, row.base_tip)
        elif manual:
            publish(self._step, self._project, repository, commit)
        elif self._project.push and isinstance(repository, SharedRepository):
            self._push(repository, row.candidate)
        else:
            holds.hold(self._step, repository, self._move(row.candidate, local))

    def _is_current(self) -> bool:
        return self._repository.base_tip() == self._row.base_tip

    def _fetched(self) -> bool:
        """Says whether the base is known as the team has it. If not, the merge has been held."""
        repository, cause = self._repository, None
        if not isinstance(repository, SharedRepository):
            return True
        if said := repository.fetch():
            what = f"{repository.remote}/{repository.base} cannot be fetched"
            cause = sharing.remote_failed(self._head.id, what, said)
        elif files := repository.conflicts():
            cause = sharing.diverged(str(repository.top), repository.remote, repository.base, files)
        if cause:
            holds.hold(self._step, repository, cause)
        return cause is None

    def _landed(self, arrival: Arrival, *, by_timon: bool = True) -> None:
        with self._step.writing() as (tx, task):
            head = task.head()
            if task.pipeline == "code-self" and (live_mission(head.id) or head.follow_up):
                close_merge(tx, task, arrival)
            else:
                record_landing(tx, task, arrival, docs=by_timon)

    def _found(self, sha: str) -> None:
        """Someone else has merged it."""
        span = span_of(self._repository, branch_of(self._head.id), squash=sha)
        self._landed(Arrival(sha, span=span), by_timon=False)

    def _next_member(self) -> TaskRow | None:
        git, gathered = self._repository.git, self._commit
        for member in self._members:
            due = member.commit and not member.released and not member.merged_sha
            if due and not (gathered and git.holds(gathered, str(member.commit))):
                return member
        return None

    def _gather(self, member: TaskRow | None) -> None:
        """Add one more branch of the group to the commit that will be landed."""
        if member is None:
            if landed := [each.merged_sha for each in self._members if each.merged_sha]:
                verified = all(each.verified for each in self._members if each.merged_sha)
                self._landed(Arrival(landed[-1], verified=verified), by_timon=False)
                return
            with self._step.writing() as (tx, task):
                chains.close_unchanged(tx, task)
            return
        assert member.commit is not None
        built: str | list[str] = member.commit
        if self._commit and not self._repository.git.holds(member.commit, self._commit):
            message = f"Merge {branch_of(member.id)}: {member.title}"
            built = base.build_merge(self._repository, self._commit, member.commit, message)
        with self._step.writing() as (tx, task):
            if isinstance(built, str):
                task.change(commit=built)
            else:
                self._row.change(incoming=member.commit, base_tip=member.commit, candidate=None)
                self._call_merger(tx, task, built, f"#{member.id}")

    def _build(self, commit: str, tip: str) -> None:
        repository, head = self._repository, self._head
        if squash := find_squash(repository, commit):
            if squash.certain:
                self._found(squash.sha)
                return
            if not self._row.asked:
                with self._step.writing() as (tx, task):
                    self._row.change(asked=True)
                    lifecycle.block(tx, task, delivery.doubt(head.id, repository.base, squash.sha))
                return
        fork = self._worktree.fork if self._worktree else None
        if fork and not repository.is_made_of_base(fork) and repository.git.holds(commit, fork):
            with self._step.writing() as (tx, task):
                chains.send_back(
                    tx, task.head(), delivery.base_rewritten(repository.base_name(), fork)
                )
            return
        message = delivery.merge_message(head.id, head.title, head.summary)
        built = base.build_merge(repository, tip, commit, message)
        with self._step.writing() as (tx, task):
            self._row.change(base_tip=tip, candidate=None, passed=None, torn=False)
            if isinstance(built, str):
                self._row.change(candidate=built)
            elif chains.lands_itself(task.head()):
                chains.send_back(tx, task.head(), delivery.conflict(repository.base_name(), built))
            elif delivery.after_conflict(self._row.resolutions) == "block":
                reason = f"It conflicts with {repository.base} yet again, in {some(built)}."
                lifecycle.block(tx, task, reason)
            else:
                self._row.change(resolutions=self._row.resolutions + 1)
                self._call_merger(tx, task, built, repository.base)

    def _call_merger(self, tx: Transaction, task: TaskRow, files: list[str], other: str) -> None:
        self._row.change(conflicts=files)
        lifecycle.requeue(tx, task, setback=None)
        news = f"conflicts with {other} in {some(files)}"
        lifecycle.announce(tx, task, "merge.conflict", news, files=files)

    def _accept_resolution(self, commit: str) -> None:
        work = open_worktree(self._step.session, self._head.id)
        other = "a branch of the group" if self._row.incoming else self._repository.base
        message = f"Merge {other} into {work.branch}"
        problem = commit_leftovers(self._step, work, message, self._row.conflicts)
        resolved = work.tip()
        sides = commit, self._row.base_tip or ""
        if not problem and not all(work.git.holds(resolved, side) for side in sides):
            problem = "The merge was abandoned: the branch does not hold both sides."
        dropped = not (problem or self._row.incoming or work.git.changed(sides[1], resolved))
        with self._step.writing() as (tx, task):
            if problem:
                lifecycle.fail(tx, task, problem)
            elif dropped:
                lifecycle.block(tx, task, delivery.nothing_kept(self._head.id, other, sides[1]))
            else:
                self._row.change(conflicts=[], incoming=None, candidate=None)
                lifecycle.change(tx, task, commit=resolved, setback=None)

    def _failure(self, commit: str, occasion: str) -> Checked | None:
        with self._step.reading() as (tx, _):
            limit_ms = tx.settings.check_timeout_ms
        checked = run_check(
            self._step,
            self._project,
            self._repository,
            commit,
            name=occasion,
            occasion=occasion,
            limit_ms=limit_ms,
        )
        return None if checked.outcome == "passed" else checked

    def _check(self, candidate: str, tip: str) -> None:
        step, project, repository = self._step, self._project, self._repository
        first = self._failure(candidate, "on the merge")
        failure = first and self._failure(candidate, "once more")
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
        elif alone := self._failure(tip, f"on {repository.base} alone"):
            if project.remote or project.landing == "manual":  # The next try starts afresh.
                with step.writing():
                    self._row.change(candidate=None)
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

    def _push(self, repository: SharedRepository, candidate: str) -> None:
        """If a teammate was first, `advance` finds that the base has moved, and gates again."""
        step = self._step
        # Had they dropped a commit during the check, this push would bring it back.
        if step.begun(f"push {candidate}") or (self._fetched() and self._is_current()):
            refusal = push(step, self._project, repository, candidate, repository.base)
            if not self._fetched() or repository.in_base(candidate):
                return
            if self._is_current():
                what = f"{repository.base_name()} lacks what was pushed to it"
                lost = sharing.remote_failed(self._head.id, what, "Is its push URL another?")
                holds.hold(step, repository, refusal or lost)
                return
            with step.writing() as (tx, task):
                news = f"is gated again: {repository.base_name()} moved before its push"
                lifecycle.announce(tx, task, "push.rejected", news)

    def _follow_push(self, candidate: str) -> None:
        """Bring the local base along, unless it has commits of its own or is in the way."""
        git, name = self._repository.git, self._repository.base
        local = git.find_tip(name) if self._project.push else None
        if local and local != candidate and git.holds(candidate, local):
            cause = self._move(candidate, local)
            if git.tip(name) != candidate:
                cure = cause.hint if cause.kind == "torn" else "Pull when it suits you."
                with self._step.writing() as (tx, task):
                    news = f"is pushed, and your {name} stays behind. {cause.reason} {cure}"
                    lifecycle.announce(tx, task, "base.behind", news)

    def _move(self, candidate: str, tip: str) -> Hold:
        """Gives why it failed, if it did: only `advance` can tell, by looking at the base."""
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
        return hold
