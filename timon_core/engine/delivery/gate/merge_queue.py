"""The merge queue at work: gather the facts, ask the planner, do as it says, and again.

A gate runs one process at a time, as a step of one of the merges that it concerns.
"""

import contextlib
from collections.abc import Sequence
from typing import assert_never

from timon_core.engine.delivery import held_merges
from timon_core.engine.delivery.gate import base_update, check_runs, conflicts, guards, landing
from timon_core.engine.delivery.manual_landing import publish
from timon_core.engine.forges.branch_pushes import push_for_forge
from timon_core.engine.step import Overtaken, Step, StillRunning
from timon_core.engine.step_errors import block_for
from timon_core.foundation.session import Session
from timon_core.host.delivery import candidates
from timon_core.host.delivery.git.trees import merged_tree, tree_of
from timon_core.host.delivery.local_base import fingerprint
from timon_core.host.delivery.remote_base import SharedRepository
from timon_core.operations.board import attempts
from timon_core.operations.board.base_rewrites import follow_base
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.delivery import chains
from timon_core.operations.team.confinement import in_force
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.delivery import merge_holds, merge_queue
from timon_core.rules.delivery.branch_names import candidate_ref
from timon_core.rules.delivery.check_runs import Run
from timon_core.rules.delivery.conflicts import base_rewritten
from timon_core.rules.delivery.merge_holds import Hold
from timon_core.rules.delivery.merge_queue import Action, Facts, Tip
from timon_core.rules.errors import CheckMisdirected, StorageFailed
from timon_core.store.delivery.check_runs import CheckRunRow, check_under_way, gate_of, note_gate
from timon_core.store.delivery.merge_queue import Queued, facts_of, lands_here, queued_merges
from timon_core.store.delivery.queue_entries import UNBUILT, entry_of
from timon_core.store.delivery.submissions import amend, submission_of
from timon_core.store.team.projects import ProjectRow


def work_gate(session: Session, url: str | None, git_dir: str) -> None:
    """Serve the project whose check is under way, or else the one that has waited longest."""
    with session.reading():
        waiting = [ProjectRow.by_id(merge.project_id) for merge, _ in queued_merges()]
        own = [project for project in waiting if project.git_dir == git_dir]
        project = min(own, key=lambda each: check_under_way(each.id) is None, default=None)
    if project:
        with contextlib.suppress(StillRunning, Overtaken):
            _Gate(session, url, project).work()


class _Gate:
    def __init__(self, session: Session, url: str | None, project: ProjectRow) -> None:
        self._session, self._url, self._project = session, url, project
        self._repository = repository_of(session.home, project, in_force(session, project))
        self._queue: dict[int, Queued] = {}  # By the id of each chain's head.
        self._concerned: Sequence[int] = ()  # Whom an error would block.
        self._fetched = not isinstance(self._repository, SharedRepository)
        self._local = ""

    def work(self) -> None:
        try:
            self._read_queue()
            self._look_at_base()
            while (facts := self._facts()) and (action := merge_queue.plan(facts)):
                self._act(action, facts)
        except (StillRunning, Overtaken, StorageFailed):
            raise
        except CheckMisdirected as error:
            self._hold([*self._queue], merge_holds.check_misdirected(error.message, error.hint))
        except Exception as error:  # noqa: BLE001
            for id in self._concerned:
                block_for(self._step(id), error)

    def _step(self, head_id: int) -> Step:
        merge, _ = self._queue[head_id]
        return Step(self._session, merge.id, merge.attempt, self._url)

    def _read_queue(self) -> None:
        with self._session.reading():
            own = [pair for pair in queued_merges() if pair[0].project_id == self._project.id]
        self._queue = {pair[0].head_id: pair for pair in own}
        self._concerned = [*self._queue]

    def _look_at_base(self) -> None:
        session, project, repository = self._session, self._project, self._repository
        # Read before the base is compared, so that a move refuses any change made since.
        self._local = repository.git.find_tip(repository.base) or ""
        is_shared = isinstance(repository, SharedRepository)
        tip = repository.base_tip() if is_shared or not self._local else self._local
        with session.reading():
            built = [pair for pair in landing.built_entries() if pair[0].project_id == project.id]
            seen = gate_of(project.id).tip
        if tip == seen:
            return
        if there := landing.arrived(repository, built):
            top, entry = there[-1]
            if project.push and top.head_id in self._queue:
                base_update.follow_push(
                    self._step(top.head_id), project, repository, str(entry.candidate)
                )
            landing.record_arrived(session, repository, there)
            follow_base(session, project)
        tree = tree_of(repository.git, tip)
        with session.writing():
            note_gate(project.id, tip=tip, tree=tree)

    def _facts(self) -> Facts | None:
        """None once the project has been changed: the next step starts from that."""
        self._read_queue()
        project = self._project
        with self._session.reading() as tx:
            if ProjectRow.by_id(project.id).__data__ != project.__data__:
                return None
            outdated = [
                entry
                for merge, entry in self._queue.values()
                if entry.state != "published"
                and submission_of(merge.head_id).policy != project.policy
            ]
            check = check_under_way(project.id)
            abandoned = check if check and not self._host_of(check) else None
            if not (outdated or abandoned):
                return facts_of(project, [*self._queue.values()], tx.settings.check_timeout_ms)
        with self._session.writing():
            for entry in outdated:
                if entry_of(entry.task_id).state == entry.state:
                    entry.change(state="arriving", message=None, **UNBUILT)
            if abandoned:
                abandoned.delete_instance()
        return None

    def _host_of(self, check: CheckRunRow) -> int | None:
        """None if it has been stopped, or the check is no longer the project's."""
        hosts = {(merge.id, merge.attempt): id for id, (merge, _) in self._queue.items()}
        return (
            hosts.get((check.host_id, check.attempt))
            if check.recipe == self._project.recipe
            else None
        )

    def _act(self, action: Action, facts: Facts) -> None:
        project, repository = self._project, self._repository
        if task_id := getattr(action, "task_id", None):
            self._concerned = [task_id]
        match action:
            case merge_queue.Build() if not self._fetched:
                self._fetch()
            case merge_queue.Build(id, onto):
                self._build(id, onto)
            case merge_queue.Resolve(id):
                self._resolve(id, facts.base)
            case merge_queue.Check(tasks=tasks):
                host = tasks[-1] if tasks else facts.entries[0].task_id
                check_runs.begin(self._step(host), project, action, facts.base)
            case merge_queue.Await(run):
                self._finish_check(run)
            case merge_queue.Land(tasks, commit):
                self._land(tasks, commit, facts.base)
            case merge_queue.Publish(id):
                self._note_passed([id])
                (push_for_forge if project.forge else publish)(self._step(id), project, repository)
            case merge_queue.Reject(id):
                repository.git("update-ref", "-d", candidate_ref(id))
                with self._step(id).writing() as (tx, merge):
                    if denied := check_runs.denied_by_the_wall(tx, project, action.run):
                        entry_of(merge.id).change(**UNBUILT)
                        held_merges.hold(tx, merge, denied, None)
                    else:
                        check_runs.reject(tx, merge, repository.base, action)
            case merge_queue.WaitForBase(tasks, run):
                with self._session.writing() as tx:
                    cause = check_runs.base_fails(tx, project, run)
                self._hold(tasks, cause, unless_moved_from=facts.base)
            case merge_queue.Clear(id) | merge_queue.AskPerson(id) if self._queue[id][0].attempt_of:
                with self._step(id).writing() as (tx, merge):
                    failed = isinstance(action, merge_queue.AskPerson) and action.run
                    attempts.note_result(tx, merge, check_runs.failure(failed) if failed else None)
            case merge_queue.Clear(id):
                with self._step(id).writing() as (_, merge):
                    amend(id, flags=[])
                    entry_of(merge.id).change(state="queued", **UNBUILT)
            case merge_queue.AskPerson(id):
                with self._step(id).writing() as (tx, merge):
                    entry_of(merge.id).change(state="arriving", **UNBUILT)
                    guards.ask_person(tx, merge)
            case _:
                assert_never(action)

    def _fetch(self) -> None:
        self._fetched, self._concerned = True, [*self._queue]
        if cause := base_update.fetch(self._repository, self._concerned[0]):
            self._hold(self._concerned, cause)
            return
        self._look_at_base()
        with self._session.reading() as tx:
            if not LiveWork(tx).may_check(str(self._project.git_dir)):
                raise StillRunning  # Its slot was lent during the fetch.

    def _candidate(self, id: int, onto: str) -> Tip | list[str]:
        (merge, entry), project = self._queue[id], self._project
        with self._session.reading():
            commit, manual = str(merge.commit), not lands_here(project, merge)
        fork = guards.lost_fork(self._step(id), self._repository, commit)
        if fork and manual:  # People would merge the branch itself, with what the base has lost.
            return []
        style = "merge" if manual else "squash" if entry.squash else project.merge_style
        return candidates.build(
            self._repository, onto, commit, style=style, message=str(entry.message), fork=fork
        )

    def _build(self, id: int, onto: str) -> None:
        step, (merge, entry) = self._step(id), self._queue[id]
        if landing.merged_by_hand(step, self._repository, str(merge.commit)):
            return
        built = self._candidate(id, onto)
        columns = UNBUILT | {"onto": onto}
        if isinstance(built, Tip):
            self._repository.git("update-ref", candidate_ref(id), built.commit)
            columns |= {"candidate": built.commit, "tree": built.tree}
        with step.writing():
            entry.change(**columns)

    def _resolve(self, id: int, base: Tip) -> None:
        step, repository = self._step(id), self._repository
        commit, name = str(self._queue[id][0].commit), repository.base_name()
        fork = guards.lost_fork(step, repository, commit)
        files = [] if fork else merged_tree(repository.git, base.commit, commit)
        repository.git("update-ref", "-d", candidate_ref(id))
        with step.writing() as (tx, merge):
            if fork:
                chains.send_back(tx, merge.head(), base_rewritten(name, fork))
            elif isinstance(files, list):
                conflicts.meet_base(tx, merge, name, base.commit, files)
            else:  # The repository's merge settings have changed since it was built.
                entry_of(merge.id).change(**UNBUILT)

    def _finish_check(self, run: Run) -> None:
        with self._session.reading():
            row = CheckRunRow.by_id(run.id)
        host = self._host_of(row)
        assert host is not None, "An abandoned check is no fact."
        self._concerned = [host]
        check_runs.finish(self._step(host), self._project, self._repository, row, run)

    def _note_passed(self, tasks: Sequence[int]) -> None:
        """Also makes sure, at the last moment, that nobody has stopped one of them."""
        with self._session.writing():
            for id in tasks:
                with self._step(id).writing() as (_, merge):
                    if (entry := entry_of(merge.id)).state == "queued":
                        entry.change(passed=self._project.check is not None)

    def _land(self, tasks: Sequence[int], commit: str, base: Tip) -> None:
        project, repository = self._project, self._repository
        step = self._step(tasks[-1]).along_with(map(self._step, tasks[:-1]))
        self._concerned = tasks
        self._note_passed(tasks)
        if project.push and isinstance(repository, SharedRepository):
            cause = base_update.push_base(step, project, repository, base.commit, commit)
        else:
            cause = base_update.move_base(step, project, repository, self._local, commit)
        if cause and cause.kind == "files_in_the_way":  # The others go on without these.
            spans = {
                id: (str(self._queue[id][1].onto), str(self._queue[id][1].candidate))
                for id in tasks
            }
            tasks = [
                id for id in tasks if base_update.files_in_the_way(repository, cause, spans[id])
            ] or tasks
        if cause:
            self._hold(tasks, cause, unless_moved_from=base)
        self._look_at_base()

    def _hold(
        self, tasks: Sequence[int], cause: Hold, unless_moved_from: Tip | None = None
    ) -> None:
        seen = fingerprint(self._repository, cause.files)
        if unless_moved_from and self._repository.base_tip() != unless_moved_from.commit:
            self._look_at_base()
            return
        with self._session.writing():
            for id in tasks:
                with self._step(id).writing() as (tx, merge):
                    held_merges.hold(tx, merge, cause, seen)
